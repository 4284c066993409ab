"""Measured depth, as a distribution for each image token."""

import torch
import torch.nn.functional as F
from torch import Tensor

from bip3d.models.config import STRIDES, SpatialConfig

DEPTH_STEP = 4  # a histogram reads every fourth pixel of every fourth row


@torch.no_grad()
def depth_histograms(depth: Tensor, config: SpatialConfig) -> Tensor:
    """Return (views, tokens, bins): each token's depths, as shares of all its pixels, missing ones included.

    `depth` is (views, height / DEPTH_STEP, width / DEPTH_STEP) in metres, 0 where missing.
    """
    position = (depth.clamp(config.near, config.far) - config.near) / (config.far - config.near) * (config.bins - 1)
    low = position.floor().clamp(max=config.bins - 2)
    shares = torch.stack([1 - (position - low), position - low], -1) * (depth > 0)[..., None]
    bins = torch.stack([low, low + 1], -1).long()
    level = depth.new_zeros(*depth.shape, config.bins).scatter_(-1, bins, shares).permute(0, 3, 1, 2)
    levels, step = [], DEPTH_STEP
    for stride in STRIDES:
        level, step = F.avg_pool2d(level, stride // step), stride
        levels.append(level.permute(0, 2, 3, 1).flatten(1, 2))
    return torch.cat(levels, 1)
