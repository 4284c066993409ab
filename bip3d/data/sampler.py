"""Chooses the data that a run sees.

Sample i is a pure function of the seed and i, and ranks and loader processes only divide the sample numbers among
themselves. A run therefore resumes exactly, with any number of workers.
"""

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

import numpy as np

_ORDER, _SAMPLE = range(2)  # independent random streams
# The sets' turns repeat after this many samples. 100 and all numbers up to 12 divide it, so usual weights are exact.
_PERIOD = 138600


def micro_batches(step: int, batch_size: int, micro_batch: int, rank: int, world_size: int) -> list[range]:
    """Return the samples of each forward pass that one rank takes in a step. Steps count from 0.

    ZeRO needs every rank to take equally many passes. If the ranks do not divide the batch, a pass may be empty.
    """
    passes = math.ceil(batch_size / (world_size * micro_batch))
    first, end = step * batch_size + rank, (step + 1) * batch_size
    size = math.ceil(batch_size / (world_size * passes))
    return [range(first, end, world_size)[number * size : (number + 1) * size] for number in range(passes)]


def sample_random(seed: int, sample: int) -> np.random.Generator:
    """Return the generator for all of a sample's random choices: views, prompt, augmentation and denoising noise."""
    return np.random.default_rng([seed, _SAMPLE, sample])


class Choice(NamedTuple):
    """What a sample starts from: one region of a scan in detection, and one of its descriptions in grounding."""

    scan: int
    region: int | None = None
    description: int | None = None


class SampleOrder:
    """Maps a sample's number to its `Choice`. An epoch visits every region, or in grounding every description."""

    def __init__(
        self,
        seed: int,
        sizes: Sequence[int],
        regions: Sequence[int],
        weights: Sequence[float] | None = None,
        descriptions: Sequence[int] | None = None,
        detection_share: float = 0.0,
    ) -> None:
        """`sizes` counts the scans of each set. `regions`, and for grounding `descriptions`, count each scan's."""
        self._regions = _ItemsOfScans(seed, sizes, regions, weights)
        self._share = Fraction(1 if descriptions is None else str(detection_share))
        if descriptions is not None:
            self._descriptions = _ItemsOfScans(seed, sizes, descriptions, weights)

    def __getitem__(self, sample: int) -> Choice:
        detections = int(sample * self._share)  # the detection samples before this one
        if int((sample + 1) * self._share) > detections:
            return Choice(*self._regions[detections])
        scan, description = self._descriptions[sample - detections]
        return Choice(scan, description=description)


class _ItemsOfScans:
    """An endless order of (scan, item) pairs, where `counts` gives each scan's number of items."""

    def __init__(self, seed: int, sizes: Sequence[int], counts: Sequence[int], weights: Sequence[float] | None) -> None:
        self._firsts = np.cumsum([0, *counts])  # the number of each scan's first item
        self._order = Epochs(seed, np.diff(self._firsts[np.cumsum([0, *sizes])]).tolist(), weights)

    def __getitem__(self, place: int) -> tuple[int, int]:
        item = self._order[place]
        scan = int(self._firsts.searchsorted(item, "right")) - 1
        return scan, item - int(self._firsts[scan])


class Epochs:
    """An endless order of the items of several sets. Each epoch of a set visits all its items once, in a new order.

    With weights, the sets take turns in those proportions, as evenly as possible. Without weights, they count as one
    set.
    """

    def __init__(self, seed: int, sizes: Sequence[int], weights: Sequence[float] | None = None) -> None:
        self.seed, self.sizes = seed, list(sizes) if weights else [sum(sizes)]
        shares = np.array(weights or [1], float)
        # In each period a set gets its quota of turns. Sorting the turns by their share of the quota interleaves them.
        self.quotas = np.maximum((shares / shares.sum() * _PERIOD).round(), shares > 0).astype(int)
        parts = np.arange(len(shares)).repeat(self.quotas)
        turns = np.concatenate([np.arange(quota) for quota in self.quotas])
        order = np.argsort((turns + 0.5) / self.quotas[parts], kind="stable")
        self._parts, self._turns = parts[order], turns[order]

    def __getitem__(self, sample: int) -> int:
        """Return the sample's item. Items are numbered set after set."""
        period, place = divmod(sample, len(self._parts))
        part = int(self._parts[place])
        epoch, turn = divmod(int(period * self.quotas[part] + self._turns[place]), self.sizes[part])
        return sum(self.sizes[:part]) + int(_epoch_order(self.seed, part, epoch, self.sizes[part])[turn])


@lru_cache(maxsize=64)
def _epoch_order(seed: int, part: int, epoch: int, items: int) -> np.ndarray:
    return np.random.default_rng([seed, _ORDER, epoch, part]).permutation(items)
