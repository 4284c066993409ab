"""Sampling a frame's depth, finding the boxes that it sees, and moving a scan to another world frame."""

from dataclasses import replace

import numpy as np

from data_shards.geometry.boxes import moved_boxes, points_in_boxes
from data_shards.geometry.frames import shrunk
from data_shards.scan import Frame, Scan, map_frames

_POINTS_ACROSS = 64  # depth samples along a frame's longer side
_MIN_POINTS = 4  # depth samples that a box must hold to count as visible


def sample_points(frame: Frame, across: int = _POINTS_ACROSS) -> np.ndarray:
    return frame.points(1 if frame.depth is None else max(max(frame.depth.shape) // across, 1))


def geometry_of(frame: Frame) -> Frame:
    """Return the frame at its stored size and without its colour pixels, so that many fit in memory."""
    frame = shrunk(frame)
    return replace(frame, color=np.broadcast_to(np.uint8(0), frame.color.shape))


def visible_boxes(frame: Frame, boxes: np.ndarray, margin: float = 0.02) -> list[int]:
    """Return the boxes that hold some of the frame's depth, give or take `margin` metres.

    Without depth, they are those whose centre is in view.
    """
    if frame.depth is None:
        camera = frame.to_camera(boxes[:, :3])
        pixels, depths = camera @ frame.intrinsics[:2].T, camera[:, 2:]
        return np.flatnonzero(((pixels > 0) & (pixels < depths * frame.color.shape[1::-1])).all(1)).tolist()
    if not len(points := sample_points(frame)):
        return []
    reach = np.linalg.norm(boxes[:, 3:6] / 2 + margin, axis=1, keepdims=True)  # In a building, most boxes are far off.
    near = np.flatnonzero(((boxes[:, :3] + reach >= points.min(0)) & (boxes[:, :3] - reach <= points.max(0))).all(1))
    return near[points_in_boxes(points, boxes[near], margin) >= _MIN_POINTS].tolist()


def with_visibility(scan: Scan) -> Scan:
    """Fill in each frame's visible boxes from its depth, unless its source has listed them."""

    def mark(frame: Frame) -> Frame:
        return replace(frame, visible=frame.visible or visible_boxes(frame, scan.boxes))

    return replace(scan, frames=map_frames(mark, scan.frames))


def moved(scan: Scan, move: np.ndarray) -> Scan:
    """Apply a rigid (4, 4) transform to the scan's world."""

    def move_frame(frame: Frame) -> Frame:
        return replace(frame, camera_to_world=move @ frame.camera_to_world)

    return replace(
        scan,
        frames=map_frames(move_frame, scan.frames, move),
        boxes=moved_boxes(scan.boxes, move),
        background=moved_boxes(scan.background, move),
        source_to_world=move @ scan.source_to_world,
    )
