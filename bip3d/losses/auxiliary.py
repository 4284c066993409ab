"""Auxiliary losses, which supervise the image tokens' depth distributions and the votes for object centres."""

import torch
import torch.nn.functional as F
from torch import Tensor

from bip3d.geometry.boxes import inside_boxes
from bip3d.models.bip3d.spatial_enhancer import depth_histograms
from bip3d.models.config import SpatialConfig
from bip3d.models.structures import LabelScores, Votes

_MARGIN = 0.04  # metres; surfaces lie on a box's faces, give or take the sensor's noise
_GOOD_VOTE = 0.3  # metres; the scale of error over which a vote's target confidence falls from 1 towards 0.5
_BACKGROUND = 8.0  # A scan's background points together weigh about as much as this many objects.


def depth_loss(probs: Tensor, depth: Tensor, config: SpatialConfig) -> Tensor:
    """Score (views, tokens, bins) depth distributions against histograms of the measured `depth`, in metres.

    It is a binary cross-entropy, weighted by each token's share of valid pixels, averaged within each view and summed
    over views.
    """
    histograms = depth_histograms(depth, config)
    valid = histograms.sum(-1, keepdim=True)
    # PyTorch's own cross-entropy would fail an assertion on NaN, before the trainer could name the diverged loss.
    hit, miss = probs.clamp(min=1e-30).log(), (1 - probs).clamp(min=1e-7).log()
    return -(histograms * (hit - miss) + valid * miss).mean((1, 2)).sum()


def vote_loss(votes: Votes, boxes: Tensor, real: Tensor, scores: LabelScores | None = None) -> Tensor:
    """Score votes against (scans, objects, 9) world-frame boxes, of which `real` is false for padding.

    A point belongs to the smallest box around it. It should vote for that box's centre, with a confidence that rises as
    the vote gets nearer. Each box has the same weight in the sum, however many points it holds. A model-labelled box
    weighs as much as its score, and the points of an ignore region do not count as background.
    """
    counted = torch.ones_like(votes.logits, dtype=torch.bool) if votes.real is None else votes.real
    inside = inside_boxes(votes.points, boxes, _MARGIN) & real[:, None] & counted[..., None]
    owner, on_object = torch.where(inside, boxes[:, None, :, 3:6].prod(-1), torch.inf).argmin(-1), inside.any(-1)

    members = torch.zeros_like(real, dtype=boxes.dtype).scatter_add_(1, owner, on_object.to(boxes.dtype))
    foreground = 1 / members.gather(1, owner).clamp(min=1)
    background = _BACKGROUND * counted / counted.sum(1, keepdim=True)
    if scores is not None:
        by_scan = slice(None, None, len(scores.ignored) // len(boxes))  # Each prompt of a scan repeats its regions.
        ignored = inside_boxes(votes.points, scores.ignored[by_scan], _MARGIN) & scores.is_ignored[by_scan, None]
        foreground, background = foreground * scores.objects.gather(1, owner), background * ~ignored.any(-1)
    weights = torch.where(on_object, foreground, background)

    errors = votes.centres - boxes[..., :3].take_along_dim(owner[..., None], 1)
    confidence = on_object * (1 + (-errors.detach().norm(dim=-1) / _GOOD_VOTE).exp()) / 2
    confidence_loss = F.binary_cross_entropy_with_logits(votes.logits, confidence, reduction="none")
    return (weights * (errors.abs().sum(-1) * on_object + confidence_loss)).sum()
