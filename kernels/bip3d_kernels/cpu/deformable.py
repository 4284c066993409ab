"""2D deformable attention on the CPU.

Each sample reads four taps. Their cells and weights are worked out for many samples at once, as vectors. Backwards, a
thread owns whole heads of a view, so it needs no atomics.
"""

import numba
import numpy as np
from numba import prange
from numpy import float32, ndarray
from torch import Tensor

from bip3d_kernels.cpu.common import helper, kernel, launch, readable
from bip3d_kernels.cpu.simd import Lanes, filled, floor, if_within, lanes_for, load, load_pairs, store, total

_QUERIES = 64  # in one job of the forward pass


def forward(values: Tensor, anchors: Tensor, offsets: Tensor, weights: Tensor, levels: Tensor) -> Tensor:
    inputs = _inputs(values, anchors, offsets, weights, levels)
    output = readable(values).new_empty(*weights.shape[:3], values.shape[-1])
    launch(_forward, *inputs, output)
    return output.to(values.dtype)


def backward(
    grad: Tensor, values: Tensor, anchors: Tensor, offsets: Tensor, weights: Tensor, levels: Tensor
) -> list[Tensor]:
    grads = [anchors.new_zeros(values.shape), anchors.new_empty(offsets.shape), anchors.new_empty(weights.shape)]
    launch(_backward, *_inputs(values, anchors, offsets, weights, levels), readable(grad), *grads)
    return [found.to(given.dtype) for found, given in zip(grads, (values, offsets, weights), strict=True)]


def _inputs(values: Tensor, anchors: Tensor, offsets: Tensor, weights: Tensor, levels: Tensor) -> tuple:
    """The levels become a (3, samples) table: the height, width and first token of each sample of a head."""
    maps = levels.float().repeat_interleave(weights.shape[-1], 0).T.contiguous()
    lanes = lanes_for(values.shape[-1]), lanes_for(maps.shape[1])
    return *lanes, readable(values), anchors, readable(offsets), readable(weights), maps


@helper
def _axis(position, size):  # type: ignore[no-untyped-def]
    """Return the two cells around each position, their weights, and their slopes. All are 0 for a cell off the map."""
    low = floor(position)
    high, share = low + 1, position - low
    cells = if_within(low, size, low), if_within(high, size, high)
    weights = if_within(low, size, 1 - share), if_within(high, size, share)
    return cells, weights, (if_within(low, size, -1), if_within(high, size, 1))


@numba.njit(inline="always")
def _find_taps(
    lanes: Lanes, u: float32, v: float32, offsets: ndarray, first: int, maps: ndarray, tokens: ndarray, taps: ndarray
) -> None:
    """Fill in the (4, samples) `tokens` of one query and head, and (3, 4, samples) `taps`: weight, ∂/∂x and ∂/∂y."""
    samples = maps.shape[1]
    for at in range(0, samples, len(lanes)):
        height, width = load(lanes, maps, at), load(lanes, maps, samples + at)
        x, y = load_pairs(lanes, offsets, 2 * (first + at))
        columns, x_weights, x_slopes = _axis(width * u + x - 0.5, width)
        rows, y_weights, y_slopes = _axis(height * v + y - 0.5, height)
        for corner in range(4):
            right, below, place = corner & 1, corner >> 1, corner * samples + at
            store(tokens, place, load(lanes, maps, 2 * samples + at) + rows[below] * width + columns[right])
            store(taps, place, x_weights[right] * y_weights[below])
            store(taps, 4 * samples + place, x_slopes[right] * y_weights[below])
            store(taps, 8 * samples + place, x_weights[right] * y_slopes[below])


@kernel
def _forward(
    lanes: Lanes,
    sample_lanes: Lanes,
    values: ndarray,
    anchors: ndarray,
    offsets: ndarray,
    weights: ndarray,
    maps: ndarray,
    out: ndarray,
) -> None:
    views, count, heads, channels = values.shape
    queries, samples = len(anchors), maps.shape[1]
    blocks = -(-queries // _QUERIES)
    for job in prange(views * blocks):
        view, block = divmod(np.int64(job), blocks)
        tokens, taps = np.empty((4, samples), np.int32), np.empty((3, 4, samples), float32)
        for query in range(block * _QUERIES, min((block + 1) * _QUERIES, queries)):  # type: ignore[call-overload]
            for head in range(heads):
                row = (view * queries + query) * heads + head
                _find_taps(
                    sample_lanes, anchors[query, 0], anchors[query, 1], offsets, row * samples, maps, tokens, taps
                )
                for corner in range(4):
                    for at in range(0, samples, len(sample_lanes)):
                        place = corner * samples + at
                        store(
                            taps,
                            place,
                            load(sample_lanes, taps, place) * load(sample_lanes, weights, row * samples + at),
                        )
                for channel in range(0, channels, len(lanes)):
                    start, result = (view * count * heads + head) * channels + channel, filled(lanes, 0)
                    for sample in range(samples):
                        for corner in range(4):
                            source = start + tokens[corner, sample] * heads * channels
                            result += load(lanes, values, source) * taps[0, corner, sample]
                    store(out, row * channels + channel, result)


@kernel
def _backward(
    lanes: Lanes,
    sample_lanes: Lanes,
    values: ndarray,
    anchors: ndarray,
    offsets: ndarray,
    weights: ndarray,
    maps: ndarray,
    grad: ndarray,
    grad_values: ndarray,
    grad_offsets: ndarray,
    grad_weights: ndarray,
) -> None:
    views, count, heads, channels = values.shape
    queries, samples = len(anchors), maps.shape[1]
    for job in prange(views * heads):
        view, head = divmod(np.int64(job), heads)
        tokens, taps = np.empty((4, samples), np.int32), np.empty((3, 4, samples), float32)
        by_offset, by_weight = grad_offsets.reshape(-1), grad_weights.reshape(-1)
        for query in range(queries):
            row = (view * queries + query) * heads + head
            _find_taps(sample_lanes, anchors[query, 0], anchors[query, 1], offsets, row * samples, maps, tokens, taps)
            for sample in range(samples):
                place = row * samples + sample
                weight = total(load((0,), weights, place))
                by_sample = by_x = by_y = filled(lanes, 0)
                for channel in range(0, channels, len(lanes)):
                    upstream = load(lanes, grad, row * channels + channel)
                    for corner in range(4):
                        source = ((view * count + tokens[corner, sample]) * heads + head) * channels + channel
                        product, tap = upstream * load(lanes, values, source), taps[0, corner, sample]
                        store(grad_values, source, load(lanes, grad_values, source) + upstream * (weight * tap))
                        by_sample += product * tap
                        by_x += product * taps[1, corner, sample]
                        by_y += product * taps[2, corner, sample]
                by_weight[place] = total(by_sample)
                by_offset[2 * place], by_offset[2 * place + 1] = total(by_x) * weight, total(by_y) * weight
