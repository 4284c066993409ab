"""BIP3D: posed RGB or RGB-D images and text in, oriented 3D boxes out."""

import sys
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from bip3d.caches import relocate_caches

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from bip3d.inference.base import BaseDetector
    from bip3d.inference.model import Model
    from data_shards.scan import Frame, Scan

# A copy of the source tree, such as Ray's --working-dir, must run its own kernels and not the installed ones.
_KERNELS = Path(__file__).parents[1] / "kernels"
if (_KERNELS / "bip3d_kernels").is_dir():
    sys.path.insert(0, str(_KERNELS))
relocate_caches()


def load(
    model: Path | str | None = None,
    *,
    detector: Path | str | None = None,
    device: str = "auto",
    precision: str = "auto",
    allow_missing_depth: bool = False,
    compile: bool = False,
) -> "Model":
    """Load a model folder, an export or the authors' weights, by their path, their URL or their Hugging Face name.

    With no `model`, boxes come from a zero-shot 2D detector and depth, which needs no training. `detector` is then the
    Hugging Face name or the folder of one other than the default.
    `device` is auto, cpu, cuda or such as cuda:1. An RGB-D model refuses a scan without depth, unless that is allowed.
    `precision` is float32, bfloat16, or auto for the fastest that the hardware has. Geometry is always in float32.
    `compile` is for many scans on a GPU: the first one then waits for torch.compile.
    """
    from bip3d.errors import naming_extras, require
    from bip3d.inference.limits import PRECISIONS
    from bip3d.inference.model import Model
    from bip3d.lifting import DEFAULT_DETECTOR
    from bip3d.redaction import without_credentials
    from bip3d.weights.exported import is_export

    require(model is None or detector is None, "give either `model=` or `detector=`, and not both")
    require(precision in PRECISIONS, f"the precision is {precision}, not one of {', '.join(PRECISIONS)}")
    trained: BaseDetector
    with naming_extras():
        if model is None:
            from bip3d.inference.devices import pick_device
            from bip3d.inference.lifted import LiftedDetector

            name = DEFAULT_DETECTOR if detector is None else str(detector)
            return Model(LiftedDetector(name, pick_device(device), precision))
        if is_export(model):
            from bip3d.inference.onnx import OnnxDetector

            require(precision != "bfloat16" and not compile, f"{model} is an export, which runs as it is, in float32")
            trained = OnnxDetector(str(model).rstrip("/"), device, allow_missing_depth)
        else:
            from bip3d.inference.detector import on_device
            from bip3d.weights.importing import open_model

            bundle = open_model(model)
            if compile:
                bundle.network.compile_blocks()
            trained = on_device(bundle, device, allow_missing_depth, precision)
    trained.name = without_credentials(str(model))
    return Model(trained)


def read_capture(
    path: Path | str,
    *,
    scan: str | None = None,
    intrinsics: Sequence[float] | None = None,
    depth_scale: float | None = None,
    up: str | None = None,
    camera_height: float | None = None,
    check: bool = True,
    topics: Sequence[str] | str = (),
    world_frame: str | None = None,
) -> "Scan":
    """Read, check and align a capture; or the scan whose id ends in `scan`, from a dataset or from shards.

    `intrinsics` (fx, fy, cx, cy) and `depth_scale` (units in a metre) take the place of a capture's own, and `up`
    (such as "y" or "-z") and `camera_height` (metres above the floor) that of what is found in the scan.
    With `check`, poses that disagree with the depth or the images are refused. A guess gives a warning.
    Of a ROS bag, `topics` chooses among several colour, depth or pose topics, and `world_frame` among tf's frames.
    """
    from data_shards.options import Options
    from data_shards.sources.single import read_single

    found = read_single(path, scan, Options(intrinsics, depth_scale, up, check, camera_height, topics, world_frame))
    for note in found.notes:
        warnings.warn(f"{found.id}: {note}", stacklevel=2)
    return found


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
