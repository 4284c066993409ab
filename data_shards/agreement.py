"""Whether a scan's depth, poses and boxes tell the same story."""

from collections.abc import Sequence

import numpy as np

from data_shards.boxes import points_in_boxes
from data_shards.scan import Frame, Scan
from data_shards.survey import sample_points

LOWEST_AGREEMENT = 0.7  # of depth with poses, that passes
_TOLERANCE = (0.05, 0.02)  # metres, and a share of the range
_NEAR = 0.1  # metres
_MIN_COMPARED = 200  # points
_MIN_BASELINE = 0.1  # metres; from one spot, a wrong depth unit looks right
_FLOOR = 0.06  # metres; every box that stands on the floor holds some of it, wherever the box is


def depth_agreement(frames: Sequence[Frame]) -> float | None:
    """Return the share of compared points that meet a surface in another frame. None if too few are compared."""
    met, contradicted = compare_depths(frames)
    return met / (met + contradicted) if met + contradicted >= _MIN_COMPARED else None


def compare_depths(
    frames: Sequence[Frame], across: int = 64, baseline: float = _MIN_BASELINE, slack: float = _TOLERANCE[0]
) -> tuple[int, int]:
    """Move each frame's depth into the others. Count the points that meet a surface there, and those in front of it.

    Points behind the surface are hidden, and say nothing.
    """
    clouds = [sample_points(frame, across) for frame in frames]
    places = np.array([frame.camera_to_world[:3, 3] for frame in frames])
    met = contradicted = 0
    for frame, place in zip(frames, places, strict=True):
        others = np.flatnonzero(np.linalg.norm(places - place, axis=1) > baseline)
        if frame.depth is None or not len(others):
            continue
        expected, measured = _depths(frame, np.concatenate([clouds[other] for other in others]))
        gap, measured = (measured - expected)[measured > 0], measured[measured > 0]
        tolerance = slack + _TOLERANCE[1] * measured
        met, contradicted = met + (np.abs(gap) <= tolerance).sum(), contradicted + (gap > tolerance).sum()
    return int(met), int(contradicted)


def box_agreement(scan: Scan) -> float | None:
    """Return the share of boxes that hold some depth, among those in some frame's view.

    The source's word on visibility is not taken, since ours comes from this very test. None if no box counts.
    """
    frames = [frame for frame in scan.frames if frame.depth is not None]
    points = np.concatenate([np.zeros((0, 3)), *map(sample_points, frames)])
    if not len(points) or not len(scan.boxes):
        return None
    floor = np.percentile(points[:, 2], 1) + _FLOOR
    raised = points[points[:, 2] > floor]
    held = np.array(
        [points_in_boxes(raised if box[2] > floor else points, box[None], 0.03)[0] >= 3 for box in scan.boxes]
    )
    in_view = np.any([_depths(frame, scan.boxes[:, :3])[1] > 0 for frame in frames], axis=0)
    if (held | in_view).any():
        return float(held.sum() / (held | in_view).sum())
    return 0.0 if len(scan.boxes) >= 3 else None  # Several boxes, and none anywhere near the depth.


def _depths(frame: Frame, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the depths of (n, 3) world points in the frame, and what it measured there: 0 if nothing. In metres."""
    assert frame.depth is not None
    camera = frame.to_camera(points)
    expected = camera[:, 2].clip(min=_NEAR)
    pixels = (camera @ frame.depth_intrinsics[:2].T / expected[:, None]).round().astype(int)
    inside = (expected > _NEAR) & ((pixels >= 0) & (pixels < frame.depth.shape[::-1])).all(1)
    columns, rows = np.where(inside[:, None], pixels, 0).T
    return expected, inside * frame.depth[rows, columns] / frame.depth_scale
