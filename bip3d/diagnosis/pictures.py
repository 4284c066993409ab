"""The error report's pictures: precision–recall curves, and each case in a photograph and from above."""

import cv2
import numpy as np

from bip3d.diagnosis.structures import Case
from bip3d.visualization.overlays import draw_boxes, label_color
from bip3d.visualization.text import write
from data_shards.geometry.boxes import EDGES, corners_of, moved_boxes
from data_shards.geometry.frames import upright
from data_shards.geometry.visibility import visible_boxes
from data_shards.scan import Frame, spread
from data_shards.shards.reader import StoredScan

_HEIGHT = 300  # pixels
_SEARCHED_FRAMES = 32  # of the room that holds a case
_SIDES = ("true", "predicted")  # These labels also choose the colours.


def curve_svg(curves: list[np.ndarray]) -> str:
    """Draw (n, 2) recalls and precisions as steps in a unit square. A page may have hundreds, so they are plain SVG."""
    paths = []
    for number, curve in enumerate(curves):
        corners = curve[np.diff(curve[:, 1], append=-1) != 0]
        steps = "".join(f"V{1 - precision:.3f}H{recall:.3f}" for recall, precision in corners)
        paths.append(f'<path class="curve{number}" d="M0 1{steps}V1"/>')
    return f'<svg viewBox="0 0 1 1" role="img" aria-label="precision against recall">{"".join(paths)}</svg>'


def case_pictures(case: Case, stored: StoredScan | None) -> list[np.ndarray]:
    """Return the boxes in the frame that shows them best, if the scan's frames are at hand, and then from above."""
    boxes, labels = np.vstack([case.true, case.found]), np.repeat(_SIDES, [len(case.true), len(case.found)]).tolist()
    if stored is None:
        return [_from_above(boxes, labels)]
    boxes = moved_boxes(boxes, np.linalg.inv(stored.read([]).world_to_user))
    room = min(stored.regions, key=lambda region: np.linalg.norm(moved_boxes(boxes, region.move)[0, :3]))
    frames = stored.read([room.frames[number] for number in spread(len(room.frames), _SEARCHED_FRAMES)]).frames
    frame = upright(max(frames, key=lambda frame: _merit(frame, boxes)))
    return [draw_boxes(frame, boxes, labels, [""] * len(labels), _HEIGHT), _from_above(boxes, labels)]


def _merit(frame: Frame, boxes: np.ndarray) -> float:
    """A frame is better the more of the boxes and of their corners it sees, and the more squarely it faces them."""
    corners = frame.to_camera(corners_of(boxes).reshape(-1, 3))
    pixels = corners @ frame.intrinsics[:2].T
    inside = ((pixels > 0) & (pixels < corners[:, 2:] * frame.color.shape[1::-1])).all(1)
    facing = (corners[:, 2] / np.linalg.norm(corners, axis=1).clip(min=1e-6)).mean()
    return 2 * len(visible_boxes(frame, boxes)) / len(boxes) + inside.mean() + facing


def _from_above(boxes: np.ndarray, labels: list[str]) -> np.ndarray:
    corners = corners_of(boxes)[..., :2] * (1, -1)  # Rows count downwards, and y does not.
    low, high = corners.min((0, 1)), corners.max((0, 1))
    side = max(1.25 * (high - low).max(), 0.1)  # metres
    pixels = (_HEIGHT * ((corners - (low + high) / 2) / side + 0.5)).round().astype(np.int32)
    picture = np.full((_HEIGHT, _HEIGHT, 3), 32, np.uint8)
    for points, label in zip(pixels, labels, strict=True):
        cv2.polylines(picture, list(points[EDGES]), False, label_color(label), 1, cv2.LINE_AA)
    write(picture, f"from above, {side:.1f} m across", (8, 4), [255, 255, 255], 14)
    return picture
