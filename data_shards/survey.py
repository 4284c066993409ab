"""What a scan's depth tells us when its source does not: where the floor is, and which frames see which boxes."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from data_shards.boxes import points_in_boxes
from data_shards.errors import DataError
from data_shards.scan import Frame, Scan, map_frames, spread

_POINTS_ACROSS = 64  # depth samples along a frame's longer side
_FLOOR_FRAMES = 100  # read at most, to find the floor
_MIN_POINTS = 4  # of a frame's samples, inside a box, for it to count as visible


def sample_points(frame: Frame) -> np.ndarray:
    return frame.points(1 if frame.depth is None else max(max(frame.depth.shape) // _POINTS_ACROSS, 1))


def visible_boxes(frame: Frame, boxes: np.ndarray, margin: float = 0.02) -> list[int]:
    """Return the boxes that hold some of the frame's depth, give or take `margin` metres."""
    return np.flatnonzero(points_in_boxes(sample_points(frame), boxes, margin) >= _MIN_POINTS).tolist()


def with_visibility(scan: Scan) -> Scan:
    frames = map_frames(lambda frame: replace(frame, visible=visible_boxes(frame, scan.boxes)), scan.frames)
    return replace(scan, frames=frames)


def centred_on_floor(scan: Scan) -> Scan:
    """Move a z-up scan so that its floor is at z = 0 and its middle on the z axis. Labels play no part."""
    surfaces, cameras = [np.zeros((0, 3))], []
    for number in spread(len(scan.frames), _FLOOR_FRAMES):
        with suppress(DataError):  # Whoever reads all frames reports the damaged ones.
            surfaces.append(sample_points(frame := scan.frames[number]))
            cameras.append(frame.camera_to_world[:3, 3])
    points = np.concatenate(surfaces)
    if not len(points):  # Without depth, assume hand-held cameras.
        points = np.array(cameras or [np.zeros(3)]) - [0, 0, 1.4]
    low, high = np.percentile(points, [1, 99], axis=0)
    move = np.eye(4)
    move[:3, 3] = -np.array([*(low[:2] + high[:2]) / 2, low[2]])
    return replace(
        scan,
        frames=map_frames(lambda frame: replace(frame, camera_to_world=move @ frame.camera_to_world), scan.frames),
        boxes=scan.boxes + np.pad(move[:3, 3], (0, 6)),
        source_to_world=move @ scan.source_to_world,
    )
