"""What goes into lifting, and what comes out."""

from dataclasses import dataclass

import numpy as np


@dataclass
class Boxes2D:
    """One view's detections. Each keeps all of its class scores, since the views decide on a class together."""

    boxes: np.ndarray  # (n, 4): left, top, right and bottom, in the pixels of the frame's colour image
    scores: np.ndarray  # (n, classes + background classes), from 0 to 1


@dataclass
class Boxes3D:
    """A scan's objects, best first. An object appears once for each class that it may have."""

    boxes: np.ndarray  # (n, 9), in the world of the frames' poses
    scores: np.ndarray  # (n,), from 0 to 1
    classes: np.ndarray  # (n,), positions in the list of class names

    @classmethod
    def empty(cls) -> "Boxes3D":
        return cls(np.zeros((0, 9)), np.zeros(0), np.zeros(0, int))


def box_overlaps(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return the IoU of (..., 4) 2D boxes, which broadcast."""

    def area(left: np.ndarray, top: np.ndarray, right: np.ndarray, bottom: np.ndarray) -> np.ndarray:
        return np.maximum(right - left, 0) * np.maximum(bottom - top, 0)

    a, b = np.moveaxis(first, -1, 0), np.moveaxis(second, -1, 0)
    common = area(np.maximum(a[0], b[0]), np.maximum(a[1], b[1]), np.minimum(a[2], b[2]), np.minimum(a[3], b[3]))
    return common / (area(*a) + area(*b) - common + 1e-12)
