"""Swin's window attention on the CPU, without gradients. A job is one window, whose numbers stay in cache.

Logits are laid out as (keys, queries), so that the softmax of many queries is taken at once, as one vector.
"""

import math

import numba
import numpy as np
import torch.nn.functional as F
from numba import prange
from numpy import float32, ndarray
from torch import Tensor

from bip3d_kernels.cpu.common import helper, kernel, launch, readable
from bip3d_kernels.cpu.simd import Lanes, filled, floor, if_unequal, lanes_for, load, maximum, power_of_two, store
from bip3d_kernels.definitions import APART

_QUERIES = (0,) * 32  # the lanes of a vector of queries
_ROWS = 4  # of a product that are summed together, which keeps the CPU's multipliers busy


def forward(qkv: Tensor, padding: Tensor, bias: Tensor, slots: Tensor, regions: Tensor) -> Tensor:
    given, spare = readable(qkv), -slots.shape[1] % len(_QUERIES)
    output = given.new_empty(*qkv.shape[:2], *qkv.shape[3:])
    by_key, regions = F.pad(bias.mT, (0, spare)).contiguous(), F.pad(regions.float(), (0, spare))
    launch(_forward, lanes_for(qkv.shape[-1]), given, padding.float(), by_key, slots, regions, output)
    return output.to(qkv.dtype)


@helper
def _exp(x):  # type: ignore[no-untyped-def]
    """eˣ of a vector of x ≤ 0, to five digits: a power of two, times a Taylor series of the rest."""
    x = maximum(x, -50)  # Smaller shares would make denormal products, which are slow.
    twos = floor(x * (1 / math.log(2)) + 0.5)
    x -= twos * math.log(2)
    return power_of_two(twos) * (1 + x * (1 + x * (1 / 2 + x * (1 / 6 + x * (1 / 24 + x * (1 / 120))))))


@numba.njit(inline="always")
def _product(lanes: Lanes, left: ndarray, row: int, right: ndarray, column: int, inner: int) -> tuple:
    """Return `_ROWS` rows of left·right as vectors, from `row` and `column` on."""
    first = second = third = fourth = filled(lanes, 0)
    for step in range(inner):
        vector, k, i = load(lanes, right, step * right.shape[1] + column), np.uint64(step), np.uint32(row)
        first += vector * left[i, k]
        second += vector * left[i + np.uint32(1), k]
        third += vector * left[i + np.uint32(2), k]
        fourth += vector * left[i + np.uint32(3), k]
    return first, second, third, fourth


@kernel
def _forward(
    lanes: Lanes, qkv: ndarray, padding: ndarray, bias: ndarray, slots: ndarray, regions: ndarray, out: ndarray
) -> None:
    views, tokens, _, heads, channels = qkv.shape
    (windows, area), padded = slots.shape, regions.shape[1]
    scale = float32(channels**-0.5)
    for job in prange(views * windows):
        view, window = divmod(np.int64(job), windows)
        gathered, queries = np.zeros((3, padded, channels), float32), np.zeros((channels, padded), float32)
        weights, sums = np.empty((padded, padded), float32), np.empty(padded, float32)
        keys, values, by_query = gathered[1], gathered[2], weights.T
        for head in range(heads):
            for slot in range(area):
                token = slots[window, slot]
                for part in range(3):
                    for channel in range(0, channels, len(lanes)):
                        at = (part * heads + head) * channels + channel
                        if 0 <= token < tokens:
                            vector = load(lanes, qkv, (view * tokens + token) * 3 * heads * channels + at)
                        else:
                            vector = load(lanes, padding, at)
                        store(gathered, (part * padded + slot) * channels + channel, vector)
            for channel in range(channels):
                for slot in range(area):
                    queries[channel, slot] = gathered[0, slot, channel]

            for column in range(0, area, len(_QUERIES)):
                for row in range(0, area, _ROWS):
                    for step, vector_of_logits in enumerate(_product(_QUERIES, keys, row, queries, column, channels)):
                        store(weights, (row + step) * padded + column, vector_of_logits)
                peak, summed = filled(_QUERIES, -np.inf), filled(_QUERIES, 0)
                own_regions = load(_QUERIES, regions, window * padded + column)
                for key in range(area):
                    logits = load(_QUERIES, weights, key * padded + column) * scale
                    logits += load(_QUERIES, bias, (head * area + key) * padded + column)
                    logits += if_unequal(own_regions, regions[window, key], APART)
                    peak = maximum(logits, peak)
                    store(weights, key * padded + column, logits)
                for key in range(area):
                    shares = _exp(load(_QUERIES, weights, key * padded + column) - peak)
                    summed += shares
                    store(weights, key * padded + column, shares)
                store(sums, column, summed)

            for channel in range(0, channels, len(lanes)):
                for row in range(0, area, _ROWS):
                    for step, result in enumerate(_product(lanes, by_query, row, values, channel, area)):
                        if row + step < area and 0 <= slots[window, row + step] < tokens:
                            target = ((view * tokens + slots[window, row + step]) * heads + head) * channels + channel
                            store(out, target, result * (float32(1) / sums[row + step]))
