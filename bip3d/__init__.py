"""BIP3D: posed RGB or RGB-D images and text in, oriented 3D boxes out."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from bip3d.inference.model import Model
    from data_shards.scan import Frame, Scan

# A copy of the source tree, such as Ray's --working-dir, must run its own kernels and not the installed ones.
_KERNELS = Path(__file__).parents[1] / "kernels"
if (_KERNELS / "bip3d_kernels").is_dir():
    sys.path.insert(0, str(_KERNELS))


def load(
    model: Path | str, *, device: str = "auto", allow_missing_depth: bool = False, compile: bool = False
) -> "Model":
    """Load a model folder, or the authors' weights from a folder, a .pth file or a Hugging Face name.

    `device` is auto, cpu, cuda or such as cuda:1. An RGB-D model refuses a scan without depth, unless that is allowed.
    `compile` is for many scans on a GPU: the first one then waits for torch.compile.
    """
    from bip3d.inference.model import Model
    from bip3d.weights.importing import open_model

    bundle = open_model(model)
    if compile:
        bundle.network.compile_blocks()
    return Model(bundle, device, allow_missing_depth)


def read_capture(
    path: Path | str,
    *,
    scan: str | None = None,
    intrinsics: Sequence[float] | None = None,
    depth_scale: float | None = None,
    up: str | None = None,
    check: bool = True,
) -> "Scan":
    """Read, check and align a capture; or the scan whose id ends in `scan`, from a dataset or from shards.

    `intrinsics` (fx, fy, cx, cy) and `depth_scale` (units in a metre) take the place of a capture's own, and `up`
    (such as "y" or "-z") that of our guess. With `check`, depth and poses that disagree are refused.
    """
    from data_shards.sources.captures.shots import Options
    from data_shards.sources.single import read_single

    return read_single(Path(path).expanduser(), scan, Options(intrinsics, depth_scale, up, check))


def make_frame(
    color: "ArrayLike",
    pose: "ArrayLike",
    intrinsics: "ArrayLike",
    depth: "ArrayLike | None" = None,
    *,
    depth_scale: float | None = None,
    depth_intrinsics: "ArrayLike | None" = None,
) -> "Frame":
    """Check and copy a camera's arrays, for `Scene.add`.

    `color` is (height, width, 3) uint8 RGB, and `pose` 4×4 from camera (x right, y down) to world, in metres.
    Intrinsics are fx, fy, cx and cy, or a matrix. `depth` is in metres, or has `depth_scale` units in a metre.
    """
    from data_shards.sources.live import live_frame

    return live_frame(color, pose, intrinsics, depth, depth_scale, depth_intrinsics)
