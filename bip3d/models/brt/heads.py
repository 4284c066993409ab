"""The heads, which turn queries into boxes and class scores. All transformer layers share them."""

import math

import torch
from torch import Tensor, nn

from bip3d.models.layers.blocks import Float32Linear, same_group_mask
from bip3d.models.structures import Prompts


class Head(nn.Module):
    def __init__(self, width: int, outputs: int) -> None:
        super().__init__()
        self.classes = nn.Sequential(nn.Linear(width, width), nn.ReLU(), nn.Linear(width, width))
        self.mlp = nn.Sequential(nn.Linear(width, width), nn.ReLU(), nn.Linear(width, width), nn.ReLU())
        self.output = Float32Linear(width, outputs)
        nn.init.zeros_(self.output.weight)
        nn.init.zeros_(self.output.bias)

    def forward(self, queries: Tensor) -> tuple[Tensor, Tensor]:
        """Return the deltas of each query's box, and a vector to compare with class names."""
        return self.output(self.mlp(queries)), self.classes(queries)


def decode_3d_boxes(deltas: Tensor, centres: Tensor, stretch: bool) -> Tensor:
    """Turn (..., 10) deltas from world-frame `centres` into (..., 9) boxes with metric sizes.

    A box is unchanged by half a turn, so its yaw is predicted as the cosine and the sine of twice the angle. A square
    box gives its yaw no gradient, and with a random yaw its best shape is a square, so such boxes are slow to leave it.
    With `stretch`, the length of that same vector is how far the footprint is from a square, and the two learn as one.
    """
    offset, size, cos, sin, tilt = deltas.split([3, 3, 1, 1, 2], -1)
    cos = cos + 0.1  # At zero, the angle would have no gradient.
    if stretch:
        first, second, height = size.split(1, -1)
        cos = cos + first - second
        mean, length = (first + second) / 2, (cos.square() + sin.square() + 1e-12).sqrt()
        size = torch.cat([mean + length, mean - length, height], -1)
    return torch.cat([centres + offset, (size - 0.3).exp(), torch.atan2(sin, cos) / 2, tilt], -1)


def decode_2d_boxes(deltas: Tensor, uv: Tensor) -> Tensor:
    """Turn (..., 4) deltas from `uv` into a box's left, top, right and bottom, as shares of the image."""
    middle, half = uv + deltas[..., :2] / 4, (deltas[..., 2:] - 1).sigmoid() / 2
    return torch.cat([middle - half, middle + half], -1)


class ClassNames(nn.Module):
    """A linear classifier in which the weights of a class are the mean of the embeddings of its name's words."""

    def __init__(self, vocabulary: int, width: int) -> None:
        super().__init__()
        self.words = nn.Embedding(vocabulary, width)

    def forward(self, prompts: Prompts) -> Tensor:
        """Return (scans, tokens, width), the same for all words of a phrase."""
        same = same_group_mask(prompts.segments)[:, 0] & (prompts.is_word[:, None] == prompts.is_word[..., None])
        return same / same.sum(-1, keepdim=True) @ self.words(prompts.ids)


def token_logits(vectors: Tensor, text: Tensor) -> Tensor:
    """(layers, scans, queries, width) → (layers, scans, queries, tokens), which start near a probability of 1%."""
    return (vectors @ text.mT).float() / math.sqrt(text.shape[-1]) - math.log(99)
