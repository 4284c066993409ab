"""From samples to tensors. Training and evaluation share `pack_views`."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from bip3d.data.prompts import PromptEncoder
from bip3d.data.sample import Sample
from bip3d.data.transforms import WarpedViews
from bip3d.models.structures import PADDING, UNMATCHED, NoisyQueries, Prompts, Targets, Tensors, Views

_SPARE_BOX = (0, 0, 0, 1, 1, 1, 0, 0, 0)  # fills padding; its size has a finite logarithm


@dataclass
class Batch(Tensors):
    views: Views
    prompts: Prompts
    noisy: NoisyQueries
    targets: Targets
    totals: tuple[int, int, int, int]  # real targets, noisy copies, views and objects, which the losses are divided by


def pack_views(scans: Sequence[WarpedViews]) -> Views:
    whole, counts = WarpedViews.joined(scans), [len(scan.color) for scan in scans]
    return Views.from_cameras(whole.color, whole.depth, whole.intrinsics, whole.camera_to_world, counts)


def collate(samples: Sequence[Sample], encoder: PromptEncoder) -> Batch:
    views = pack_views([sample.views for sample in samples])
    lessons = [lesson for sample in samples for lesson in (sample, *sample.further)]
    prompts = encoder.encode([lesson.phrases for lesson in lessons])
    copies, counts = [lesson.noisy for lesson in lessons], tuple(len(lesson.boxes) for lesson in lessons)
    noisy = NoisyQueries(
        boxes=_pad([copy.boxes for copy in copies], _SPARE_BOX).float(),
        labels=_pad([copy.labels for copy in copies], 0),
        groups=_pad([copy.groups for copy in copies], PADDING),
    )
    tokens = prompts.phrase_tokens(_pad([lesson.box_phrases for lesson in lessons], -1))
    for lesson, rows, positions in zip(lessons, tokens, prompts.positions, strict=True):
        for phrase, spans, row in zip(lesson.box_phrases, lesson.box_spans, rows, strict=False):
            if named := spans and encoder.covered(lesson.phrases[phrase], spans):
                row &= torch.isin(positions, torch.tensor(named))
    objects = [sample.objects for sample in samples]
    targets = Targets(
        boxes=_pad([lesson.boxes for lesson in lessons], _SPARE_BOX).float(),
        tokens=tokens,
        counts=counts,
        noisy_matches=_pad([copy.matches for copy in copies], UNMATCHED),
        depth=torch.from_numpy(np.concatenate([sample.depth_target for sample in samples])),
        objects=_pad(objects, _SPARE_BOX).float(),
        is_object=_pad([np.ones(len(boxes), bool) for boxes in objects], False),
    )
    totals = sum(counts), sum(len(copy.boxes) for copy in copies), sum(views.counts), sum(map(len, objects))
    return Batch(views, prompts, noisy, targets, totals)


def _pad(arrays: Sequence[np.ndarray], fill: int | Sequence[int]) -> Tensor:
    """Stack to the longest, and to at least one row: ZeRO needs every module to run on every rank."""
    padded = np.full((len(arrays), max(1, *map(len, arrays)), *arrays[0].shape[1:]), fill, arrays[0].dtype)
    for row, array in zip(padded, arrays, strict=True):
        row[: len(array)] = array
    return torch.from_numpy(padded)
