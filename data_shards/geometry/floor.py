"""Finding the floor and the middle of a scan whose z axis points up. Labels play no part.

The floor is the lowest large level surface. A level that shows only through an opening in a higher floor does not
count: it is a stairwell, a reflection, or the ground outside a window.
"""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import Delaunay, QhullError

from data_shards.geometry.surfaces import Surfaces

HAND_HEIGHT = 1.5  # metres; where nothing tells better, cameras are taken to be this high
_SIGHT = 1.5  # metres that cameras without depth are taken to look ahead
_LEVEL = np.cos(np.radians(20))  # of a normal with up
_THICKNESS = 0.05  # metres to either side of a level, which allow for noise and drift
_GAP = 0.12  # metres; nearer levels are one
_MOST_LEVELS = 24
_CELL = 0.25  # metres, of the grid on which areas are counted
_RANGE = 8.0  # metres; farther depth is too noisy to measure a level by
_LARGE, _ROOM_SIZED = 0.3, 5.0  # square metres; no table or bed is as large as the second
_STANDING = (1.2, 2.15)  # metres between a floor and a camera that a person carries
_KNEE, _CHEST = 0.6, 1.1  # metres; a hand-held camera is usually between these heights above a table


@dataclass
class _Level:
    height: float
    points: np.ndarray  # (n, 3)
    cameras: np.ndarray  # (n, 3), that saw each point
    area: float  # square metres
    solidity: float  # the share of measured rays that stop at this level, of all that reach it
    coverage: float  # the same, if rays with no depth count as passing through
    lowest_above: float  # the height at which the surfaces above it begin; its own, if there are hardly any

    @property
    def camera_height(self) -> float:
        return float(np.median(self.cameras[:, 2])) - self.height

    @property
    def floats(self) -> bool:
        """Walls and furniture stand on a floor, but nothing stands on its reflection."""
        return self.lowest_above > self.height + 2 * _GAP


def find_floor(surfaces: Surfaces) -> float | None:
    """Return the floor's height, or None if no surface can be told to be a floor."""
    levels = _find_levels(surfaces)
    for number, level in enumerate(levels):
        if any(_seen_through(higher, level) for higher in levels[number + 1 :]):
            continue
        if level.floats and level.camera_height + level.height - level.lowest_above > _CHEST:
            return level.lowest_above  # All that shows of the floor is a mirror, and the walls end on it.
        if level.floats and level.camera_height > _STANDING[1]:
            return None
        has_opening = any(_seen_through(level, lower) for lower in levels[:number])
        return level.height if has_opening or _is_floor(level) else None
    return None


def guess_floor(surfaces: Surfaces, poses: np.ndarray) -> float:
    """Place a floor that was not seen: where the walls end if a person could stand there, or else by hand height."""
    cameras = float(np.median(poses[:, 2, 3]))
    heights = surfaces.points[surfaces.points[:, 2] > cameras - _STANDING[1], 2]
    lowest = float(np.percentile(heights, 1)) if len(heights) else cameras
    return lowest if cameras - lowest > HAND_HEIGHT - 0.15 else cameras - HAND_HEIGHT


def find_middle(surfaces: Surfaces, poses: np.ndarray) -> np.ndarray:
    """Return the x and y of the middle of the surfaces, without those far outside the rest, as through a window."""
    ranges = np.linalg.norm(surfaces.points - surfaces.cameras, axis=1)
    if np.isnan(ranges).all():
        return (poses[:, :2, 3] + _SIGHT * poses[:, :2, 2]).mean(0)
    points = surfaces.points[ranges <= max(_RANGE, np.nanmedian(ranges)), :2]
    low, high = np.percentile(points, [15, 85], axis=0)
    margin = 0.4 * (high - low).max() + 0.5
    near = ((points >= low - margin) & (points <= high + margin)).all(1)
    return np.percentile(points[near], [1, 99], axis=0).mean(0)


def _find_levels(surfaces: Surfaces) -> list[_Level]:
    """Return the large upward-facing levels, lowest first. Heights are sorted, so a stray point costs no memory."""
    offsets = surfaces.points - surfaces.cameras
    level = (surfaces.normals[:, 2] > _LEVEL) & (np.einsum("ni,ni->n", offsets, offsets) < _RANGE**2)
    order = np.flatnonzero(level)[surfaces.points[level, 2].argsort()]
    heights = surfaces.points[order, 2]
    starts, ends = heights.searchsorted(heights - _THICKNESS), heights.searchsorted(heights + _THICKNESS)
    support, levels = ends - starts, []
    for _ in range(_MOST_LEVELS):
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
    blind = np.count_nonzero((drop > 0) & np.isnan(z) & (-surfaces.rays[:, 2] * _RANGE / 2 > drop))
    shares = float(on / (on + below + 1e-9)), float(on / (on + below + blind + 1e-9))
    above = z[z > height + _GAP]
    lowest = float(np.percentile(above, 0.2)) if len(above) > len(z) / 10 else height
    return _Level(height, points, surfaces.cameras[members], len(cells) * _CELL**2, *shares, lowest)


def _seen_through(upper: _Level, lower: _Level) -> bool:
    """Whether `upper` is a floor with an opening onto `lower`, and not a table or a bed that stands on it."""
    if np.mean(lower.cameras[:, 2] < upper.height) > 0.1:  # Cameras went down there, so it is another storey.
        return False
    if lower.camera_height > _STANDING[1] >= upper.camera_height > _CHEST and upper.solidity > 0.3:
        return True
    if upper.solidity > 0.6:
        stood_on = upper.camera_height > _STANDING[0] and len(upper.points) > 3 * len(lower.points)
        if upper.area >= _ROOM_SIZED or stood_on or (upper.solidity > 0.9 and lower.camera_height < _CHEST):
            return True
    return (upper.solidity > 0.6 or lower.floats) and _surrounds(upper, lower)


def _surrounds(upper: _Level, lower: _Level) -> bool:
    """Whether the rays to `lower` pass through the outline of `upper`."""
    share = (lower.cameras[:, 2:] - upper.height) / (lower.cameras[:, 2:] - lower.height)
    crossings = (lower.cameras + share * (lower.points - lower.cameras))[:, :2]
    try:
        outline = Delaunay(upper.points[:: len(upper.points) // 300 + 1, :2])
    except QhullError:  # The points lie on a line.
        return False
    return bool(np.mean(outline.find_simplex(crossings) >= 0) > 0.8)


def _is_floor(level: _Level) -> bool:
    """Whether the lowest level is the floor, and not a table or a bed above a floor that was never seen."""
    if level.camera_height > _STANDING[0]:
        return level.solidity > 0.3
    if level.area >= _ROOM_SIZED:
        return level.solidity > 0.6 and level.coverage > 0.35
    return level.solidity > 0.9 and level.coverage > (0.35 if level.camera_height < _KNEE else 0.7)
