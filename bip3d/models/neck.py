"""From a backbone's last three stages to one sequence of pyramid tokens."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from bip3d.models.config import NORM_GROUP


class Neck(nn.Module):
    def __init__(self, stage_widths: Sequence[int], width: int) -> None:
        super().__init__()
        convolutions = [nn.Conv2d(stage, width, 1) for stage in stage_widths]
        convolutions.append(nn.Conv2d(stage_widths[-1], width, 3, stride=2, padding=1))
        self.levels = nn.ModuleList(nn.Sequential(c, nn.GroupNorm(width // NORM_GROUP, width)) for c in convolutions)

    def forward(self, stages: Sequence[Tensor]) -> Tensor:
        """Three (views, channels, height, width) maps → (views, tokens, width). The last map makes two levels."""
        maps = (level(stage) for level, stage in zip(self.levels, [*stages, stages[-1]], strict=True))
        return torch.cat([level.flatten(2).transpose(1, 2) for level in maps], 1)
