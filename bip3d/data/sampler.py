"""Which data a run sees. Sample i is a pure function of the seed and i; ranks and loaders only divide the i's."""

from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache

import numpy as np

_ORDER, _SAMPLE = range(2)  # independent random streams
_PERIOD = 138600  # samples; a multiple of 100, and of all numbers up to 12, so that usual weights are exact


@lru_cache(maxsize=64)
def _epoch_order(seed: int, part: int, epoch: int, items: int) -> np.ndarray:
    return np.random.default_rng([seed, _ORDER, epoch, part]).permutation(items)


class Epochs:
    """Each set gives every one of its items once in each pass, in a fresh order.

    With weights, the sets take turns as evenly as they can. Without, they are one set.
    """

    def __init__(self, seed: int, sizes: Sequence[int], weights: Sequence[float] | None = None) -> None:
        self.seed, self.sizes = seed, list(sizes) if weights else [sum(sizes)]
        shares = np.array(weights or [1], float)
        self.quotas = np.maximum((shares / shares.sum() * _PERIOD).round(), shares > 0).astype(int)
        parts = np.arange(len(shares)).repeat(self.quotas)
        turns = np.concatenate([np.arange(quota) for quota in self.quotas])
        order = np.argsort((turns + 0.5) / self.quotas[parts], kind="stable")
        self._parts, self._turns = parts[order], turns[order]

    def __getitem__(self, sample: int) -> int:
        """Return the sample's item, numbered set after set."""
        period, place = divmod(sample, len(self._parts))
        part = int(self._parts[place])
        epoch, turn = divmod(int(period * self.quotas[part] + self._turns[place]), self.sizes[part])
        return sum(self.sizes[:part]) + int(_epoch_order(self.seed, part, epoch, self.sizes[part])[turn])


class SampleOrder:
    """What each sample starts from. Detection passes over the scans, and grounding over all their descriptions."""

    def __init__(
        self,
        seed: int,
        sizes: Sequence[int],
        weights: Sequence[float] | None = None,
        descriptions: Sequence[int] | None = None,
        detection_share: float = 0.0,
    ) -> None:
        """`sizes` are the scans of each set, and `descriptions` those of each scan, if the task is grounding."""
        self._scans = Epochs(seed, sizes, weights)
        self._share = Fraction(1 if descriptions is None else str(detection_share))
        if descriptions is not None:
            self._firsts = np.cumsum([0, *descriptions])
            self._descriptions = Epochs(seed, np.diff(self._firsts[np.cumsum([0, *sizes])]).tolist(), weights)

    def __getitem__(self, sample: int) -> tuple[int, int | None]:
        """Return the sample's scan, and one of that scan's descriptions unless it is a detection sample."""
        detections = int(sample * self._share)  # before this one
        if int((sample + 1) * self._share) > detections:
            return self._scans[detections], None
        description = self._descriptions[sample - detections]
        scan = int(self._firsts.searchsorted(description, "right")) - 1
        return scan, description - int(self._firsts[scan])


def sample_random(seed: int, sample: int) -> np.random.Generator:
    """The source of a sample's views, prompt, augmentation and denoising noise."""
    return np.random.default_rng([seed, _SAMPLE, sample])


def rank_samples(step: int, batch_size: int, rank: int, world_size: int) -> range:
    """One rank's share of a step's global batch. Steps count from 0."""
    return range(step * batch_size + rank, (step + 1) * batch_size, world_size)
