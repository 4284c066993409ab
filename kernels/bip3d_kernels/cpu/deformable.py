"""2D deformable attention on the CPU. A thread owns whole (view, head) pairs, so backward needs no atomics."""

import numpy as np
import torch
from numba import prange
from numpy import float32, ndarray
from torch import Tensor

from bip3d_kernels.cpu.common import bilinear_tap, helper, kernel, launch
from bip3d_kernels.cpu.simd import Lanes, add_scaled, dot, lanes_for


def forward(values: Tensor, anchors: Tensor, offsets: Tensor, weights: Tensor, levels: Tensor) -> Tensor:
    output = weights.new_zeros(*weights.shape[:3], values.shape[-1])
    launch(_forward, lanes_for(values.shape[-1]), values.float(), anchors, offsets, weights, levels, output)
    return output.to(values.dtype)


def backward(
    grad: Tensor, values: Tensor, anchors: Tensor, offsets: Tensor, weights: Tensor, levels: Tensor
) -> list[Tensor]:
    grads = [torch.zeros_like(tensor, dtype=torch.float32) for tensor in (values, offsets, weights)]
    inputs = (values.float(), anchors, offsets, weights, levels)
    launch(_backward, lanes_for(values.shape[-1]), *inputs, grad.float(), *grads)
    return [grads[0].to(values.dtype), *grads[1:]]


@helper
def _position(anchor: float32, offset: float32, size: int) -> tuple[float32, bool | np.bool]:
    """Return a sample's coordinate in cells, and whether any of its taps can lie on the map."""
    position = anchor * float32(size) + offset - float32(0.5)
    return position, -1 <= position < size


@kernel
def _forward(
    lanes: Lanes, values: ndarray, anchors: ndarray, offsets: ndarray, weights: ndarray, levels: ndarray, out: ndarray
) -> None:
    views, tokens, heads, channels = values.shape
    for job in prange(views * heads):
        view, head = divmod(np.int64(job), heads)
        for query in range(len(anchors)):
            target = ((view * len(anchors) + query) * heads + head) * channels
            for level in range(len(levels)):
                height, width, start = levels[level, 0], levels[level, 1], view * tokens + levels[level, 2]
                for point in range(weights.shape[-1]):
                    x, x_near = _position(anchors[query, 0], offsets[view, query, head, level, point, 0], width)
                    y, y_near = _position(anchors[query, 1], offsets[view, query, head, level, point, 1], height)
                    if not (x_near and y_near):
                        continue
                    weight = weights[view, query, head, level, point]
                    for corner in range(4):
                        cell, tap, _, _ = bilinear_tap(x, y, corner, height, width)
                        if cell >= 0:
                            source = ((start + cell) * heads + head) * channels
                            add_scaled(lanes, channels, out, target, values, source, weight * tap)


@kernel
def _backward(
    lanes: Lanes,
    values: ndarray,
    anchors: ndarray,
    offsets: ndarray,
    weights: ndarray,
    levels: ndarray,
    grad: ndarray,
    grad_values: ndarray,
    grad_offsets: ndarray,
    grad_weights: ndarray,
) -> None:
    views, tokens, heads, channels = values.shape
    for job in prange(views * heads):
        view, head = divmod(np.int64(job), heads)
        for query in range(len(anchors)):
            target = ((view * len(anchors) + query) * heads + head) * channels
            for level in range(len(levels)):
                height, width, start = levels[level, 0], levels[level, 1], view * tokens + levels[level, 2]
                for point in range(weights.shape[-1]):
                    x, x_near = _position(anchors[query, 0], offsets[view, query, head, level, point, 0], width)
                    y, y_near = _position(anchors[query, 1], offsets[view, query, head, level, point, 1], height)
                    if not (x_near and y_near):
                        continue
                    weight = weights[view, query, head, level, point]
                    by_weight = by_x = by_y = float32(0)
                    for corner in range(4):
                        cell, tap, x_slope, y_slope = bilinear_tap(x, y, corner, height, width)
                        if cell >= 0:
                            source = ((start + cell) * heads + head) * channels
                            product = dot(lanes, channels, grad, target, values, source)
                            add_scaled(lanes, channels, grad_values, source, grad, target, weight * tap)
                            by_weight += product * tap
                            by_x += product * x_slope
                            by_y += product * y_slope
                    grad_weights[view, query, head, level, point] = by_weight
                    grad_offsets[view, query, head, level, point, 0] = by_x * weight
                    grad_offsets[view, query, head, level, point, 1] = by_y * weight
