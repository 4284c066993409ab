"""Query proposals: queries that start from observed surfaces, in place of the released design's anchors."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from bip3d.geometry.boxes import distances_between, rotate
from bip3d.models.config import STRIDES, ModelConfig
from bip3d.models.layers.blocks import Embed, Float32Linear
from bip3d.models.layers.cpu import chunked_by_view
from bip3d.models.layers.positions import token_grid
from bip3d.models.structures import PADDING, InitialQueries, Views, Votes

_REACH = 1.4  # spacings, within which votes count for a seed
_SIZE = 0.6  # metres, of a box before training


class QueryProposals(nn.Module):
    """Each of the finest image tokens stands for a surface point, and is a candidate."""

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.config, width = config.seeds, config.width
        if self.config.prefer_objects:
            self.voting = nn.Sequential(nn.Linear(width, width), nn.ReLU(), Float32Linear(width, 4))
            self.outline = Embed(OUTLINE, width)
        self.query = nn.Sequential(nn.Linear(width, width), nn.LayerNorm(width))
        self.shape = Float32Linear(width, 6)
        for parameter in self.shape.parameters():
            nn.init.zeros_(parameter)

    def _vote(self, image: Tensor, depths: Tensor, views: Views) -> Votes:
        """Return each view's, and not yet each scan's."""
        count = depths.shape[1]
        corners = token_grid(views.shapes, image.shape[-1], image.device).pixels[:count]
        rays = rotate(views.rays[:, None], F.pad(corners[:, :2] + STRIDES[0] // 2, (0, 1), value=1))
        points = views.camera_to_world[:, None, :3, 3] + rays * depths[..., None]
        if not self.config.prefer_objects:  # Any fixed order will do that ignores the order of the views.
            return Votes(points, points, 0.01 * (7.3 * points.cumsum(-1).sum(-1) % 1))
        away, aside, up, logits = chunked_by_view(self.voting, count, image[:, :count]).split(1, -1)
        # A token knows how its object lies from its camera, and not from the world's x axis.
        level = away * F.normalize(rays[..., :2], dim=-1, eps=0.1) + aside * views.camera_to_world[:, None, :2, 0]
        return Votes(points, points + torch.cat([level, up], -1), logits[..., 0])

    def forward(self, image: Tensor, depths: Tensor, views: Views) -> tuple[InitialQueries, Votes]:
        """`image` is (views, tokens, width), and `depths` (views, finest tokens) in metres."""
        (index, real_views), count = views.by_scan(), depths.shape[1]
        votes = self._vote(image, depths, views).map(lambda tensor: tensor[index].flatten(1, 2))
        votes.real = real_views.repeat_interleave(count, 1)
        chosen, real = choose_seeds(votes, self.config.count, self.config.spacing)
        tokens = image[index.gather(1, chosen // count), chosen % count]
        query = self.query(tokens if self.config.features else torch.ones_like(tokens))
        centres = votes.centres.detach().take_along_dim(chosen[..., None], 1)
        if self.config.prefer_objects:
            centres, outline = pool_votes(votes, centres, _REACH * self.config.spacing)
            query = query + self.outline(outline)
        size, angles = self.shape(query).split(3, -1)
        boxes = torch.cat([centres, size + math.log(_SIZE), angles], -1)
        return InitialQueries(query, boxes, torch.where(real, 0, PADDING), (chosen.shape[1],) * len(chosen)), votes


_SHORTLIST = 6  # candidates for each seed, which are compared in pairs
_FAR = 1.0  # metres; a candidate this far from every better one counts as alone
OUTLINE = 11  # see `pool_votes`


@torch.no_grad()
def choose_seeds(votes: Votes, count: int, spacing: float) -> tuple[Tensor, Tensor]:
    """Return up to `count` candidates of each scan, and which are seeds: those with no better one within `spacing`.

    A candidate's merit is its probability times its distance from the nearest better one. With equal probabilities,
    that spreads the seeds much as farthest-point sampling would, without a step for each.
    """
    # Only the best of each cell goes on, so that a place counts once however many views show it.
    scores, order = _scores(votes).sort(descending=True, stable=True)
    x, y, z = (votes.centres / spacing).floor().long().unbind(-1)
    cells, ranks = ((x << 40) + (y << 20) + z).gather(1, order).sort(stable=True)
    repeats = F.pad(cells[:, 1:] == cells[:, :-1], (1, 0))
    repeats = torch.empty_like(repeats).scatter_(1, ranks, repeats)
    shortlist = repeats.to(torch.uint8).argsort(stable=True)[:, : _SHORTLIST * count]
    scores, order = scores.masked_fill(repeats, -torch.inf).gather(1, shortlist), order.gather(1, shortlist)

    centres = votes.centres.take_along_dim(order[..., None], 1)
    rank = torch.arange(order.shape[1], device=order.device)
    gaps = distances_between(centres, centres).masked_fill_(rank >= rank[:, None], _FAR + spacing).amin(-1)
    merits, best = (scores + gaps.log()).masked_fill(gaps < spacing, -torch.inf).topk(min(count, len(rank)))
    return order.gather(1, best), merits != -torch.inf


@torch.no_grad()
def pool_votes(votes: Votes, centres: Tensor, radius: float) -> tuple[Tensor, Tensor]:
    """Return the mean of the votes near each of the (scans, n, 3) centres, and an outline of the points that cast them.

    The outline is (scans, n, 11) numbers of about unit size: the points' place, extent, heading and probability.
    """
    points, ends = votes.points, votes.centres
    squares = (points[..., None] * points[..., None, :]).flatten(-2)
    values = torch.cat([ends, points, squares, votes.logits.sigmoid()[..., None]], -1)
    # A vote weighs its probability times exp(−distance² / radius²). As attention, that needs no seeds × votes tensor.
    keys = torch.cat([2 * ends, (radius**2 * _scores(votes).clamp(min=-1e9) - ends.square().sum(-1))[..., None]], -1)
    query, keys = (F.pad(x, (0, values.shape[-1] - 4)) for x in (F.pad(centres, (0, 1), value=1), keys))
    with torch.autocast(points.device.type, enabled=False):
        pooled = F.scaled_dot_product_attention(query[:, None], keys[:, None], values[:, None], scale=radius**-2)[:, 0]
    centres, mean, squares, probability = pooled.split([3, 3, 9, 1], -1)
    spread = squares.unflatten(-1, (3, 3)) - mean[..., None] * mean[..., None, :]
    extent = (spread.diagonal(0, -1, -2).clamp(min=0) + 0.005).sqrt()
    xx, xy, yy = extent[..., 0] ** 2, spread[..., 0, 1], extent[..., 1] ** 2
    level = torch.stack([2 * (xx - yy) / (xx + yy), 4 * xy / (xx + yy), 3 * (xx + yy).sqrt() - 1], -1)
    outline = 3 * (mean - centres), 2 * mean[..., 2:] - 1, 4 * extent - 1, level, 4 * probability - 2
    return centres, torch.cat(outline, -1)


def _scores(votes: Votes) -> Tensor:
    scores = F.logsigmoid(votes.logits)
    return scores if votes.real is None else scores.masked_fill(~votes.real, -torch.inf)
