"""Loss settings. The defaults are the released model's."""

from dataclasses import dataclass

from bip3d.fields import setting
from bip3d.losses.box_distances import DISTANCES


@dataclass
class LossConfig:
    box: str = setting("wasserstein", choices=tuple(DISTANCES))
    class_weight: float = setting(1.0, low=0)  # in the loss and in the matching cost
    depth_weight: float = setting(1.0, low=0)
    denoising: int = setting(100, low=0)  # targets copied for each sample, over all groups; 0 turns it off
