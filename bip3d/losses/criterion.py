"""Scores a batch's predictions against its targets.

A model-labelled target counts as much as its score: that is its class target, and the weight of its box loss. Inside an
ignore region, no query is taught that the region's class is absent.
"""

from dataclasses import dataclass, field

import torch
import torch.nn.functional as F
from torch import Tensor

from bip3d.geometry.boxes import inside_boxes
from bip3d.geometry.projection import image_boxes
from bip3d.losses.auxiliary import depth_loss, vote_loss
from bip3d.losses.box_distances import area, box_loss, image_box_loss
from bip3d.losses.config import LossConfig
from bip3d.losses.matcher import match
from bip3d.models.config import PADDING, ModelConfig
from bip3d.models.structures import UNMATCHED, ImageBoxes, Predictions, Prompts, Targets, Views

_ALPHA = 0.25  # the focal loss's weight of positives; its γ is 2
_FORBIDDEN = 1000.0  # the cost of matching a padding query, or a 2D query with a box that its view does not show
_IGNORED_MARGIN = 0.1  # metres around an ignore region, since an unsure box is often misplaced too


@dataclass
class Losses:
    """Sums over one micro-batch. They are divided by counts of the global batch, so that its split does not matter."""

    classes: Tensor  # (layers,)
    boxes: Tensor  # (layers,)
    denoising_classes: Tensor  # (layers,)
    denoising_boxes: Tensor  # (layers,)
    matches: Tensor  # (layers, scans, queries), the index of each query's target, or UNMATCHED
    depth: Tensor | None = None  # a scalar
    votes: Tensor | None = None  # a scalar
    image: dict[str, Tensor] = field(default_factory=dict)  # the scalar losses of BrT's 2D queries

    def normalised(self, targets: float, copies: float, views: float, objects: float = 1) -> dict[str, Tensor]:
        """Return each loss by name, divided by its count. `copies` is the number of denoising queries."""
        losses = {
            "class": self.classes.sum() / max(targets, 1),
            "box": self.boxes.sum() / max(targets, 1),
            "denoising_class": self.denoising_classes.sum() / max(copies, 1),
            "denoising_box": self.denoising_boxes.sum() / max(copies, 1),
        }
        if self.depth is not None:
            losses["depth"] = self.depth / views
        if self.votes is not None:
            losses["vote"] = self.votes / max(objects, 1)
        return losses | {name: loss / max(targets, 1) for name, loss in self.image.items()}


def compute_losses(
    predictions: Predictions, views: Views, prompts: Prompts, targets: Targets, model: ModelConfig, config: LossConfig
) -> Losses:
    """Match queries to targets at every layer, and sum all losses. Call it outside autocast, as it needs float32."""
    # 1. Matching.
    boxes = predictions.boxes  # (layers, scans, queries, 9)
    negatives = _negative_tokens(boxes, prompts, targets)
    background, if_matched = _focal_terms(predictions.token_logits, negatives, targets)
    matches = _match_queries(predictions, background, if_matched, targets, config)  # (layers, scans, queries)

    # 2. The class loss of every query, and the box loss of the matched ones.
    if predictions.word_logits is not None:  # The relation head's words learn from the matches, but do not affect them.
        word_background, word_if_matched = _focal_terms(predictions.word_logits, negatives, targets)
        background, if_matched = background + word_background, if_matched + word_if_matched
    class_losses = config.class_weight * (background + _of_own_target(if_matched, matches))
    scans = torch.arange(len(targets.boxes), device=boxes.device)[:, None]
    own = scans, matches.clamp(min=0)
    box_losses = box_loss(boxes, targets.boxes[own], config.box) * (matches != UNMATCHED) * _weights(targets)[own]
    is_object_query, is_denoising = predictions.groups == 0, predictions.groups > 0
    losses = Losses(
        classes=(class_losses * is_object_query).sum((1, 2)),
        boxes=(box_losses * is_object_query).sum((1, 2)),
        denoising_classes=(class_losses * is_denoising).sum((1, 2)),
        denoising_boxes=(box_losses * is_denoising).sum((1, 2)),
        matches=matches,
    )

    # 3. One auxiliary loss for each optional part that the network predicts.
    if predictions.depth_probs is not None:
        losses.depth = config.depth_weight * depth_loss(predictions.depth_probs, targets.depth, model.spatial)
    if predictions.votes is not None:
        assert targets.objects is not None and targets.is_object is not None
        votes = vote_loss(predictions.votes, targets.objects, targets.is_object, targets.scores)
        losses.votes = config.vote_weight * votes
    if predictions.image is not None:
        image_negatives = negatives if predictions.image.paired else prompts.is_real[:, None]
        losses.image = _image_losses(predictions.image, matches, views, image_negatives, targets, config)
    return losses


def _weights(targets: Targets) -> Tensor:
    """Return the (scans, targets) scores of the labels."""
    return torch.ones_like(targets.boxes[..., 0]) if targets.scores is None else targets.scores.targets


@torch.no_grad()
def _negative_tokens(boxes: Tensor, prompts: Prompts, targets: Targets) -> Tensor:
    """Return a mask of the tokens that a query may be taught not to score. It broadcasts to the logits."""
    real = prompts.is_real[:, None]
    if targets.scores is None:
        return real
    inside = inside_boxes(boxes[..., :3], targets.scores.ignored, _IGNORED_MARGIN)  # (layers, scans, queries, regions)
    return real & (inside.float() @ targets.scores.ignored_tokens.float() == 0)


def _focal_terms(logits: Tensor, negatives: Tensor, targets: Targets) -> tuple[Tensor, Tensor]:
    """Split the focal loss of (layers, scans, queries, tokens) logits into two terms, which matching uses too.

    The first, (layers, scans, queries), is a query's loss as background, with every token negative. The second,
    (layers, scans, queries, targets), is what a match with each target adds, as that makes its tokens positive.
    """
    probability = logits.sigmoid()
    positive = _ALPHA * (1 - probability).square() * F.softplus(-logits)
    negative = (1 - _ALPHA) * probability.square() * F.softplus(logits) * negatives
    return negative.sum(-1), (positive - negative) @ (targets.tokens * _weights(targets)[..., None]).transpose(1, 2)


@torch.no_grad()
def _match_queries(
    predictions: Predictions, background: Tensor, if_matched: Tensor, targets: Targets, config: LossConfig
) -> Tensor:
    """Return each query's target. Object queries are matched by cost, and denoising queries bring their targets."""
    boxes, count = predictions.boxes, max(predictions.counts)
    cost = config.class_cost * (background[..., None] + if_matched)[:, :, :count]  # (layers, scans, count, targets)
    cost += box_loss(boxes[:, :, :count, None], targets.boxes[:, None], config.box) * _weights(targets)[:, None]
    cost += _FORBIDDEN * (predictions.groups[:, :count, None] == PADDING)
    denoising = targets.noisy_matches[:, : boxes.shape[2] - count].expand(len(boxes), -1, -1)
    return torch.cat([match(cost, predictions.counts, targets.counts), denoising], -1)


def _of_own_target(values: Tensor, matches: Tensor) -> Tensor:
    """From (..., queries, targets) values, pick the one of each query's target, or 0 if it has none."""
    return values.gather(-1, matches.clamp(min=0)[..., None])[..., 0] * (matches != UNMATCHED)


def _image_losses(
    found: ImageBoxes, matches: Tensor, views: Views, negatives: Tensor, targets: Targets, config: LossConfig
) -> dict[str, Tensor]:
    """Return the losses of BrT's 2D queries, whose targets are the true boxes projected into each query's view.

    A paired 2D query shares the match of its 3D query. Unpaired ones are matched separately.
    """
    view_index, (height, width) = views.by_scan()[0], views.depth.shape[1:]
    in_views = image_boxes(targets.boxes[:, None], views.projections[view_index][:, :, None], height, width)
    own_view = found.views - view_index[:, :1]
    true = in_views.take_along_dim(own_view[..., None, None], 1)  # (scans, queries, targets, 4)
    shown = area(true) > 0
    background, if_matched = _focal_terms(found.token_logits, negatives, targets)
    distances = image_box_loss(found.boxes[..., None, :], true) * _weights(targets)[:, None]
    if not found.paired:
        cost = (config.class_cost * if_matched + distances + _FORBIDDEN * ~shown).detach()
        matches = match(cost, [cost.shape[2]] * cost.shape[1], targets.counts)
    class_loss = (background + _of_own_target(if_matched * shown, matches)).sum()
    return {
        "image_class": config.image_weight * config.class_weight * class_loss,
        "image_box": config.image_weight * _of_own_target(distances * shown, matches).sum(),
    }
