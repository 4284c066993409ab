"""From the last layer's predictions to the benchmark's output."""

from typing import NamedTuple

import torch
from torch import Tensor

from bip3d.models.inputs import Predictions, Prompts

KEPT_PAIRS = 1000
_SIZES = (0.1, 20.0)  # metres


class BestPairs(NamedTuple):
    boxes: Tensor  # (n, 9), world frame
    scores: Tensor  # (n,), falling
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
    centre, size, angles = boxes[pairs // len(lengths)].split(3, -1)
    return BestPairs(torch.cat([centre, size.clamp(*_SIZES), angles], -1), best, pairs % len(lengths))
