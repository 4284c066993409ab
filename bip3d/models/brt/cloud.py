"""Point clouds from depth maps, and the sampling and grouping of their points. Nothing here has gradients."""

import torch
from scipy.spatial import KDTree
from torch import Tensor

from bip3d.geometry.boxes import distances_between, rotate
from bip3d.models.inputs import Views

_CELL = 0.02  # metres; with 16 bits for each axis, the grid spans 1.3 km
_GOLDEN = 0.6180339887498949


def _jitter(count: int, device: torch.device) -> Tensor:
    """Numbers in 0–1 with no short period. They are fixed, so a scan always gives the same answer."""
    return torch.arange(count, device=device, dtype=torch.float64) * _GOLDEN % 1


def point_cloud(views: Views, first: int, last: int, count: int) -> Tensor:
    """Return (count, 3) world points, spread over the measured pixels of some views. Too few pixels are repeated."""
    _, height, width = views.depth.shape
    depth = views.depth[first:last].flatten()
    measured = (depth > 0).cumsum(0)
    ranks = (torch.arange(count, device=depth.device) + _jitter(count, depth.device)) * measured[-1] / count
    pixel = torch.searchsorted(measured, ranks.long(), right=True).clamp(max=len(depth) - 1)
    view, row, column = first + pixel // (height * width), pixel // width % height, pixel % width
    rays = rotate(views.rays[view], torch.stack([column, row, torch.ones_like(row)], -1))
    return views.camera_to_world[view, :3, 3] + rays * depth[pixel, None]


def evenly_spread(points: Tensor, count: int) -> Tensor:
    """Choose `count` of (n, 3) points, such that every prefix of them covers the cloud evenly.

    This stands in for farthest-point sampling, which takes a step for each point. Space is halved again and again, and
    a point ranks by the largest cell in which it comes first along the Z-order curve.
    """
    bits = ((points - points.amin(0)) / _CELL).long().clamp(0, 0xFFFF)
    for shift, mask in ((16, 0xFF0000FF), (8, 0xF00F00F00F), (4, 0xC30C30C30C3), (2, 0x249249249249)):
        bits = (bits | bits << shift) & mask
    codes, order = (bits[:, 0] << 2 | bits[:, 1] << 1 | bits[:, 2]).sort(stable=True)
    cell_sizes = torch.frexp((codes ^ codes.roll(1)).double()).exponent
    return points[order[(cell_sizes + _jitter(len(codes), codes.device)).topk(count).indices]]


@torch.no_grad()
def neighbours(centres: Tensor, points: Tensor, count: int, radius: float) -> Tensor:
    """Return the (centres, count) nearest of (n, 3) points. The very nearest stands in for those beyond `radius`."""
    if points.is_cpu:  # A diverged model must reach the trainer's check of the loss, rather than fail here.
        tree = KDTree(points.nan_to_num(0, 0, 0).numpy(), balanced_tree=False)
        distances, found = map(torch.from_numpy, tree.query(centres.nan_to_num(0, 0, 0).numpy(), range(1, count + 1)))
    else:
        distances, found = distances_between(centres, points).topk(count, largest=False)
    return torch.where(distances <= radius, found, found[:, :1])
