"""Box maths on tensors.

A box is (x, y, z, dx, dy, dz, α, β, γ): its centre and its full edge lengths in metres, and angles in radians.
The rotation from the box's axes to the world is Rz(α)·Rx(β)·Ry(γ).

Nothing here uses a matrix product, because autocast and TF32 would round its coordinates to centimetres.
"""

from typing import Any

import torch
from torch import Tensor

from data_shards.geometry.boxes import UNIT_CORNERS, rotation_entries


def rotate(matrices: Tensor, vectors: Tensor) -> Tensor:
    """Multiply (..., 3, 3) matrices with (..., 3) vectors, broadcasting."""
    return (matrices * vectors[..., None, :]).sum(-1)


def rotation_matrices(angles: Tensor) -> Tensor:
    """(..., 3) angles → (..., 3, 3), box to world."""
    entries = rotation_entries(angles.cos().unbind(-1), angles.sin().unbind(-1))
    return torch.stack(entries, -1).unflatten(-1, (3, 3))


def box_points(boxes: Tensor, shares: Tensor) -> Tensor:
    """Return the world positions of (..., points, 3) points given as shares of a box's edges, ±0.5 at its faces."""
    centre, size, angles = boxes[..., None, :].split(3, -1)
    return centre + rotate(rotation_matrices(angles), shares * size)


def box_corners(boxes: Tensor) -> Tensor:
    """(..., 9) → (..., 8, 3), in the order of `UNIT_CORNERS`."""
    return box_points(boxes, boxes.new_tensor(UNIT_CORNERS))


def inside_boxes(points: Tensor, boxes: Tensor, margin: float) -> Tensor:
    """Return the (..., n, m) mask of which (..., n, 3) points lie in which (..., m, 9) boxes, give or take `margin`."""
    centre, size, angles = boxes[..., None, :, :].split(3, -1)
    local = rotate(rotation_matrices(angles).mT, points[..., None, :] - centre)
    return (local.abs() <= size / 2 + margin).all(-1)


def with_log_sizes(boxes: Tensor) -> Tensor:
    centre, size, angles = boxes.split(3, -1)
    return torch.cat([centre, size.log(), angles], -1)


def with_metric_sizes(boxes: Tensor) -> Tensor:
    centre, size, angles = boxes.split(3, -1)
    return torch.cat([centre, size.exp(), angles], -1)


def distances_between(first: Tensor, second: Tensor) -> Tensor:
    """Return the (..., n, m) distances between (..., n, 3) and (..., m, 3) points. `cdist` would use a product."""
    return sum((first[..., :, None, axis] - second[..., None, :, axis]).square() for axis in range(3)).sqrt()  # type: ignore[union-attr]


def rough_ious(boxes: Tensor) -> Tensor:
    """Return the (..., n, n) IoUs among (..., n, 9) boxes, each taken as the axis-aligned box of the same spread."""
    centre, size, angles = boxes.split(3, -1)
    edges = rotate(rotation_matrices(angles).square(), size.square()).sqrt()
    shared: Any = 1
    for low, high in zip((centre - edges / 2).unbind(-1), (centre + edges / 2).unbind(-1), strict=True):
        shared = (
            shared * (high[..., None].minimum(high[..., None, :]) - low[..., None].maximum(low[..., None, :])).relu()
        )
    volume = edges[..., 0] * edges[..., 1] * edges[..., 2]
    return shared / (volume[..., None] + volume[..., None, :] - shared + 1e-9)
