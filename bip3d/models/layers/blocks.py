"""Small building blocks: attention, feed-forward layers and embeddings of coordinates."""

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from bip3d.models.layers.cpu import Linear, attention_in_bands, chunked_by_row
from bip3d.models.layers.gpu import LinearReLU, attention_without_plans, is_fused
from bip3d_kernels import layer_norm


def same_group_mask(groups: Tensor) -> Tensor:
    """Turn (batch, n) group ids into a (batch, 1, n, n) mask. As in all our masks, true allows attention."""
    return (groups[:, :, None] == groups[:, None, :])[:, None]


def attend(query: Tensor, key: Tensor, value: Tensor, heads: int, mask: Tensor, dropout: float = 0.0) -> Tensor:
    """Multi-head attention on (batch, n, width) tensors that are already projected."""
    query, key, value = (x.unflatten(-1, (heads, -1)).transpose(1, 2) for x in (query, key, value))
    if dropout and query.is_cpu and mask.shape[-2] > 1 and not torch.compiler.is_compiling():
        return attention_in_bands(query, key, value, mask, dropout).transpose(1, 2).flatten(2)
    with attention_without_plans(query):
        return F.scaled_dot_product_attention(query, key, value, mask, dropout).transpose(1, 2).flatten(2)


def init_xavier(module: nn.Module) -> None:
    for layer in module.modules():
        if isinstance(layer, nn.Linear):
            nn.init.xavier_uniform_(layer.weight)


def init_normal(module: nn.Module) -> None:
    """Initialise as Swin and BERT do."""
    for layer in module.modules():
        if isinstance(layer, nn.Linear | nn.Embedding):
            nn.init.normal_(layer.weight, std=0.02)
        if isinstance(layer, nn.Linear) and layer.bias is not None:
            nn.init.zeros_(layer.bias)


def runs_kernels(x: Tensor) -> bool:
    """Whether `x` takes the kernels for layer norm and window attention. A CPU's have no backward pass."""
    return is_fused(x) or (x.is_cpu and x.dtype == torch.bfloat16 and not torch.is_grad_enabled())


class LayerNorm(nn.LayerNorm):
    """For image tokens. It computes in float32, but unlike autocast it does not widen its input and its output."""

    def forward(self, input: Tensor) -> Tensor:
        return layer_norm(input, self.weight, self.bias, self.eps) if runs_kernels(input) else super().forward(input)


class Float32Linear(nn.Linear):
    """A linear layer for coordinates. It stays in float32, because half precision rounds them to centimetres."""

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
    """x + Linear(ReLU(Linear(x)))."""

    def __init__(self, width: int, hidden: int) -> None:
        super().__init__()
        self.expand, self.reduce = LinearReLU(width, hidden), Linear(hidden, width)

    def forward(self, x: Tensor) -> Tensor:
        return chunked_by_row(self._rows, self.expand.out_features, x)

    def _rows(self, x: Tensor) -> Tensor:
        return x + self.reduce(self.expand(x))


class Embed(nn.Sequential):
    """Embeds a few numbers, such as coordinates, with two rounds of Linear, ReLU and LayerNorm."""

    def __init__(self, inputs: int, width: int, first: Any = Float32Linear) -> None:
        super().__init__(
            *(first(inputs, width), nn.ReLU(), nn.LayerNorm(width)),
            *(nn.Linear(width, width), nn.ReLU(), nn.LayerNorm(width)),
        )
