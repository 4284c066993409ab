"""Queries that start from the surfaces that the views show, in place of the released design's anchors."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from bip3d.geometry.boxes import rotate
from bip3d.models.ballots import OUTLINE, choose_seeds, pool_votes
from bip3d.models.config import STRIDES, ModelConfig
from bip3d.models.inputs import PADDING, Starts, Views, Votes
from bip3d.models.layers import Embed, Float32Linear
from bip3d.models.passes import by_views
from bip3d.models.positions import token_grid

_REACH = 1.4  # spacings, within which votes count for a seed
_SIZE = 0.6  # metres, of a box before training


class Seeding(nn.Module):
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
        away, aside, up, logits = by_views(self.voting, count, image[:, :count]).split(1, -1)
        # A token knows how its object lies from its camera, and not from the world's x axis.
        level = away * F.normalize(rays[..., :2], dim=-1, eps=0.1) + aside * views.camera_to_world[:, None, :2, 0]
        return Votes(points, points + torch.cat([level, up], -1), logits[..., 0])

    def forward(self, image: Tensor, depths: Tensor, views: Views) -> tuple[Starts, Votes]:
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
        return Starts(query, boxes, torch.where(real, 0, PADDING), (chosen.shape[1],) * len(chosen)), votes
