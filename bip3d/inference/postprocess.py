"""Turning the last decoder layer's predictions into the benchmark's output."""

from typing import NamedTuple

import torch
from torch import Tensor

from bip3d.evaluation.results import KEPT_BOXES, KEPT_PAIRS
from bip3d.models.structures import Predictions, Prompts

_RELEASED_SIZES = (0.1, 20.0)  # metres


class BestPairs(NamedTuple):
    boxes: Tensor  # (n, 9), world frame
    scores: Tensor  # (n,), best first
    phrases: Tensor  # (n,), positions in the prompt


def best_pairs(predictions: Predictions, prompts: Prompts, scan: int = 0, count: int = KEPT_PAIRS) -> BestPairs:
    """Rank query–phrase pairs by the mean probability of the phrase's tokens, without suppression."""
    ordinary = predictions.groups[scan] == 0
    boxes, probabilities = predictions.boxes[-1, scan, ordinary], predictions.token_logits[-1, scan, ordinary].sigmoid()
    words = prompts.is_word[scan]
    phrase = prompts.segments[scan, words] - 1
    lengths = phrase.bincount()
    scores = probabilities.new_zeros(len(boxes), len(lengths)).index_add_(1, phrase, probabilities[:, words]) / lengths
    best, pairs = scores.flatten().topk(min(count, scores.numel()))
    return BestPairs(boxes[pairs // len(lengths)], best, pairs % len(lengths))


def best_queries(predictions: Predictions, prompts: Prompts, named: Tensor) -> tuple[Tensor, Tensor]:
    """Return (prompts, n, 9) boxes and their scores, best first, for a batch of one scan's descriptions.

    `named` is a (prompts, tokens) mask of the target's name. A query's score is its mean probability over those
    tokens, or its highest over all tokens if none is marked.
    """
    probabilities = predictions.token_logits[-1].sigmoid()
    mean = (probabilities * named[:, None]).sum(-1) / named.sum(-1, keepdim=True).clamp(min=1)
    highest = (probabilities * prompts.is_real[:, None]).amax(-1)
    ordinary = predictions.groups == 0  # the same for all prompts
    scores = torch.where(named.any(-1, keepdim=True), mean, highest).masked_fill(~ordinary, -1)
    scores, queries = scores.topk(min(KEPT_BOXES, int(ordinary[0].sum())))
    return predictions.boxes[-1].take_along_dim(queries[..., None], 1), scores


def with_released_sizes(boxes: Tensor) -> Tensor:
    """Clamp the edges as the authors' code does. This spoils small and flat objects, but their scores include it."""
    centre, size, angles = boxes.split(3, -1)
    return torch.cat([centre, size.clamp(*_RELEASED_SIZES), angles], -1)
