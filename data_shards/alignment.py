"""Finding up, the heading, the floor and the centre of a scan from its depth and its cameras alone.

All of it is worked out in the first camera's frame, so the world frame of the poses cannot matter.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from data_shards.scan import Frame
from data_shards.survey import floor_centre, sample_points

_ACROSS = 32  # normals along a frame's longer side
_DIRECTIONS, _SAMPLES = 2000, 2000  # in the coarse search
# How cameras are held: mostly upright, else by quarter turns; nearly level; and looking somewhat down. Radians.
_TURN_ODDS, _ROLL, _PITCH, _PITCH_SPREAD = np.array([1, 0.74, 0.58, 0.74]), 0.12, -0.35, 0.45
_REACH = 1.9  # metres; floors and ceilings are seldom farther from the camera


def find_alignment(frames: Sequence[Frame], up: np.ndarray | None = None) -> np.ndarray:
    """Return the rigid (4, 4) move that puts z up, walls along x and y, the floor at 0 and the middle at the origin.

    `up` is a unit vector in the world, if that much is known.
    """
    to_first = np.linalg.inv(frames[0].camera_to_world)
    axes = np.array([(to_first @ frame.camera_to_world)[:3, :3] for frame in frames])
    normals = np.concatenate([_normals(frame) @ turn.T for frame, turn in zip(frames, axes, strict=True)])
    if up is None:
        middle = np.mean([frame.camera_to_world[:3, 3] for frame in frames], axis=0)
        points = (np.concatenate([sample_points(frame, _ACROSS) for frame in frames]) - middle) @ to_first[:3, :3].T
        up = _refined(_roughly_up(axes, normals, points), axes, normals)
    else:
        up = to_first[:3, :3] @ up
    across = _heading(up, normals)
    move = np.eye(4)
    move[:3, :3] = across, np.cross(up, across), up
    move = move @ to_first
    left, _, right = np.linalg.svd(move[:3, :3])  # A pose's rotation may be a little off.
    move[:3, :3] = left @ right
    move[:3, 3] -= floor_centre([replace(frame, camera_to_world=move @ frame.camera_to_world) for frame in frames])
    return move


def z_up(axis: np.ndarray) -> np.ndarray:
    """Return a (4, 4) turn that takes one of the six unit axes to z."""
    turn, across = np.eye(4), np.abs(np.roll(axis, 1))
    turn[:3, :3] = across, np.cross(axis, across), axis
    return turn


def _normals(frame: Frame) -> np.ndarray:
    """Return (n, 3) unit normals of flat patches, in the camera's frame and facing it."""
    if frame.depth is None:
        return np.zeros((0, 3))
    step = max(max(frame.depth.shape) // _ACROSS, 1)
    depth = frame.depth[::step, ::step].astype(float)
    rows, columns = np.indices(depth.shape) * step
    points = np.stack([columns, rows, np.ones_like(rows)], -1) @ np.linalg.inv(frame.depth_intrinsics).T
    points *= np.where(depth > 0, depth, np.nan)[..., None]
    middle, spans, flat = points[1:-1, 1:-1], [], np.True_
    for before, after in ((points[:-2, 1:-1], points[2:, 1:-1]), (points[1:-1, :-2], points[1:-1, 2:])):
        spans.append(after - before)
        bend = np.linalg.norm(np.cross(middle - before, after - middle), axis=-1)
        flat = flat & (bend < 0.4 * ((middle - before) * (after - middle)).sum(-1))
    normals = np.cross(*spans)[flat]
    return normals / np.linalg.norm(normals, axis=1, keepdims=True)


def _roughly_up(axes: np.ndarray, normals: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Pick the direction that suits the cameras, that floors and table tops face, and that walls stand along.

    `points` are relative to the cameras' mean. The weights were set on short stretches of real and generated scans.
    """
    height, angle = np.linspace(-1, 1, _DIRECTIONS), np.arange(_DIRECTIONS) * np.pi * (3 - np.sqrt(5))
    ups = np.column_stack([np.sqrt(1 - height**2) * np.cos(angle), np.sqrt(1 - height**2) * np.sin(angle), height])
    x, y, z = np.moveaxis(ups @ axes, -1, 0)  # each (cameras, directions): up, as that camera sees it
    level = np.exp(-0.5 * (np.stack([x, y, x, y], -1) / _ROLL) ** 2) * (np.stack([-y, -x, y, x], -1) > 0)
    pitch = (np.arcsin(z.clip(-1, 1)) - _PITCH) / _PITCH_SPREAD
    score = 3 * (np.log(level @ _TURN_ODDS + 0.004) - 0.5 * pitch**2).mean(0)
    if len(normals):
        cosines = ups @ normals[:: len(normals) // _SAMPLES + 1].T
        score += 0.7 * np.log((cosines > np.cos(0.15)).mean(1) + 0.02) + (np.abs(cosines) < 0.1).mean(1)
        low, high = np.percentile(ups @ points[:: len(points) // _SAMPLES + 1].T, [2, 98], axis=1)
        score -= 2 * (np.maximum(-low, high) - _REACH).clip(0, 1.5)
    return ups[score.argmax()]


def _refined(up: np.ndarray, axes: np.ndarray, normals: np.ndarray) -> np.ndarray:
    """Fit the nearly level and nearly upright surfaces. The cameras' level axes settle what those leave open."""
    sides = np.concatenate([axes[:, :, 0], axes[:, :, 1]])
    sides = sides[np.abs(sides @ up).reshape(2, -1).argmin(0) * len(axes) + np.arange(len(axes))]
    for tolerance in np.geomspace(0.2, 0.06, 12):
        cosines = normals @ up
        level, upright = normals[np.abs(cosines) > np.cos(tolerance)], normals[np.abs(cosines) < np.sin(tolerance)]
        cost = (upright.T @ upright - level.T @ level) / max(len(normals), 1)
        cost += 0.005 * (sides.T @ sides / len(sides) - 0.01 * np.outer(up, up))
        best = np.linalg.eigh(cost)[1][:, 0]
        up = best * np.sign(best @ up)
    return up


def _heading(up: np.ndarray, normals: np.ndarray) -> np.ndarray:
    """Return the direction of the walls that is nearest to the first camera's."""
    ahead = np.eye(3)[2 if abs(up[2]) < 0.95 else 0]
    ahead = ahead - up * (ahead @ up)
    ahead /= np.linalg.norm(ahead)
    aside = np.cross(up, ahead)
    walls = normals[np.abs(normals @ up) < 0.2]
    phases = np.exp(4j * np.arctan2(walls @ aside, walls @ ahead))  # Walls repeat every quarter turn.
    phase = np.angle(phases.sum())
    for _ in range(10):
        phase = np.angle((phases * np.exp(4 * np.cos(np.angle(phases) - phase))).sum())
    return np.cos(phase / 4) * ahead + np.sin(phase / 4) * aside
