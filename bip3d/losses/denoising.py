"""Denoising queries: true boxes with added noise, which the decoder learns to restore or to reject."""

import numpy as np
import torch

from bip3d.losses.box_distances import box_loss
from bip3d.losses.config import LossConfig
from bip3d.losses.matcher import assign
from bip3d.models.structures import UNMATCHED, DenoisingGroups


def noisy_copies(
    boxes: np.ndarray, labels: np.ndarray, classes: int, config: LossConfig, random: np.random.Generator
) -> DenoisingGroups:
    """Make the denoising queries for (targets, 9) world-frame boxes with metric sizes.

    Each group holds a near and a far copy of every target, or of `config.denoising` targets if there are more. Within a
    group each target is matched with one copy, and the other copies are negatives.
    """
    chosen = random.permutation(len(boxes))[: config.denoising]
    groups = config.denoising // len(chosen) if len(chosen) else 0
    originals = boxes[chosen].astype(np.float32)

    # The noise of a centre or a size is in units of the box's size, and that of an angle is in radians.
    near = random.uniform(-0.5, 0.5, (groups, len(chosen), 9))
    far = random.uniform(0.5, 1, near.shape) * random.choice((-1, 1), near.shape)
    units = np.concatenate([originals[:, 3:6], originals[:, 3:6], np.ones((len(chosen), 3))], 1)
    copies = np.concatenate([originals + near * units, originals + far * units], 1).astype(np.float32)
    copies[..., 3:6] = copies[..., 3:6].clip(min=0.01)

    # A quarter of the labels are replaced by random ones.
    noisy_labels = np.tile(labels[chosen], 2 * groups)
    noisy_labels = np.where(
        random.random(len(noisy_labels)) < 0.25, random.integers(classes, size=len(noisy_labels)), noisy_labels
    )

    cost = box_loss(torch.from_numpy(copies)[:, :, None], torch.from_numpy(originals), config.box).numpy()
    matches = np.array([assign(group) for group in cost], np.int64).ravel()
    matches = np.where(matches == UNMATCHED, UNMATCHED, chosen[matches])
    return DenoisingGroups(
        copies.reshape(-1, 9), noisy_labels, np.arange(1, groups + 1).repeat(2 * len(chosen)), matches
    )
