"""Scores a query by where it lies relative to the things that the other words of a phrase name.

This is not part of the released design, whose attention must discover such comparisons, and in a short run does not.
"""

import math

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from bip3d.models.layers.blocks import same_group_mask

_CUES = 5  # see `_cues`
_OPEN = 1.0  # the starting logit of every relation
_SHARPNESS = 3.0  # The focal loss leaves logits timid.


class Relations(nn.Module):
    """Words are read out of context here. In context, all those of a description come to mean its target."""

    def __init__(self, width: int, word_width: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(word_width)
        self.query, self.word = nn.Linear(width, width), nn.Linear(word_width, width)
        self.weights = nn.Linear(word_width, 1 + _CUES)
        nn.init.zeros_(self.weights.weight)
        nn.init.zeros_(self.weights.bias)

    def forward(
        self, queries: Tensor, centres: Tensor, ordinary: Tensor, words: Tensor, segments: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Return what to add to the (layers, scans, queries, tokens) logits, and each word's own logits.

        `queries` are (layers, scans, queries, width), with world-frame `centres`; only `ordinary` ones can be
        referred to. `words` are (scans, tokens, word width) embeddings.
        """
        words = self.norm(words)
        logits = (self.query(queries) @ self.word(words).transpose(1, 2)).float() / math.sqrt(queries.shape[-1]) - 3
        own_weights = self.weights(words).float()
        with torch.autocast(words.device.type, enabled=False):
            phrase = same_group_mask(segments)[:, 0].float()
            others = phrase * (1 - torch.eye(words.shape[1], device=words.device))
            named = (_SHARPNESS * F.logsigmoid(logits.detach())).exp() * ordinary[..., None] @ others
            named = named / named.sum(2, keepdim=True).clamp(min=1e-12)  # what each token's phrase refers to
            weights = (phrase @ own_weights / phrase.sum(-1, keepdim=True).sqrt())[:, None]
            cues = torch.einsum("lsjt,lsijk->lsitk", named, _cues(centres, ordinary))
            # A relation can only rule a query out, so that no distance makes up for the wrong class.
            return F.logsigmoid(_OPEN + weights[..., 0] + (cues * weights[..., 1:]).sum(-1)), logits


def _cues(centres: Tensor, ordinary: Tensor) -> Tensor:
    """(layers, scans, i, j, cues): how query i lies from query j. Left is as seen from the middle of the scene."""
    middle = (centres * ordinary[..., None]).sum(2, keepdim=True) / ordinary.sum(1)[:, None, None]
    gaze = F.normalize((centres - middle)[..., :2], dim=-1, eps=0.1)[:, :, None]
    offsets = centres[:, :, :, None] - centres[:, :, None]
    distance = offsets[..., :2].norm(dim=-1)
    left = gaze[..., 0] * offsets[..., 1] - gaze[..., 1] * offsets[..., 0]
    return torch.stack([distance - 2.5, 3 * (-distance).exp(), offsets[..., 2], left, 2 * left.tanh()], -1)
