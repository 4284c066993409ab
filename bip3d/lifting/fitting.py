"""Fitting an upright box to an object's points, and extending it over the sides that no view saw."""

import numpy as np

from bip3d.lifting.depth_maps import DepthMaps
from bip3d.lifting.grouping import Instance

_HEADINGS = np.radians(np.arange(0, 90, 3))
_TRIM = 1.0
_DENSE=.15
_DENSEZ=0.
_GROW=1.
_GROWQ=.5
_REACH=1.3
_GUESSMAX=.6
_GAPZ=.3
_GROWMAX = 1.0
_SIDE=0.
_WALLGAP=0.
_ROOM = 0.25
_NORMAL = 1.0
_FREE = 0.07
_DEEPEST = 1.0
_GUESS = 0.6
_DROP = 2
_STEPS = 10
_WALL = 10


def room_heading(maps: DepthMaps) -> float:
    """Return the direction, up to quarter turns, along which most upright surfaces stand."""
    phases = _phases(maps.surfaces[1])
    mean = phases.sum()
    for _ in range(5):
        mean = (phases * np.exp(4 * (phases * np.exp(-1j * np.angle(mean))).real)).sum()
    return float(np.angle(mean) / 4)


def fit_box(maps: DepthMaps, instance: Instance, walls: float) -> np.ndarray:
    """Return the (9,) box. `walls` is the room's heading."""
    heading = _heading(instance, walls)
    heading += _front_turns(maps, instance, heading) * np.pi / 2
    axes = _axes(heading)
    low, high = np.transpose([_extent(along, instance.weights, d) for along, d in zip((instance.points @ axes).T, (_DENSE, _DENSE, _DENSEZ))])
    points, normals = maps.surfaces
    x, y = axes.T[:2].astype(np.float32) @ points.T
    near = np.flatnonzero((x > low[0] - _DEEPEST) & (x < high[0] + 0.15) & (y > low[1] - 0.5) & (y < high[1] + 0.5))
    points, normals = points[near] @ axes, normals[near] @ axes

    wall = _wall_behind(points, normals, low, high)
    width, height = high[1:] - low[1:]
    wanted = wall + _WALLGAP if wall is not None else high[0] - min(_GUESS * min(width, height), _GUESSMAX)
    if wanted < low[0]:
        low[0] = _extend(maps, instance.views, axes, low, high, 0, wanted, _FREE)
    if _GROW:
        low, high = _cover_detections(maps, instance, axes, low, high)
    support = _support(points, normals, low, high)
    gap = low[2] - support
    if 0 < gap < _GAPZ * height:
        low[2] = support
    elif 0 < gap < _DROP * height:
        if _extend(maps, instance.views, axes, low, high, 2, support, 0.5) <= support + 0.3 * gap or (wall is None):
            low[2] = support
    return np.r_[axes @ (low + high) / 2, np.maximum(high - low, 0.02), (heading + np.pi) % (2 * np.pi) - np.pi, 0, 0]


def _extent(positions, weights, sparse):
    order = np.argsort(positions)
    positions, mass = positions[order], weights[order].cumsum() / weights.sum()
    first, last = np.searchsorted(mass, [_TRIM / 100, 1 - _TRIM / 100])
    positions, mass = positions[first : last + 1], mass[first : last + 1]
    gain = mass - sparse * positions / (positions[-1] - positions[0] + 0.05)
    middle = min(np.searchsorted(mass, 0.5), len(mass) - 1)
    return float(positions[gain[: middle + 1].argmin()]), float(positions[middle + gain[middle:].argmax()])


def _cover_detections(maps, instance, axes, low, high):
    boxes, poses = instance.member_boxes, maps.poses[instance.member_views]
    outward = np.zeros((len(boxes), 4, 3))
    signs = np.array([-1, -1, 1, 1])
    outward[:, range(4), [0, 1, 0, 1]], outward[..., 2] = signs, -signs * boxes
    outward /= np.linalg.norm(outward, axis=-1, keepdims=True)
    outward = outward @ poses[:, :3, :3].transpose(0, 2, 1)
    offsets = (outward * poses[:, None, :3, 3]).sum(-1).ravel()
    outward = outward.reshape(-1, 3) @ axes
    shortfall = offsets - np.maximum(outward * low, outward * high).sum(1)
    weights = instance.member_weights.repeat(4)
    cut = (np.abs(boxes - maps.bounds[instance.member_views]) < 0.02).ravel()
    along = np.hstack([-outward, outward])
    growth = np.zeros(6)
    for face in range(6):
        rows = np.flatnonzero((along[:, face] > 0.6) & ~(cut & (shortfall < 0)))
        if len(rows):
            needed = shortfall[rows] / along[rows, face]
            order = np.argsort(needed)
            mass = weights[rows][order].cumsum()
            growth[face] = needed[order][np.searchsorted(mass, _GROWQ * mass[-1])]
    growth = _GROW * growth.clip(0, _GROWMAX * (high - low).max())
    growth[2] = min(growth[2], max(low[2], 0))
    return low - growth[:3], high + growth[3:]


def _axes(heading: float) -> np.ndarray:
    cosine, sine = np.cos(heading), np.sin(heading)
    return np.array([[cosine, -sine, 0], [sine, cosine, 0], [0, 0, 1]])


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
    merit += _NORMAL * np.exp(2 * (np.outer(np.exp(-4j * headings), phases).real - 1)).sum(1) / along.shape[1]
    merit[0] += _ROOM
    return float(headings[merit.argmax()])


def _front_turns(maps: DepthMaps, instance: Instance, heading: float) -> int:
    """Return the quarter turns after which the box's x axis points out of the side that was seen most."""
    angles = heading + np.arange(4) * np.pi / 2
    sides = np.c_[np.cos(angles), np.sin(angles)]
    towards = maps.poses[instance.views, :2, 3] - instance.points[:, :2].mean(0)
    towards /= np.linalg.norm(towards, axis=1, keepdims=True) + 1e-6
    return int(np.argmax((instance.normals[:, :2] @ sides.T > 0.8).mean(0) + 0.2 * sides @ towards.mean(0)))


def _wall_behind(points: np.ndarray, normals: np.ndarray, low: np.ndarray, high: np.ndarray) -> float | None:
    """Return the x of the farthest plane near the object that faces its way. All are in the box's axes."""
    reach = min(_DEEPEST, _REACH * (high - low)[1:].max())
    beside = (points[:, 1] > low[1] - 0.5) & (points[:, 1] < high[1] + 0.5) & (normals[:, 0] > 0.9)
    farthest = min(high[0] - reach, low[0] - 0.15)
    x = np.sort(points[beside & (points[:, 0] > farthest) & (points[:, 0] < low[0] + 0.15), 0])
    counts = np.searchsorted(x, x + 0.06) - np.arange(len(x))
    if not len(x) or counts.max() < _WALL:
        return None
    first = np.argmax(counts >= _WALL)
    return float(np.median(x[first : np.searchsorted(x, x[first] + 0.12)]))


def _support(points: np.ndarray, normals: np.ndarray, low: np.ndarray, high: np.ndarray) -> float:
    """Return the height of the highest level surface under and around the object, which may be the floor."""
    around = ((points[:, :2] > low[:2] - 0.15) & (points[:, :2] < high[:2] + 0.15)).all(1)
    z = np.sort(points[around & (normals[:, 2] > 0.9) & (points[:, 2] < low[2] + 0.03), 2])
    counts = np.arange(len(z)) + 1 - np.searchsorted(z, z - 0.03)
    enough = np.flatnonzero(counts >= max(6, 0.25 * (high - low)[:2].prod() / 0.06**2))
    return float(z[enough[-1] - counts[enough[-1]] // 2]) if len(enough) else 0.0


def _extend(
    maps: DepthMaps, views: np.ndarray, axes: np.ndarray, low: np.ndarray, high: np.ndarray, axis: int, goal: float, share: float
) -> float:
    """Move the box's low face on `axis` towards `goal`, and stop where the views saw empty space."""
    spans = [np.linspace(start, end, 7)[1:-1] for start, end in zip(low, high, strict=True)]
    spans[axis] = stops = np.linspace(low[axis], goal, _STEPS + 1)[1:]
    grid = np.moveaxis(np.stack(np.meshgrid(*spans, indexing="ij"), -1), axis, 0)
    free = maps.project(grid.reshape(-1, 3) @ axes.T, views).free.sum(0) >= min(2, (len(views) + 3) // 4)
    blocked = free.reshape(_STEPS, -1).mean(1) > share
    return float(np.r_[low[axis], stops][blocked.argmax()] if blocked.any() else goal)
