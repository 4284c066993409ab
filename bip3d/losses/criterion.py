"""Scores a batch's predictions against its targets."""

from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor

from bip3d.losses.box_distances import box_loss
from bip3d.losses.config import LossConfig
from bip3d.losses.depth import depth_loss
from bip3d.losses.matching import UNMATCHED, match
from bip3d.models.config import ModelConfig
from bip3d.models.inputs import Predictions, Prompts, Tensors, Views

_ALPHA = 0.25  # focal loss; γ is 2


@dataclass
class Targets(Tensors):
    """Padded to at least one target and one noisy copy, so that a scan without objects takes the same path."""

    boxes: Tensor  # (scans, targets, 9), world frame, metric sizes
    tokens: Tensor  # (scans, targets, tokens), bool: the prompt tokens that name each target
    counts: tuple[int, ...]  # real targets of each scan
    noisy_matches: Tensor  # (scans, copies), each noisy query's target, or UNMATCHED
    depth: Tensor  # (views, height / 4, width / 4), metres, before any grid mask


@dataclass
class Losses:
    """Sums over the batch, for the trainer to divide by counts of the global batch."""

    classes: Tensor  # (layers,), to divide by targets
    boxes: Tensor  # (layers,), to divide by targets
    noisy_classes: Tensor  # (layers,), to divide by noisy copies
    noisy_boxes: Tensor  # (layers,), to divide by noisy copies
    depth: Tensor  # (), to divide by views
    matches: Tensor  # (layers, scans, queries)

    def normalised(self, targets: float, copies: float, views: float) -> dict[str, Tensor]:
        return {
            "class": self.classes.sum() / max(targets, 1),
            "box": self.boxes.sum() / max(targets, 1),
            "denoising_class": self.noisy_classes.sum() / max(copies, 1),
            "denoising_box": self.noisy_boxes.sum() / max(copies, 1),
            "depth": self.depth / views,
        }


def compute_losses(
    predictions: Predictions, views: Views, prompts: Prompts, targets: Targets, model: ModelConfig, config: LossConfig
) -> Losses:
    """Call this outside autocast."""
    boxes, (rejecting, change) = predictions.boxes, _focal(predictions.token_logits, prompts, targets)

    query_counts = [count * model.decoder.anchors for count in views.counts]
    ordinary = max(query_counts)
    with torch.no_grad():
        cost = config.class_cost * (rejecting[..., None] + change)[:, :, :ordinary]
        cost += box_loss(boxes[:, :, :ordinary, None], targets.boxes[:, None], config.box)
    noisy_matches = targets.noisy_matches.expand(len(boxes), -1, -1)
    matches = torch.cat([match(cost, query_counts, targets.counts), noisy_matches], -1)

    matched, target = matches != UNMATCHED, matches.clamp(min=0)
    true_boxes = targets.boxes[torch.arange(len(targets.boxes), device=boxes.device)[:, None], target]
    if predictions.word_logits is not None:  # They learn the same matches, but have no say in them.
        word_rejecting, word_change = _focal(predictions.word_logits, prompts, targets)
        rejecting, change = rejecting + word_rejecting, change + word_change
    class_losses = config.class_weight * (rejecting + change.gather(-1, target[..., None])[..., 0] * matched)
    box_losses = box_loss(boxes, true_boxes, config.box) * matched
    is_ordinary, is_noisy = predictions.groups == 0, predictions.groups > 0
    return Losses(
        classes=(class_losses * is_ordinary).sum((1, 2)),
        boxes=(box_losses * is_ordinary).sum((1, 2)),
        noisy_classes=(class_losses * is_noisy).sum((1, 2)),
        noisy_boxes=(box_losses * is_noisy).sum((1, 2)),
        depth=config.depth_weight * depth_loss(predictions.depth_probs, targets.depth, model.spatial),
        matches=matches,
    )


def _focal(logits: Tensor, prompts: Prompts, targets: Targets) -> tuple[Tensor, Tensor]:
    """Return each query's loss for rejecting every token, and its (…, targets) change from claiming a target's."""
    probability = logits.sigmoid()
    positive = _ALPHA * (1 - probability).square() * F.softplus(-logits)
    negative = (1 - _ALPHA) * probability.square() * F.softplus(logits)
    return (negative * prompts.is_real[:, None]).sum(-1), (positive - negative) @ targets.tokens.transpose(1, 2).float()
