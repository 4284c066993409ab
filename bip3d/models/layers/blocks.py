"""Small building blocks: attention, feed-forward layers and embeddings of coordinates."""

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from bip3d.models.layers.cpu import Linear, in_chunks
from bip3d.models.layers.gpu import LinearReLU, attention_without_plans

_FFN_ELEMENTS = 1 << 21  # 8 MB of hidden activations, which stay in cache


def same_group_mask(groups: Tensor) -> Tensor:
    """Turn (batch, n) group ids into a (batch, 1, n, n) mask. As in all our masks, true allows attention."""
    return (groups[:, :, None] == groups[:, None, :])[:, None]


def attend(query: Tensor, key: Tensor, value: Tensor, heads: int, mask: Tensor, dropout: float = 0.0) -> Tensor:
    """Multi-head attention on (batch, n, width) tensors that are already projected."""
    query, key, value = (x.unflatten(-1, (heads, -1)).transpose(1, 2) for x in (query, key, value))
    with attention_without_plans(query):
        return F.scaled_dot_product_attention(query, key, value, mask, dropout).transpose(1, 2).flatten(2)


def init_xavier(module: nn.Module) -> None:
    for layer in module.modules():
        if isinstance(layer, nn.Linear):
            nn.init.xavier_uniform_(layer.weight)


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
    """x + Linear(ReLU(Linear(x))). Without gradients, a CPU takes the rows in chunks that stay in cache."""

    def __init__(self, width: int, hidden: int) -> None:
        super().__init__()
        self.expand, self.reduce = LinearReLU(width, hidden), Linear(hidden, width)

    def forward(self, x: Tensor) -> Tensor:
        if torch.is_grad_enabled():
            return self._rows(x)
        return in_chunks(self._rows, max(_FFN_ELEMENTS // self.expand.out_features, 1), x.flatten(0, -2)).view(x.shape)

    def _rows(self, x: Tensor) -> Tensor:
        return x + self.reduce(self.expand(x))


class Embed(nn.Sequential):
    """Embeds a few numbers, such as coordinates, with two rounds of Linear, ReLU and LayerNorm."""

    def __init__(self, inputs: int, width: int, first: Any = Float32Linear) -> None:
        super().__init__(
            *(first(inputs, width), nn.ReLU(), nn.LayerNorm(width)),
            *(nn.Linear(width, width), nn.ReLU(), nn.LayerNorm(width)),
        )
