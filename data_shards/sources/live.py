"""Frames that come as arrays, from a running camera."""

from typing import Any

import numpy as np

from data_shards.errors import DataError
from data_shards.options import Options, camera_matrix
from data_shards.scan import Frame
from data_shards.sources.parsing import MAX_PIXELS, Cameras, as_pose, with_cameras


def live_frame(
    color: Any, pose: Any, intrinsics: Any, depth: Any, depth_scale: float | None, depth_intrinsics: Any
) -> Frame:
    """Check and copy a camera's arrays. The arguments are those of `bip3d.make_frame`."""
    try:
        color, depth, scale = np.asarray(color), None if depth is None else np.asarray(depth), depth_scale or 1.0
        Options(depth_scale=depth_scale)  # This validates the scale.
        if color.dtype != np.uint8 or color.ndim != 3 or color.shape[2] != 3:
            raise ValueError(f"color should be (height, width, 3) uint8 RGB, not {color.shape} {color.dtype}")
        if depth is not None and (depth.ndim != 2 or depth.dtype.kind not in "uif"):
            raise ValueError(f"depth should be (height, width) numbers, not {depth.shape} {depth.dtype}")
        if not all(0 < image.shape[0] * image.shape[1] <= MAX_PIXELS for image in (color, depth) if image is not None):
            raise ValueError(f"an image is empty, or over the limit of {MAX_PIXELS // 10**6} megapixels")
        if depth is not None:
            if depth.dtype.kind != "f" and depth_scale is None:
                raise ValueError("depth in whole numbers needs depth_scale, its units in a metre")
            depth = np.array(depth, order="C")
        if (pose := as_pose(pose)) is None:
            raise ValueError("its pose is zero or not finite, as when tracking is lost")
        cameras = Cameras(
            camera_matrix(intrinsics), None if depth_intrinsics is None else camera_matrix(depth_intrinsics)
        )
    except (TypeError, ValueError) as error:
        raise DataError(f"the frame is refused: {error}") from error
    return with_cameras(np.array(color, order="C"), depth, scale, cameras, pose, ("color", "depth"))
