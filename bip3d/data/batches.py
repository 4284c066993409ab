"""From samples to tensors. Training and evaluation share `pack_views`."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from bip3d.data.camera import Warped
from bip3d.data.prompts import PromptEncoder
from bip3d.data.samples import Sample
from bip3d.losses.criterion import Targets
from bip3d.losses.matching import UNMATCHED
from bip3d.models.inputs import PADDING, NoisyQueries, Prompts, Tensors, Views

_SPARE_BOX = (0, 0, 0, 1, 1, 1, 0, 0, 0)  # fills padding; its size has a finite logarithm


@dataclass
class Batch(Tensors):
    views: Views
    prompts: Prompts
    noisy: NoisyQueries
    targets: Targets
    totals: tuple[int, int, int]  # real targets, noisy copies and views, which the losses are divided by


def pack_views(scans: Sequence[Warped]) -> Views:
    fields = zip(*(vars(scan).values() for scan in scans), strict=True)
    color, depth, intrinsics, poses = (np.concatenate(arrays) if len(scans) > 1 else arrays[0] for arrays in fields)
    return Views.from_cameras(color, depth, intrinsics, poses, [len(scan.color) for scan in scans])


def collate(samples: Sequence[Sample], encoder: PromptEncoder) -> Batch:
    views = pack_views([sample.views for sample in samples])
    prompts = encoder.encode([sample.phrases for sample in samples])
    copies, counts = [sample.noisy for sample in samples], tuple(len(sample.boxes) for sample in samples)
    noisy = NoisyQueries(
        boxes=_pad([copy.boxes for copy in copies], _SPARE_BOX).float(),
        labels=_pad([copy.labels for copy in copies], 0),
        groups=_pad([copy.groups for copy in copies], PADDING),
    )
    tokens = prompts.phrase_tokens(_pad([sample.box_phrases for sample in samples], -1))
    for sample, rows, positions in zip(samples, tokens, prompts.positions, strict=True):
        for phrase, spans, row in zip(sample.box_phrases, sample.box_spans, rows, strict=False):
            if named := spans and encoder.covered(sample.phrases[phrase], spans):
                row &= torch.isin(positions, torch.tensor(named))
    targets = Targets(
        boxes=_pad([sample.boxes for sample in samples], _SPARE_BOX).float(),
        tokens=tokens,
        counts=counts,
        noisy_matches=_pad([copy.matches for copy in copies], UNMATCHED),
        depth=torch.from_numpy(np.concatenate([sample.depth_target for sample in samples])),
    )
    return Batch(views, prompts, noisy, targets, (sum(counts), sum(len(c.boxes) for c in copies), sum(views.counts)))


def _pad(arrays: Sequence[np.ndarray], fill: int | Sequence[int]) -> Tensor:
    """Stack to the longest, and to at least one row: ZeRO needs every module to run on every rank."""
    padded = np.full((len(arrays), max(1, *map(len, arrays)), *arrays[0].shape[1:]), fill, arrays[0].dtype)
    for row, array in zip(padded, arrays, strict=True):
        row[: len(array)] = array
    return torch.from_numpy(padded)
