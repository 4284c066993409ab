"""Layer normalisation and Swin's window attention as `torch.library` custom ops.

Results keep the dtype of the first argument. A CPU has only their forward passes.
"""

from typing import Any

import torch
from torch import Tensor

from bip3d_kernels.ops import backend, call, expect_shapes, fakes


def layer_norm(x: Tensor, weight: Tensor, bias: Tensor, epsilon: float) -> Tensor:
    """The fused form of `definitions.layer_norm`."""
    expect_shapes(weight=(weight, x.shape[-1:]), bias=(bias, x.shape[-1:]))
    return call(_layer_norm, x, weight.float(), bias.float(), epsilon)


def window_attention(qkv: Tensor, padding: Tensor, bias: Tensor, slots: Tensor, regions: Tensor | None) -> Tensor:
    """The fused form of `definitions.window_attention`."""
    (views, tokens, _, heads, channels), area = qkv.shape, slots.shape[-1]
    regions = torch.zeros_like(slots) if regions is None else regions
    expect_shapes(
        qkv=(qkv, (views, tokens, 3, heads, channels)),
        padding=(padding, (3, heads, channels)),
        bias=(bias, (heads, area, area)),
        regions=(regions, slots.shape),
    )
    if 3 * tokens * heads * channels >= 2**31:
        raise ValueError(f"a view of {tokens} tokens is too large for window attention")
    return call(_windows, qkv, padding.to(qkv.dtype), bias.float(), slots.int(), regions.int())


@torch.library.custom_op("bip3d::layer_norm", mutates_args=())
def _layer_norm(x: Tensor, weight: Tensor, bias: Tensor, epsilon: float) -> Tensor:
    return backend("norm", x.device).forward(x.contiguous(), weight.contiguous(), bias.contiguous(), epsilon)


@torch.library.custom_op("bip3d::layer_norm_backward", mutates_args=())
def _layer_norm_backward(grad: Tensor, x: Tensor, weight: Tensor, epsilon: float) -> list[Tensor]:
    return backend("norm", x.device).backward(grad.contiguous(), x.contiguous(), weight.contiguous(), epsilon)


def _save_norm(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
    x, weight, _, ctx.epsilon = inputs
    ctx.save_for_backward(x, weight)


_layer_norm.register_fake(lambda x, *_: x.new_empty(x.shape))
_layer_norm_backward.register_fake(lambda _, x, weight, __: fakes(x, weight, weight))
_layer_norm.register_autograd(
    lambda ctx, grad: (*_layer_norm_backward(grad, *ctx.saved_tensors, ctx.epsilon), None), setup_context=_save_norm
)


@torch.library.custom_op("bip3d::window_attention", mutates_args=())
def _windows(qkv: Tensor, padding: Tensor, bias: Tensor, slots: Tensor, regions: Tensor) -> Tensor:
    return backend("windows", qkv.device).forward(*(x.contiguous() for x in (qkv, padding, bias, slots, regions)))


@torch.library.custom_op("bip3d::window_attention_backward", mutates_args=())
def _windows_backward(grad: Tensor, saved: list[Tensor]) -> list[Tensor]:
    return backend("windows", grad.device).backward(*(x.contiguous() for x in (grad, *saved)))


_windows.register_fake(lambda qkv, *_: qkv.new_empty(*qkv.shape[:2], *qkv.shape[3:]))
_windows_backward.register_fake(lambda _, saved: fakes(*saved[:3]))
_windows.register_autograd(
    lambda ctx, grad: (*_windows_backward(grad, list(ctx.saved_tensors)), None, None),
    setup_context=lambda ctx, inputs, output: ctx.save_for_backward(*inputs),
)
