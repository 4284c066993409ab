"""World augmentation: the scene and its cameras move together, so images and depth maps stay as they are."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.random import Generator

from bip3d.data.config import WorldConfig


@dataclass(frozen=True)
class WorldMove:
    """Mirror x, then turn about z, then scale about the origin."""

    flip: bool
    angle: float  # radians
    scale: float

    @classmethod
    def draw(cls, config: WorldConfig, random: Generator, described: bool) -> Self:
        """A mirror would swap the left and right of a description."""
        flip = random.random() < config.flip and not described
        return cls(flip, np.radians(random.uniform(-1, 1) * config.turn), 1 + random.uniform(-1, 1) * config.scale)

    @property
    def matrix(self) -> np.ndarray:
        """A, for row vectors: p′ = pA."""
        sign, cos, sin = -1 if self.flip else 1, np.cos(self.angle), np.sin(self.angle)
        return self.scale * np.array([[sign * cos, sign * sin, 0], [-sin, cos, 0], [0, 0, 1]])

    def points(self, points: np.ndarray) -> np.ndarray:
        return points @ self.matrix

    def boxes(self, boxes: np.ndarray) -> np.ndarray:
        """A box is its own mirror image, so it stays right-handed, and upright if it was."""
        angles = boxes[:, 6:] * ((-1, 1, -1) if self.flip else 1)
        angles[:, 0] = (angles[:, 0] + self.angle + np.pi) % (2 * np.pi) - np.pi
        return np.hstack([self.points(boxes[:, :3]), self.scale * boxes[:, 3:6], angles])

    def cameras(self, camera_to_world: np.ndarray) -> np.ndarray:
        """The (..., 4, 4) results are not rigid: their inverses are [R·A⁻ᵀ | t], so depth lifts to moved points."""
        return np.concatenate([self.matrix.T @ camera_to_world[..., :3, :], camera_to_world[..., 3:, :]], -2)
