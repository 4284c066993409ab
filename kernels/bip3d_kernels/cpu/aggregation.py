"""Multi-view 3D aggregation on the CPU. Threads divide the queries forwards, and the views backwards."""

import numpy as np
import torch
from numba import prange
from numpy import float32, ndarray
from torch import Tensor

from bip3d_kernels.cpu.common import bilinear_tap, helper, kernel, launch, readable, thread_count
from bip3d_kernels.cpu.simd import Lanes, add_scaled, dot, lanes_for
from bip3d_kernels.levels import MIN_DEPTH


def forward(values: Tensor, depth_probs: Tensor, points: Tensor, *rest: Tensor | float) -> tuple[Tensor, Tensor]:
    output = points.new_zeros(*points.shape[:2], *values.shape[2:])
    log_total = points.new_empty(output.shape[:-1])
    inputs = readable(values), depth_probs, points, *rest
    launch(_forward, lanes_for(values.shape[-1]), *inputs, output, log_total, thread_count())
    return output, log_total


def backward(
    grad: Tensor,
    mean_dot: Tensor,
    log_total: Tensor,
    values: Tensor,
    depth_probs: Tensor,
    points: Tensor,
    projections: Tensor,
    query_logits: Tensor,
    view_logits: Tensor,
    *rest: Tensor | float,
) -> list[Tensor]:
    # Every view adds to a query's gradients, so each thread sums into a copy of its own.
    threads = min(thread_count(), len(values))
    by_point, by_query = (tensor.new_zeros(threads, *tensor.shape) for tensor in (points, query_logits))
    by_value, by_prob, by_view = (points.new_zeros(tensor.shape) for tensor in (values, depth_probs, view_logits))
    inputs = (readable(values), depth_probs, points, projections, query_logits, view_logits, *rest)
    grads = (by_value, by_prob, by_point, by_query, by_view)
    launch(_backward, lanes_for(values.shape[-1]), *inputs, grad, mean_dot, log_total, *grads)
    return [by_value.to(values.dtype), by_prob, torch.sum(by_point, 0), torch.sum(by_query, 0), by_view]


@helper
def _project(
    matrices: ndarray, view: int, x: float32, y: float32, z: float32
) -> tuple[float32, float32, float32, bool]:
    """Return u and v in 0–1, the depth in metres, and whether the view sees the point."""
    depth = matrices[view, 2, 0] * x + matrices[view, 2, 1] * y + matrices[view, 2, 2] * z + matrices[view, 2, 3]
    u = (matrices[view, 0, 0] * x + matrices[view, 0, 1] * y + matrices[view, 0, 2] * z + matrices[view, 0, 3]) / depth
    v = (matrices[view, 1, 0] * x + matrices[view, 1, 1] * y + matrices[view, 1, 2] * z + matrices[view, 1, 3]) / depth
    return u, v, depth, (depth > MIN_DEPTH) & (u > 0) & (u < 1) & (v > 0) & (v < 1)


@helper
def _seen(matrices: ndarray, first: int, last: int, x: float32, y: float32, z: float32) -> bool:
    for view in range(first, last):  # noqa: SIM110 (Numba has no generator expressions)
        if _project(matrices, view, x, y, z)[3]:
            return True
    return False


@helper
def _depth_bin(depth: float32, near: float, bins_per_metre: float, bins: int) -> tuple[int, float32]:
    """Return the bin at or below `depth`, and the weight of the one above it."""
    position = min(max(float(depth - near) * bins_per_metre, -2.0), bins + 1.0)
    return int(np.floor(position)), float32(position - np.floor(position))


@helper
def _probability(depth_probs: ndarray, view: int, token: int, index: int) -> float32:
    return depth_probs[view, token, index] if 0 <= index < depth_probs.shape[2] else float32(0)


@kernel
def _forward(
    lanes: Lanes,
    values: ndarray,
    depth_probs: ndarray,
    points: ndarray,
    projections: ndarray,
    query_logits: ndarray,
    view_logits: ndarray,
    view_starts: ndarray,
    levels: ndarray,
    near: float,
    bins_per_metre: float,
    out: ndarray,
    log_total: ndarray,
    parts: int,
) -> None:
    _, tokens, groups, channels = values.shape
    scans, queries, count, _ = points.shape
    bins = depth_probs.shape[2]
    for job in prange(scans * parts):
        scan, part = divmod(np.int64(job), parts)
        first, last, own = view_starts[scan], view_starts[scan + 1], range(part, queries, parts)
        peak, total = np.full((queries, groups), -np.inf, float32), np.zeros((queries, groups), float32)
        seen, weights = np.empty((queries, count), np.bool_), np.empty(groups, float32)
        for query in own:
            for point in range(count):
                px, py, pz = points[scan, query, point, 0], points[scan, query, point, 1], points[scan, query, point, 2]
                seen[query, point] = _seen(projections, first, last, px, py, pz)

        # The first sweep over the views finds each softmax's largest logit, and the second sums the samples.
        # Views are the outer loop, so that one view's tokens stay in cache.
        for turn in range(2 * (last - first)):
            sweep, view = turn // (last - first), first + turn % (last - first)
            for query in own:
                for point in range(count):
                    px, py = points[scan, query, point, 0], points[scan, query, point, 1]
                    u, v, depth, visible = _project(projections, view, px, py, points[scan, query, point, 2])
                    if seen[query, point] and not visible:
                        continue
                    for level in range(len(levels)):
                        for group in range(groups):
                            logit = query_logits[scan, query, level, point, group]
                            logit += view_logits[view, level, point, group]
                            if sweep == 0:
                                peak[query, group] = max(peak[query, group], logit)
                            else:
                                weights[group] = np.exp(logit - peak[query, group])
                                total[query, group] += weights[group]
                        if sweep == 0 or not visible:
                            continue
                        low, upper = _depth_bin(depth, near, bins_per_metre, bins)
                        height, width = levels[level, 0], levels[level, 1]
                        x, y = u * float32(width) - float32(0.5), v * float32(height) - float32(0.5)
                        for corner in range(4):
                            cell, tap, _, _ = bilinear_tap(x, y, corner, height, width)
                            if cell < 0:
                                continue
                            token = levels[level, 2] + cell
                            if bins:
                                below = _probability(depth_probs, view, token, low)
                                tap *= below + upper * (_probability(depth_probs, view, token, low + 1) - below)
                            for group in range(groups):
                                target = ((scan * queries + query) * groups + group) * channels
                                source = ((view * tokens + token) * groups + group) * channels
                                add_scaled(lanes, channels, out, target, values, source, weights[group] * tap)

        for query in own:
            for group in range(groups):
                log_total[scan, query, group] = peak[query, group] + np.log(total[query, group])
                for channel in range(channels):
                    out[scan, query, group, channel] /= total[query, group]


@kernel
def _backward(
    lanes: Lanes,
    values: ndarray,
    depth_probs: ndarray,
    points: ndarray,
    projections: ndarray,
    query_logits: ndarray,
    view_logits: ndarray,
    view_starts: ndarray,
    levels: ndarray,
    near: float,
    bins_per_metre: float,
    grad: ndarray,
    mean_dot: ndarray,
    log_total: ndarray,
    grad_values: ndarray,
    grad_probs: ndarray,
    grad_points: ndarray,
    grad_query: ndarray,
    grad_view: ndarray,
) -> None:
    _, tokens, groups, channels = values.shape
    scans, queries, count, _ = points.shape
    bins, threads = depth_probs.shape[2], len(grad_points)
    for job in prange(threads):
        thread = np.int64(job)
        weights, dots = np.empty(groups, float32), np.empty(groups, float32)
        for sample in range(scans * queries * count):
            scan, query, point = sample // (queries * count), sample // count % queries, sample % count
            first, last = view_starts[scan], view_starts[scan + 1]
            px, py, pz = points[scan, query, point, 0], points[scan, query, point, 1], points[scan, query, point, 2]
            seen = _seen(projections, first, last, px, py, pz)
            for view in range(first + thread, last, threads):
                u, v, depth, visible = _project(projections, view, px, py, pz)
                if seen and not visible:
                    continue
                low, upper = _depth_bin(depth if visible else float32(0), near, bins_per_metre, bins)
                by_u = by_v = by_bin = float32(0)
                for level in range(len(levels)):
                    for group in range(groups):
                        logit = query_logits[scan, query, level, point, group] + view_logits[view, level, point, group]
                        weights[group], dots[group] = np.exp(logit - log_total[scan, query, group]), 0
                    height, width = levels[level, 0], levels[level, 1]
                    x, y = u * float32(width) - float32(0.5), v * float32(height) - float32(0.5)
                    for corner in range(4 if visible else 0):
                        cell, tap, x_slope, y_slope = bilinear_tap(x, y, corner, height, width)
                        if cell < 0:
                            continue
                        token = levels[level, 2] + cell
                        below = _probability(depth_probs, view, token, low)
                        rise = _probability(depth_probs, view, token, low + 1) - below
                        probability = below + upper * rise if bins else float32(1)
                        by_tap = float32(0)
                        for group in range(groups):
                            target = ((scan * queries + query) * groups + group) * channels
                            source = ((view * tokens + token) * groups + group) * channels
                            product = dot(lanes, channels, grad, target, values, source)
                            scale = weights[group] * tap * probability
                            add_scaled(lanes, channels, grad_values, source, grad, target, scale)
                            dots[group] += product * tap * probability
                            by_tap += product * weights[group]
                        by_u += by_tap * probability * x_slope * float32(width)
                        by_v += by_tap * probability * y_slope * float32(height)
                        by_bin += by_tap * tap * rise
                        if 0 <= low < bins:
                            grad_probs[view, token, low] += by_tap * tap * (float32(1) - upper)
                        if 0 <= low + 1 < bins:
                            grad_probs[view, token, low + 1] += by_tap * tap * upper
                    for group in range(groups):
                        by_logit = weights[group] * (dots[group] - mean_dot[scan, query, group])
                        grad_query[thread, scan, query, level, point, group] += by_logit
                        grad_view[view, level, point, group] += by_logit
                if visible:
                    by_depth = by_bin * float32(bins_per_metre) - (by_u * u + by_v * v) / depth
                    for axis in range(3):
                        by_pixel = (by_u * projections[view, 0, axis] + by_v * projections[view, 1, axis]) / depth
                        grad_points[thread, scan, query, point, axis] += (
                            by_pixel + by_depth * projections[view, 2, axis]
                        )
