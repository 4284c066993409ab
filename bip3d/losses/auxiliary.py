"""Auxiliary losses, which supervise the image tokens' depth distributions and the votes for object centres."""

import torch
import torch.nn.functional as F
from torch import Tensor

from bip3d.geometry.boxes import rotate, rotation_matrices
from bip3d.models.bip3d.spatial_enhancer import depth_histograms
from bip3d.models.config import SpatialConfig
from bip3d.models.structures import Votes


def depth_loss(probs: Tensor, depth: Tensor, config: SpatialConfig) -> Tensor:
    """Binary cross-entropy, weighted by each token's share of valid pixels: the mean of each view, summed."""
    histograms = depth_histograms(depth, config)
    valid = histograms.sum(-1, keepdim=True)
    # Spelt out, because torch's own asserts on NaN before the trainer can name the loss.
    hit, miss = probs.clamp(min=1e-30).log(), (1 - probs).clamp(min=1e-7).log()
    return -(histograms * (hit - miss) + valid * miss).mean((1, 2)).sum()


_MARGIN = 0.04  # metres; surfaces lie on a box's faces, give or take the sensor's noise
_GOOD_VOTE = 0.3  # metres
_BACKGROUND = 8.0  # All of a scan's other points weigh about as much as this many objects.


def vote_loss(votes: Votes, boxes: Tensor, real: Tensor) -> Tensor:
    """Return a sum in which each of the `real` (scans, targets, 9) boxes counts once, however many points it holds.

    A point belongs to the smallest box around it. It should vote for that centre, and score by how near it comes.
    """
    centre, size, angles = boxes[:, None].split(3, -1)
    local = rotate(rotation_matrices(angles).mT, votes.points[:, :, None] - centre)
    counted = torch.ones_like(votes.logits, dtype=torch.bool) if votes.real is None else votes.real
    inside = (local.abs() <= size / 2 + _MARGIN).all(-1) & real[:, None] & counted[..., None]
    owner, on_object = torch.where(inside, size.prod(-1), torch.inf).argmin(-1), inside.any(-1)
    members = torch.zeros_like(real, dtype=boxes.dtype).scatter_add_(1, owner, on_object.to(boxes.dtype))
    background = _BACKGROUND * counted / counted.sum(1, keepdim=True)
    weights = torch.where(on_object, 1 / members.gather(1, owner).clamp(min=1), background)
    errors = votes.centres - boxes[..., :3].take_along_dim(owner[..., None], 1)
    merit = on_object * (1 + (-errors.detach().norm(dim=-1) / _GOOD_VOTE).exp()) / 2
    scoring = F.binary_cross_entropy_with_logits(votes.logits, merit, reduction="none")
    return (weights * (errors.abs().sum(-1) * on_object + scoring)).sum()
