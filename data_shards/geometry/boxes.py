"""Boxes as NumPy rows: (x, y, z, dx, dy, dz, α, β, γ), with the box-to-world rotation Rz(α)·Rx(β)·Ry(γ)."""

import numpy as np
from scipy.spatial.transform import Rotation


def box_rotations(boxes: np.ndarray) -> np.ndarray:
    """(n, 9) → (n, 3, 3), whose columns are each box's axes in the world."""
    return Rotation.from_euler("ZXY", boxes[:, 6:]).as_matrix()


def box_angles(axes: np.ndarray) -> np.ndarray:
    """Return the (..., 3) angles of boxes whose axes are the columns of `axes`, which may be left-handed."""
    rotation = axes * np.sign(np.linalg.det(axes))[..., None, None]
    return Rotation.from_matrix(rotation).as_euler("ZXY", suppress_warnings=True)


def moved_boxes(boxes: np.ndarray, move: np.ndarray) -> np.ndarray:
    """Apply a rigid (4, 4) transform. A pure translation leaves the angles exactly as they are."""
    turned = len(boxes) > 0 and not np.array_equal(move[:3, :3], np.eye(3))
    angles = box_angles(move[:3, :3] @ box_rotations(boxes)) if turned else boxes[:, 6:]
    return np.hstack([boxes[:, :3] @ move[:3, :3].T + move[:3, 3], boxes[:, 3:6], angles])


def inside_boxes(points: np.ndarray, boxes: np.ndarray, margin: float) -> np.ndarray:
    """Return the (boxes, n) mask of the (n, 3) points that lie in each box, or within `margin` metres of its faces."""
    local = (points - boxes[:, None, :3]) @ box_rotations(boxes)
    return (np.abs(local) <= boxes[:, None, 3:6] / 2 + margin).all(-1)


def points_in_boxes(points: np.ndarray, boxes: np.ndarray, margin: float) -> np.ndarray:
    return inside_boxes(points, boxes, margin).sum(-1)
