#!/usr/bin/env python
"""Convert a dataset to shards: `jobs/build_shards.py SOURCE OUT`, the same as `bip3d shard`."""

import sys

from bip3d.cli import main

if __name__ == "__main__":
    sys.exit(main(["shard", *sys.argv[1:]]))
