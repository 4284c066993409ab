"""Whether the depth maps of a scan's frames agree with each other, given their poses."""

from collections.abc import Sequence

import numpy as np

from data_shards.scan import Frame
from data_shards.survey import sample_points

LOWEST_AGREEMENT = 0.7  # of depth with poses, that passes
_TOLERANCE = (0.05, 0.02)  # metres, and a share of the range
_NEAR = 0.1  # metres
_MIN_COMPARED = 200  # points
_MIN_BASELINE = 0.1  # metres; from one spot, a wrong depth unit looks right


def depth_agreement(frames: Sequence[Frame]) -> float | None:
    """Return the share of compared points that meet a surface in another frame. None if too few are compared.

    Pairs of cameras that stand apart tell most, so the others count only if there are no such pairs.
    """
    met, contradicted = compare_depths(frames)
    places = np.reshape([frame.camera_to_world[:3, 3] for frame in frames], (-1, 3))
    for pairs in (np.linalg.norm(places[:, None] - places, axis=-1) > _MIN_BASELINE, np.s_[:]):
        if (compared := (met + contradicted)[pairs].sum()) >= _MIN_COMPARED:
            return float(met[pairs].sum() / compared)
    return None


def compare_depths(
    frames: Sequence[Frame], across: int = 64, slack: float = _TOLERANCE[0]
) -> tuple[np.ndarray, np.ndarray]:
    """Reproject each frame's depth into the others. Count the points that meet a surface, and those in front of it.

    Both counts are (frames, frames): a row is the frame that looks, and a column the one whose points it sees.
    Points behind a surface are hidden, and say nothing.
    """
    clouds, count = [sample_points(frame, across) for frame in frames], len(frames)
    points, owners = np.concatenate([np.zeros((0, 3)), *clouds]), np.arange(count).repeat(list(map(len, clouds)))
    points = np.asfortranarray(points)
    met, contradicted = np.zeros((2, count, count), int)
    for number, frame in enumerate(frames):
        seen, expected, measured = depths_at(frame, points)
        gap, tolerance = measured - expected, slack + _TOLERANCE[1] * measured
        met[number] = np.bincount(owners[seen], np.abs(gap) <= tolerance, count)
        contradicted[number] = np.bincount(owners[seen], gap > tolerance, count)
    np.fill_diagonal(met, 0)
    np.fill_diagonal(contradicted, 0)
    return met, contradicted


def depths_at(frame: Frame, points: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return which of the (n, 3) world points fall on a measured pixel, their depths, and the measured ones (m)."""
    if frame.depth is None:
        return np.zeros(0, int), np.zeros(0), np.zeros(0)
    pose, (height, width) = frame.camera_to_world, frame.depth.shape
    shifted = frame.depth_intrinsics + np.outer([0.5, 0.5, 0], [0, 0, 1])  # Rounding is then truncation.
    projection = shifted @ pose[:3, :3].T
    u, v, z = projection @ points.T - (projection @ pose[:3, 3])[:, None]
    inside = np.flatnonzero((z > _NEAR) & (u >= 0) & (v >= 0) & (u < (width - 1e-6) * z) & (v < (height - 1e-6) * z))
    z = z[inside]
    measured = frame.depth[(v[inside] / z).astype(int), (u[inside] / z).astype(int)] / frame.depth_scale
    return inside[measured > 0], z[measured > 0], measured[measured > 0]
