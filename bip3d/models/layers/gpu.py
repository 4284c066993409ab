"""Fast paths for a GPU in half precision. Image tokens stay in that precision, and cross its memory fewer times."""

from contextlib import AbstractContextManager, nullcontext
from typing import Any

import torch
from torch import Tensor
from torch.nn.attention import SDPBackend, sdpa_kernel

from bip3d.models.layers.cpu import Linear

_HALVES = (torch.bfloat16, torch.float16)


def is_fused(x: Tensor) -> bool:
    """Whether `x` takes the fast paths. Float32 keeps to PyTorch's own layers."""
    return x.is_cuda and x.dtype in _HALVES


def attention_without_plans(x: Tensor) -> AbstractContextManager:
    """Keep attention on `x`'s device away from cuDNN, which stops to make a plan for every new shape."""
    backends = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]
    return sdpa_kernel(backends) if x.is_cuda else nullcontext()


class LinearReLU(Linear):
    """A linear layer and a ReLU, which is applied while each result is still in a register."""

    def forward(self, input: Tensor) -> Tensor:  # type: ignore[override]
        if not is_fused(input) or torch.compiler.is_compiling():
            return super().forward(input, "relu")
        rows = _RectifiedProduct.apply(input.flatten(0, -2), self.weight.to(input.dtype), self.bias.to(input.dtype))
        return rows.unflatten(0, input.shape[:-1])


class _RectifiedProduct(torch.autograd.Function):
    """Gives a backward pass to the operator of cuBLAS's fused ReLU."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        output = torch._addmm_activation(bias, x, weight.T)
        ctx.save_for_backward(x, weight, output)
        return output

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        x, weight, output = ctx.saved_tensors
        grad = torch.ops.aten.threshold_backward(grad, output, 0)
        return grad @ weight, grad.T @ x, grad.sum(0)
