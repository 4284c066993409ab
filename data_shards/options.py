"""The options for reading a capture, which override what its files say about the camera."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from data_shards.errors import DataError
from data_shards.scan import as_intrinsics, pinhole

_AXES = dict(zip(("x", "y", "z", "-x", "-y", "-z"), np.vstack([np.eye(3), -np.eye(3)]), strict=True))


@dataclass
class Options:
    intrinsics: Sequence[float] | None = None  # fx, fy, cx, cy of the colour images
    depth_scale: float | None = None  # units in a metre
    up: str | None = None  # the world axis that points up, such as y or -z
    check: bool = True  # whether depth, images and poses must agree
    camera_height: float | None = None  # the cameras' median height above the floor, in metres
    topics: Sequence[str] = ()  # of a bag: the colour, depth or pose topics to use, where it has several
    world_frame: str | None = None  # of a bag: the tf frame that poses and boxes are in

    def __post_init__(self) -> None:
        names = self.topics.replace(",", " ").split() if isinstance(self.topics, str) else self.topics or ()
        self.topics = tuple(f"/{name.strip().strip('/')}" for name in names)
        self.up = self.up and self.up.strip().lower().removeprefix("+")
        if self.up not in (None, *_AXES):
            raise DataError(f"up must be one of {', '.join(_AXES)}, not {self.up}")
        if self.depth_scale is not None and not 0 < self.depth_scale < np.inf:
            raise DataError(f"the depth scale must be a positive number of units in a metre, not {self.depth_scale}")
        if self.camera_height is not None and not 0 < self.camera_height <= 20:
            raise DataError(f"the camera height must be in metres, above 0 and up to 20, not {self.camera_height}")
        if self.intrinsics is not None:
            try:
                camera_matrix(self.intrinsics)
            except (TypeError, ValueError) as error:
                raise DataError(f"the given intrinsics are wrong: {error}") from error

    @property
    def describes_camera(self) -> bool:
        given = self.intrinsics, self.depth_scale, self.up, self.camera_height
        return self.describes_bag or any(value is not None for value in given)

    @property
    def describes_bag(self) -> bool:
        return bool(self.topics or self.world_frame)

    @property
    def up_vector(self) -> np.ndarray | None:
        return None if self.up is None else _AXES[self.up]


def camera_matrix(given: Any) -> np.ndarray:
    """Return (3, 3) intrinsics from fx, fy, cx and cy, or from a 3×3 or 4×4 matrix, row by row."""
    numbers = np.asarray(given, float).ravel()
    if len(numbers) not in (4, 9, 16):
        raise ValueError(f"intrinsics should be a 3×3 matrix, or fx, fy, cx, cy; these are {len(numbers)} numbers")
    return as_intrinsics(pinhole(*numbers) if len(numbers) == 4 else numbers.reshape(round(len(numbers) ** 0.5), -1))
