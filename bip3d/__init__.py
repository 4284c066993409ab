"""BIP3D: posed RGB or RGB-D images and text in, oriented 3D boxes out."""

import sys
from pathlib import Path

# A copy of the source tree, such as Ray's --working-dir, must run its own kernels and not the installed ones.
_KERNELS = Path(__file__).parents[1] / "kernels"
if (_KERNELS / "bip3d_kernels").is_dir():
    sys.path.insert(0, str(_KERNELS))
