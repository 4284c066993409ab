"""2D deformable attention in Triton. A program owns a block of (view, query, head) rows and their channels."""

from typing import Any

import torch
import triton
import triton.language as tl
from torch import Tensor

from bip3d_kernels.cuda.common import bilinear_tap, launch_options, load_level

# The elements that a program holds. Each thread of its four warps gets what one instruction can move: eight values
# in half precision, or four atomic additions. With any more, Triton would shuffle the tile between two layouts.
_FORWARD_TILE, _BACKWARD_TILE = 1024, 512


def forward(values: Tensor, anchors: Tensor, offsets: Tensor, weights: Tensor, levels: Tensor) -> Tensor:
    output = values.new_empty(*weights.shape[:3], values.shape[-1])
    _launch(values, anchors, offsets, weights, levels, output)
    return output


def backward(
    grad: Tensor, values: Tensor, anchors: Tensor, offsets: Tensor, weights: Tensor, levels: Tensor
) -> list[Tensor]:
    grads = torch.zeros_like(values, dtype=torch.float32), torch.empty_like(offsets), torch.empty_like(weights)
    _launch(values, anchors, offsets, weights, levels, grad, grads)
    return [grads[0].to(values.dtype), *grads[1:]]


def constants(backward: bool, heads: int, channels: int, levels: int, points: int) -> dict[str, int]:
    """Return the compile-time arguments, which do not depend on the numbers of views and tokens."""
    block = triton.next_power_of_2(channels)
    sizes = {"HEADS": heads, "CHANNELS": channels, "LEVELS": levels, "POINTS": points}
    rows = max((_BACKWARD_TILE if backward else _FORWARD_TILE) // block, 1)
    return sizes | {"BACKWARD": backward, "BLOCK_ROWS": rows, "BLOCK_CHANNELS": block} | launch_options(4)


def _launch(
    values: Tensor, anchors: Tensor, offsets: Tensor, weights: Tensor, levels: Tensor, rows: Tensor, grads: Any = None
) -> None:
    count = weights.shape[:3].numel()
    fixed = constants(grads is not None, *values.shape[2:], *weights.shape[3:])
    with torch.cuda.device_of(values):
        kernel[(triton.cdiv(count, fixed["BLOCK_ROWS"]),)](
            *(values, anchors, offsets, weights, levels, rows, *(grads or [None] * 3)),
            *(count, len(anchors), values.shape[1]),
            **fixed,
        )


@triton.jit(do_not_specialize=["rows", "queries", "tokens"])
def kernel(
    values: tl.tensor,
    anchors: tl.tensor,
    offsets: tl.tensor,
    weights: tl.tensor,
    levels: tl.tensor,
    output: tl.tensor,
    grad_values: tl.tensor,
    grad_offsets: tl.tensor,
    grad_weights: tl.tensor,
    rows: tl.tensor,
    queries: tl.tensor,
    tokens: tl.tensor,
    BACKWARD: tl.constexpr,
    HEADS: tl.constexpr,
    CHANNELS: tl.constexpr,
    LEVELS: tl.constexpr,
    POINTS: tl.constexpr,
    BLOCK_ROWS: tl.constexpr,
    BLOCK_CHANNELS: tl.constexpr,
) -> None:
    """One kernel serves both directions. Forward writes `output`, and backward reads the gradient from it."""
    row = tl.program_id(0).to(tl.int64) * BLOCK_ROWS + tl.arange(0, BLOCK_ROWS)
    channel = tl.arange(0, BLOCK_CHANNELS)[None, :]
    live = row < rows
    tile = live[:, None] & (channel < CHANNELS)
    head, query, view = row % HEADS, row // HEADS % queries, row // HEADS // queries
    u, v = tl.load(anchors + 2 * query), tl.load(anchors + 2 * query + 1)
    own = output + row[:, None] * CHANNELS + channel
    if BACKWARD:
        grad = tl.load(own, tile, other=0).to(tl.float32)
    total = tl.zeros((BLOCK_ROWS, BLOCK_CHANNELS), tl.float32)

    for level in range(LEVELS):
        height, width, start = load_level(levels, level)
        for point in range(POINTS):
            sample = (row * LEVELS + level) * POINTS + point
            x = u * width + tl.load(offsets + 2 * sample, live, other=0).to(tl.float32) - 0.5
            y = v * height + tl.load(offsets + 2 * sample + 1, live, other=0).to(tl.float32) - 0.5
            weight = tl.load(weights + sample, live, other=0).to(tl.float32)
            by_weight, by_x, by_y = tl.zeros_like(x), tl.zeros_like(x), tl.zeros_like(x)
            for corner in tl.static_range(4):
                cell, inside, tap, x_slope, y_slope = bilinear_tap(x, y, corner, height, width)
                source = ((view * tokens + start + cell) * HEADS + head)[:, None] * CHANNELS + channel
                mask = tile & inside[:, None]
                value = tl.load(values + source, mask, other=0).to(tl.float32)
                if BACKWARD:
                    tl.atomic_add(grad_values + source, grad * (weight * tap)[:, None], mask, sem="relaxed")
                    product = tl.sum(grad * value, 1)
                    by_weight += product * tap
                    by_x += product * x_slope
                    by_y += product * y_slope
                else:
                    total += value * (weight * tap)[:, None]
            if BACKWARD:
                tl.store(grad_weights + sample, by_weight, live)
                tl.store(grad_offsets + 2 * sample, by_x * weight, live)
                tl.store(grad_offsets + 2 * sample + 1, by_y * weight, live)

    if not BACKWARD:
        tl.store(own, total.to(output.dtype.element_ty), tile)
