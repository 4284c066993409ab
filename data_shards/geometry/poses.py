"""Camera poses between the times at which they were tracked."""

import numpy as np
from scipy.spatial.transform import Rotation

_SAME_TIME = 0.005  # seconds
_LONGEST_GAP = 0.25  # seconds; a hand-held camera does not move evenly for longer


def pose_at(time: float, times: np.ndarray, poses: np.ndarray) -> np.ndarray | None:
    """Interpolate (n, 4, 4) camera-to-world poses at sorted `times`. None where tracking was lost or absent."""
    after = int(np.searchsorted(times, time))
    nearest = min({max(after - 1, 0), min(after, len(times) - 1)}, key=lambda number: abs(times[number] - time))
    if abs(times[nearest] - time) <= _SAME_TIME:
        return poses[nearest] if np.isfinite(poses[nearest]).all() else None
    if not 0 < after < len(times) or times[after] - times[after - 1] > _LONGEST_GAP:
        return None
    first, second = poses[after - 1 : after + 1]
    if not np.isfinite([first, second]).all():
        return None
    share = (time - times[after - 1]) / (times[after] - times[after - 1])
    pose = first + share * (second - first)
    turn = Rotation.from_matrix(first[:3, :3].T @ second[:3, :3])
    pose[:3, :3] = first[:3, :3] @ Rotation.from_rotvec(share * turn.as_rotvec()).as_matrix()
    return pose
