"""Finding the floor and the centre of a scan whose z axis points up. Labels play no part.

The floor is the lowest large level surface. A level that shows only through an opening in a higher floor does not
count: it is a stairwell, a reflection, or the ground outside a window.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.spatial import Delaunay, QhullError

from data_shards.geometry.surfaces import Surfaces

HAND_HEIGHT = 1.5  # metres; the cameras' assumed height when no floor is seen
_VIEW_DISTANCE = 1.5  # metres; the assumed distance to what a camera without depth looks at
_LEVEL = np.cos(np.radians(20))  # the least cosine between up and the normal of a level surface
_THICKNESS = 0.05  # metres to either side of a level, which allow for noise and drift
_GAP = 0.12  # metres; levels that are nearer to each other count as one
_MAX_LEVELS = 24
_CELL = 0.25  # metres; the side of the grid cells in which areas are counted
_RANGE = 8.0  # metres; farther depth is too noisy to measure a level
_LARGE = 0.3  # square metres; smaller levels are ignored
_ROOM_SIZED = 5.0  # square metres; no table or bed is this large
_STANDING = (1.2, 2.15)  # metres between a floor and a camera that a person carries
_KNEE, _CHEST = 0.6, 1.1  # metres; a hand-held camera is usually between these heights above a table


@dataclass
class _Level:
    """An upward-facing horizontal surface, such as a floor or a table top."""

    height: float
    points: np.ndarray  # (n, 3)
    cameras: np.ndarray  # (n, 3), the camera that saw each point
    area: float  # square metres
    solidity: float  # of the measured rays that reach this height, the share that stop here
    coverage: float  # the same share, if rays without depth count as passing through
    base_above: float  # the height at which higher surfaces begin; the level's own, if there are hardly any

    @property
    def camera_height(self) -> float:
        return float(np.median(self.cameras[:, 2])) - self.height

    @property
    def is_detached(self) -> bool:
        """Whether nothing stands on it. Walls and furniture stand on a floor, but not on its reflection."""
        return self.base_above > self.height + 2 * _GAP

    def crossings(self, height: float) -> np.ndarray:
        """Return the (n, 2) places at which the rays to this level pass through a plane above it."""
        share = (self.cameras[:, 2:] - height) / (self.cameras[:, 2:] - self.height)
        return (self.cameras + share * (self.points - self.cameras))[:, :2]


class Floor(NamedTuple):
    height: float
    is_certain: bool  # false if nothing stands on the lowest level, which may then be a pit or a reflection


def find_floor(surfaces: Surfaces) -> Floor | None:
    """Return the floor, or None if no surface is clearly a floor."""
    levels = _find_levels(surfaces)
    for number, level in enumerate(levels):
        if any(_seen_through(higher, level) for higher in levels[number + 1 :]):
            continue
        if level.is_detached and _is_opening(level, surfaces):
            return Floor(level.base_above, False)
        if level.is_detached and level.camera_height > _STANDING[1]:
            return None
        has_opening = any(_seen_through(level, lower) for lower in levels[:number])
        return Floor(level.height, has_opening or not level.is_detached) if has_opening or _is_floor(level) else None
    return None


def guess_floor(surfaces: Surfaces, poses: np.ndarray) -> float:
    """Place a floor that was not seen: where the walls end if a person could stand there, or else by hand height."""
    cameras = float(np.median(poses[:, 2, 3]))
    heights = surfaces.points[surfaces.points[:, 2] > cameras - _STANDING[1], 2]
    lowest = float(np.percentile(heights, 1)) if len(heights) else cameras
    return lowest if cameras - lowest > HAND_HEIGHT - 0.15 else cameras - HAND_HEIGHT


def find_centre(surfaces: Surfaces, poses: np.ndarray) -> np.ndarray:
    """Return the x and y of the surfaces' centre. Points far outside the rest, as behind a window, are ignored."""
    ranges = np.linalg.norm(surfaces.points - surfaces.cameras, axis=1)
    if np.isnan(ranges).all():
        return (poses[:, :2, 3] + _VIEW_DISTANCE * poses[:, :2, 2]).mean(0)
    points = surfaces.points[ranges <= max(_RANGE, np.nanmedian(ranges)), :2]
    low, high = np.percentile(points, [15, 85], axis=0)
    margin = 0.4 * (high - low).max() + 0.5
    near = ((points >= low - margin) & (points <= high + margin)).all(1)
    return np.percentile(points[near], [1, 99], axis=0).mean(0)


def _find_levels(surfaces: Surfaces) -> list[_Level]:
    """Return the large levels, lowest first. Heights are sorted and not binned, so a stray point costs no memory."""
    offsets = surfaces.points - surfaces.cameras
    level = (surfaces.normals[:, 2] > _LEVEL) & (np.einsum("ni,ni->n", offsets, offsets) < _RANGE**2)
    order = np.flatnonzero(level)[surfaces.points[level, 2].argsort()]
    heights = surfaces.points[order, 2]
    starts, ends = heights.searchsorted(heights - _THICKNESS), heights.searchsorted(heights + _THICKNESS)
    support, levels = ends - starts, []
    for _ in range(_MAX_LEVELS):
        if not len(support) or support[peak := support.argmax()] < max(6, len(offsets) // 1000):
            break
        height = float(np.median(heights[starts[peak] : ends[peak]]))
        support[np.abs(heights - height) < _GAP] = 0
        levels.append(_measure(surfaces, order[starts[peak] : ends[peak]], height))
    return sorted((level for level in levels if level.area >= _LARGE), key=lambda level: level.height)


def _measure(surfaces: Surfaces, members: np.ndarray, height: float) -> _Level:
    points, z, drop = surfaces.points[members], surfaces.points[:, 2], surfaces.cameras[:, 2] - height
    cells = np.unique(np.floor(points[:, :2] / _CELL) @ [1, 1j])
    on = np.count_nonzero((drop > 0) & (np.abs(z - height) <= _THICKNESS))
    below = np.count_nonzero((drop > 0) & (z < height - _GAP))
    unmeasured = np.count_nonzero((drop > 0) & np.isnan(z) & (-surfaces.rays[:, 2] * _RANGE / 2 > drop))
    shares = float(on / (on + below + 1e-9)), float(on / (on + below + unmeasured + 1e-9))
    above, base = z[z > height + _GAP], height
    if len(above) > len(z) / 10:  # The first percentile skips stray points, and the second allows for noise.
        base = float(np.percentile(above[above <= np.percentile(above, 0.1) + 2 * _THICKNESS], 25))
    return _Level(height, points, surfaces.cameras[members], len(cells) * _CELL**2, *shares, base)


def _seen_through(upper: _Level, lower: _Level) -> bool:
    """Whether `upper` is a floor with an opening onto `lower`, and not a table or a bed that stands on `lower`."""
    if np.mean(lower.cameras[:, 2] < upper.height) > 0.1:  # Cameras went down there, so it is another storey.
        return False
    if lower.camera_height > _STANDING[1] >= upper.camera_height > _CHEST and upper.solidity > 0.3:
        return True
    if upper.solidity > 0.6:
        stood_on = upper.camera_height > _STANDING[0] and len(upper.points) > 3 * len(lower.points)
        if upper.area >= _ROOM_SIZED or stood_on or (upper.solidity > 0.9 and lower.camera_height < _CHEST):
            return True
    return (upper.solidity > 0.6 or lower.is_detached) and _surrounds(upper, lower)


def _surrounds(upper: _Level, lower: _Level) -> bool:
    """Whether the rays to `lower` pass through the outline of `upper`."""
    try:
        outline = Delaunay(upper.points[:: len(upper.points) // 300 + 1, :2])
    except QhullError:  # The points lie on a line.
        return False
    return bool(np.mean(outline.find_simplex(lower.crossings(upper.height)) >= 0) > 0.8)


def _is_opening(level: _Level, surfaces: Surfaces) -> bool:
    """Whether a detached level is a pit or a reflection that fills the visible floor, which is then at `base_above`.

    The other reading is a real floor beside a table whose legs are hidden. But a camera is low above a table, and
    sees the floor beyond the table's edge, whereas walls and furniture stand beyond an opening.
    """
    clearance = level.camera_height + level.height - level.base_above
    if clearance > _CHEST or clearance < 2 * _GAP:
        return clearance > _CHEST
    feet = np.abs(surfaces.points[:, 2] - level.base_above) < _GAP
    to_feet = np.linalg.norm((surfaces.points - surfaces.cameras)[feet, :2], axis=1)
    to_opening = np.linalg.norm(level.crossings(level.base_above) - level.cameras[:, :2], axis=1)
    return bool(feet.sum() > len(level.points) / 4 and np.median(to_feet) > np.percentile(to_opening, 75))


def _is_floor(level: _Level) -> bool:
    """Whether the lowest level is the floor, and not a table or a bed above a floor that was never seen."""
    if level.camera_height > _STANDING[0]:
        return level.solidity > 0.3
    if level.area >= _ROOM_SIZED:
        return level.solidity > 0.6 and level.coverage > 0.35
    return level.solidity > 0.9 and level.coverage > (0.35 if level.camera_height < _KNEE else 0.7)
