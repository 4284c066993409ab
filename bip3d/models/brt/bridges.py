"""The two bridges between points and images: point-to-patch aggregation, and queries conditioned on proposals."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from bip3d.geometry.boxes import distances_between, rotate
from bip3d.geometry.projection import NEAR, image_shares, project, project_visible
from bip3d.models.brt.point_encoder import SetAbstraction, grouped, nearest
from bip3d.models.config import PATCH, BridgedConfig
from bip3d.models.layers.blocks import Float32Linear
from bip3d.models.structures import Views


class Sightings(NamedTuple):
    """Of each scan's point tokens, in each of its views. All are (scans, points, views)."""

    patches: Tensor  # positions among the scan's patches, whose views stand one after another
    seen: Tensor  # false where the point is hidden or out of view, and for padding


def sightings(points: Tensor, views: Views) -> Sightings:
    (index, real), (height, width) = views.by_scan(), views.depth.shape[1:]
    pixels, seen = project_visible(points[:, None], views.projections[index], views.depth[index])
    column, row = (pixels // PATCH).unbind(-1)
    view = torch.arange(index.shape[1], device=index.device)[:, None]
    patches = (view * (height // PATCH) + row) * (width // PATCH) + column
    return Sightings(patches.mT, (seen & real[..., None]).mT)


class PointToPatch(nn.Module):
    """An MLP of the patch that a point falls in, averaged over the views that see it."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.mlp = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, width), nn.ReLU(), nn.Linear(width, width))

    def forward(self, patches: Tensor, found: Sightings) -> Tensor:
        weights = found.seen / found.seen.sum(-1, keepdim=True).clamp(min=1)
        return (grouped(self.mlp(patches), found.patches) * weights[..., None]).sum(2)


class Voting(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.mlp = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, width), nn.ReLU(), Float32Linear(width, 4))

    def forward(self, tokens: Tensor, points: Tensor) -> tuple[Tensor, Tensor]:
        """Return the centre that each point votes for, and its logit of lying on an object."""
        output = self.mlp(tokens)
        return points + output[..., :3], output[..., 3]


@torch.no_grad()
def choose_proposals(votes: Tensor, logits: Tensor, count: int, radius: float) -> Tensor:
    """Return the (scans, count) best tokens. One whose vote lies within `radius` of a better one's comes last."""
    beaten = ((distances_between(votes, votes) < radius) & (logits[:, None] > logits[..., None])).any(-1)
    return (logits - 1000 * beaten).topk(count).indices


@torch.no_grad()
def best_views(centres: Tensor, seen: Tensor, views: Views) -> tuple[Tensor, Tensor]:
    """Return the view that has each of the (scans, n, 3) centres most in its middle, and its u and v there.

    Views come first that have `seen`, (scans, n, views), the point which proposed it.
    """
    index, real = views.by_scan()
    pixels, depths = project(views.projections[index], centres[:, None])
    shares = image_shares(pixels, *views.depth.shape[1:]).clamp(-0.5, 1.5)
    merit = 2 * seen.mT - (shares - 0.5).norm(dim=-1) - 2 * (depths < NEAR) - 10 * ~real[..., None]
    best = merit.argmax(1)
    return index.gather(1, best), shares.take_along_dim(best[:, None, :, None], 1)[:, 0]


def sight_lines(view: Tensor, shares: Tensor, views: Views) -> Tensor:
    """Return (..., 8): u and v, then the camera's place and the pixel's direction, which tell views apart."""
    height, width = views.depth.shape[1:]
    u, v = shares.unbind(-1)
    rays = rotate(views.rays[view], torch.stack([u * width - 0.5, v * height - 0.5, torch.ones_like(u)], -1))
    return torch.cat([4 * shares - 2, views.camera_to_world[view, :3, 3], 2 * rays], -1)


class PairedQueries(nn.Module):
    """What the 3D and the 2D queries start from, but for the embeddings of their places."""

    def __init__(self, config: BridgedConfig) -> None:
        super().__init__()
        self.config = config
        self.cluster = SetAbstraction(config.width, config.width, radius=1.0)
        self.table = nn.Embedding(config.proposals * (1 if config.conditional_queries else 2), config.width)
        nn.init.normal_(self.table.weight, std=0.2)

    def forward(self, tokens: Tensor, points: Tensor, votes: Tensor, centres: Tensor) -> tuple[Tensor, Tensor]:
        """A 3D query also pools the tokens that voted for its centre, as in VoteNet."""
        index = nearest(centres, votes, self.config.neighbours, 2 * self.config.proposal_radius)
        pooled = self.cluster(grouped(points, index) - centres[:, :, None], tokens, index)
        table = self.table(torch.arange(self.table.num_embeddings, device=tokens.device))
        return pooled + table[: centres.shape[1]], table[-centres.shape[1] :].expand_as(pooled)
