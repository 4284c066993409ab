import numpy as np
import pytest

from bip3d.losses.config import LossConfig
from bip3d.losses.denoising import noisy_copies
from bip3d.models.structures import UNMATCHED


def copies_of(count):
    boxes = np.tile([0, 0, 0, 1, 2, 0.5, 0, 0, 0.0], (count, 1))
    boxes[:, 0] = 20 * np.arange(count)
    return boxes, noisy_copies(boxes, np.full(count, 7), 1000, LossConfig(), np.random.default_rng(0))


@pytest.mark.parametrize(("targets", "groups", "size"), [(0, 0, 0), (1, 100, 2), (7, 14, 14), (130, 1, 200)])
def test_each_group_matches_each_of_its_targets_once(targets, groups, size):
    boxes, copies = copies_of(targets)
    assert np.bincount(copies.groups, minlength=1)[1:].tolist() == [size] * groups
    for group in range(1, groups + 1):
        matches = copies.matches[copies.groups == group]
        assert len(set(matches) - {UNMATCHED}) == (matches == UNMATCHED).sum() == size // 2
    matched = copies.matches != UNMATCHED
    assert (np.abs(copies.boxes[matched, 0] - boxes[copies.matches[matched], 0]) <= 1).all()


def test_near_and_far_noise_and_random_labels():
    boxes, copies = copies_of(1)
    noise = np.abs(copies.boxes - boxes) / [1, 2, 0.5, 1, 2, 0.5, 1, 1, 1]
    assert 0.45 < noise[0::2].max() <= 0.5 + 1e-6
    assert 0.5 - 1e-6 <= noise[1::2].min() < noise[1::2].max() <= 1 + 1e-6
    assert copies.boxes[:, 3:6].min() >= np.float32(0.01)
    assert 0.15 < (copies.labels != 7).mean() < 0.35
