"""Which data a run sees. Sample i is a pure function of the seed and i; ranks and loaders only divide the i's."""

from functools import lru_cache

import numpy as np

_ORDER, _SAMPLE = range(2)  # independent random streams


@lru_cache(maxsize=4)
def _epoch_order(seed: int, epoch: int, scans: int) -> np.ndarray:
    return np.random.default_rng([seed, _ORDER, epoch]).permutation(scans)


def scan_of_sample(seed: int, sample: int, scans: int) -> int:
    """Every scan comes once in each run of `scans` samples, in a fresh order."""
    epoch, place = divmod(sample, scans)
    return int(_epoch_order(seed, epoch, scans)[place])


def sample_random(seed: int, sample: int) -> np.random.Generator:
    """The source of a sample's views, prompt, augmentation and denoising noise."""
    return np.random.default_rng([seed, _SAMPLE, sample])


def rank_samples(step: int, batch_size: int, rank: int, world_size: int) -> range:
    """One rank's share of a step's global batch. Steps count from 0."""
    return range(step * batch_size + rank, (step + 1) * batch_size, world_size)


def evaluation_frames(frames: int, views: int) -> list[int]:
    """Spread `views` evenly over a scan, as the authors do."""
    count = min(frames, views)
    return [view * frames // count for view in range(count)]
