"""Boxes drawn on frames."""

import colorsys
import zlib
from collections.abc import Sequence

import cv2
import numpy as np

from bip3d.visualization.text import rendered, write
from data_shards.geometry.boxes import EDGES, corners_of
from data_shards.geometry.cameras import NEAR
from data_shards.geometry.visibility import visible_boxes
from data_shards.scan import Frame, Scan, resized_intrinsics

_TILE, _TILES_ACROSS = 256, 6
_MOST_BOXES = 50  # in one overlay
_LABEL_SIZE, _TITLE_SIZE = 11, 14  # pixels


def label_color(label: str) -> list[float]:
    return [255 * channel for channel in colorsys.hsv_to_rgb(zlib.crc32(label.encode()) % 360 / 360, 0.65, 1)]


def draw_boxes(frame: Frame, boxes: np.ndarray, labels: Sequence[str], notes: Sequence[str], height: int) -> np.ndarray:
    """Return the frame, `height` pixels high, with (n, 9) world-frame boxes. Each note follows its label."""
    shape = height, round(height * frame.color.shape[1] / frame.color.shape[0])
    picture = cv2.resize(frame.color, shape[::-1], interpolation=cv2.INTER_LINEAR)
    intrinsics = resized_intrinsics(frame.intrinsics, frame.color.shape, shape)
    projection = intrinsics @ np.linalg.inv(frame.camera_to_world)[:3]
    corners = corners_of(boxes) @ projection[:, :3].T + projection[:, 3]
    for points, label, note in zip(corners, labels, notes, strict=True):
        color = label_color(label)
        for edge in EDGES:
            near, far = sorted(points[list(edge)], key=lambda point: point[2])
            if far[2] > NEAR:
                if near[2] < NEAR:  # A point behind the camera would project to the wrong side, so cut the edge.
                    near = near + (far - near) * (NEAR - near[2]) / (far[2] - near[2])
                cv2.line(picture, _pixel(near), _pixel(far), color, 1 + height // 400, cv2.LINE_AA)
        if (centre := points.mean(0))[2] > NEAR:
            _write(picture, label + note, _pixel(centre), color)
    return picture


def draw_truth(scan: Scan, frame: Frame, height: int) -> np.ndarray:
    """Return the frame with the true boxes that it sees."""
    seen = list(frame.visible)
    return draw_boxes(frame, scan.boxes[seen], [scan.labels[i] for i in seen], [""] * len(seen), height)


def draw_predictions(
    frame: Frame, boxes: np.ndarray, labels: Sequence[str], scores: Sequence[float], height: int
) -> np.ndarray:
    """Draw the best of the boxes, which come best first, leaving out those that lie behind a wall."""
    shown: list[int] = []
    for start in range(0, len(boxes), _MOST_BOXES):  # In parts, since a building or raw output has thousands.
        part = boxes[start : start + _MOST_BOXES]
        shown += [start + i for i in (range(len(part)) if frame.depth is None else visible_boxes(frame, part, 0.1))]
        if len(shown) >= _MOST_BOXES:
            del shown[_MOST_BOXES:]
            break
    return draw_boxes(frame, boxes[shown], [labels[i] for i in shown], [f" {scores[i]:.2f}" for i in shown], height)


def similarity_sheet(colors: np.ndarray, cosines: np.ndarray) -> np.ndarray:
    """Lay each view's (rows, columns) cosines over it, and mark the reference pixel."""
    low, size, tiles = float(cosines.min()), (_TILE * colors.shape[2] // colors.shape[1], _TILE), []
    for color, cosine in zip(colors, cosines, strict=True):
        levels = cv2.resize((255 * ((cosine - low) / max(1 - low, 1e-6)).clip(0, 1) ** 4).astype(np.uint8), size)
        heat = cv2.applyColorMap(levels, cv2.COLORMAP_TURBO)[..., ::-1]
        tiles.append((0.4 * cv2.resize(color, size) + 0.6 * heat).astype(np.uint8))
    cv2.drawMarker(tiles[0], (size[0] // 2, size[1] // 2), (255, 255, 255), thickness=2)
    legend = f"cosine with the cross, from {low:.2f} (dark blue) to 1 (red)"
    starts = range(0, len(tiles), _TILES_ACROSS)
    return comparison_sheet({f"From view {start}: {legend}": tiles[start : start + _TILES_ACROSS] for start in starts})


def to_png(picture: np.ndarray) -> bytes:
    return cv2.imencode(".png", cv2.cvtColor(picture, cv2.COLOR_RGB2BGR))[1].tobytes()


def comparison_sheet(rows: dict[str, list[np.ndarray]]) -> np.ndarray:
    """Lay out rows of pictures, each under its title. The pictures of a row have one height."""
    strips, width = [], max(sum(picture.shape[1] for picture in pictures) for pictures in rows.values())
    for title, pictures in rows.items():
        strip = np.hstack(pictures)
        strip = np.pad(strip, ((0, 0), (0, width - strip.shape[1]), (0, 0)), constant_values=32)
        banner = np.full((26, strip.shape[1], 3), 32, np.uint8)
        write(banner, title, (8, 4), [255, 255, 255], _TITLE_SIZE)
        strips += [banner, strip]
    return np.vstack(strips)


def _pixel(point: np.ndarray) -> tuple[int, int]:
    x, y = (point[:2] / point[2]).clip(-1e6, 1e6)
    return round(x), round(y)


def _write(picture: np.ndarray, text: str, centre: tuple[int, int], color: list[float]) -> None:
    height, width = rendered(text, _LABEL_SIZE).shape
    x, y = centre[0] - width // 2, centre[1] - height // 2
    cv2.rectangle(picture, (x - 1, y), (x + width, y + height), (24, 24, 24), cv2.FILLED)
    write(picture, text, (x, y), color, _LABEL_SIZE)
