"""What the network takes and returns."""

import dataclasses
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Self

import numpy as np
import torch
from torch import Tensor

from bip3d.models.config import STRIDES

PADDING = -1  # the segment of a padding token, and the group of a padding query
UNMATCHED = -1  # the target of a query that has none


@dataclass
class Tensors:
    """A dataclass of tensors that moves between devices as one."""

    def map(self, function: Callable[[Tensor], Tensor]) -> Self:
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
        return self if times == 1 else self.map(lambda tensor: torch.cat([tensor] * times))


@dataclass
class Views(Tensors):
    """The views of all scans of a batch, packed along one axis. World: metres, z up. Camera: x right, y down."""

    images: Tensor  # (views, height, width, 3), uint8 RGB
    depth: Tensor  # (views, height, width), metres, 0 where missing
    projections: Tensor  # (views, 3, 4), world → (column·depth, row·depth, depth)
    rays: Tensor  # (views, 3, 3), (column, row, 1) → world direction, per metre of depth
    camera_to_world: Tensor  # (views, 4, 4)
    starts: Tensor  # (scans + 1,), each scan's first view
    counts: tuple[int, ...]  # views of each scan, on the host

    @classmethod
    def from_cameras(
        cls,
        images: np.ndarray,
        depth: np.ndarray,
        intrinsics: np.ndarray,
        camera_to_world: np.ndarray,
        counts: Sequence[int],
    ) -> Self:
        """Derive the matrices in float64, from (views, 3, 3) intrinsics in pixels."""
        intrinsics, pose = intrinsics.astype(np.float64), camera_to_world.astype(np.float64)
        matrices = intrinsics @ np.linalg.inv(pose)[:, :3], pose[:, :3, :3] @ np.linalg.inv(intrinsics), pose
        projections, rays, poses = (torch.from_numpy(matrix).float() for matrix in matrices)
        starts = torch.tensor(list(accumulate(counts, initial=0)))
        pixels = torch.from_numpy(images), torch.from_numpy(depth).float()
        return cls(*pixels, projections, rays, poses, starts, tuple(counts))

    @property
    def shapes(self) -> tuple[tuple[int, int], ...]:
        """(height, width) of each pyramid level."""
        height, width = self.images.shape[1:3]
        return tuple((height // stride, width // stride) for stride in STRIDES)

    @property
    def tokens(self) -> int:
        """In the pyramid of one view."""
        return sum(height * width for height, width in self.shapes)

    def by_scan(self) -> tuple[Tensor, Tensor]:
        """Return each scan's (scans, most views) views, padded with its first, and which of them are real."""
        steps = torch.arange(max(self.counts), device=self.starts.device)
        real = steps < self.starts.diff()[:, None]
        return self.starts[:-1, None] + steps * real, real

    def repeated(self, times: int) -> Self:
        """Return one scan as a batch of `times`."""
        starts = len(self.images) * torch.arange(times + 1, device=self.starts.device)
        return dataclasses.replace(super().repeated(times), starts=starts, counts=self.counts * times)


@dataclass
class Encoding(Tensors):
    """What a network makes of the views before it meets any text. Each tensor's first axis runs over scans or views."""

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(*map(torch.cat, zip(*(vars(part).values() for part in parts), strict=True)))


@dataclass
class Features(Encoding):
    """What BIP3D makes of each view's pixels."""

    image: Tensor  # (views, tokens, width)
    depth: Tensor  # (views, tokens, channels); an RGB model's has no channels


@dataclass
class Prompts(Tensors):
    """`[CLS] phrase [SEP] phrase [SEP] …` for each scan. All tensors are (scans, tokens).

    Under late fusion each scan may have several in a row, and "scans" then counts those, here and in all that follows.
    """

    ids: Tensor
    positions: Tensor  # counted from 0 within each segment
    segments: Tensor  # 0 for [CLS], i + 1 for phrase i and its [SEP], or PADDING
    is_word: Tensor  # false for [CLS], [SEP] and padding

    @property
    def is_real(self) -> Tensor:
        return self.segments != PADDING

    def phrase_tokens(self, phrases: Tensor) -> Tensor:
        """Mark the word tokens of the (scans, n) phrase indices: (scans, n, tokens), bool."""
        return (self.segments[:, None] == phrases[..., None] + 1) & self.is_word[:, None]


@dataclass
class NoisyQueries(Tensors):
    """Denoising queries, which train beside the ordinary ones."""

    boxes: Tensor  # (scans, copies, 9), world frame, metric sizes
    labels: Tensor  # (scans, copies), rows of the class embedding
    groups: Tensor  # (scans, copies), from 1, or PADDING


@dataclass
class Votes(Tensors):
    """Each point's guess at its object."""

    points: Tensor  # (scans, tokens, 3), world frame
    centres: Tensor  # (scans, tokens, 3), world frame
    logits: Tensor  # (scans, tokens), of lying on an object
    real: Tensor | None = None  # (scans, tokens), false for padding, if there can be any


@dataclass
class InitialQueries(Tensors):
    """The ordinary queries, before the decoder."""

    queries: Tensor  # (scans, queries, width)
    boxes: Tensor  # (scans, queries, 9), world frame, log sizes
    groups: Tensor  # (scans, queries): 0, or PADDING
    counts: tuple[int, ...]  # of each scan, on the host; some of these may be padding too


@dataclass
class SceneFeatures(Encoding):
    """BIP3D's image tokens, which know where they are, and all else that its decoder needs of the views."""

    image: Tensor  # (views, tokens, width)
    depth_probs: Tensor  # (views, tokens, bins), float32
    seeds: InitialQueries | None
    votes: Votes | None


@dataclass
class ImageBoxes:
    """What 2D queries predict, each in one view."""

    boxes: Tensor  # (layers, scans, queries, 4), the least and greatest u and v
    token_logits: Tensor  # (layers, scans, queries, tokens)
    views: Tensor  # (scans, queries), positions in the batch's views
    paired: bool  # whether 2D query i describes the object of 3D query i


@dataclass
class Predictions:
    """Ordinary queries come first, and noisy ones last. The optional parts that a network gives each have a loss."""

    boxes: Tensor  # (layers, scans, queries, 9), world frame, metric sizes, float32
    token_logits: Tensor  # (layers, scans, queries, tokens), float32
    groups: Tensor  # (scans, queries): 0 for an ordinary query, a denoising group, or PADDING
    counts: tuple[int, ...]  # the ordinary queries of each scan are among this many, on the host
    depth_probs: Tensor | None = None  # (views, image tokens, bins), float32
    word_logits: Tensor | None = None  # like `token_logits`, for words out of context; only with `Relations`
    votes: Votes | None = None
    image: ImageBoxes | None = None


@dataclass
class Targets(Tensors):
    """Padded to at least one target and one noisy copy, so that a scan without objects takes the same path."""

    boxes: Tensor  # (scans, targets, 9), world frame, metric sizes
    tokens: Tensor  # (scans, targets, tokens), bool: the prompt tokens that name each target
    counts: tuple[int, ...]  # real targets of each scan
    noisy_matches: Tensor  # (scans, copies), each noisy query's target, or UNMATCHED
    depth: Tensor  # (views, height / 4, width / 4), metres, before any grid mask
    objects: Tensor | None = None  # (scans, objects, 9): all that the views show, asked for or not; for votes
    is_object: Tensor | None = None  # (scans, objects), false for padding


@dataclass
class NoisyCopies:
    """One sample's copies, group after group."""

    boxes: np.ndarray  # (copies, 9), world frame, metric sizes
    labels: np.ndarray  # (copies,), the class each starts from
    groups: np.ndarray  # (copies,), from 1
    matches: np.ndarray  # (copies,), the target each should predict, or UNMATCHED
