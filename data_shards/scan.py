"""The one form that every source becomes.

World: metres, z up, the floor near z = 0. Camera: x right, y down, z forward. Pixel centres are at whole numbers.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np


@dataclass
class Frame:
    color: np.ndarray  # (height, width, 3), uint8 RGB
    intrinsics: np.ndarray  # (3, 3), of `color`
    camera_to_world: np.ndarray  # (4, 4)
    depth: np.ndarray | None  # (height, width) on its own grid, uint16, 0 where missing
    depth_intrinsics: np.ndarray  # (3, 3), of `depth`
    depth_scale: float  # units of `depth` in a metre
    visible: Sequence[int] = ()  # positions in the scan's boxes

    def points(self, step: int) -> np.ndarray:
        """Lift every `step`-th measured depth pixel into the world: (n, 3)."""
        if self.depth is None:
            return np.zeros((0, 3))
        rows, columns = (step * index for index in np.nonzero(self.depth[::step, ::step]))
        rays = np.stack([columns, rows, np.ones_like(rows)], -1) @ np.linalg.inv(self.depth_intrinsics).T
        camera = rays * (self.depth[rows, columns, None] / self.depth_scale)
        return camera @ self.camera_to_world[:3, :3].T + self.camera_to_world[:3, 3]


@dataclass
class Scan:
    id: str  # "<source>/<name>"
    frames: Sequence[Frame]
    boxes: np.ndarray  # (objects, 9), world frame; see `data_shards.boxes`
    labels: list[str]
    source_to_world: np.ndarray = field(default_factory=lambda: np.eye(4))  # how the source's own frame was moved
    dropped: dict[str, str] = field(default_factory=dict)  # frames left out: name → why


@dataclass
class Source:
    """A dataset whose scans are read one at a time."""

    classes: Sequence[str]
    scans: Sequence[Callable[[], Scan]]
    dropped: dict[str, str] = field(default_factory=dict)  # scans left out: name → why


def pinhole(fx: float, fy: float, cx: float, cy: float) -> np.ndarray:
    return np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]], np.float64)


def resized_intrinsics(intrinsics: np.ndarray, old: Sequence[int], new: Sequence[int]) -> np.ndarray:
    """Return the intrinsics after an image of shape `old` (height, width) is stretched to `new`."""
    x, y = new[1] / old[1], new[0] / old[0]
    return pinhole(x, y, (x - 1) / 2, (y - 1) / 2) @ intrinsics
