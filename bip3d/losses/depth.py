"""Supervision of each image token's depth distribution."""

from torch import Tensor

from bip3d.models.config import SpatialConfig
from bip3d.models.histograms import depth_histograms


def depth_loss(probs: Tensor, depth: Tensor, config: SpatialConfig) -> Tensor:
    """Binary cross-entropy, weighted by each token's share of valid pixels: the mean of each view, summed."""
    histograms = depth_histograms(depth, config)
    valid = histograms.sum(-1, keepdim=True)
    # Spelt out, because torch's own asserts on NaN before the trainer can name the loss.
    hit, miss = probs.clamp(min=1e-30).log(), (1 - probs).clamp(min=1e-7).log()
    return -(histograms * (hit - miss) + valid * miss).mean((1, 2)).sum()
