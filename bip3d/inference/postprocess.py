"""Turning the last decoder layer's predictions into the benchmark's output."""

from typing import NamedTuple

import numpy as np

from bip3d.data.prompts import Tokens
from bip3d.evaluation.results import KEPT_BOXES, KEPT_PAIRS
from bip3d.models.config import PADDING

_RELEASED_SIZES = (0.1, 20.0)  # metres


class Decoded(NamedTuple):
    """What `Predictions.final` gives for prompts about one scan."""

    boxes: np.ndarray  # (prompts, queries, 9), world frame
    probabilities: np.ndarray  # (prompts, queries, tokens)
    is_query: np.ndarray  # (queries,), false for padding


class BestPairs(NamedTuple):
    boxes: np.ndarray  # (n, 9), world frame
    scores: np.ndarray  # (n,), best first
    phrases: np.ndarray  # (n,), positions in the prompt


def best_pairs(decoded: Decoded, tokens: Tokens, count: int = KEPT_PAIRS) -> BestPairs:
    """Rank one prompt's query–phrase pairs by the mean probability of the phrase's tokens, without suppression."""
    words = np.flatnonzero(tokens.is_word[0])
    _, starts, lengths = np.unique(tokens.segments[0, words], return_index=True, return_counts=True)
    sums = np.add.reduceat(decoded.probabilities[0, decoded.is_query].take(words, 1), starts, 1)
    scores = (sums / lengths.astype(np.float32)).ravel()
    pairs = _best(scores, count)
    return BestPairs(decoded.boxes[0, decoded.is_query][pairs // len(starts)], scores[pairs], pairs % len(starts))


def best_queries(decoded: Decoded, tokens: Tokens, named: np.ndarray, row: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the (n, 9) boxes of the description in this `row` and their scores, best first.

    `named` marks the tokens of the target's name. A query's score is its mean probability over those, or its highest
    over all tokens if none is marked.
    """
    boxes, probabilities = decoded.boxes[row, decoded.is_query], decoded.probabilities[row, decoded.is_query]
    scores = (
        probabilities[:, named].mean(1) if named.any() else probabilities[:, tokens.segments[row] != PADDING].max(1)
    )
    queries = _best(scores, KEPT_BOXES)
    return boxes[queries], scores[queries]


def _best(scores: np.ndarray, count: int) -> np.ndarray:
    chosen = np.sort(np.argpartition(-scores, min(count, len(scores)) - 1)[:count])
    return chosen[np.argsort(-scores[chosen], kind="stable")]


def with_released_sizes(boxes: np.ndarray) -> np.ndarray:
    """Clamp the edges as the authors' code does. This spoils small and flat objects, but their scores include it."""
    return np.hstack([boxes[:, :3], boxes[:, 3:6].clip(*_RELEASED_SIZES), boxes[:, 6:]])
