"""Scores a batch's predictions against its targets."""

from dataclasses import dataclass, field

import torch
import torch.nn.functional as F
from torch import Tensor

from bip3d.geometry.projection import image_boxes
from bip3d.losses.auxiliary import depth_loss, vote_loss
from bip3d.losses.box_distances import area, box_loss, image_box_loss
from bip3d.losses.config import LossConfig
from bip3d.losses.matcher import match
from bip3d.models.config import ModelConfig
from bip3d.models.structures import PADDING, UNMATCHED, ImageBoxes, Predictions, Prompts, Targets, Views

_ALPHA = 0.25  # focal loss; γ is 2
_BARRED = 1000.0  # the cost of matching padding, or a 2D query with a box that its view does not show


@dataclass
class Losses:
    """Sums over the batch, for the trainer to divide by counts of the global batch."""

    classes: Tensor  # (layers,), to divide by targets
    boxes: Tensor  # (layers,), to divide by targets
    noisy_classes: Tensor  # (layers,), to divide by noisy copies
    noisy_boxes: Tensor  # (layers,), to divide by noisy copies
    matches: Tensor  # (layers, scans, queries)
    depth: Tensor | None = None  # (), to divide by views
    votes: Tensor | None = None  # (), to divide by objects
    others: dict[str, Tensor] = field(default_factory=dict)  # each (), to divide by targets

    def normalised(self, targets: float, copies: float, views: float, objects: float = 1) -> dict[str, Tensor]:
        return {
            "class": self.classes.sum() / max(targets, 1),
            "box": self.boxes.sum() / max(targets, 1),
            "denoising_class": self.noisy_classes.sum() / max(copies, 1),
            "denoising_box": self.noisy_boxes.sum() / max(copies, 1),
            **({} if self.depth is None else {"depth": self.depth / views}),
            **({} if self.votes is None else {"vote": self.votes / max(objects, 1)}),
            **{name: loss / max(targets, 1) for name, loss in self.others.items()},
        }


def compute_losses(
    predictions: Predictions, views: Views, prompts: Prompts, targets: Targets, model: ModelConfig, config: LossConfig
) -> Losses:
    """Call this outside autocast."""
    boxes, (rejecting, change) = predictions.boxes, _focal(predictions.token_logits, prompts, targets)

    ordinary = max(predictions.counts)
    with torch.no_grad():
        cost = config.class_cost * (rejecting[..., None] + change)[:, :, :ordinary]
        cost += box_loss(boxes[:, :, :ordinary, None], targets.boxes[:, None], config.box)
        cost += _BARRED * (predictions.groups[:, :ordinary, None] == PADDING)
    noisy_matches = targets.noisy_matches[:, : boxes.shape[2] - ordinary].expand(len(boxes), -1, -1)
    matches = torch.cat([match(cost, predictions.counts, targets.counts), noisy_matches], -1)

    true_boxes = targets.boxes[torch.arange(len(targets.boxes), device=boxes.device)[:, None], matches.clamp(min=0)]
    if predictions.word_logits is not None:  # They learn the same matches, but have no say in them.
        word_rejecting, word_change = _focal(predictions.word_logits, prompts, targets)
        rejecting, change = rejecting + word_rejecting, change + word_change
    class_losses = config.class_weight * (rejecting + _at(change, matches))
    box_losses = box_loss(boxes, true_boxes, config.box) * (matches != UNMATCHED)
    is_ordinary, is_noisy = predictions.groups == 0, predictions.groups > 0
    losses = Losses(
        classes=(class_losses * is_ordinary).sum((1, 2)),
        boxes=(box_losses * is_ordinary).sum((1, 2)),
        noisy_classes=(class_losses * is_noisy).sum((1, 2)),
        noisy_boxes=(box_losses * is_noisy).sum((1, 2)),
        matches=matches,
    )
    if predictions.depth_probs is not None:
        losses.depth = config.depth_weight * depth_loss(predictions.depth_probs, targets.depth, model.spatial)
    if predictions.votes is not None:
        assert targets.objects is not None and targets.is_object is not None
        losses.votes = config.vote_weight * vote_loss(predictions.votes, targets.objects, targets.is_object)
    if predictions.image is not None:
        losses.others |= _image_losses(predictions.image, matches, views, prompts, targets, config)
    return losses


def _image_losses(
    found: ImageBoxes, matches: Tensor, views: Views, prompts: Prompts, targets: Targets, config: LossConfig
) -> dict[str, Tensor]:
    """A 2D query's target is a true box as that query's view sees it. Paired queries take the 3D ones' `matches`."""
    index, height, width = views.by_scan()[0], *views.depth.shape[1:]
    in_views = image_boxes(targets.boxes[:, None], views.projections[index][:, :, None], height, width)
    true = in_views.take_along_dim((found.views - index[:, :1])[..., None, None], 1)  # (scans, queries, targets, 4)
    shown, (rejecting, change) = area(true) > 0, _focal(found.token_logits, prompts, targets)
    distances = image_box_loss(found.boxes[..., None, :], true)
    if not found.paired:
        cost = (config.class_cost * change + distances + _BARRED * ~shown).detach()
        matches = match(cost, [cost.shape[2]] * cost.shape[1], targets.counts)
    return {
        "image_class": config.image_weight * config.class_weight * (rejecting + _at(change * shown, matches)).sum(),
        "image_box": config.image_weight * _at(distances * shown, matches).sum(),
    }


def _at(values: Tensor, matches: Tensor) -> Tensor:
    """Pick each query's own from (..., queries, targets) values, or 0 if it has no target."""
    return values.gather(-1, matches.clamp(min=0)[..., None])[..., 0] * (matches != UNMATCHED)


def _focal(logits: Tensor, prompts: Prompts, targets: Targets) -> tuple[Tensor, Tensor]:
    """Return each query's loss for rejecting every token, and its (…, targets) change from claiming a target's."""
    probability = logits.sigmoid()
    positive = _ALPHA * (1 - probability).square() * F.softplus(-logits)
    negative = (1 - _ALPHA) * probability.square() * F.softplus(logits)
    return (negative * prompts.is_real[:, None]).sum(-1), (positive - negative) @ targets.tokens.transpose(1, 2).float()
