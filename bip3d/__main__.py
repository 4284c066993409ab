"""`python -m bip3d` is the `bip3d` command."""

import sys

from bip3d.cli import main

sys.exit(main())
