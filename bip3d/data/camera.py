"""The standard camera, and the one warp that takes a frame to it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import cv2
import numpy as np

from bip3d.fields import require, setting
from bip3d.models.config import STRIDES
from data_shards.scan import Frame, pinhole, resized_intrinsics

_INTERPOLATIONS = {"nearest": cv2.INTER_NEAREST, "linear": cv2.INTER_LINEAR}


@dataclass
class CameraConfig:
    """How frames become views. It is stored with the model; the defaults are the released model's."""

    width: int = setting(512, low=STRIDES[-1], high=4096)
    height: int = setting(512, low=STRIDES[-1], high=4096)
    standardise: bool = True  # If false, frames are only stretched to the size.
    focal: list[float] | None = setting([432.579, 539.857], low=1, length=2)  # fx, fy; None: the training set's mean
    interpolation: str = setting("nearest", choices=tuple(_INTERPOLATIONS))  # of colour

    def check(self) -> None:
        for name, size in (("width", self.width), ("height", self.height)):
            require(size % STRIDES[-1] == 0, f"camera.{name} must be a multiple of {STRIDES[-1]}, not {size}")


@dataclass
class Warped:
    """The views of one scan."""

    color: np.ndarray  # (views, height, width, 3), uint8 RGB
    depth: np.ndarray  # (views, height, width), float32 metres, 0 where missing
    intrinsics: np.ndarray  # (views, 3, 3)
    camera_to_world: np.ndarray  # (views, 4, 4)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        fields = zip(*(vars(part).values() for part in parts), strict=True)
        return parts[0] if len(parts) == 1 else cls(*map(np.concatenate, fields))


def stretched_intrinsics(frame: Frame, camera: CameraConfig) -> np.ndarray:
    return resized_intrinsics(frame.intrinsics, frame.color.shape, (camera.height, camera.width))


def warp_frames(frames: Sequence[Frame], camera: CameraConfig, shifts: np.ndarray | float = 0.0) -> Warped:
    """Standardise and crop in one resampling, padding with zeros. `shifts` move the images down, in heights."""
    if camera.standardise:
        assert camera.focal is not None, "the focal lengths are worked out before training"
        standard = pinhole(camera.focal[0], camera.focal[1], camera.width / 2, camera.height / 2)
        intrinsics = np.tile(standard, (len(frames), 1, 1))
    else:
        intrinsics = np.stack([stretched_intrinsics(frame, camera) for frame in frames])
    intrinsics[:, 1, 2] += shifts * camera.height

    def resample(image: np.ndarray, to_source: np.ndarray, interpolation: int, out: Any = None) -> np.ndarray:
        return cv2.warpAffine(image, to_source[:2], shape[:0:-1], out, interpolation | cv2.WARP_INVERSE_MAP)

    shape = len(frames), camera.height, camera.width
    colors, depths = np.empty((*shape, 3), np.uint8), np.empty(shape, np.float32)
    for frame, to_rays, color, depth in zip(frames, np.linalg.inv(intrinsics), colors, depths, strict=True):
        resample(frame.color, frame.intrinsics @ to_rays, _INTERPOLATIONS[camera.interpolation], color)
        if frame.depth is None:
            depth[:] = 0
        else:  # Nearest, so that no depth is invented between foreground and background.
            units = resample(frame.depth, frame.depth_intrinsics @ to_rays, cv2.INTER_NEAREST)
            np.divide(units, np.float32(frame.depth_scale), out=depth)
    return Warped(colors, depths, intrinsics, np.stack([frame.camera_to_world for frame in frames]))
