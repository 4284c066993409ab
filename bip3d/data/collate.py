"""Collates samples into a batch of tensors. Inference uses `pack_views` too."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from bip3d.data.prompts import PromptEncoder
from bip3d.data.sample import PromptTargets, Sample
from bip3d.data.transforms import WarpedViews
from bip3d.models.config import PADDING
from bip3d.models.structures import UNMATCHED, LabelScores, NoisyQueries, Prompts, Targets, Tensors, Views

_PADDING_BOX = (0, 0, 0, 1, 1, 1, 0, 0, 0)  # a unit cube, so that its log size is finite


class Totals(NamedTuple):
    """A batch's counts without padding. The trainer sums them over the global batch, and divides the losses by them."""

    targets: int
    denoising_queries: int
    views: int
    objects: int


@dataclass
class Batch(Tensors):
    views: Views
    prompts: Prompts
    noisy: NoisyQueries
    targets: Targets
    totals: Totals


def collate(samples: Sequence[Sample], encoder: PromptEncoder) -> Batch:
    """Views are packed along one axis. Everything else is padded, with one row for each prompt."""
    views = pack_views([sample.views for sample in samples])
    rows = [prompt for sample in samples for prompt in sample.prompts]
    prompts = encoder.encode([row.phrases for row in rows])

    denoising = [groups for sample in samples for groups in sample.denoising]
    noisy = NoisyQueries(
        boxes=_pad([groups.boxes for groups in denoising], _PADDING_BOX).float(),
        labels=_pad([groups.labels for groups in denoising], 0),
        groups=_pad([groups.groups for groups in denoising], PADDING),
    )

    objects = [sample.objects for sample in samples]
    targets = Targets(
        boxes=_pad([row.boxes for row in rows], _PADDING_BOX).float(),
        tokens=_target_tokens(rows, prompts, encoder),
        counts=tuple(len(row.boxes) for row in rows),
        noisy_matches=_pad([groups.matches for groups in denoising], UNMATCHED),
        depth=torch.from_numpy(np.concatenate([sample.depth_target for sample in samples])),
        objects=_pad(objects, _PADDING_BOX).float(),
        is_object=_pad([np.ones(len(boxes), bool) for boxes in objects], False),
        scores=_label_scores(samples, prompts),
    )
    totals = Totals(
        targets=sum(targets.counts),
        denoising_queries=sum(len(groups.boxes) for groups in denoising),
        views=sum(views.counts),
        objects=sum(map(len, objects)),
    )
    return Batch(views, prompts, noisy, targets, totals)


def pack_views(scans: Sequence[WarpedViews]) -> Views:
    whole, counts = WarpedViews.joined(scans), [len(scan.color) for scan in scans]
    return Views.from_cameras(whole.color, whole.depth, whole.intrinsics, whole.camera_to_world, counts)


def _target_tokens(rows: Sequence[PromptTargets], prompts: Prompts, encoder: PromptEncoder) -> Tensor:
    """Return a (prompts, targets, tokens) mask of each target's words: its name if it has one, or its whole phrase."""
    tokens = prompts.phrase_tokens(_pad([row.box_phrases for row in rows], -1))
    for row, masks, positions in zip(rows, tokens, prompts.positions, strict=True):
        for phrase, spans, mask in zip(row.box_phrases, row.box_spans, masks, strict=False):
            if named := spans and encoder.covered(row.phrases[phrase], spans):
                mask &= torch.isin(positions, torch.tensor(named))
    return tokens


def _label_scores(samples: Sequence[Sample], prompts: Prompts) -> LabelScores | None:
    """Return None if every label is certain, which spares the losses some work."""
    if all((sample.object_scores == 1).all() and not sample.ignored_names for sample in samples):
        return None
    rows = [(sample, prompt) for sample in samples for prompt in sample.prompts]
    phrases = [
        np.array([row.phrases.index(name) if name in row.phrases else -1 for name in sample.ignored_names], np.int64)
        for sample, row in rows
    ]
    return LabelScores(
        targets=_pad([row.scores for _, row in rows], 1).float(),
        objects=_pad([sample.object_scores for sample in samples], 1).float(),
        ignored=_pad([sample.ignored for sample, _ in rows], _PADDING_BOX).float(),
        ignored_tokens=prompts.phrase_tokens(_pad(phrases, -1)),
        is_ignored=_pad([np.ones(len(sample.ignored), bool) for sample, _ in rows], False),
    )


def _pad(arrays: Sequence[np.ndarray], fill: int | Sequence[int]) -> Tensor:
    """Pad to the longest array and stack. One row is the least, as ZeRO needs every module to run on every rank."""
    padded = np.full((len(arrays), max(1, *map(len, arrays)), *arrays[0].shape[1:]), fill, arrays[0].dtype)
    for row, array in zip(padded, arrays, strict=True):
        row[: len(array)] = array
    return torch.from_numpy(padded)
