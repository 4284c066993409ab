"""Finding up and the walls' heading from a scan's surfaces and cameras alone."""

import numpy as np

from data_shards.geometry.surfaces import Surfaces

_DIRECTIONS, _SHORTLIST, _SAMPLES = 2000, 300, 2000  # candidates for up, those scored by surfaces, and points
# A prior on how cameras are held: the odds of each quarter turn, the spread of the roll, and the pitch, in radians.
_TURN_ODDS, _ROLL, _PITCH, _PITCH_SPREAD = np.array([1, 0.74, 0.58, 0.74]), 0.12, -0.35, 0.45
_FLOOR_DISTANCE = 1.9  # metres; floors and ceilings are seldom farther from the camera
_RANGE = 6.0  # metres; farther points are often outside a window, or invalid
_EMPTY = 0.8  # metres; the least thickness of a layer without points that counts as empty
_DECISIVE_LEAD = 2.5  # the lead in score by which one candidate for up rules another out
_LONE_VIEW_LEAD = 3.0  # added for one view, and shared among more; a single real view favoured a wrong up by 3.7


def find_up(surfaces: Surfaces, poses: np.ndarray) -> np.ndarray:
    """Return up as a unit vector. It fits how cameras are held, the normals of floors and tables, and the walls."""
    height, angle = np.linspace(-1, 1, _DIRECTIONS), np.arange(_DIRECTIONS) * np.pi * (3 - np.sqrt(5))
    ups = np.column_stack([np.sqrt(1 - height**2) * np.cos(angle), np.sqrt(1 - height**2) * np.sin(angle), height])
    scores = _camera_scores(ups, poses)
    best = np.argsort(-scores)[:_SHORTLIST]
    rough = ups[best[(scores[best] + _surface_scores(ups[best], surfaces, poses)).argmax()]]
    return refine_up(rough, surfaces, poses)


def rules_out(found: np.ndarray, stated: np.ndarray, surfaces: Surfaces, poses: np.ndarray) -> bool:
    """Whether the up that was `found` fits so much better than the `stated` one that the latter must be wrong."""
    if abs(np.mean(poses[:, :3, 2] @ stated)) > 0.85:  # The prior does not cover a camera that looks straight down.
        return False
    ups = np.array([found, stated])
    lead = np.subtract(*(_camera_scores(ups, poses) + _surface_scores(ups, surfaces, poses)))
    return bool(lead > _DECISIVE_LEAD + _LONE_VIEW_LEAD / len(poses) and found @ stated < np.cos(np.radians(15)))


def refine_up(up: np.ndarray, surfaces: Surfaces, poses: np.ndarray) -> np.ndarray:
    """Fit up to the nearly horizontal and vertical surfaces. Where they are too few, the cameras' level axes decide."""
    normals, sides = _normals(surfaces), np.concatenate([poses[:, :3, 0], poses[:, :3, 1]])
    sides = sides[np.abs(sides @ up).reshape(2, -1).argmin(0) * len(poses) + np.arange(len(poses))]
    for tolerance in np.geomspace(0.2, 0.06, 12):
        cosines = normals @ up
        level, upright = normals[np.abs(cosines) > np.cos(tolerance)], normals[np.abs(cosines) < np.sin(tolerance)]
        cost = (upright.T @ upright - level.T @ level) / max(len(normals), 1)
        cost += 0.005 * (sides.T @ sides / len(sides) - 0.01 * np.outer(up, up))
        best = np.linalg.eigh(cost)[1][:, 0]
        up = best * np.sign(best @ up)
    return up


def upright_turn(up: np.ndarray, surfaces: Surfaces) -> np.ndarray:
    """Return the (4, 4) rotation that takes `up` to z and aligns the walls with x and y."""
    forward = np.eye(3)[2 if abs(up[2]) < 0.95 else 0]
    forward = forward - up * (forward @ up)
    forward /= np.linalg.norm(forward)
    sideways, normals = np.cross(up, forward), _normals(surfaces)
    walls = normals[np.abs(normals @ up) < 0.2]
    angles = 4 * np.arctan2(walls @ sideways, walls @ forward)  # Walls repeat every quarter turn.
    phases = np.exp(1j * angles)
    phase = np.angle(phases.sum())
    for _ in range(10):
        phase = np.angle((phases * np.exp(4 * (phases * np.exp(-1j * phase)).real)).sum())
    across, turn = np.cos(phase / 4) * forward + np.sin(phase / 4) * sideways, np.eye(4)
    turn[:3, :3] = across, np.cross(up, across), up
    return turn


def z_up(axis: np.ndarray) -> np.ndarray:
    """Return a (4, 4) rotation that takes one of the six unit axes to z."""
    turn, across = np.eye(4), np.abs(np.roll(axis, 1))
    turn[:3, :3] = across, np.cross(axis, across), axis
    return turn


def _normals(surfaces: Surfaces) -> np.ndarray:
    return surfaces.normals[np.isfinite(surfaces.normals[:, 0])]


def _camera_scores(ups: np.ndarray, poses: np.ndarray) -> np.ndarray:
    """Score each of the (n, 3) `ups` by the prior on cameras. Its weights were set on real and generated scans."""
    x, y, z = (ups.astype(np.float32) @ poses[:, :3, :3].astype(np.float32)).transpose(2, 0, 1)  # (cameras, ups)
    upright, clockwise, inverted, anticlockwise = _TURN_ODDS.astype(np.float32)
    level = np.exp(-0.5 * (x / _ROLL) ** 2) * np.where(y < 0, upright, inverted)
    level += np.exp(-0.5 * (y / _ROLL) ** 2) * np.where(x < 0, clockwise, anticlockwise)
    pitch = (np.arcsin(z.clip(-1, 1)) - _PITCH) / _PITCH_SPREAD
    return 3 * (np.log(level + 0.004) - 0.5 * pitch**2).mean(0)


def _surface_scores(ups: np.ndarray, surfaces: Surfaces, poses: np.ndarray) -> np.ndarray:
    """Score each of the (n, 3) `ups` by its level and upright surfaces, less a penalty for a far floor or ceiling."""
    normals, near = _normals(surfaces), np.linalg.norm(surfaces.points - surfaces.cameras, axis=1) < _RANGE
    if not len(normals) or not near.any():
        return np.zeros(len(ups))
    cosines = ups @ normals[:: len(normals) // _SAMPLES + 1].T
    scores = 0.7 * np.log((cosines > np.cos(0.15)).mean(1) + 0.02) + (np.abs(cosines) < 0.1).mean(1)
    points = surfaces.points[near] - poses[:, :3, 3].mean(0)
    heights = np.sort((ups @ points[:: len(points) // _SAMPLES + 1].T).astype(np.float32))
    count = heights.shape[1]
    low, high = heights[:, count // 50], heights[:, -1 - count // 50]
    # Points under an empty layer are in a pit or a reflection, and do not show how far away the floor is.
    tops = heights[:, 1 : count // 3 + 1]
    low = np.maximum(low, np.where(tops - heights[:, : count // 3] > _EMPTY, tops, -np.inf).max(1, initial=-np.inf))
    return scores - 2 * (np.maximum(-low, high) - _FLOOR_DISTANCE).clip(0, 1.5)
