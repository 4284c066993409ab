"""Loss settings. The defaults are the released model's."""

from dataclasses import dataclass, replace
from typing import Self

from bip3d.fields import setting
from bip3d.losses.box_distances import DISTANCES


@dataclass
class LossConfig:
    box: str = setting("wasserstein", choices=tuple(DISTANCES))
    class_weight: float = setting(1.0, low=0)
    class_cost: float = setting(1.0, low=0)  # the weight of the class term in the matching cost
    class_cost_growth: float = setting(1.0, low=0.001)  # the factor by which `class_cost` grows over the run
    depth_weight: float = setting(1.0, low=0)
    vote_weight: float = setting(1.0, low=0)  # of the votes behind BIP3D's and BrT's query proposals
    image_weight: float = setting(0.5, low=0)  # of BrT's 2D class and box losses
    denoising: int = setting(100, low=0)  # pairs of denoising queries for each prompt, at most; 0 turns them off

    def at(self, progress: float) -> Self:
        """Return the settings for the point in the run where `progress`, from 0 to 1, is done.

        The class term of the matching cost grows during training. Early on, matching by box teaches queries to move.
        Later, matching by score keeps choosing the same one of an object's duplicates, which teaches the model to drop
        the others in a short run.
        """
        return replace(self, class_cost=self.class_cost * self.class_cost_growth**progress)
