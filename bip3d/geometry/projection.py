"""Projects world points and boxes into images.

A projection is (..., 3, 4), from the world to (column·depth, row·depth, depth). Pixel centres are at whole numbers.
"""

import torch
from torch import Tensor

from bip3d.geometry.boxes import box_corners, rotate
from data_shards.geometry.boxes import EDGES
from data_shards.geometry.cameras import NEAR

# A point is still visible this far behind the measured surface: 5 cm, and 3 cm for each metre of depth.
_MARGIN, _MARGIN_A_METRE = 0.05, 0.03


def _homogeneous(projections: Tensor, points: Tensor) -> Tensor:
    return rotate(projections[..., None, :, :3], points) + projections[..., None, :, 3]


def project(projections: Tensor, points: Tensor) -> tuple[Tensor, Tensor]:
    """Return the (..., n, 2) columns and rows, and the (..., n) depths, of (..., n, 3) points."""
    placed = _homogeneous(projections, points)
    return placed[..., :2] / placed[..., 2:].clamp(min=NEAR), placed[..., 2]


def project_visible(points: Tensor, projections: Tensor, depth: Tensor) -> tuple[Tensor, Tensor]:
    """Return each point's (..., n, 2) nearest pixel in (..., height, width) depth maps, and whether it is visible.

    A point does not count as visible where depth is missing, because it might be hidden there.
    """
    (pixels, distance), (height, width) = project(projections, points), depth.shape[-2:]
    column, row = pixels.round().unbind(-1)
    inside = (distance > NEAR) & (column >= 0) & (column < width) & (row >= 0) & (row < height)
    column, row = (torch.where(inside, index, 0).long() for index in (column, row))
    surface = depth.flatten(-2).gather(-1, row * width + column)
    seen = inside & (surface > 0) & (distance < surface * (1 + _MARGIN_A_METRE) + _MARGIN)
    return torch.stack([column, row], -1), seen


def image_shares(pixels: Tensor, height: int, width: int) -> Tensor:
    """Turn (..., 2) columns and rows into u and v, which run from 0 to 1 between the image's edges."""
    return torch.stack([(pixels[..., 0] + 0.5) / width, (pixels[..., 1] + 0.5) / height], -1)


def image_boxes(boxes: Tensor, projections: Tensor, height: int, width: int) -> Tensor:
    """Project (..., 9) boxes to (..., 4) image boxes: left, top, right and bottom, as shares of the image.

    The result is clipped to the image, so a box that is out of view has no area. A corner behind the camera would
    project to the wrong side, so the edges are first cut where they cross the depth `NEAR`.
    """
    corners = _homogeneous(projections, box_corners(boxes))
    first, second = (torch.stack([corners[..., end, :] for end in ends], -2) for ends in zip(*EDGES, strict=True))
    crosses = (first[..., 2:] < NEAR) != (second[..., 2:] < NEAR)
    cuts = first + (second - first) * (NEAR - first[..., 2:]) / torch.where(crosses, (second - first)[..., 2:], 1)
    points, real = torch.cat([corners, cuts], -2), torch.cat([corners[..., 2:] >= NEAR, crosses], -2)
    shares = image_shares(points[..., :2] / points[..., 2:].clamp(min=NEAR), height, width).clamp(0, 1)
    low, high = torch.where(real, shares, 1).amin(-2), torch.where(real, shares, 0).amax(-2)
    return torch.cat([low, high.maximum(low)], -1)
