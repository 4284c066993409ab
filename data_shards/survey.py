"""What a scan's depth tells us when its source does not: where the floor is, and which frames see which boxes."""

from dataclasses import replace

import numpy as np

from data_shards.boxes import points_in_boxes
from data_shards.scan import Frame, Scan

_POINTS_ACROSS = 64  # depth samples along a frame's longer side
_MIN_POINTS = 4  # of those, inside a box, for it to count as visible


def _sample_points(frame: Frame) -> np.ndarray:
    return frame.points(1 if frame.depth is None else max(max(frame.depth.shape) // _POINTS_ACROSS, 1))


def visible_boxes(frame: Frame, boxes: np.ndarray, margin: float = 0.02) -> list[int]:
    """Return the boxes that hold some of the frame's depth, give or take `margin` metres."""
    return np.flatnonzero(points_in_boxes(_sample_points(frame), boxes, margin) >= _MIN_POINTS).tolist()


def with_visibility(scan: Scan) -> Scan:
    return replace(scan, frames=[replace(frame, visible=visible_boxes(frame, scan.boxes)) for frame in scan.frames])


def centred_on_floor(scan: Scan) -> Scan:
    """Move a z-up scan so that its floor is at z = 0 and its middle on the z axis. Labels play no part."""
    points = np.concatenate([_sample_points(frame) for frame in scan.frames])
    if not len(points):  # Without depth, assume hand-held cameras.
        points = np.array([frame.camera_to_world[:3, 3] for frame in scan.frames]) - [0, 0, 1.4]
    low, high = np.percentile(points, [1, 99], axis=0)
    move = np.eye(4)
    move[:3, 3] = -np.array([*(low[:2] + high[:2]) / 2, low[2]])
    return replace(
        scan,
        frames=[replace(frame, camera_to_world=move @ frame.camera_to_world) for frame in scan.frames],
        boxes=scan.boxes + np.pad(move[:3, 3], (0, 6)),
        source_to_world=move @ scan.source_to_world,
    )
