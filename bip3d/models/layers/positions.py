"""The positions of a feature pyramid's tokens in their image, and sine embeddings of positions."""

from dataclasses import dataclass
from functools import lru_cache

import torch
from torch import Tensor

from bip3d.models.config import STRIDES


def sine_embedding(t: Tensor, channels: int, temperature: float) -> Tensor:
    """Channel i is the sine (even i) or cosine (odd i) of 2πt / temperature^(2⌊i/2⌋ / channels)."""
    index = torch.arange(channels, device=t.device)
    angle = 2 * torch.pi * t[..., None] / temperature ** (2 * (index // 2) / channels)
    return torch.where(index % 2 == 0, angle.sin(), angle.cos())


@dataclass(frozen=True)
class TokenGrid:
    """One row for each token of a view, ordered by level, then row, then column."""

    levels: Tensor  # (tokens,)
    centres: Tensor  # (tokens, 2), u and v in 0–1
    pixels: Tensor  # (tokens, 3), (column, row, 1) of the cell's first pixel
    sine: Tensor  # (tokens, width)


@lru_cache(maxsize=8)
def token_grid(shapes: tuple[tuple[int, int], ...], width: int, device: torch.device) -> TokenGrid:
    """Return the grid of a pyramid whose levels have these (height, width) shapes, with `width` sine channels."""
    parts = []
    for level, ((rows, columns), stride) in enumerate(zip(shapes, STRIDES, strict=True)):
        row, column = torch.cartesian_prod(torch.arange(rows), torch.arange(columns)).float().unbind(-1)
        shares = (row + 1) / (rows + 1e-6), (column + 1) / (columns + 1e-6)
        parts.append(
            (
                torch.full(row.shape, level),
                torch.stack([(column + 0.5) / columns, (row + 0.5) / rows], -1),
                torch.stack([column * stride, row * stride, torch.ones_like(row)], -1),
                torch.cat([sine_embedding(share, width // 2, 20) for share in shares], -1),
            )
        )
    return TokenGrid(*(torch.cat(field).to(device) for field in zip(*parts, strict=True)))
