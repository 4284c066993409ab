"""The relation head, which scores a query by its position relative to the objects that its description also names.

The authors' design has no such head. Its attention must discover comparisons such as "nearest", and in a short run it
does not.
"""

import math

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from bip3d.geometry.boxes import rough_ious
from bip3d.models.config import ModelConfig
from bip3d.models.layers.blocks import same_group_mask

_CUES = 5  # see `_cues`
_OPEN = 1.0  # the initial logit that a query satisfies its relation
_SHARPNESS = 3.0  # a power on probabilities, which the focal loss leaves too close together
_SAME_OBJECT = 0.1  # the IoU from which two candidates are taken for one object


class Relations(nn.Module):
    """It reads each word without context, because in context all words of a description come to mean its target."""

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        width, word_width, self.reranks = config.width, config.text.width, config.decoder.rerank
        self.norm = nn.LayerNorm(word_width)
        self.query, self.word = nn.Linear(width, width), nn.Linear(word_width, width)
        self.weights = nn.Linear(word_width, 1 + _CUES)
        nn.init.zeros_(self.weights.weight)
        nn.init.zeros_(self.weights.bias)

    def forward(
        self, queries: Tensor, boxes: Tensor, scores: Tensor, is_object: Tensor, words: Tensor, segments: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Return a penalty to add to the (layers, scans, queries, tokens) logits, and the context-free words' logits.

        `queries` are (layers, scans, queries, width), their `boxes` are in the world frame with metric sizes, and
        `scores` are their logits so far. A word can refer only to object queries, which `is_object` (scans, queries)
        marks. `words` are (scans, tokens, word width) embeddings.
        """
        words = self.norm(words)
        logits = (self.query(queries) @ self.word(words).transpose(1, 2)).float() / math.sqrt(queries.shape[-1]) - 3
        own_weights = self.weights(words).float()
        with torch.autocast(words.device.type, enabled=False):
            phrase = same_group_mask(segments)[:, 0].float()
            others = phrase * (1 - torch.eye(words.shape[1], device=words.device))
            # `named` is (layers, scans, queries, tokens): the queries that the other words of each token's phrase name.
            named = (_SHARPNESS * F.logsigmoid(logits.detach())).exp() * is_object[..., None] @ others
            named = named / named.sum(2, keepdim=True).clamp(min=1e-12)
            # The words of a phrase decide together how much each cue counts.
            weights = (phrase @ own_weights / phrase.sum(-1, keepdim=True).sqrt())[:, None]
            cues = torch.einsum("lsjt,lsijk->lsitk", named, _cues(boxes[..., :3], is_object))
            fit = (cues * weights[..., 1:]).sum(-1)
            if self.reranks:
                fit = fit - _rivals_fit(fit, scores, boxes, is_object)
            # The result is never positive, so that a good position cannot make up for the wrong class.
            return F.logsigmoid(_OPEN + weights[..., 0] + fit), logits


def _rivals_fit(fit: Tensor, scores: Tensor, boxes: Tensor, is_object: Tensor) -> Tensor:
    """Return the soft maximum of the (layers, scans, queries, tokens) `fit` over each query's rivals.

    "Nearest" holds of a candidate only against the others. A rival is another object, and counts by its score.
    """
    standing = (_SHARPNESS * F.logsigmoid(scores)).masked_fill(~is_object[..., None], -torch.inf)
    weighted = fit + standing - standing.amax(2, keepdim=True)
    top = weighted.detach().amax(2, keepdim=True)
    is_other = (rough_ious(boxes) < _SAME_OBJECT).float()
    return (is_other @ (weighted - top).exp() + 1e-12).log() + top


def _cues(centres: Tensor, is_object: Tensor) -> Tensor:
    """Return (layers, scans, i, j, 5) cues of where query i lies relative to query j.

    They are two measures of the horizontal distance, the difference in height, and two of how far to the left it is, as
    seen from the middle of the scene.
    """
    middle = (centres * is_object[..., None]).sum(2, keepdim=True) / is_object.sum(1)[:, None, None]
    gaze = F.normalize((centres - middle)[..., :2], dim=-1, eps=0.1)[:, :, None]
    offsets = centres[:, :, :, None] - centres[:, :, None]
    distance = offsets[..., :2].norm(dim=-1)
    left = gaze[..., 0] * offsets[..., 1] - gaze[..., 1] * offsets[..., 0]
    return torch.stack([distance - 2.5, 3 * (-distance).exp(), offsets[..., 2], left, 2 * left.tanh()], -1)
