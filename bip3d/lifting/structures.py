"""What goes into lifting and what comes out."""

from dataclasses import dataclass

import numpy as np


@dataclass
class Boxes2D:
    """One view's detections. Each keeps all of its class scores, since the views decide on a class together."""

    boxes: np.ndarray  # (n, 4): left, top, right and bottom, in the pixels of the frame's colour image
    scores: np.ndarray  # (n, classes + background classes), from 0 to 1


@dataclass
class Boxes3D:
    """A scan's objects, best first."""

    boxes: np.ndarray  # (n, 9), in the world of the frames' poses
    scores: np.ndarray  # (n,), from 0 to 1
    classes: np.ndarray  # (n,), positions in the list of class names
