"""Layer normalisation in Triton. A program owns a block of rows, because one short row would not keep it busy."""

import torch
import triton
import triton.language as tl
from torch import Tensor

from bip3d_kernels.cuda.common import launch_options

_TILE = 2048  # elements that a program holds at once
_PROGRAMS = 1024  # of the backward pass, at most; each sums the parameters' gradients over its own rows


def forward(x: Tensor, weight: Tensor, bias: Tensor, epsilon: float) -> Tensor:
    output, rows, fixed = torch.empty_like(x), x.shape[:-1].numel(), constants(len(weight))
    with torch.cuda.device_of(x):
        forward_kernel[(triton.cdiv(rows, fixed["BLOCK_ROWS"]),)](x, weight, bias, output, rows, epsilon, **fixed)
    return output


def backward(grad: Tensor, x: Tensor, weight: Tensor, epsilon: float) -> list[Tensor]:
    rows, fixed = x.shape[:-1].numel(), constants(len(weight))
    programs = min(triton.cdiv(rows, fixed["BLOCK_ROWS"]), _PROGRAMS)
    by_x, sums = torch.empty_like(x), weight.new_empty(2, programs, len(weight))
    with torch.cuda.device_of(x):
        backward_kernel[(programs,)](x, weight, grad, by_x, sums, rows, epsilon, **fixed)
    return [by_x, sums[0].sum(0), sums[1].sum(0)]


def constants(width: int) -> dict[str, int]:
    block = triton.next_power_of_2(width)
    return {"WIDTH": width, "BLOCK_ROWS": max(_TILE // block, 1), "BLOCK_WIDTH": block} | launch_options(4)


@triton.jit
def _standardise(x: tl.tensor, tile: tl.tensor, epsilon: tl.tensor, WIDTH: tl.constexpr) -> tuple:
    """Return the rows at `x` with a mean of 0 and a variance of 1, and the factor that scaled each."""
    rows = tl.load(x, tile, other=0).to(tl.float32)
    centred = tl.where(tile, rows - tl.sum(rows, 1)[:, None] / WIDTH, 0)
    scale = tl.rsqrt(tl.sum(centred * centred, 1)[:, None] / WIDTH + epsilon)
    return centred * scale, scale


@triton.jit(do_not_specialize=["rows"])
def forward_kernel(
    x: tl.tensor,
    weight: tl.tensor,
    bias: tl.tensor,
    output: tl.tensor,
    rows: tl.tensor,
    epsilon: tl.tensor,
    WIDTH: tl.constexpr,
    BLOCK_ROWS: tl.constexpr,
    BLOCK_WIDTH: tl.constexpr,
) -> None:
    row = tl.program_id(0).to(tl.int64) * BLOCK_ROWS + tl.arange(0, BLOCK_ROWS)[:, None]
    column = tl.arange(0, BLOCK_WIDTH)[None, :]
    place, tile = row * WIDTH + column, (row < rows) & (column < WIDTH)
    standard, _ = _standardise(x + place, tile, epsilon, WIDTH)
    result = standard * tl.load(weight + column, column < WIDTH) + tl.load(bias + column, column < WIDTH)
    tl.store(output + place, result.to(output.dtype.element_ty), tile)


@triton.jit(do_not_specialize=["rows"])
def backward_kernel(
    x: tl.tensor,
    weight: tl.tensor,
    grad_output: tl.tensor,
    grad_x: tl.tensor,
    sums: tl.tensor,
    rows: tl.tensor,
    epsilon: tl.tensor,
    WIDTH: tl.constexpr,
    BLOCK_ROWS: tl.constexpr,
    BLOCK_WIDTH: tl.constexpr,
) -> None:
    program, programs, column = tl.program_id(0), tl.num_programs(0), tl.arange(0, BLOCK_WIDTH)
    gain = tl.load(weight + column, column < WIDTH, other=0)[None, :]
    by_weight, by_bias = (
        tl.zeros((BLOCK_ROWS, BLOCK_WIDTH), tl.float32),
        tl.zeros((BLOCK_ROWS, BLOCK_WIDTH), tl.float32),
    )
    for first in range(program * BLOCK_ROWS, rows, programs * BLOCK_ROWS):
        row = (first + tl.arange(0, BLOCK_ROWS)[:, None]).to(tl.int64)
        place, tile = row * WIDTH + column[None, :], (row < rows) & (column < WIDTH)[None, :]
        standard, scale = _standardise(x + place, tile, epsilon, WIDTH)
        grad = tl.load(grad_output + place, tile, other=0).to(tl.float32)
        by_weight += grad * standard
        by_bias += grad
        grad *= gain
        grad -= (tl.sum(grad, 1)[:, None] + standard * tl.sum(grad * standard, 1)[:, None]) / WIDTH
        tl.store(grad_x + place, (grad * scale).to(grad_x.dtype.element_ty), tile)
    tl.store(sums + program * WIDTH + column, tl.sum(by_weight, 0), column < WIDTH)
    tl.store(sums + (programs + program) * WIDTH + column, tl.sum(by_bias, 0), column < WIDTH)
