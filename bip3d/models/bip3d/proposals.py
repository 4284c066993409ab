"""Query proposals: queries that start from observed surfaces, in place of the released design's anchors."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from bip3d.geometry.boxes import distances_between, rotate
from bip3d.models.config import PADDING, STRIDES, ModelConfig
from bip3d.models.layers.blocks import Embed, Float32Linear
from bip3d.models.layers.cpu import chunked_by_view
from bip3d.models.layers.positions import token_grid
from bip3d.models.structures import InitialQueries, Views, Votes

_POOLING_RADIUS = 1.4  # in spacings; votes within about this distance of a proposal are pooled into it
_INITIAL_SIZE = 0.6  # metres, the edge of a proposal's box before training
_SHORTLIST = 6  # candidates for each proposal; only these are compared in pairs
_FAR = 1.0  # metres; a greater distance from every better candidate adds no further merit
_OUTLINE = 11  # numbers that describe a cluster; see `pool_votes`


class QueryProposals(nn.Module):
    """Lifts the finest image tokens to surface points, lets them vote for object centres, and clusters the votes."""

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.config, width = config.seeds, config.width
        if self.config.prefer_objects:
            self.voting = nn.Sequential(nn.Linear(width, width), nn.ReLU(), Float32Linear(width, 4))
            self.outline = Embed(_OUTLINE, width)
        self.query = nn.Sequential(nn.Linear(width, width), nn.LayerNorm(width))
        self.shape = Float32Linear(width, 6)  # log sizes and angles
        for parameter in self.shape.parameters():
            nn.init.zeros_(parameter)

    def forward(self, image: Tensor, depths: Tensor, views: Views) -> tuple[InitialQueries, Votes]:
        """`image` is (views, tokens, width), and `depths` is (views, finest tokens) in metres."""
        (view_index, real_views), per_view = views.by_scan(), depths.shape[1]
        votes = self._vote(image, depths, views).map(lambda tensor: tensor[view_index].flatten(1, 2))  # by scan
        votes.real = real_views.repeat_interleave(per_view, 1)

        chosen, real = choose_proposals(votes, self.config.count, self.config.spacing)  # (scans, queries)
        tokens = image[view_index.gather(1, chosen // per_view), chosen % per_view]
        query = self.query(tokens if self.config.features else torch.ones_like(tokens))
        centres = _points_at(votes.centres.detach(), chosen)
        if self.config.prefer_objects:
            centres, outline = pool_votes(votes, centres, _POOLING_RADIUS * self.config.spacing)
            query = query + self.outline(outline)

        size, angles = self.shape(query).split(3, -1)
        boxes = torch.cat([centres, size + math.log(_INITIAL_SIZE), angles], -1)
        return InitialQueries(query, boxes, torch.where(real, 0, PADDING), (chosen.shape[1],) * len(chosen)), votes

    def _vote(self, image: Tensor, depths: Tensor, views: Views) -> Votes:
        """Return the votes of the finest tokens. Their first axis still runs over views, not over scans."""
        count = depths.shape[1]
        corners = token_grid(views.shapes, image.shape[-1], image.device).pixels[:count]
        rays = rotate(views.rays[:, None], F.pad(corners[:, :2] + STRIDES[0] // 2, (0, 1), value=1))
        points = views.camera_to_world[:, None, :3, 3] + rays * depths[..., None]
        if not self.config.prefer_objects:
            # Each point stands for itself. A hash of its position ranks it, so the order of the views does not matter.
            return Votes(points, points, 0.01 * (7.3 * points.cumsum(-1).sum(-1) % 1))
        # Offsets are predicted relative to the camera, because an image token cannot know the world's x and y axes.
        away, aside, up, logits = chunked_by_view(self.voting, count * image.shape[-1], image[:, :count]).split(1, -1)
        horizontal = away * F.normalize(rays[..., :2], dim=-1, eps=0.1) + aside * views.camera_to_world[:, None, :2, 0]
        return Votes(points, points + torch.cat([horizontal, up], -1), logits[..., 0])


@torch.no_grad()
def choose_proposals(votes: Votes, count: int, spacing: float) -> tuple[Tensor, Tensor]:
    """Return the (scans, up to `count`) indices of the chosen votes, and a mask that is false for padding.

    A vote is dropped if a more confident one lies within `spacing`. The others rank by their probability times their
    distance from the nearest more confident one. With equal probabilities that spreads the proposals much as
    farthest-point sampling would, but without a sequential step for each proposal.
    """
    # Keep only the best vote of each grid cell, so that a place counts once however many views show it.
    scores, order = _log_probabilities(votes).sort(descending=True, stable=True)
    x, y, z = (votes.centres / spacing).floor().long().unbind(-1)
    cells, ranks = (x * 2**40 + y * 2**20 + z).gather(1, order).sort(stable=True)
    repeats = F.pad(cells[:, 1:] == cells[:, :-1], (1, 0))
    repeats = torch.empty_like(repeats).scatter_(1, ranks, repeats)
    shortlist = repeats.int().argsort(stable=True)[:, : _SHORTLIST * count]
    scores, order = scores.masked_fill(repeats, -torch.inf).gather(1, shortlist), order.gather(1, shortlist)

    # `gaps` is the distance from each candidate to the nearest better one.
    centres = _points_at(votes.centres, order)
    rank = torch.arange(order.shape[1], device=order.device)
    gaps = distances_between(centres, centres).masked_fill_(rank >= rank[:, None], _FAR + spacing).amin(-1)
    merits, best = (
        (scores + gaps.log()).masked_fill(gaps < spacing, -torch.inf).topk(torch.sym_min(count, rank.shape[0]))
    )
    return order.gather(1, best), merits != -torch.inf


@torch.no_grad()
def pool_votes(votes: Votes, centres: Tensor, radius: float) -> tuple[Tensor, Tensor]:
    """Cluster the votes around (scans, n, 3) world-frame centres. Return each cluster's mean vote and its outline.

    The outline is (scans, n, 11) numbers, scaled to about unit size, that describe the points which cast the votes:
    their offset from the centre, their height, their extent, their heading and their probability.
    """
    # The moments below are small differences of large numbers. In float32, two CPU runtimes disagree on them by 1e-3.
    dtype = torch.float64 if centres.is_cpu else torch.float32
    points, voted, centres = (x.to(dtype) for x in (votes.points, votes.centres, centres))
    squares = (points[..., None] * points[..., None, :]).flatten(-2)
    values = torch.cat([voted, points, squares, votes.logits.sigmoid()[..., None]], -1)
    # A vote's weight is its probability times exp(−distance² / radius²). Expanding the square turns that weighted mean
    # into attention, whose fused kernel needs no tensor of proposals × votes.
    bias = radius**2 * _log_probabilities(votes).clamp(min=-1e9) - voted.square().sum(-1)
    keys = torch.cat([2 * voted, bias[..., None]], -1)
    query, keys = (F.pad(x, (0, values.shape[-1] - 4)) for x in (F.pad(centres, (0, 1), value=1), keys))
    with torch.autocast(points.device.type, enabled=False):
        pooled = F.scaled_dot_product_attention(query[:, None], keys[:, None], values[:, None], scale=radius**-2)[:, 0]

    centres, mean, squares, probability = pooled.split([3, 3, 9, 1], -1)
    covariance = squares.unflatten(-1, (3, 3)) - mean[..., None] * mean[..., None, :]
    extent = (covariance.diagonal(0, -1, -2).clamp(min=0) + 0.005).sqrt()
    xx, xy, yy = extent[..., 0] ** 2, covariance[..., 0, 1], extent[..., 1] ** 2
    heading = torch.stack([2 * (xx - yy) / (xx + yy), 4 * xy / (xx + yy), 3 * (xx + yy).sqrt() - 1], -1)
    outline = 3 * (mean - centres), 2 * mean[..., 2:] - 1, 4 * extent - 1, heading, 4 * probability - 2
    return centres.float(), torch.cat(outline, -1).float()


def _points_at(points: Tensor, indices: Tensor) -> Tensor:
    """`take_along_dim` would fix the number of points in an exported graph."""
    return points.gather(1, indices[..., None].expand(-1, -1, 3))


def _log_probabilities(votes: Votes) -> Tensor:
    scores = F.logsigmoid(votes.logits)
    return scores if votes.real is None else scores.masked_fill(~votes.real, -torch.inf)
