"""Fitting an upright box to an object's points, and extending it over the parts that no view measured.

A box is worked on as its `low` and `high` corners in its own axes, where x points out of the side that was seen most.
"""

import numpy as np

from bip3d.lifting.depth_maps import SURFACE_CELL, DepthMaps
from bip3d.lifting.grouping import Instance

_HEADINGS = np.radians(np.arange(0, 90, 3))  # relative to the walls
_ALONG_WALLS = 0.25  # The walls' heading wins unless another makes the footprint smaller by about this share.
_OUTLIERS = 0.01  # This share of the points' weight is ignored at each face.
_SPARSE = 0.15  # A tail with less than this share of the mean density is smeared depth, and is cut off.
_DEEPEST = 1.0  # metres; a wall that is farther behind an object's front says nothing about its depth
_FLAT_FRONT = 0.2  # Only an object with this share of its points facing forward is taken to reach back to a wall.
_WALL_CELLS = 10  # A wall or a support must show at least this many surface cells.
_GUESSED_DEPTH = 0.5  # With no wall behind it, an object is at least this deep, relative to its width or height.
_STEPS = 10  # A face is moved outward in this many steps.
_GROWTH = np.r_[0, np.geomspace(0.02, 1, 14)]  # the moves that are tried for a face, relative to the longest side
_THINNEST = 0.02  # metres


def room_heading(maps: DepthMaps) -> float:
    """Return the direction, up to quarter turns, along which most upright surfaces stand."""
    phases = _phases(maps.surfaces[1])
    mean = phases.sum()
    for _ in range(5):  # Mean shift, so that slanted furniture does not pull the result.
        mean = (phases * np.exp(4 * (phases * np.exp(-1j * np.angle(mean))).real)).sum()
    return float(np.angle(mean) / 4)


def fit_box(maps: DepthMaps, instance: Instance, walls: float) -> np.ndarray:
    """Return the (9,) box. `walls` is the room's heading."""
    heading = _heading(instance, walls)
    heading += _front_turns(maps, instance, heading) * np.pi / 2
    axes = np.array([[np.cos(heading), -np.sin(heading), 0], [np.sin(heading), np.cos(heading), 0], [0, 0, 1]])
    # Legs are sparse too, so the vertical tails stay.
    sides = zip((instance.points @ axes).T, (_SPARSE, _SPARSE, 0), strict=True)
    low, high = np.transpose([_extent(along, instance.weights, sparse) for along, sparse in sides])
    points, normals = _surroundings(maps, axes, low, high)

    # The back is seldom seen. It reaches a wall behind it, or a guessed depth, unless that space was seen to be empty.
    has_flat_front = (instance.normals @ axes[:, 0] > 0.8).mean() >= _FLAT_FRONT
    wall = _wall_behind(points, normals, low, high) if has_flat_front else None
    back = high[0] - min(_GUESSED_DEPTH * (high - low)[1:].min(), 0.6) if wall is None else wall
    height = high[2] - low[2]
    if back < low[0]:
        low[0] = _extend(maps, instance, axes, low, high, 0, back, 0.07)
    low, high = _cover_detections(maps, instance, axes, low, high)

    # Legs are often lost, so the box goes down to its support. One that hangs on a wall does so only if that is hidden.
    support = _support(points, normals, low, high)
    gap = low[2] - support
    if 0 < gap < 2 * height and (
        gap < 0.3 * height
        or wall is None
        or _extend(maps, instance, axes, low, high, 2, support, 0.5) <= support + 0.3 * gap
    ):
        low[2] = support
    yaw = (heading + np.pi) % (2 * np.pi) - np.pi
    return np.r_[axes @ (low + high) / 2, np.maximum(high - low, _THINNEST), yaw, 0, 0]


def _phases(normals: np.ndarray) -> np.ndarray:
    """Return the directions of the upright surfaces as unit complex numbers, in which a quarter turn is a full one."""
    upright = normals[np.abs(normals[:, 2]) < 0.4]
    return np.exp(4j * np.arctan2(upright[:, 1], upright[:, 0]))


def _heading(instance: Instance, walls: float) -> float:
    """Prefer a small footprint, faces that the surfaces lie along, and the heading of the walls."""
    step, headings = len(instance.points) // 300 + 1, walls + _HEADINGS
    both = np.r_[headings, headings + np.pi / 2]
    along = np.sort(np.c_[np.cos(both), np.sin(both)] @ instance.points[::step, :2].T, axis=1)
    trimmed = along.shape[1] // 50
    lengths = along[:, -1 - trimmed] - along[:, trimmed]
    merit = -np.log((lengths + 0.1 * lengths.max() + 1e-6).reshape(2, -1).prod(0))
    phases = _phases(instance.normals[::step])
    merit += np.exp(2 * (np.outer(np.exp(-4j * headings), phases).real - 1)).sum(1) / along.shape[1]
    merit[0] += _ALONG_WALLS
    return float(headings[merit.argmax()])


def _front_turns(maps: DepthMaps, instance: Instance, heading: float) -> int:
    """Return the quarter turns after which the box's x axis points out of the side that was seen most."""
    angles = heading + np.arange(4) * np.pi / 2
    sides = np.c_[np.cos(angles), np.sin(angles)]
    towards = maps.poses[instance.views, :2, 3] - instance.points[:, :2].mean(0)
    towards /= np.linalg.norm(towards, axis=1, keepdims=True) + 1e-6
    return int(np.argmax((instance.normals[:, :2] @ sides.T > 0.8).mean(0) + 0.2 * sides @ towards.mean(0)))


def _extent(positions: np.ndarray, weights: np.ndarray, sparse: float) -> tuple[float, float]:
    """Return the interval that holds the weighted positions, without outliers and without `sparse` tails."""
    order = np.argsort(positions)
    positions, mass = positions[order], weights[order].cumsum() / weights.sum()
    first, last = np.searchsorted(mass, [_OUTLIERS, 1 - _OUTLIERS])
    positions, mass = positions[first : last + 1], mass[first : last + 1]
    gain = mass - sparse * positions / (positions[-1] - positions[0] + 0.05)
    middle = min(int(np.searchsorted(mass, 0.5)), len(mass) - 1)
    return float(positions[gain[: middle + 1].argmin()]), float(positions[middle + gain[middle:].argmax()])


def _surroundings(maps: DepthMaps, axes: np.ndarray, low: np.ndarray, high: np.ndarray) -> tuple[np.ndarray, ...]:
    """Return the room's surface points around and behind the box, and their normals, in the box's axes."""
    points, normals = maps.surfaces
    x, y = axes.T[:2].astype(np.float32) @ points.T
    near = np.flatnonzero((x > low[0] - _DEEPEST) & (x < high[0] + 0.15) & (y > low[1] - 0.5) & (y < high[1] + 0.5))
    return points[near] @ axes, normals[near] @ axes


def _wall_behind(points: np.ndarray, normals: np.ndarray, low: np.ndarray, high: np.ndarray) -> float | None:
    """Return the x of the farthest plane near the object that faces its way."""
    farthest = min(high[0] - min(_DEEPEST, 1.3 * (high - low)[1:].max()), low[0] - 0.15)
    x = np.sort(points[(normals[:, 0] > 0.9) & (points[:, 0] > farthest) & (points[:, 0] < low[0] + 0.15), 0])
    starts = np.flatnonzero(np.searchsorted(x, x + SURFACE_CELL) - np.arange(len(x)) >= _WALL_CELLS)
    if not len(starts):
        return None
    return float(np.median(x[starts[0] : np.searchsorted(x, x[starts[0]] + 2 * SURFACE_CELL)]))


def _support(points: np.ndarray, normals: np.ndarray, low: np.ndarray, high: np.ndarray) -> float:
    """Return the height of the highest level surface under and around the object, which may be the floor."""
    around = ((points[:, :2] > low[:2] - 0.15) & (points[:, :2] < high[:2] + 0.15)).all(1)
    z = np.sort(points[around & (normals[:, 2] > 0.9) & (points[:, 2] < low[2] + 0.03), 2])
    counts = np.arange(len(z)) + 1 - np.searchsorted(z, z - 0.03)
    fewest = np.where(z > low[2] - SURFACE_CELL, 3, _WALL_CELLS)  # A surface that it touches needs little proof.
    enough = np.flatnonzero(counts >= np.maximum(fewest, 0.25 * (high - low)[:2].prod() / SURFACE_CELL**2))
    return float(z[enough[-1] - counts[enough[-1]] // 2]) if len(enough) else 0.0


def _extend(
    maps: DepthMaps,
    instance: Instance,
    axes: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
    axis: int,
    goal: float,
    empty_share: float,
) -> float:
    """Move the low face on `axis` towards `goal`, until more than `empty_share` of it lies in space seen as empty."""
    spans = [np.linspace(start, end, 7)[1:-1] for start, end in zip(low, high, strict=True)]
    spans[axis] = stops = np.linspace(low[axis], goal, _STEPS + 1)[1:]
    grid = np.moveaxis(np.stack(np.meshgrid(*spans, indexing="ij"), -1), axis, 0)
    seen = maps.project(grid.reshape(-1, 3) @ axes.T, instance.views)
    empty = seen.free.sum(0) >= min(2, (len(instance.views) + 3) // 4)
    blocked = empty.reshape(_STEPS, -1).mean(1) > empty_share
    return float(np.r_[low[axis], stops][blocked.argmax()] if blocked.any() else goal)


def _cover_detections(
    maps: DepthMaps, instance: Instance, axes: np.ndarray, low: np.ndarray, high: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Grow the box until it reaches the edges of most of its 2D boxes, since thin and dark parts give no depth.

    Each edge of a 2D box is a plane through its camera, which the object must touch.
    """
    edges, poses, signs = instance.member_boxes, maps.poses[instance.member_views], np.array([-1, -1, 1, 1])
    outward = np.zeros((len(edges), 4, 3))
    outward[:, range(4), [0, 1, 0, 1]], outward[..., 2] = signs, -signs * edges
    outward = outward / np.linalg.norm(outward, axis=-1, keepdims=True) @ poses[:, :3, :3].transpose(0, 2, 1)
    offsets = (outward * poses[:, None, :3, 3]).sum(-1).ravel()
    outward = outward.reshape(-1, 3) @ axes
    shortfall = offsets - np.maximum(outward * low, outward * high).sum(1)  # metres

    # Move one face at a time, by the amount that fits the edges best. Passing an edge costs less than falling short of
    # it, since parts may be hidden, and costs nothing at the image's border.
    weights = instance.member_weights.repeat(4) / instance.member_weights.sum()
    overshoot_weights = 0.7 * weights * (np.abs(edges - maps.bounds[instance.member_views]) > 0.02).ravel()
    gains, moves = np.vstack([-outward.T, outward.T]).clip(min=0), _GROWTH * (high - low).max()
    growth = np.zeros(6)  # of the three low faces, and then of the three high ones
    # A side may gain half its length, a thin one may pass the middle one, and dark objects may gain more.
    size = high - low
    room = np.maximum(size / 2, 1.6 * np.median(size) - size) + 2 * instance.dark * size.max()
    for _ in range(4):
        left = shortfall - gains[:, None] * moves[:, None]  # (faces, moves, edges)
        cost = left.clip(min=0) @ weights - left.clip(max=0) @ overshoot_weights + 0.03 * moves
        cost[2, 1:] += np.where(low[2] - growth[2] < _THINNEST, np.inf, 0)  # The box stands on the floor already.
        cost[moves > np.tile(room - growth[:3] - growth[3:], 2)[:, None] + 1e-9] = np.inf
        face, move = np.unravel_index(cost.argmin(), cost.shape)
        if not move:
            break
        growth[face], shortfall = growth[face] + moves[move], left[face, move]
    growth[2] = min(growth[2], max(low[2], 0))
    return low - growth[:3], high + growth[3:]
