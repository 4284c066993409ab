"""Boxes drawn on frames."""

import colorsys
import zlib
from collections.abc import Sequence
from itertools import combinations

import cv2
import numpy as np
import torch

from bip3d.geometry.boxes import box_corners
from data_shards.scan import Frame, Scan, resized_intrinsics

_EDGES = [(a, b) for a, b in combinations(range(8), 2) if (a ^ b).bit_count() == 1]
_NEAR = 0.05  # metres; edges are cut here, so that a box reaching behind the camera is drawn right
_FONT = cv2.FONT_HERSHEY_SIMPLEX


def draw_boxes(frame: Frame, boxes: np.ndarray, labels: Sequence[str], notes: Sequence[str], height: int) -> np.ndarray:
    """Return the frame, `height` pixels high, with (n, 9) world-frame boxes. Each note follows its label."""
    shape = height, round(height * frame.color.shape[1] / frame.color.shape[0])
    picture = cv2.resize(frame.color, shape[::-1], interpolation=cv2.INTER_LINEAR)
    intrinsics = resized_intrinsics(frame.intrinsics, frame.color.shape, shape)
    projection = intrinsics @ np.linalg.inv(frame.camera_to_world)[:3]
    corners = box_corners(torch.as_tensor(boxes)).numpy() @ projection[:, :3].T + projection[:, 3]
    for points, label, note in zip(corners, labels, notes, strict=True):
        color = [255 * c for c in colorsys.hsv_to_rgb(zlib.crc32(label.encode()) % 360 / 360, 0.8, 1)]
        for edge in _EDGES:
            near, far = sorted(points[list(edge)], key=lambda point: point[2])
            if far[2] > _NEAR:
                if near[2] < _NEAR:
                    near = near + (far - near) * (_NEAR - near[2]) / (far[2] - near[2])
                cv2.line(picture, _pixel(near), _pixel(far), color, 1, cv2.LINE_AA)
        if (centre := points.mean(0))[2] > _NEAR:
            _write(picture, label + note, _pixel(centre), color)
    return picture


def draw_truth(scan: Scan, frame: Frame, height: int) -> np.ndarray:
    """Return the frame with the true boxes that it sees."""
    seen = list(frame.visible)
    return draw_boxes(frame, scan.boxes[seen], [scan.labels[i] for i in seen], [""] * len(seen), height)


def to_png(picture: np.ndarray) -> bytes:
    return cv2.imencode(".png", cv2.cvtColor(picture, cv2.COLOR_RGB2BGR))[1].tobytes()


def comparison_sheet(rows: dict[str, list[np.ndarray]]) -> np.ndarray:
    """Lay out rows of pictures, each under its title. The pictures of a row have one height."""
    strips, width = [], max(sum(picture.shape[1] for picture in pictures) for pictures in rows.values())
    for title, pictures in rows.items():
        strip = np.hstack(pictures)
        strip = np.pad(strip, ((0, 0), (0, width - strip.shape[1]), (0, 0)), constant_values=32)
        banner = np.full((26, strip.shape[1], 3), 32, np.uint8)
        cv2.putText(banner, title, (8, 18), _FONT, 0.5, (255, 255, 255), 1, cv2.LINE_AA)
        strips += [banner, strip]
    return np.vstack(strips)


def _pixel(point: np.ndarray) -> tuple[int, int]:
    x, y = (point[:2] / point[2]).clip(-1e6, 1e6)
    return round(x), round(y)


def _write(picture: np.ndarray, text: str, centre: tuple[int, int], color: Sequence[float]) -> None:
    (width, height), _ = cv2.getTextSize(text, _FONT, 0.4, 1)
    x, y = centre[0] - width // 2, centre[1]
    cv2.rectangle(picture, (x - 1, y - height), (x + width + 1, y + 3), (24, 24, 24), cv2.FILLED)
    cv2.putText(picture, text, (x, y), _FONT, 0.4, color, 1, cv2.LINE_AA)
