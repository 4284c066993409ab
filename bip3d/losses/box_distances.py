"""Distances between boxes. 3D boxes are (..., 9) with metric sizes, and 2D boxes (..., 4). Arguments broadcast."""

from collections.abc import Callable
from itertools import permutations, product

import torch
from torch import Tensor

from bip3d.geometry.boxes import UNIT_CORNERS, box_corners, rotate, rotation_matrices

# How each of a box's 48 symmetries (reorder the axes, then flip any) renumbers its corners.
_SYMMETRIES = [
    [UNIT_CORNERS.index(tuple(corner[a] * s for a, s in zip(axes, signs, strict=True))) for corner in UNIT_CORNERS]
    for axes, signs in product(permutations(range(3)), product((1, -1), repeat=3))
]


def _gaussian(boxes: Tensor) -> Tensor:
    """Return the centre and the flattened Σ = R·diag(size)·Rᵀ, which is the same for all ways of writing one box."""
    centre, size, angles = boxes.split(3, -1)
    rotation = rotation_matrices(angles)
    return torch.cat([centre, rotate(rotation[..., None, :, :], rotation * size[..., None, :]).flatten(-2)], -1)


def wasserstein(first: Tensor, second: Tensor) -> Tensor:
    """The authors' simplified Wasserstein distance between boxes as Gaussians: √(‖Δcentre‖² + ‖ΔΣ‖²)."""
    return (_gaussian(first) - _gaussian(second)).square().sum(-1).clamp(min=1e-7).sqrt()


def l1(first: Tensor, second: Tensor) -> Tensor:
    return (first - second).abs().sum(-1)


def _corner_distances(first: Tensor, second: Tensor) -> Tensor:
    return torch.cdist(box_corners(first), box_corners(second), compute_mode="donot_use_mm_for_euclid_dist")


def chamfer(first: Tensor, second: Tensor) -> Tensor:
    """The mean distance from a corner to the other box's nearest, summed over both directions."""
    distances = _corner_distances(first, second)
    return distances.amin(-1).mean(-1) + distances.amin(-2).mean(-1)


def permuted_corners(first: Tensor, second: Tensor) -> Tensor:
    """The mean distance between corresponding corners, under the best of the 48 symmetries."""
    distances = _corner_distances(first, second)
    partners = torch.tensor(_SYMMETRIES, device=first.device)
    return sum((distances[..., i, partners[:, i]] for i in range(8)), distances.new_zeros(())).amin(-1) / 8


DISTANCES: dict[str, Callable[[Tensor, Tensor], Tensor]] = {
    function.__name__: function for function in (wasserstein, l1, chamfer, permuted_corners)
}


def box_loss(first: Tensor, second: Tensor, distance: str) -> Tensor:
    """The named distance, plus 0.8 times that between the centres."""
    return DISTANCES[distance](first, second) + 0.8 * (first[..., :3] - second[..., :3]).norm(dim=-1)


def area(boxes: Tensor) -> Tensor:
    return (boxes[..., 2:] - boxes[..., :2]).clamp(min=0).prod(-1)


def image_box_loss(first: Tensor, second: Tensor) -> Tensor:
    """The L1 distance plus 1 − generalised IoU, of 2D boxes given as left, top, right and bottom."""
    low, high = first.minimum(second), first.maximum(second)
    shared = (low[..., 2:] - high[..., :2]).clamp(min=0).prod(-1)
    union, hull = area(first) + area(second) - shared + 1e-7, (high[..., 2:] - low[..., :2]).prod(-1) + 1e-7
    return (first - second).abs().sum(-1) + 2 - shared / union - union / hull
