"""The standard camera, and the one warp that takes a frame to it."""

from dataclasses import dataclass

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
class View:
    color: np.ndarray  # (height, width, 3), uint8 RGB
    depth: np.ndarray  # (height, width), float32 metres, 0 where missing
    intrinsics: np.ndarray  # (3, 3)
    camera_to_world: np.ndarray  # (4, 4)


def stretched_intrinsics(frame: Frame, camera: CameraConfig) -> np.ndarray:
    return resized_intrinsics(frame.intrinsics, frame.color.shape, (camera.height, camera.width))


def warp_frame(frame: Frame, camera: CameraConfig, shift: float = 0.0) -> View:
    """Standardise and crop in one resampling, padding with zeros. `shift` moves the image down, in heights."""
    if camera.standardise:
        assert camera.focal is not None, "the focal lengths are worked out before training"
        intrinsics = pinhole(camera.focal[0], camera.focal[1], camera.width / 2, camera.height / 2)
    else:
        intrinsics = stretched_intrinsics(frame, camera)
    intrinsics[1, 2] += shift * camera.height

    def resample(image: np.ndarray, source: np.ndarray, interpolation: int) -> np.ndarray:
        to_source = (source @ np.linalg.inv(intrinsics))[:2]
        return cv2.warpAffine(
            image, to_source, (camera.width, camera.height), flags=interpolation | cv2.WARP_INVERSE_MAP
        )

    color = resample(frame.color, frame.intrinsics, _INTERPOLATIONS[camera.interpolation])
    if frame.depth is None:
        depth = np.zeros(color.shape[:2], np.float32)
    else:  # Nearest, so that no depth is invented between foreground and background.
        depth = resample(frame.depth, frame.depth_intrinsics, cv2.INTER_NEAREST) / np.float32(frame.depth_scale)
    return View(color, depth, intrinsics, frame.camera_to_world)
