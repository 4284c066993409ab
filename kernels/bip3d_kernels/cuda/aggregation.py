"""Multi-view 3D aggregation in Triton.

A program owns one group of one query, as a tile of points × corners × channels. It walks its scan's views and
skips those that see none of its points.
"""

from typing import Any

import torch
import triton
import triton.language as tl
from torch import Tensor

from bip3d_kernels import levels as pyramid
from bip3d_kernels.cuda.common import bilinear_tap, launch_options, load_level

MIN_DEPTH = tl.constexpr(pyramid.MIN_DEPTH)
LOWEST = tl.constexpr(-1e30)  # the start of a running maximum; it is finite, so that no difference is NaN


def forward(values: Tensor, depth_probs: Tensor, points: Tensor, *rest: Any) -> tuple[Tensor, Tensor]:
    output = points.new_empty(*points.shape[:2], *values.shape[2:])
    log_total = points.new_empty(output.shape[:-1])
    _launch(forward_kernel, (values, depth_probs, points, *rest), (output, log_total))
    return output, log_total


def backward(grad: Tensor, mean_dot: Tensor, log_total: Tensor, *inputs: Any) -> list[Tensor]:
    values, depth_probs, points, _, query_logits, view_logits = inputs[:6]
    grads = [points.new_zeros(tensor.shape) for tensor in (values, depth_probs, points, query_logits, view_logits)]
    _launch(backward_kernel, inputs, (grad, mean_dot, log_total, *grads))
    return [grads[0].to(values.dtype), *grads[1:]]


def constants(groups: int, channels: int, levels: int, points: int, bins: int) -> dict[str, int]:
    """Return the compile-time arguments, which do not depend on the numbers of views and queries."""
    blocks = {"BLOCK_POINTS": triton.next_power_of_2(points), "BLOCK_CHANNELS": triton.next_power_of_2(channels)}
    sizes = {"GROUPS": groups, "CHANNELS": channels, "LEVELS": levels, "POINTS": points, "BINS": bins}
    # With fewer warps, or without maxnreg, ptxas spills registers.
    return sizes | blocks | launch_options(4 if bins else 8) | {"maxnreg": 255}


def _launch(kernel: Any, inputs: tuple[Any, ...], results: tuple[Tensor, ...]) -> None:
    values, depth_probs, points, _, query_logits = inputs[:5]
    scans, queries, levels, count, groups = query_logits.shape
    fixed = constants(groups, values.shape[-1], levels, count, depth_probs.shape[-1])
    with torch.cuda.device_of(points):
        kernel[(scans * queries * groups,)](*inputs, *results, queries, values.shape[1], **fixed)


@triton.jit
def _apply_row(row: tl.tensor, x: tl.tensor, y: tl.tensor, z: tl.tensor) -> tl.tensor:
    return tl.load(row) * x + tl.load(row + 1) * y + tl.load(row + 2) * z + tl.load(row + 3)


@triton.jit
def _project(matrix: tl.tensor, x: tl.tensor, y: tl.tensor, z: tl.tensor, live: tl.tensor) -> tuple:
    """Return u and v in 0–1, the depth in metres and visibility. An unseen point gets finite placeholders."""
    depth = _apply_row(matrix + 8, x, y, z)
    u = _apply_row(matrix, x, y, z) / tl.maximum(depth, MIN_DEPTH)
    v = _apply_row(matrix + 4, x, y, z) / tl.maximum(depth, MIN_DEPTH)
    visible = live & (depth > MIN_DEPTH) & (u > 0) & (u < 1) & (v > 0) & (v < 1)
    return tl.where(visible, u, 0), tl.where(visible, v, 0), tl.where(visible, depth, 1), visible


@triton.jit
def _load_points(
    points: tl.tensor, live: tl.tensor, projections: tl.tensor, first: tl.tensor, last: tl.tensor
) -> tuple:
    """Return x, y and z, and which points no view sees."""
    x, y, z = tl.load(points, live, other=0), tl.load(points + 1, live, other=0), tl.load(points + 2, live, other=0)
    unseen = live
    for view in range(first, last):
        _, _, _, visible = _project(projections + 12 * view, x, y, z, live)
        unseen = unseen & ~visible
    return x, y, z, unseen


@triton.jit
def _depth_bins(depth: tl.tensor, near: tl.tensor, bins_per_metre: tl.tensor, BINS: tl.constexpr) -> tuple:
    """Return the (points, 1, 2) bins below and above each depth, their weights, and whether each exists."""
    position = tl.minimum(tl.maximum((depth - near) * bins_per_metre, -2.0), BINS + 1.0)[:, None, None]
    bins = tl.floor(position).to(tl.int32) + tl.arange(0, 2)[None, None, :]
    return bins, 1 - tl.abs(position - bins), (bins >= 0) & (bins < BINS)


@triton.jit
def _taps(levels: tl.tensor, level: tl.tensor, u: tl.tensor, v: tl.tensor, visible: tl.tensor) -> tuple:
    """Return the (points, 4) taps on a level: token in the view, whether it counts, weight, ∂weight/∂u, ∂weight/∂v."""
    height, width, start = load_level(levels, level)
    x, y = u[:, None] * width - 0.5, v[:, None] * height - 0.5
    cell, inside, tap, x_slope, y_slope = bilinear_tap(x, y, tl.arange(0, 4)[None, :], height, width)
    return start + cell, inside & visible[:, None], tap, x_slope * width, y_slope * height


@triton.jit
def _channels(rows: tl.tensor, inside: tl.tensor, CHANNELS: tl.constexpr, BLOCK_CHANNELS: tl.constexpr) -> tuple:
    """Return the (points, 4, channels) offsets of the (points, 4) rows of the values, and their mask."""
    channel = tl.arange(0, BLOCK_CHANNELS)[None, None, :]
    return rows[:, :, None] * CHANNELS + channel, inside[:, :, None] & (channel < CHANNELS)


@triton.jit(do_not_specialize=["queries", "tokens"])
def forward_kernel(
    values: tl.tensor,
    depth_probs: tl.tensor,
    points: tl.tensor,
    projections: tl.tensor,
    query_logits: tl.tensor,
    view_logits: tl.tensor,
    view_starts: tl.tensor,
    levels: tl.tensor,
    near: tl.tensor,
    bins_per_metre: tl.tensor,
    output: tl.tensor,
    log_total: tl.tensor,
    queries: tl.tensor,
    tokens: tl.tensor,
    GROUPS: tl.constexpr,
    CHANNELS: tl.constexpr,
    LEVELS: tl.constexpr,
    POINTS: tl.constexpr,
    BINS: tl.constexpr,
    BLOCK_POINTS: tl.constexpr,
    BLOCK_CHANNELS: tl.constexpr,
) -> None:
    row = tl.program_id(0).to(tl.int64)
    query, group = row // GROUPS, row % GROUPS
    point, channel = tl.arange(0, BLOCK_POINTS), tl.arange(0, BLOCK_CHANNELS)
    live = point < POINTS
    first, last = tl.load(view_starts + query // queries), tl.load(view_starts + query // queries + 1)
    px, py, pz, unseen = _load_points(points + (query * POINTS + point) * 3, live, projections, first, last)

    # Each point has an online softmax of its own. They are merged at the end, so the loop needs no reduction.
    peak = tl.full((BLOCK_POINTS,), LOWEST, tl.float32)
    total = tl.zeros((BLOCK_POINTS,), tl.float32)
    sums = tl.zeros((BLOCK_POINTS, 4, BLOCK_CHANNELS), tl.float32)
    for view in range(first, last):
        u, v, depth, visible = _project(projections + 12 * view, px, py, pz, live)
        counted = visible | unseen
        if tl.max(counted.to(tl.int32)) > 0:
            bins, shares, has_bins = _depth_bins(depth, near, bins_per_metre, BINS)
            for level in range(LEVELS):
                slot = (level * POINTS + point) * GROUPS + group
                logit = tl.load(query_logits + query * LEVELS * POINTS * GROUPS + slot, counted, other=LOWEST)
                logit += tl.load(view_logits + slot + LEVELS * POINTS * GROUPS * view, counted, other=LOWEST)
                new_peak = tl.maximum(peak, logit)
                weight, rescale = tl.exp(logit - new_peak), tl.exp(peak - new_peak)
                peak, total, sums = new_peak, total * rescale + weight, sums * rescale[:, None, None]
                token, inside, tap, _, _ = _taps(levels, level, u, v, visible)
                token += tokens * view
                if BINS > 0:
                    pair = tl.load(
                        depth_probs + token[:, :, None] * BINS + bins, inside[:, :, None] & has_bins, other=0
                    )
                    tap *= tl.sum(pair * shares, 2)
                source, mask = _channels(token * GROUPS + group, inside, CHANNELS, BLOCK_CHANNELS)
                sums += tl.load(values + source, mask, other=0).to(tl.float32) * (weight[:, None] * tap)[:, :, None]

    highest = tl.max(peak)
    share = tl.exp(peak - highest)
    denominator = tl.sum(total * share)
    mixed = tl.sum(tl.sum(sums, 1) * share[:, None], 0)
    tl.store(output + row * CHANNELS + channel, mixed / denominator, channel < CHANNELS)
    tl.store(log_total + row, highest + tl.log(denominator))


@triton.jit(do_not_specialize=["queries", "tokens"])
def backward_kernel(
    values: tl.tensor,
    depth_probs: tl.tensor,
    points: tl.tensor,
    projections: tl.tensor,
    query_logits: tl.tensor,
    view_logits: tl.tensor,
    view_starts: tl.tensor,
    levels: tl.tensor,
    near: tl.tensor,
    bins_per_metre: tl.tensor,
    grad_output: tl.tensor,
    mean_dot: tl.tensor,
    log_total: tl.tensor,
    grad_values: tl.tensor,
    grad_probs: tl.tensor,
    grad_points: tl.tensor,
    grad_query: tl.tensor,
    grad_view: tl.tensor,
    queries: tl.tensor,
    tokens: tl.tensor,
    GROUPS: tl.constexpr,
    CHANNELS: tl.constexpr,
    LEVELS: tl.constexpr,
    POINTS: tl.constexpr,
    BINS: tl.constexpr,
    BLOCK_POINTS: tl.constexpr,
    BLOCK_CHANNELS: tl.constexpr,
) -> None:
    row = tl.program_id(0).to(tl.int64)
    query, group = row // GROUPS, row % GROUPS
    point, channel = tl.arange(0, BLOCK_POINTS), tl.arange(0, BLOCK_CHANNELS)
    live = point < POINTS
    first, last = tl.load(view_starts + query // queries), tl.load(view_starts + query // queries + 1)
    own_points = (query * POINTS + point) * 3
    px, py, pz, unseen = _load_points(points + own_points, live, projections, first, last)
    grad = tl.load(grad_output + row * CHANNELS + channel, channel < CHANNELS, other=0)[None, None, :]
    mean, normaliser = tl.load(mean_dot + row), tl.load(log_total + row)

    by_x, by_y, by_z = tl.zeros_like(px), tl.zeros_like(px), tl.zeros_like(px)
    for level in range(LEVELS):
        slot = (level * POINTS + point) * GROUPS + group
        query_logit = tl.load(query_logits + query * LEVELS * POINTS * GROUPS + slot, live, other=0)
        by_query = tl.zeros_like(px)
        for view in range(first, last):
            matrix = projections + 12 * view
            u, v, depth, visible = _project(matrix, px, py, pz, live)
            counted = visible | unseen
            if tl.max(counted.to(tl.int32)) > 0:
                view_slot = slot + LEVELS * POINTS * GROUPS * view
                weight = tl.exp(query_logit + tl.load(view_logits + view_slot, counted, other=LOWEST) - normaliser)
                token, inside, tap, u_slope, v_slope = _taps(levels, level, u, v, visible)
                token += tokens * view
                source, mask = _channels(token * GROUPS + group, inside, CHANNELS, BLOCK_CHANNELS)
                # Loading four values a thread, as many as it can add atomically, keeps the tile in one layout.
                value = tl.load(tl.max_contiguous(values + source, [1, 1, min(BLOCK_CHANNELS, 4)]), mask, other=0)
                product = tl.sum(grad * value.to(tl.float32), 2)
                scale, by_bin = weight[:, None] * tap, tl.zeros_like(u)
                if BINS > 0:
                    bins, shares, has_bins = _depth_bins(depth, near, bins_per_metre, BINS)
                    bin_slot, has_bins = token[:, :, None] * BINS + bins, inside[:, :, None] & has_bins
                    pair, by_probability = tl.load(depth_probs + bin_slot, has_bins, other=0), product * scale
                    tl.atomic_add(grad_probs + bin_slot, by_probability[:, :, None] * shares, has_bins, sem="relaxed")
                    by_bin = tl.sum(by_probability * tl.sum(pair * (2 * tl.arange(0, 2) - 1)[None, None, :], 2), 1)
                    probability = tl.sum(pair * shares, 2)
                    product, scale = product * probability, scale * probability
                tl.atomic_add(grad_values + source, grad * scale[:, :, None], mask, sem="relaxed")

                by_logit = weight * (tl.sum(product * tap, 1) - mean)
                by_query += by_logit
                tl.atomic_add(grad_view + view_slot, by_logit, counted, sem="relaxed")
                by_u, by_v = (
                    tl.sum(product * u_slope, 1) * weight / depth,
                    tl.sum(product * v_slope, 1) * weight / depth,
                )
                by_depth = by_bin * bins_per_metre - by_u * u - by_v * v
                by_x += by_u * tl.load(matrix) + by_v * tl.load(matrix + 4) + by_depth * tl.load(matrix + 8)
                by_y += by_u * tl.load(matrix + 1) + by_v * tl.load(matrix + 5) + by_depth * tl.load(matrix + 9)
                by_z += by_u * tl.load(matrix + 2) + by_v * tl.load(matrix + 6) + by_depth * tl.load(matrix + 10)
        tl.store(grad_query + query * LEVELS * POINTS * GROUPS + slot, by_query, live)

    tl.atomic_add(grad_points + own_points, by_x, live, sem="relaxed")
    tl.atomic_add(grad_points + own_points + 1, by_y, live, sem="relaxed")
    tl.atomic_add(grad_points + own_points + 2, by_z, live, sem="relaxed")
