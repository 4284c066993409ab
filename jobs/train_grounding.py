#!/usr/bin/env python
"""Train for grounding: `jobs/train_grounding.py [--config YAML] [key=value ...]`, as `bip3d train task=grounding`."""

import sys

from bip3d.cli import main

if __name__ == "__main__":
    sys.exit(main(["train", "task=grounding", *sys.argv[1:]]))
