"""What a scan's depth tells us when its source does not: where the floor is, and which frames see which boxes."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from data_shards.ahead import ahead
from data_shards.boxes import moved_boxes, points_in_boxes
from data_shards.errors import DataError
from data_shards.frames import shrunk
from data_shards.scan import Frame, Scan, map_frames, spread

_POINTS_ACROSS = 64  # depth samples along a frame's longer side
_FLOOR_FRAMES = 100  # read at most, to find the floor
SURVEY_FRAMES = 48  # likewise, to check and align a capture
_HAND_HEIGHT, _SIGHT = 1.5, 1.5  # metres; without depth, cameras are taken to be this high, and to look this far
_MIN_POINTS = 4  # of a frame's samples, inside a box, for it to count as visible


def sample_points(frame: Frame, across: int = _POINTS_ACROSS) -> np.ndarray:
    return frame.points(1 if frame.depth is None else max(max(frame.depth.shape) // across, 1))


def geometry_of(frame: Frame) -> Frame:
    """Shrink it, and keep only the shape of its colours."""
    frame = shrunk(frame)
    return replace(frame, color=np.broadcast_to(np.uint8(0), frame.color.shape))


def survey_frames(frames: Sequence[Frame], count: int = SURVEY_FRAMES) -> list[Frame]:
    """Read evenly spread frames, for their geometry alone. Whoever needs a damaged one reports it."""

    def read(number: int) -> Frame | DataError:
        try:
            return geometry_of(frames[number])
        except DataError as error:
            return error

    results = list(ahead(read, spread(len(frames), count), 4))
    if results and all(isinstance(result, DataError) for result in results):
        raise results[0]  # type: ignore[misc]
    return [result for result in results if isinstance(result, Frame)]


def visible_boxes(frame: Frame, boxes: np.ndarray, margin: float = 0.02) -> list[int]:
    """Return the boxes that hold some of the frame's depth, give or take `margin` metres.

    Without depth, they are those whose centre is in view.
    """
    if frame.depth is None:
        camera = frame.to_camera(boxes[:, :3])
        pixels, depths = camera @ frame.intrinsics[:2].T, camera[:, 2:]
        return np.flatnonzero(((pixels > 0) & (pixels < depths * frame.color.shape[1::-1])).all(1)).tolist()
    return np.flatnonzero(points_in_boxes(sample_points(frame), boxes, margin) >= _MIN_POINTS).tolist()


def with_visibility(scan: Scan) -> Scan:
    frames = map_frames(lambda frame: replace(frame, visible=visible_boxes(frame, scan.boxes)), scan.frames)
    return replace(scan, frames=frames)


def floor_centre(frames: Sequence[Frame]) -> np.ndarray:
    """Return the middle of a z-up scan's lowest surface. Labels play no part."""
    points = np.concatenate([np.zeros((0, 3)), *map(sample_points, frames)])
    if len(points):
        low, high = np.percentile(points, [1, 99], axis=0)
        return np.array([*(low[:2] + high[:2]) / 2, low[2]])
    poses = np.array([frame.camera_to_world for frame in frames] or [np.eye(4)])
    sights = poses[:, :2, 3] + _SIGHT * poses[:, :2, 2]
    return np.array([*sights.mean(0), np.median(poses[:, 2, 3]) - _HAND_HEIGHT])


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


def centred_on_floor(scan: Scan) -> Scan:
    """Move a z-up scan so that its floor is at z = 0 and its middle on the z axis."""
    move = np.eye(4)
    with suppress(DataError):  # Whoever reads all frames names every damaged one.
        move[:3, 3] = -floor_centre(survey_frames(scan.frames, _FLOOR_FRAMES))
    return moved(scan, move)
