"""Boxes as NumPy rows: (x, y, z, dx, dy, dz, α, β, γ), with the box-to-world rotation Rz(α)·Rx(β)·Ry(γ)."""

from itertools import combinations, product
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

UNIT_CORNERS = tuple(product((-0.5, 0.5), repeat=3))
EDGES = [(a, b) for a, b in combinations(range(8), 2) if (a ^ b).bit_count() == 1]  # pairs of corners


def rotation_entries(cosines: Any, sines: Any) -> tuple[Any, ...]:
    """Return the rotation's nine entries, row by row, from those of α, β and γ. They may be arrays or tensors."""
    (ca, cb, cg), (sa, sb, sg) = cosines, sines
    sb_sg, sb_cg = sb * sg, sb * cg
    return (
        *(ca * cg - sa * sb_sg, -sa * cb, ca * sg + sa * sb_cg),
        *(sa * cg + ca * sb_sg, ca * cb, sa * sg - ca * sb_cg),
        *(-cb * sg, sb, cb * cg),
    )


def box_rotations(boxes: np.ndarray) -> np.ndarray:
    """(n, 9) → (n, 3, 3), whose columns are each box's axes in the world."""
    angles = np.asarray(boxes[:, 6:], np.float64).T
    return np.stack(rotation_entries(np.cos(angles), np.sin(angles)), -1).reshape(-1, 3, 3)


def corners_of(boxes: np.ndarray) -> np.ndarray:
    """(n, 9) → (n, 8, 3), in the order of `UNIT_CORNERS`."""
    return boxes[:, None, :3] + (UNIT_CORNERS * boxes[:, None, 3:6]) @ box_rotations(boxes).mT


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
