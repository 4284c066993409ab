"""Noisy copies of the true boxes, which the decoder learns to restore or reject."""

import numpy as np
import torch

from bip3d.losses.box_distances import box_loss
from bip3d.losses.config import LossConfig
from bip3d.losses.matcher import assign
from bip3d.models.structures import UNMATCHED, NoisyCopies


def noisy_copies(
    boxes: np.ndarray, labels: np.ndarray, classes: int, config: LossConfig, random: np.random.Generator
) -> NoisyCopies:
    """Make groups that each hold a near and a far copy of every target, or of `config.denoising` of them."""
    chosen = random.permutation(len(boxes))[: config.denoising]
    groups, size = config.denoising // len(chosen) if len(chosen) else 0, 2 * len(chosen)
    originals = boxes[chosen].astype(np.float32)

    near = random.uniform(-0.5, 0.5, (groups, len(chosen), 9))
    far = random.uniform(0.5, 1, near.shape) * random.choice((-1, 1), near.shape)
    units = np.concatenate([originals[:, 3:6], originals[:, 3:6], np.ones((len(chosen), 3))], 1)
    copies = np.concatenate([originals + near * units, originals + far * units], 1).astype(np.float32)
    copies[..., 3:6] = copies[..., 3:6].clip(min=0.01)

    starts = np.tile(labels[chosen], 2 * groups)
    starts = np.where(random.random(len(starts)) < 0.25, random.integers(classes, size=len(starts)), starts)

    cost = box_loss(torch.from_numpy(copies)[:, :, None], torch.from_numpy(originals), config.box).numpy()
    matches = np.array([assign(group) for group in cost], np.int64).ravel()
    matches = np.where(matches == UNMATCHED, UNMATCHED, chosen[matches])
    return NoisyCopies(copies.reshape(-1, 9), starts, np.arange(1, groups + 1).repeat(size), matches)
