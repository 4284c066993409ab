"""The tensors that a network takes and returns, and the targets that its predictions are scored against.

The world frame is in metres with z up. A camera frame has x right, y down and z forward. A box is nine numbers, as
`bip3d.geometry.boxes` defines them; its sizes are either in metres ("metric sizes") or their logarithms ("log sizes").
"""

import dataclasses
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Self

import numpy as np
import torch
from torch import Tensor

from bip3d.models.config import PADDING, STRIDES
from data_shards.geometry.cameras import camera_matrices

UNMATCHED = -1  # the target index of a query that has no target


@dataclass
class Tensors:
    """A dataclass of tensors that moves between devices as one."""

    def map(self, function: Callable[[Tensor], Tensor]) -> Self:
        """Return a copy in which `function` has been applied to every tensor, including those of nested fields."""
        changed: dict = {}
        for name, value in vars(self).items():
            if isinstance(value, Tensor | Tensors):
                changed[name] = function(value) if isinstance(value, Tensor) else value.map(function)
        return dataclasses.replace(self, **changed)

    def to(self, device: torch.device | str) -> Self:
        return self.map(lambda tensor: tensor.to(device, non_blocking=True))

    def pin_memory(self) -> Self:
        return self.map(Tensor.pin_memory)

    def repeated(self, times: int) -> Self:
        """Return a copy in which every tensor is repeated along its first axis."""
        return self if times == 1 else self.map(lambda tensor: torch.cat([tensor] * times))


@dataclass
class Views(Tensors):
    """The views of all scans of a batch, packed along one axis, because scans differ in their number of views."""

    images: Tensor  # (views, height, width, 3), uint8 RGB
    depth: Tensor  # (views, height, width), metres, 0 where missing
    projections: Tensor  # (views, 3, 4), world → (column·depth, row·depth, depth)
    rays: Tensor  # (views, 3, 3), (column, row, 1) → world direction, per metre of depth
    camera_to_world: Tensor  # (views, 4, 4)
    starts: Tensor  # (scans + 1,), the index of each scan's first view, and then the total
    counts: tuple[int, ...]  # each scan's number of views, as plain integers so that no GPU is waited for

    @classmethod
    def from_cameras(
        cls,
        images: np.ndarray,
        depth: np.ndarray,
        intrinsics: np.ndarray,
        camera_to_world: np.ndarray,
        counts: Sequence[int],
    ) -> Self:
        """Build the views from (views, 3, 3) intrinsics in pixels."""
        matrices = camera_matrices(intrinsics, camera_to_world)
        return cls(
            images=torch.from_numpy(images),
            depth=torch.from_numpy(depth).float(),
            **{name: torch.from_numpy(matrix) for name, matrix in matrices.items()},
            starts=torch.tensor(list(accumulate(counts, initial=0))),
            counts=tuple(counts),
        )

    @property
    def shapes(self) -> tuple[tuple[int, int], ...]:
        """(height, width) of each pyramid level."""
        height, width = self.images.shape[1:3]
        return tuple((height // stride, width // stride) for stride in STRIDES)

    @property
    def tokens(self) -> int:
        """The number of tokens in one view's feature pyramid."""
        return sum(height * width for height, width in self.shapes)

    def by_scan(self) -> tuple[Tensor, Tensor]:
        """Return the (scans, most views) indices of each scan's views, and a mask that is false for padding.

        A scan with fewer views is padded with the index of its first.
        """
        steps = torch.arange(max(self.counts), device=self.starts.device)
        real = steps < self.starts.diff()[:, None]
        return self.starts[:-1, None] + steps * real, real

    def repeated(self, times: int) -> Self:
        """Turn a single scan into a batch of `times` copies."""
        starts = len(self.images) * torch.arange(times + 1, device=self.starts.device)
        return dataclasses.replace(super().repeated(times), starts=starts, counts=self.counts * times)


@dataclass
class Prompts(Tensors):
    """The tokens of `[CLS] phrase [SEP] phrase [SEP] …` for each scan. All tensors are (scans, tokens).

    A phrase is a class name or a description. Under late fusion a scan may have several prompts in consecutive rows.
    The "scans" axis of prompts, queries, predictions and targets then runs over those prompts.
    """

    ids: Tensor  # in the tokenizer's vocabulary
    positions: Tensor  # counted from 0 within each segment
    segments: Tensor  # 0 for [CLS], i + 1 for phrase i and its [SEP], or PADDING
    is_word: Tensor  # false for [CLS], [SEP] and padding

    @property
    def is_real(self) -> Tensor:
        return self.segments != PADDING

    def phrase_tokens(self, phrases: Tensor) -> Tensor:
        """Return a (scans, n, tokens) mask of the word tokens of the (scans, n) phrase indices."""
        return (self.segments[:, None] == phrases[..., None] + 1) & self.is_word[:, None]


@dataclass
class NoisyQueries(Tensors):
    """Denoising queries: true boxes with added noise, which the decoder learns to restore during training."""

    boxes: Tensor  # (scans, denoising queries, 9), world frame, metric sizes
    labels: Tensor  # (scans, denoising queries), rows of the class embedding
    groups: Tensor  # (scans, denoising queries), numbered from 1, or PADDING


@dataclass
class LabelScores(Tensors):
    """How far model-labelled targets are trusted, from 0 to 1. A label that a person made has 1."""

    targets: Tensor  # (scans, targets)
    objects: Tensor  # (scans, objects)
    ignored: Tensor  # (scans, ignore regions, 9), world frame: boxes too unsure to be targets, or to be background
    ignored_tokens: Tensor  # (scans, ignore regions, tokens), bool: the prompt tokens that name each one's class
    is_ignored: Tensor  # (scans, ignore regions), false for padding


@dataclass
class Targets(Tensors):
    """The ground truth. It is padded to at least one row, so that a scan without objects takes the same path."""

    boxes: Tensor  # (scans, targets, 9), world frame, metric sizes
    tokens: Tensor  # (scans, targets, tokens), bool: the prompt tokens that name each target
    counts: tuple[int, ...]  # each scan's number of targets, without padding
    noisy_matches: Tensor  # (scans, denoising queries), the index of each one's target, or UNMATCHED
    depth: Tensor  # (views, height / 4, width / 4), metres, before any grid mask
    objects: Tensor | None = None  # (scans, objects, 9), world frame: all in view, prompted or not, for the vote loss
    is_object: Tensor | None = None  # (scans, objects), false for padding
    scores: LabelScores | None = None  # None if every label is certain


@dataclass
class DenoisingGroups:
    """The denoising queries of one prompt, group after group, before they are padded into `NoisyQueries`."""

    boxes: np.ndarray  # (queries, 9), world frame, metric sizes
    labels: np.ndarray  # (queries,), the class whose embedding each starts from
    groups: np.ndarray  # (queries,), numbered from 1
    matches: np.ndarray  # (queries,), the target each should predict, or UNMATCHED


@dataclass
class Encoding(Tensors):
    """What a network computes from the views before it meets any text. Each first axis runs over scans or views."""

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """Concatenate encodings along their first axis."""
        return cls(*map(torch.cat, zip(*(vars(part).values() for part in parts), strict=True)))


@dataclass
class ViewFeatures(Encoding):
    """BIP3D's feature pyramids of each view. Tokens are ordered by level, then row, then column."""

    image: Tensor  # (views, tokens, width)
    depth: Tensor  # (views, tokens, channels); an RGB model's has no channels


@dataclass
class Votes(Tensors):
    """For each surface point, the predicted centre of the object that it lies on."""

    points: Tensor  # (scans, tokens, 3), world frame, metres
    centres: Tensor  # (scans, tokens, 3), world frame, metres
    logits: Tensor  # (scans, tokens), that the point lies on an object
    real: Tensor | None = None  # (scans, tokens), false for padding; None if there is no padding


@dataclass
class InitialQueries(Tensors):
    """The object queries before the first decoder layer. They come from anchors or from query proposals."""

    queries: Tensor  # (scans, queries, width)
    boxes: Tensor  # (scans, queries, 9), world frame, log sizes
    groups: Tensor  # (scans, queries): 0, or PADDING
    counts: tuple[int, ...]  # each scan's number of queries; query proposals may include padding in it


@dataclass
class SceneFeatures(Encoding):
    """What BIP3D's decoder reads of a scan: the spatial enhancer's output, and any query proposals."""

    image: Tensor  # (views, tokens, width)
    depth_probs: Tensor  # (views, tokens, bins), float32
    proposals: InitialQueries | None  # None if queries start from anchors
    votes: Votes | None  # None unless the proposals come from votes


@dataclass
class ImageBoxes:
    """The predictions of BrT's 2D queries, each of which belongs to one view."""

    boxes: Tensor  # (layers, scans, queries, 4), left, top, right and bottom, as shares of the image
    token_logits: Tensor  # (layers, scans, queries, tokens)
    views: Tensor  # (scans, queries), indices into the batch's views
    paired: bool  # whether 2D query i describes the object of 3D query i


@dataclass
class Predictions:
    """The output of every decoder layer. Object queries come first, and denoising queries last.

    Each optional part that a network returns gets a loss of its own.
    """

    boxes: Tensor  # (layers, scans, queries, 9), world frame, metric sizes, float32
    token_logits: Tensor  # (layers, scans, queries, tokens), float32
    groups: Tensor  # (scans, queries): 0 for an object query, a denoising group from 1, or PADDING
    counts: tuple[int, ...]  # each scan's object queries lie within its first this many
    depth_probs: Tensor | None = None  # (views, image tokens, bins), float32
    word_logits: Tensor | None = None  # like `token_logits`, from the relation head's context-free words
    votes: Votes | None = None
    image: ImageBoxes | None = None

    def final(self) -> tuple[Tensor, Tensor, Tensor]:
        """For prompts about one scan: the last layer's boxes, its tokens' probabilities, and which queries are real."""
        return self.boxes[-1], self.token_logits[-1].sigmoid(), self.groups[0] == 0
