"""What the operators compute, in plain PyTorch. The kernels are tested against these.

Sampling is bilinear at (u·width − 0.5, v·height − 0.5) for u, v in 0–1; taps outside the map are zero.
"""

from collections.abc import Iterator
from itertools import pairwise, product

import torch
import torch.nn.functional as F
from torch import Tensor

from bip3d_kernels.levels import MIN_DEPTH, LevelShapes

APART = -100.0  # what Swin adds to the logit of two tokens that only its cyclic shift has made neighbours


def layer_norm(x: Tensor, weight: Tensor, bias: Tensor, epsilon: float) -> Tensor:
    """Normalise the last axis."""
    return F.layer_norm(x, weight.shape, weight, bias, epsilon)


def window_attention(qkv: Tensor, padding: Tensor, bias: Tensor, slots: Tensor, regions: Tensor | None) -> Tensor:
    """Attend within the windows of each view's map, as Swin does.

    Args:
        qkv: (views, tokens, 3, heads, channels), each token's query, key and value.
        padding: (3, heads, channels), those of the slots that lie outside the map.
        bias: (heads, slots, slots), added to the logits of every window.
        slots, regions: (windows, slots), as `windows.Windows` describes them.

    Returns:
        (views, tokens, heads, channels).
    """
    (views, tokens, _, heads, channels), (windows, area) = qkv.shape, slots.shape
    mask = bias[None]
    if regions is not None:
        mask = mask + torch.where(regions[:, None, :, None] == regions[:, None, None], 0.0, APART)
    padded = torch.cat([qkv, padding.expand(views, 1, -1, -1, -1)], 1).index_select(1, slots.flatten())
    # Windows with different masks count as further heads, so that all views share one mask.
    by_head = padded.view(-1, area, 3, heads, channels).permute(2, 0, 3, 1, 4)
    query, key, value = by_head.reshape(3, -1, len(mask) * heads, area, channels)
    attended = F.scaled_dot_product_attention(query, key, value, mask.reshape(1, -1, area, area).to(qkv.dtype))
    by_slot = attended.reshape(views, windows, heads, area, channels).transpose(2, 3).flatten(1, 2)
    return by_slot.index_select(1, slots.flatten().argsort()[:tokens])


def deformable_attention(
    values: Tensor, anchors: Tensor, offsets: Tensor, weights: Tensor, shapes: LevelShapes
) -> Tensor:
    """Sum weighted samples of each view's own pyramid.

    Args:
        values: (views, tokens, heads, channels).
        anchors: (queries, 2), the position of each query, as u and v in 0–1. Gets no gradient.
        offsets: (views, queries, heads, levels, points, 2), x and y in cells of the sampled level.
        weights: (views, queries, heads, levels, points).
        shapes: (height, width) of each level.

    Returns:
        (views, queries, heads, channels).
    """
    views, _, heads, _ = values.shape
    maps = values.permute(0, 2, 3, 1).flatten(0, 1).split([h * w for h, w in shapes], dim=-1)
    offsets, weights = offsets.transpose(1, 2).flatten(0, 1), weights.transpose(1, 2).flatten(0, 1)
    sums = []
    for level, (height, width) in enumerate(shapes):
        uv = anchors.detach()[:, None] + offsets[:, :, level] / offsets.new_tensor([width, height])
        samples = F.grid_sample(maps[level].unflatten(-1, (height, width)), 2 * uv - 1, align_corners=False)
        sums.append((samples * weights[:, None, :, level]).sum(-1))
    return torch.stack(sums).sum(0).unflatten(0, (views, heads)).permute(0, 3, 1, 2)


def aggregate_views(
    values: Tensor,
    depth_probs: Tensor | None,
    points: Tensor,
    projections: Tensor,
    query_logits: Tensor,
    view_logits: Tensor,
    view_starts: Tensor,
    shapes: LevelShapes,
    depth_range: tuple[float, float],
) -> Tensor:
    """Project each query's 3D points into its scan's views, and sum the samples under one softmax.

    The views of all scans are packed along one axis.

    Args:
        values: (views, tokens, groups, channels).
        depth_probs: (views, tokens, bins). Each tap is weighted by its token's probability at the point's
            depth. None gives plain aggregation.
        points: (scans, queries, points, 3), world frame, metres.
        projections: (views, 3, 4), world to (u·depth, v·depth, depth) with u, v in 0–1. Gets no gradient.
        query_logits: (scans, queries, levels, points, groups).
        view_logits: (views, levels, points, groups). A sample's logit is its query's plus its view's.
        view_starts: (scans + 1,) integers. Scan i owns views view_starts[i]:view_starts[i + 1], at least one.
        shapes: (height, width) of each level.
        depth_range: the depths of the first and the last bin, metres.

    Returns:
        (scans, queries, groups, channels).
    """
    results = []
    for scan, (first, last) in enumerate(pairwise(view_starts.tolist())):
        own = slice(first, last)
        uv, depth_share, weights, _ = view_samples(
            points[scan], projections[own], query_logits[scan], view_logits[own], depth_range
        )
        view, total = torch.arange(first, last, device=values.device)[:, None, None], values.new_zeros(())
        for level, token, tap in _sample_taps(view, uv, depth_share, depth_probs, shapes):
            scale = weights[:, :, level] * tap[..., None]
            total = total + (values[view, token] * scale[..., None]).sum((0, 2))
        results.append(total)
    return torch.stack(results)


def view_samples(
    points: Tensor, projections: Tensor, query_logits: Tensor, view_logits: Tensor, depth_range: tuple[float, float]
) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """For each view, query and point of a scan: its uv, its share of the depth range, its weights, and if it shows."""
    camera = torch.einsum("nij,qpj->nqpi", projections.detach(), F.pad(points, (0, 1), value=1.0))
    depth = camera[..., 2]
    uv = camera[..., :2] / depth[..., None].clamp(min=MIN_DEPTH)
    visible = (depth > MIN_DEPTH) & ((uv > 0) & (uv < 1)).all(-1)  # (views, queries, points)

    # A point that no view sees adds no value, but keeps its share of the softmax.
    counted = visible | ~visible.any(0)
    logits = query_logits + view_logits[:, None]  # (views, queries, levels, points, groups)
    logits = logits.masked_fill(~counted[:, :, None, :, None], -torch.inf)
    weights = (logits - logits.logsumexp((0, 2, 3), keepdim=True)).exp() * visible[:, :, None, :, None]
    return uv.clamp(0, 1), (depth - depth_range[0]) / (depth_range[1] - depth_range[0]), weights, visible


def _sample_taps(
    view: Tensor, uv: Tensor, depth_share: Tensor, depth_probs: Tensor | None, shapes: LevelShapes
) -> Iterator[tuple[int, Tensor, Tensor]]:
    """Yield the level, the tokens and the weights of each of the samples' bilinear taps."""
    start, bins = 0, 0 if depth_probs is None else depth_probs.shape[-1]
    depth_taps = _linear_taps(depth_share * (bins - 1), bins) if bins else []
    for level, (height, width) in enumerate(shapes):
        rows, columns = _linear_taps(uv[..., 1] * height - 0.5, height), _linear_taps(uv[..., 0] * width - 0.5, width)
        for (row, row_weight), (column, column_weight) in product(rows, columns):
            token, tap = start + row * width + column, row_weight * column_weight
            if depth_probs is not None:
                tap = tap * sum(depth_probs[view, token, index] * weight for index, weight in depth_taps)
            yield level, token, tap
        start += height * width


def _linear_taps(position: Tensor, size: int) -> list[tuple[Tensor, Tensor]]:
    """Return the index and weight of both neighbours of `position`; one outside 0…size − 1 weighs nothing."""
    low = position.floor()
    return [
        (index.clamp(0, size - 1).long(), weight * ((index >= 0) & (index < size)))
        for index, weight in ((low, 1 - (position - low)), (low + 1, position - low))
    ]
