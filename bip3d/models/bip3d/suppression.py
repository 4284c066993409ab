"""Learned suppression of duplicates: a query loses score by how much a better-scored query overlaps it.

The authors leave duplicates to self-attention, which does not learn to remove them in a short run. This is part of
the network, so the losses and the matching see the same scores as the benchmark does.
"""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from bip3d.geometry.boxes import rough_ious
from bip3d.models.layers.blocks import Float32Linear

_INITIAL_STRENGTH = 8.0  # logits that a query loses at an IoU of 1
_TIE = 0.01  # logits; a smaller lead counts in part, so that rounding cannot decide which of two queries survives


class Suppression(nn.Module):
    """Each query sets its own strength, since a chair may stand inside a table's box but not inside another chair's."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.strength = Float32Linear(width, 1)
        nn.init.zeros_(self.strength.weight)
        nn.init.zeros_(self.strength.bias)

    def forward(self, queries: Tensor, boxes: Tensor, logits: Tensor, is_object: Tensor, is_real: Tensor) -> Tensor:
        """Return a (scans, queries, 1) penalty to add to one layer's (scans, queries, tokens) `logits`.

        `boxes` have metric sizes. Only the queries that `is_object` marks suppress or are suppressed.
        """
        with torch.no_grad():
            best = logits.masked_fill(~is_real[:, None], -torch.inf).amax(-1)
            lead = ((best[:, None] - best[..., None]) / _TIE).clamp(0, 1)  # (scans, queries, other queries)
            overlap = (rough_ious(boxes) * lead * is_object[:, None]).amax(-1) * is_object
        return -F.softplus(self.strength(queries) + _INITIAL_STRENGTH) * overlap[..., None]
