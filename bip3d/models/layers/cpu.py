"""Fast paths for the CPU: oneDNN's matrix products, chunks that stay in cache, and remembered features of views."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.utils.checkpoint import checkpoint

from bip3d.hardware import has_avx512

_HAS_ONEDNN = has_avx512()
_SMALLEST = 1 << 23  # multiplications; for fewer, calling oneDNN costs more than it saves
_PACKED_ROWS = 1024  # the size of input that a packed weight is laid out for; it serves any other too
_ACTIVATIONS = {"none": lambda x: x, "relu": torch.relu_, "gelu": F.gelu}

_CHUNK_ELEMENTS = 6000 * 256  # tokens × width; about one 512×512 view of the full-size model
_HIDDEN_ELEMENTS = 1 << 21  # 8 MB of hidden activations in float32, which stay in cache
_BAND = 96  # queries
_REMEMBERED_BYTES = 2 << 30  # about 7,000 views of the preset `student`
_unchunked = ContextVar("unchunked", default=False)
_packed = ContextVar[dict[nn.Module, Tensor] | None]("packed", default=None)


class Linear(nn.Linear):
    """An `nn.Linear` that calls oneDNN where a CPU gains by it: for large float32 inputs, and inside `packing`."""

    def forward(self, input: Tensor, activation: str = "none") -> Tensor:
        """Without gradients, oneDNN applies the activation while each result is still in a register."""
        eager = input.is_cpu and not torch.compiler.is_compiling()
        if eager and (packed := _packed.get()) is not None and torch.is_autocast_enabled("cpu"):
            if self not in packed:
                packed[self] = torch.ops.mkldnn._reorder_linear_weight(self.weight.bfloat16(), _PACKED_ROWS)
            return _product(input.bfloat16().contiguous(), packed[self], self.bias, activation)
        if not (eager and self._suits_onednn(input)):
            return _ACTIVATIONS[activation](super().forward(input))
        rows = input.reshape(-1, self.in_features).contiguous()
        if torch.is_grad_enabled():
            rows = _ACTIVATIONS[activation](_Product.apply(rows, self.weight, self.bias))
        elif activation == "gelu":  # oneDNN's differs from PyTorch's in the last digits.
            rows = F.gelu(_product(rows, self.weight, self.bias))
        else:
            rows = _product(rows, self.weight, self.bias, activation)
        return rows.view(*input.shape[:-1], self.out_features)

    def _suits_onednn(self, x: Tensor) -> bool:
        plain = _HAS_ONEDNN and x.dtype == torch.float32 and not torch.is_autocast_enabled("cpu")
        return plain and x.numel() * self.out_features >= _SMALLEST


@contextmanager
def packing(weights: dict[nn.Module, Tensor] | None) -> Iterator[None]:
    """Make each `Linear` keep its weight in `weights`, in bfloat16 and in oneDNN's layout. It gives no gradients."""
    token = _packed.set(weights)
    try:
        yield
    finally:
        _packed.reset(token)


def adopt_linears(module: nn.Module) -> None:
    """Turn every `nn.Linear` in `module` into our `Linear`, including those of timm and transformers."""
    for layer in module.modules():
        if type(layer) is nn.Linear:
            layer.__class__ = Linear


class _Product(torch.autograd.Function):
    """Gives `_product` a backward pass, which the oneDNN operator lacks."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        ctx.save_for_backward(x, weight)
        return _product(x, weight, bias)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        x, weight = ctx.saved_tensors
        grad, (needs_x, _, needs_bias) = grad.contiguous(), ctx.needs_input_grad
        if min(weight.shape) < 128:
            by_weight = grad.T @ x
        elif grad.shape[1] <= x.shape[1]:  # The first operand is copied, so it should be the narrower one.
            by_weight = _product(grad.T, x.T)
        else:
            by_weight = _product(x.T, grad.T).T.contiguous()
        by_x = _product(grad, weight.T) if needs_x else None
        by_bias = grad.sum(0) if needs_bias else None
        return by_x, by_weight, by_bias


def _product(x: Tensor, weight: Tensor, bias: Tensor | None = None, activation: str = "none") -> Tensor:
    """Return activation(x·weightᵀ + bias), with the oneDNN operator that torch.compile itself uses.

    It reads a transposed `weight` in place, but it copies a transposed `x`.
    """
    return torch.ops.mkldnn._linear_pointwise(x, weight, bias, activation, [], "none")  # "none": the exact GELU


def chunked_by_view(function: Callable[..., Tensor], view_elements: int, *tensors: Tensor) -> Tensor:
    """Apply a function that treats each view separately, in chunks. `view_elements` is tokens × width."""
    return in_chunks(function, views_in_chunk(view_elements), *tensors)


def views_in_chunk(view_elements: int) -> int:
    return max(_CHUNK_ELEMENTS // view_elements, 1)


def chunked_by_row(function: Callable[[Tensor], Tensor], hidden: int, x: Tensor) -> Tensor:
    """Apply an MLP of this `hidden` width that keeps the shape of `x`. Only without gradients is it done in chunks."""
    if torch.is_grad_enabled():
        return function(x)
    return in_chunks(function, max(_HIDDEN_ELEMENTS // hidden, 1), x.flatten(0, -2)).view(x.shape)


def in_chunks(function: Callable[..., Tensor], size: int, *tensors: Tensor) -> Tensor:
    """On a CPU, apply `function` to `size` rows at a time. Other devices take all rows at once.

    With gradients, each chunk is computed again in the backward pass. On a CPU that takes no longer than allocating the
    memory which would keep its activations.
    """
    rows = tensors[0].shape[0]  # `len` would fix the size in an exported graph.
    if not tensors[0].is_cpu or torch.compiler.is_compiling() or rows <= size or _unchunked.get():
        return function(*tensors)
    parts = zip(*(tensor.split(size) for tensor in tensors), strict=True)
    if torch.is_grad_enabled():
        return torch.cat([checkpoint(function, *part, use_reentrant=False) for part in parts])
    first = function(*next(parts))
    result = first.new_empty(rows, *first.shape[1:])
    result[:size] = first
    for place, part in zip(result.split(size)[1:], parts, strict=True):
        place.copy_(function(*part))
    return result


def attention_in_bands(query: Tensor, key: Tensor, value: Tensor, mask: Tensor, dropout: float) -> Tensor:
    """Attend from a few queries at a time, to only the span of keys that the (…, queries, keys) mask allows them.

    With dropout, PyTorch's attention on a CPU stores every pair's weight, though a phrase attends only to itself.
    """
    parts = []
    for queries, allowed in zip(query.split(_BAND, -2), mask.split(_BAND, -2), strict=True):
        first, last = allowed.flatten(0, -2).any(0).nonzero()[[0, -1], 0].tolist()
        keys, values = (x[..., first : last + 1, :] for x in (key, value))
        parts.append(F.scaled_dot_product_attention(queries, keys, values, allowed[..., first : last + 1], dropout))
    return torch.cat(parts, -2)


class ViewCache:
    """Remembers what a frozen backbone made of each view, because a small training set repeats its views often."""

    def __init__(self) -> None:
        self._features: dict[bytes, Tensor] = {}  # by a hash of the view's pixels, oldest first

    def apply(self, backbone: Callable[[Tensor], Tensor], images: Tensor) -> Tensor:
        """Views are encoded one by one, so that a result does not depend on what was remembered, even by rounding."""
        if not images.is_cpu or torch.compiler.is_compiling() or _unchunked.get():
            return backbone(images)
        found = []
        for image in images.contiguous().split(1):
            if (key := hashlib.sha256(image.numpy().data).digest()) not in self._features:
                self._features[key] = backbone(image)
            found.append(self._features[key])
            if len(self._features) * found[-1].nbytes > _REMEMBERED_BYTES:
                del self._features[next(iter(self._features))]
        return torch.cat(found)


@contextmanager
def all_at_once() -> Iterator[None]:
    """Turn chunks and `ViewCache` off. ZeRO-3 needs every rank to call each module equally often."""
    token = _unchunked.set(True)
    try:
        yield
    finally:
        _unchunked.reset(token)
