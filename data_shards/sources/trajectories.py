"""Poses over time: from positions and quaternions, between their samples, and thinned to keyframes."""

from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

# A pose with x forward and z up, times this, has our camera's axes.
BODY_AXES = np.array([[0.0, 0, 1, 0], [-1, 0, 0, 0], [0, -1, 0, 0], [0, 0, 0, 1]])
LONGEST_GAP = 0.25  # seconds across which poses are interpolated; a hand-held camera does not move evenly for longer
_SAME_TIME = 0.005  # seconds within which a tracked pose is used as it is
_SHORT = 300  # frames; a recording of this many or fewer is never thinned
_NEW_VIEW = (0.05, np.radians(5), 1.0)  # metres, radians or seconds since the last keyframe


def rigid_poses(positions: Any, quaternions: Any) -> np.ndarray:
    """Return (n, 4, 4) poses from x, y, z and qx, qy, qz, qw. They are NaN where tracking was lost."""
    positions, quaternions = np.asarray(positions, float), np.asarray(quaternions, float)
    tracked = np.isfinite(positions).all(1) & np.isfinite(quaternions).all(1) & quaternions.any(1)
    poses = np.tile(np.eye(4), (len(positions), 1, 1))
    poses[tracked, :3, :3], poses[:, :3, 3] = Rotation.from_quat(quaternions[tracked]).as_matrix(), positions
    poses[~tracked] = np.nan
    return poses


def if_tracked(pose: np.ndarray) -> np.ndarray | None:
    return pose if np.isfinite(pose).all() else None


def nearest(wanted: np.ndarray, times: np.ndarray) -> np.ndarray:
    """Return the position of the nearest of the sorted `times` to each of `wanted`."""
    after = times.searchsorted(wanted).clip(max=len(times) - 1)
    before = (after - 1).clip(min=0)
    return np.where(abs(times[before] - wanted) <= abs(times[after] - wanted), before, after)


def poses_at(
    wanted: np.ndarray, times: np.ndarray, poses: np.ndarray, gap: float = LONGEST_GAP, same: float = _SAME_TIME
) -> np.ndarray:
    """Interpolate (n, 4, 4) poses at sorted `times`, across at most `gap` seconds. The result is NaN elsewhere."""
    closest, after = nearest(wanted, times), times.searchsorted(wanted)
    exact = abs(times[closest] - wanted) <= same
    result = np.where(exact[:, None, None], poses[closest], np.nan)
    rows = np.flatnonzero(~exact & (after > 0) & (after < len(times)))
    first, second = poses[after[rows] - 1], poses[after[rows]]
    start, length = times[after[rows] - 1], times[after[rows]] - times[after[rows] - 1]
    usable = (length <= gap) & np.isfinite(first + second).all((1, 2))
    if usable.any():
        first, second, share = first[usable], second[usable], ((wanted[rows] - start) / length)[usable, None]
        between = first + share[..., None] * (second - first)
        turn = Rotation.from_matrix(first[:, :3, :3].mT @ second[:, :3, :3])
        between[:, :3, :3] = first[:, :3, :3] @ Rotation.from_rotvec(share * turn.as_rotvec()).as_matrix()
        result[rows[usable]] = between
    return result


def keyframes(times: Any, poses: np.ndarray) -> list[int]:
    """Choose the frames of a video that add a view, since most repeat the last. Those without a pose are kept."""
    if len(poses) <= _SHORT:
        return list(range(len(poses)))
    metres, radians, seconds = _NEW_VIEW
    kept, last, aligned = [], None, 1 + 2 * np.cos(radians)  # the trace of a rotation by that angle
    for number, pose in enumerate(poses):
        if np.isfinite(pose).all():
            if (
                last is not None
                and abs(times[number] - times[last]) < seconds
                and np.linalg.norm(pose[:3, 3] - poses[last, :3, 3]) < metres
                and (pose[:3, :3] * poses[last, :3, :3]).sum() > aligned
            ):
                continue
            last = number
        kept.append(number)
    return kept
