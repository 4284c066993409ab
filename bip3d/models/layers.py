"""Building blocks that recur."""

from collections.abc import Callable
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

_CPU_PASS_TOKENS = 6000  # about one 512×512 view
_CPU_FFN_ELEMENTS = 1 << 21  # 8 MB of hidden activations, which stay in cache


def in_passes(function: Callable[..., Tensor], size: int, *tensors: Tensor) -> Tensor:
    """Apply `function` to `size` rows at a time when inferring on a CPU, which is faster and bounds memory.

    With gradients it runs once: that saves no less, and ZeRO-3 needs every rank to call modules equally often.
    """
    rows = len(tensors[0])
    if torch.is_grad_enabled() or not tensors[0].is_cpu or rows <= size:
        return function(*tensors)
    first = function(*(tensor[:size] for tensor in tensors))
    result = first.new_empty(rows, *first.shape[1:])
    result[:size] = first
    for start in range(size, rows, size):
        result[start : start + size] = function(*(tensor[start : start + size] for tensor in tensors))
    return result


def by_views(function: Callable[..., Tensor], tokens_per_view: int, *tensors: Tensor) -> Tensor:
    """Apply a function that treats each view alone."""
    return in_passes(function, max(_CPU_PASS_TOKENS // tokens_per_view, 1), *tensors)


def same_group_mask(groups: Tensor) -> Tensor:
    """(batch, n) group ids → (batch, 1, n, n), true where attention is allowed, as in all our masks."""
    return (groups[:, :, None] == groups[:, None, :])[:, None]


def attend(query: Tensor, key: Tensor, value: Tensor, heads: int, mask: Tensor, dropout: float = 0.0) -> Tensor:
    """Multi-head attention on (batch, n, width) tensors that are already projected."""
    query, key, value = (x.unflatten(-1, (heads, -1)).transpose(1, 2) for x in (query, key, value))
    return F.scaled_dot_product_attention(query, key, value, mask, dropout).transpose(1, 2).flatten(2)


def init_xavier(module: nn.Module) -> None:
    for layer in module.modules():
        if isinstance(layer, nn.Linear):
            nn.init.xavier_uniform_(layer.weight)


class Float32Linear(nn.Linear):
    """A linear layer that reads or writes coordinates, which half precision would round to centimetres."""

    def forward(self, input: Tensor) -> Tensor:
        with torch.autocast(input.device.type, enabled=False):
            return super().forward(input.float())


class Attention(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.query, self.key, self.value, self.output = (nn.Linear(width, width) for _ in range(4))

    def forward(self, query: Tensor, key: Tensor, value: Tensor, mask: Tensor) -> Tensor:
        return self.output(attend(self.query(query), self.key(key), self.value(value), self.heads, mask))


class FeedForward(nn.Module):
    """x + Linear(ReLU(Linear(x)))"""

    def __init__(self, width: int, hidden: int) -> None:
        super().__init__()
        self.expand, self.reduce = nn.Linear(width, hidden), nn.Linear(hidden, width)

    def forward(self, x: Tensor) -> Tensor:
        size = max(_CPU_FFN_ELEMENTS // self.expand.out_features, 1)
        return in_passes(self._rows, size, x.flatten(0, -2)).view(x.shape)

    def _rows(self, x: Tensor) -> Tensor:
        return x + self.reduce(self.expand(x).relu_())


class Embed(nn.Sequential):
    """Twice over: Linear, ReLU, LayerNorm."""

    def __init__(self, inputs: int, width: int, first: Any = Float32Linear) -> None:
        super().__init__(
            *(first(inputs, width), nn.ReLU(), nn.LayerNorm(width)),
            *(nn.Linear(width, width), nn.ReLU(), nn.LayerNorm(width)),
        )
