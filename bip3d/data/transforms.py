"""Transforms of a sample: the warp of each frame to the standard camera, and world augmentation."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import cv2
import numpy as np
from numpy.random import Generator

from bip3d.data.config import WorldConfig
from bip3d.errors import require
from bip3d.fields import setting
from bip3d.models.config import STRIDES
from data_shards.scan import Frame, pinhole, resized_intrinsics

_INTERPOLATIONS = {"nearest": cv2.INTER_NEAREST, "linear": cv2.INTER_LINEAR}


@dataclass
class CameraConfig:
    """The standard camera that frames are warped to. It is stored with the model. The defaults are the authors'."""

    width: int = setting(512, low=STRIDES[-1], high=4096)
    height: int = setting(512, low=STRIDES[-1], high=4096)
    standardise: bool = True  # If false, frames are only stretched to the size.
    focal: list[float] | None = setting([432.579, 539.857], low=1, length=2)  # fx, fy; None: the training set's mean
    interpolation: str = setting("nearest", choices=tuple(_INTERPOLATIONS))  # of colour; depth is never blended

    def check(self) -> None:
        for name, size in (("width", self.width), ("height", self.height)):
            require(size % STRIDES[-1] == 0, f"camera.{name} must be a multiple of {STRIDES[-1]}, not {size}")


@dataclass
class WarpedViews:
    """The frames of one scan, after the warp to the standard camera."""

    color: np.ndarray  # (views, height, width, 3), uint8 RGB
    depth: np.ndarray  # (views, height, width), float32 metres, 0 where missing
    intrinsics: np.ndarray  # (views, 3, 3), pixels
    camera_to_world: np.ndarray  # (views, 4, 4), metres

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        fields = zip(*(vars(part).values() for part in parts), strict=True)
        return parts[0] if len(parts) == 1 else cls(*map(np.concatenate, fields))


def stretched_intrinsics(frame: Frame, camera: CameraConfig) -> np.ndarray:
    """Return the frame's intrinsics after stretching its image to the camera's size."""
    return resized_intrinsics(frame.intrinsics, frame.color.shape, (camera.height, camera.width))


def warp_frames(frames: Sequence[Frame], camera: CameraConfig, shifts: np.ndarray | float = 0.0) -> WarpedViews:
    """Warp frames to the standard camera in one resampling, cropping or padding with zeros as needed.

    `shifts` move each image down, by a share of its height.
    """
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
    return WarpedViews(colors, depths, intrinsics, np.stack([frame.camera_to_world for frame in frames]))


@dataclass(frozen=True)
class WorldMove:
    """One draw of the world augmentation: mirror x, then turn about z, then scale about the origin."""

    flip: bool
    angle: float  # radians
    scale: float

    @classmethod
    def draw(cls, config: WorldConfig, random: Generator, described: bool) -> Self:
        """A `described` sample is never mirrored, because that would swap left and right in its descriptions."""
        flip = random.random() < config.flip and not described
        return cls(flip, np.radians(random.uniform(-1, 1) * config.turn), 1 + random.uniform(-1, 1) * config.scale)

    @property
    def matrix(self) -> np.ndarray:
        """The (3, 3) matrix A that moves a row vector p to p·A."""
        sign, cos, sin = -1 if self.flip else 1, np.cos(self.angle), np.sin(self.angle)
        return self.scale * np.array([[sign * cos, sign * sin, 0], [-sin, cos, 0], [0, 0, 1]])

    def points(self, points: np.ndarray) -> np.ndarray:
        return points @ self.matrix

    def boxes(self, boxes: np.ndarray) -> np.ndarray:
        """Move (n, 9) boxes. A box is symmetric, so a mirrored one is again a right-handed box, with other angles."""
        angles = boxes[:, 6:] * ((-1, 1, -1) if self.flip else 1)
        angles[:, 0] = (angles[:, 0] + self.angle + np.pi) % (2 * np.pi) - np.pi
        return np.hstack([self.points(boxes[:, :3]), self.scale * boxes[:, 3:6], angles])

    def cameras(self, camera_to_world: np.ndarray) -> np.ndarray:
        """Move (..., 4, 4) camera poses, so that the unchanged depth maps give the moved points.

        The results are not rigid: a world-to-camera matrix [R | t] becomes [R·A⁻ᵀ | t].
        """
        return np.concatenate([self.matrix.T @ camera_to_world[..., :3, :], camera_to_world[..., 3:, :]], -2)
