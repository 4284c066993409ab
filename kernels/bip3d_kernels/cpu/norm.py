"""Layer normalisation on the CPU, without gradients."""

import numpy as np
from numba import prange
from numpy import float32, ndarray
from torch import Tensor

from bip3d_kernels.cpu.common import kernel, launch, readable
from bip3d_kernels.cpu.simd import Lanes, filled, lanes_for, load, store, total


def forward(x: Tensor, weight: Tensor, bias: Tensor, epsilon: float) -> Tensor:
    rows = readable(x).view(-1, len(weight))
    output = rows.new_empty(x.shape)
    launch(_forward, lanes_for(len(weight)), rows, weight, bias, float32(epsilon), output.view(rows.shape))
    return output.to(x.dtype)


@kernel
def _forward(lanes: Lanes, x: ndarray, weight: ndarray, bias: ndarray, epsilon: float32, out: ndarray) -> None:
    width, share = len(weight), float32(1 / len(weight))
    for row in prange(len(x)):
        start = np.int64(row) * width
        sums = squares = filled(lanes, 0)
        for at in range(0, width, len(lanes)):
            sums += load(lanes, x, start + at)
        mean = total(sums) * share
        for at in range(0, width, len(lanes)):
            centred = load(lanes, x, start + at) - mean
            squares += centred * centred
        scale = float32(1) / np.sqrt(total(squares) * share + epsilon)
        for at in range(0, width, len(lanes)):
            normal = (load(lanes, x, start + at) - mean) * scale
            store(out, start + at, normal * load(lanes, weight, at) + load(lanes, bias, at))
