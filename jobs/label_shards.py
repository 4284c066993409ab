#!/usr/bin/env python
"""Label shards with a detector: `jobs/label_shards.py SHARDS OUT --classes a,b`, the same as `bip3d label`."""

import sys

from bip3d.cli import main

if __name__ == "__main__":
    sys.exit(main(["label", *sys.argv[1:]]))
