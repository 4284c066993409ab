#!/usr/bin/env python
"""Train a detector: `jobs/train_det.py [--config YAML] [key=value ...]`, the same as `bip3d train`."""

import sys

from bip3d.cli import main

if __name__ == "__main__":
    sys.exit(main(["train", *sys.argv[1:]]))
