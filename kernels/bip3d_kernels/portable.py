"""The aggregation in operators that ONNX has. Unlike the definition, it samples only the views that show a point."""

from functools import reduce

import torch
from torch import Tensor

from bip3d_kernels.definitions import view_samples
from bip3d_kernels.levels import LevelShapes, level_table


def aggregate_one_scan(
    values: Tensor,
    depth_probs: Tensor | None,
    points: Tensor,
    projections: Tensor,
    query_logits: Tensor,
    view_logits: Tensor,
    shapes: LevelShapes,
    depth_range: tuple[float, float],
) -> Tensor:
    """`definitions.aggregate_views` for a batch of one scan."""
    uv, depth_share, weights, visible = view_samples(points[0], projections, query_logits[0], view_logits, depth_range)
    # The first sample always counts, with a weight of 0 if it does not show, so that no tensor is ever empty.
    first = torch.arange(visible.numel()).view(visible.shape) == 0
    view, query, point = (visible | first).nonzero().unbind(1)
    uv, depth_share, weights = (x[view, query, point] for x in (uv, depth_share, weights.transpose(2, 3)))

    # All taps are computed together, because the time of an export grows with the number of operators.
    levels = level_table(tuple(size for shape in shapes for size in shape), values.device)
    cells, shares = _neighbours(uv.flip(-1)[:, None] * levels[:, :2] - 0.5, levels[:, :2])  # (n, levels, axes, 2)
    tokens = (cells[:, :, 0] * levels[:, 1:2] + levels[:, 2:])[..., None] + cells[:, :, 1, None]
    tokens = tokens.flatten(1) + view[:, None] * values.shape[1]  # (n, taps), among those of all views
    taps = (shares[:, :, 0, :, None] * shares[:, :, 1, None]).flatten(1)
    if depth_probs is not None:
        count = depth_probs.shape[-1]
        bins, shares = _neighbours(depth_share * (count - 1), torch.tensor(count))
        taps = taps * (depth_probs.flatten()[tokens[..., None] * count + bins[:, None]] * shares[:, None]).sum(-1)
    scales = (weights[:, :, None] * taps.unflatten(1, (-1, 4))[..., None]).flatten(1, 2)[..., None]
    rows = values.flatten(0, 1)
    parts = zip(tokens.unbind(1), scales.unbind(1), strict=True)
    samples = reduce(torch.add, (rows.index_select(0, token) * scale for token, scale in parts))
    total = values.new_zeros(points.shape[1], *values.shape[2:])
    return total.scatter_add(0, query[:, None, None].expand_as(samples), samples)[None]


def _neighbours(position: Tensor, size: Tensor) -> tuple[Tensor, Tensor]:
    """Return the indices and weights of both neighbours of each position, on a new last axis."""
    index = position.floor()[..., None] + torch.arange(2)
    inside = index.clamp(min=0).minimum(size[..., None] - 1)
    return inside.long(), (1 - (position[..., None] - index).abs()) * (inside == index)
