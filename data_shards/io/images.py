"""Colour and depth images, to and from bytes."""

import cv2
import numpy as np

from data_shards.errors import DataError


def decode_color(content: bytes, name: str) -> np.ndarray:
    """Return uint8 RGB. The EXIF orientation is ignored, because a pose describes the pixels as they are stored."""
    return _decode(content, name, cv2.IMREAD_COLOR_RGB | cv2.IMREAD_IGNORE_ORIENTATION)


def decode_depth(content: bytes, name: str) -> np.ndarray:
    depth = _decode(content, name, cv2.IMREAD_UNCHANGED)
    if depth.dtype != np.uint16 or depth.ndim != 2:
        raise DataError(f"{name} is not a depth map: it should have one 16-bit channel")
    return depth


def encode_color(color: np.ndarray) -> bytes:
    return cv2.imencode(".jpg", cv2.cvtColor(color, cv2.COLOR_RGB2BGR), [cv2.IMWRITE_JPEG_QUALITY, 95])[1].tobytes()


def encode_depth(depth: np.ndarray) -> bytes:
    return cv2.imencode(".png", depth)[1].tobytes()


def _decode(content: bytes, name: str, flags: int) -> np.ndarray:
    try:
        image = cv2.imdecode(np.frombuffer(content, np.uint8), flags)
    except cv2.error:  # It is empty, or claims over 2³⁰ pixels.
        image = None
    if image is None:
        raise DataError(f"{name} is cut short, or is not an image")
    return image
