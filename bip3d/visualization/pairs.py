"""Tiles for a picture of BrT's query pairs. Levels run from 0 (dark blue) to 1 (red)."""

import cv2
import numpy as np

HEIGHT = 256


def with_rectangles(picture: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    """Draw (n, 4) boxes in place. Their corners are given as fractions of the picture's size."""
    for low, high in (boxes.reshape(-1, 2, 2) * picture.shape[1::-1]).round().astype(int).tolist():
        cv2.rectangle(picture, low, high, (255, 255, 255), 1)
    return picture


def with_dots(color: np.ndarray, pixels: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """Draw a dot at each of the (n, 2) columns and rows, with the strongest on top."""
    picture, places = _enlarged(color) // 2, ((pixels + 0.5) * HEIGHT / len(color)).astype(int)
    for number in levels.argsort():
        cv2.circle(picture, places[number].tolist(), 3, _colors(levels[None, [number]])[0, 0].tolist(), cv2.FILLED)
    return picture


def with_heat(color: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """Lay a (rows, columns) grid over the image."""
    picture = _enlarged(color)
    return picture // 2 + cv2.resize(_colors(levels), picture.shape[1::-1], interpolation=cv2.INTER_NEAREST) // 2


def _enlarged(color: np.ndarray) -> np.ndarray:
    return cv2.resize(color, (round(HEIGHT * color.shape[1] / len(color)), HEIGHT))


def _colors(levels: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(cv2.applyColorMap((255 * levels).astype(np.uint8), cv2.COLORMAP_TURBO), cv2.COLOR_BGR2RGB)
