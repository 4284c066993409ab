"""Swin's window attention in Triton. A program owns one head of one window, and holds all its keys.

It reads and writes tokens where they lie in the map, so nothing is padded, shifted or cut into windows, and the mask
is never stored.
"""

from typing import Any

import torch
import torch.nn.functional as F
import triton
import triton.language as tl
from torch import Tensor

from bip3d_kernels import definitions
from bip3d_kernels.cuda.common import launch_options

APART = tl.constexpr(definitions.APART)
_TILE = 4096  # attention weights that a program holds at once


def forward(qkv: Tensor, padding: Tensor, bias: Tensor, slots: Tensor, regions: Tensor) -> Tensor:
    output = qkv.new_empty(*qkv.shape[:2], *qkv.shape[3:])
    _launch(qkv, padding, _padded(bias), slots, regions, output)
    return output


def backward(grad: Tensor, qkv: Tensor, padding: Tensor, bias: Tensor, slots: Tensor, regions: Tensor) -> list[Tensor]:
    padded = _padded(bias)
    grads = torch.empty_like(qkv), bias.new_zeros(padding.shape), torch.zeros_like(padded)
    _launch(qkv, padding, padded, slots, regions, grad, grads)
    return [grads[0], grads[1].to(padding.dtype), grads[2][..., : bias.shape[-1]].contiguous()]


def constants(channels: int, area: int) -> dict[str, int]:
    keys = _block(area)
    blocks = {"BLOCK_QUERIES": min(keys, _block(_TILE // keys)), "BLOCK_KEYS": keys, "BLOCK_CHANNELS": _block(channels)}
    options = (launch_options(4) | {"maxnreg": 168}) if keys <= 64 else launch_options(8)  # These spill no registers.
    return {"CHANNELS": channels, "AREA": area} | blocks | options


def _block(size: int) -> int:
    return max(triton.next_power_of_2(size), 16)  # Triton's matrix product needs 16.


def _padded(bias: Tensor) -> Tensor:
    """Widen each row to a block of keys. That aligns it, and shuts out the keys which only fill the block."""
    return F.pad(bias, (0, _block(bias.shape[-1]) - bias.shape[-1]), value=-torch.inf)


def _launch(
    qkv: Tensor, padding: Tensor, bias: Tensor, slots: Tensor, regions: Tensor, rows: Tensor, grads: Any = None
) -> None:
    (views, tokens, _, heads, channels), (windows, area) = qkv.shape, slots.shape
    with torch.cuda.device_of(qkv):
        kernel[(views * windows * heads,)](
            *(qkv, padding, bias, slots, regions, rows, *(grads or [None] * 3), tokens, windows, heads),
            BACKWARD=grads is not None,
            **constants(channels, area),
        )


@triton.jit
def _tokens(slots: tl.tensor, slot: tl.tensor, tokens: tl.tensor, is_channel: tl.tensor, AREA: tl.constexpr) -> tuple:
    """Return the (slots, 1) tokens in some slots, and the (slots, channels) mask of those that lie in the map."""
    token = tl.load(slots + slot, slot < AREA, other=-1)[:, None]
    return token, (token >= 0) & (token < tokens) & is_channel[None, :]


@triton.jit(do_not_specialize=["tokens", "windows", "heads"])
def kernel(
    qkv: tl.tensor,
    padding: tl.tensor,
    bias: tl.tensor,
    slots: tl.tensor,
    regions: tl.tensor,
    output: tl.tensor,
    grad_qkv: tl.tensor,
    grad_padding: tl.tensor,
    grad_bias: tl.tensor,
    tokens: tl.tensor,
    windows: tl.tensor,
    heads: tl.tensor,
    BACKWARD: tl.constexpr,
    CHANNELS: tl.constexpr,
    AREA: tl.constexpr,
    BLOCK_QUERIES: tl.constexpr,
    BLOCK_KEYS: tl.constexpr,
    BLOCK_CHANNELS: tl.constexpr,
) -> None:
    """One kernel serves both directions. Forward writes `output`, and backward reads the gradient from it."""
    SCALE: tl.constexpr = CHANNELS**-0.5
    program, width = tl.program_id(0), heads * CHANNELS
    head, window, view = program % heads, program // heads % windows, (program // heads // windows).to(tl.int64)
    # Offsets within a view have 32 bits, which saves registers.
    qkv, output = qkv + view * tokens * 3 * width, output + view * tokens * width
    if BACKWARD:
        grad_qkv += view * tokens * 3 * width
    key, channel = tl.arange(0, BLOCK_KEYS), tl.arange(0, BLOCK_CHANNELS)
    column, is_channel = head * CHANNELS + channel, channel < CHANNELS

    slots, regions = slots + window * AREA, regions + window * AREA
    key_region = tl.load(regions + key, key < AREA, other=0)
    key_token, key_tile = _tokens(slots, key, tokens, is_channel, AREA)
    key_place = key_token * (3 * width) + width + column[None, :]
    padding_key = tl.load(padding + width + column, is_channel, other=0)[None, :]
    padding_value = tl.load(padding + 2 * width + column, is_channel, other=0)[None, :]
    k = tl.where(key_tile, tl.load(qkv + key_place, key_tile), padding_key)
    v = tl.where(key_tile, tl.load(qkv + key_place + width, key_tile), padding_value)
    by_k, by_v = tl.zeros(k.shape, tl.float32), tl.zeros(v.shape, tl.float32)

    for first in range(0, AREA, BLOCK_QUERIES):
        query = first + tl.arange(0, BLOCK_QUERIES)
        row, tile = _tokens(slots, query, tokens, is_channel, AREA)
        is_slot = (query < AREA) | (AREA % BLOCK_QUERIES == 0)  # The second term lets the compiler drop the mask.
        region = tl.load(regions + query, is_slot, other=0)
        q = tl.load(qkv + row * (3 * width) + column[None, :], tile, other=0)
        pair = (head * AREA + query)[:, None] * BLOCK_KEYS + key[None, :]
        # The products are added to the bias and the mask, and all three are scaled together.
        sums = tl.load(bias + pair, is_slot[:, None], other=0) * (1 / SCALE)
        sums = tl.where(region[:, None] == key_region[None, :], sums, sums + APART / SCALE)
        sums = tl.dot(q, tl.trans(k), sums, input_precision="ieee")
        weights = tl.exp((sums - tl.max(sums, 1)[:, None]) * SCALE)
        weights *= 1 / tl.sum(weights, 1)[:, None]
        own = output + row * width + column[None, :]
        if BACKWARD:
            grad = tl.load(own, tile, other=0)
            by_weights = tl.dot(grad, tl.trans(v), input_precision="ieee")
            by_logits = weights * (by_weights - tl.sum(weights * by_weights, 1)[:, None])
            tl.atomic_add(grad_bias + pair, by_logits, is_slot[:, None], sem="relaxed")
            by_products = (by_logits * SCALE).to(q.dtype)
            by_k = tl.dot(tl.trans(by_products), q, by_k, input_precision="ieee")
            by_v = tl.dot(tl.trans(weights.to(q.dtype)), grad, by_v, input_precision="ieee")
            by_q = tl.dot(by_products, k, input_precision="ieee")
            tl.store(grad_qkv + row * (3 * width) + column[None, :], by_q.to(q.dtype), tile)
        else:
            tl.store(own, tl.dot(weights.to(q.dtype), v, input_precision="ieee").to(q.dtype), tile)

    if BACKWARD:
        key_token, key_tile = _tokens(slots, key, tokens, is_channel, AREA)  # Kept through the loop, they would spill.
        key_place = key_token * (3 * width) + width + column[None, :]
        tl.store(grad_qkv + key_place, by_k.to(k.dtype), key_tile)
        tl.store(grad_qkv + key_place + width, by_v.to(k.dtype), key_tile)
        if tl.max(key_token) >= tokens:  # Only windows at the map's edge hold padding.
            by_padding_key = tl.sum(tl.where(key_tile, 0, by_k), 0)
            by_padding_value = tl.sum(tl.where(key_tile, 0, by_v), 0)
            tl.atomic_add(grad_padding + width + column, by_padding_key, is_channel, sem="relaxed")
            tl.atomic_add(grad_padding + 2 * width + column, by_padding_value, is_channel, sem="relaxed")
