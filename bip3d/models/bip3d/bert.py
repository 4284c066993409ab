"""BERT. Its weights have the names that they have in transformers, so that pretrained models load as they are."""

import torch
from torch import Tensor, nn

from bip3d.models.config import TextEncoderConfig
from bip3d.models.layers.blocks import attend, init_normal
from bip3d.models.layers.cpu import Linear

_EPSILON = 1e-12  # of its layer norms


class Bert(nn.Module):
    def __init__(self, config: TextEncoderConfig) -> None:
        super().__init__()
        self.embeddings, self.encoder = _Embeddings(config), nn.Module()
        self.encoder.layer = nn.ModuleList(_Layer(config) for _ in range(config.layers))
        init_normal(self)

    @property
    def layers(self) -> list[nn.Module]:
        return list(self.encoder.layer)  # type: ignore[arg-type]

    def forward(self, ids: Tensor, positions: Tensor, mask: Tensor) -> Tensor:
        """(scans, tokens) ids and positions, and a (scans, 1, tokens, tokens) mask → (scans, tokens, width)."""
        x = self.embeddings(ids, positions)
        for layer in self.layers:
            x = layer(x, mask)
        return x


class _Embeddings(nn.Module):
    def __init__(self, config: TextEncoderConfig) -> None:
        super().__init__()
        self.word_embeddings = nn.Embedding(config.vocabulary, config.width, padding_idx=0)
        self.position_embeddings = nn.Embedding(config.positions, config.width)
        self.token_type_embeddings = nn.Embedding(2, config.width)  # Every token is of the first type.
        self.LayerNorm, self.dropout = nn.LayerNorm(config.width, _EPSILON), nn.Dropout(config.dropout)

    def forward(self, ids: Tensor, positions: Tensor) -> Tensor:
        words = self.word_embeddings(ids) + self.token_type_embeddings(torch.zeros_like(ids))
        return self.dropout(self.LayerNorm(words + self.position_embeddings(positions)))


class _Layer(nn.Module):
    def __init__(self, config: TextEncoderConfig) -> None:
        super().__init__()
        self.attention = nn.ModuleDict({"self": _SelfAttention(config), "output": _Output(config.width, config)})
        self.intermediate = nn.ModuleDict({"dense": Linear(config.width, config.ffn_width)})
        self.output = _Output(config.ffn_width, config)

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        x = self.attention["output"](self.attention["self"](x, mask), x)
        return self.output(self.intermediate["dense"](x, "gelu"), x)


class _SelfAttention(nn.Module):
    def __init__(self, config: TextEncoderConfig) -> None:
        super().__init__()
        self.heads, self.dropout = config.heads, config.dropout
        self.query, self.key, self.value = (nn.Linear(config.width, config.width) for _ in range(3))

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        return attend(self.query(x), self.key(x), self.value(x), self.heads, mask, self.dropout * self.training)


class _Output(nn.Module):
    """Projects a branch's result, adds it to the branch's input, and normalises the sum."""

    def __init__(self, inputs: int, config: TextEncoderConfig) -> None:
        super().__init__()
        self.dense, self.LayerNorm = nn.Linear(inputs, config.width), nn.LayerNorm(config.width, _EPSILON)
        self.dropout = nn.Dropout(config.dropout)

    def forward(self, branch: Tensor, x: Tensor) -> Tensor:
        return self.LayerNorm(self.dropout(self.dense(branch)) + x)
