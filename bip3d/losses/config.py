"""Loss settings. The defaults are the released model's."""

from dataclasses import dataclass, replace
from typing import Self

from bip3d.fields import setting
from bip3d.losses.box_distances import DISTANCES


@dataclass
class LossConfig:
    box: str = setting("wasserstein", choices=tuple(DISTANCES))
    class_weight: float = setting(1.0, low=0)
    class_cost: float = setting(1.0, low=0)  # the class loss's weight in matching
    class_cost_growth: float = setting(1.0, low=0.001)  # the factor by which that grows, geometrically, over the run
    depth_weight: float = setting(1.0, low=0)
    vote_weight: float = setting(1.0, low=0)  # of seeds that prefer objects, and of BrT's proposals
    image_weight: float = setting(0.5, low=0)  # BrT's 2D classes and boxes
    denoising: int = setting(100, low=0)  # targets copied for each sample, over all groups; 0 turns it off

    def at(self, progress: float) -> Self:
        """Return the settings for a share of the run, in 0–1.

        Matching by box first teaches queries to move. Matching by score later makes one of each object's
        duplicates its steady winner, which a short run does not otherwise reach.
        """
        return replace(self, class_cost=self.class_cost * self.class_cost_growth**progress)
