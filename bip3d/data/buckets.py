"""Pads a training batch to one of a few shapes, so that a GPU can replay one graph for each. No result changes."""

from dataclasses import replace
from functools import partial

import torch.nn.functional as F

from bip3d.models.config import PADDING
from bip3d.models.structures import UNMATCHED, NoisyQueries, Prompts, Targets

_TOKENS = 128  # A prompt is padded to a multiple of this.


def bucketed(
    prompts: Prompts, noisy: NoisyQueries, targets: Targets, denoising: int
) -> tuple[Prompts, NoisyQueries, Targets]:
    """`denoising` is the setting `loss.denoising`, the most pairs of denoising queries that a prompt can have."""
    more_tokens = partial(F.pad, pad=(0, -prompts.ids.shape[1] % _TOKENS))
    prompts = replace(prompts.map(more_tokens), segments=more_tokens(prompts.segments, value=PADDING))
    scores = targets.scores and replace(targets.scores, ignored_tokens=more_tokens(targets.scores.ignored_tokens))

    missing = max(2 * denoising - noisy.labels.shape[1], 0)
    more_queries = partial(F.pad, pad=(0, missing))
    boxes = F.pad(noisy.boxes, (0, 0, 0, missing), value=1)  # A size of 1 has a finite logarithm.
    noisy = NoisyQueries(boxes, more_queries(noisy.labels), more_queries(noisy.groups, value=PADDING))
    matches = more_queries(targets.noisy_matches, value=UNMATCHED)
    return prompts, noisy, replace(targets, tokens=more_tokens(targets.tokens), noisy_matches=matches, scores=scores)
