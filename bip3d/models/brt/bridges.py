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


class ProjectedPoints(NamedTuple):
    """Where each point token falls in each view of its scan. Both tensors are (scans, points, views)."""

    patches: Tensor  # indices into the scan's patches, which are numbered view after view
    visible: Tensor  # false where the point is hidden or out of view, and for padding


def project_to_patches(points: Tensor, views: Views) -> ProjectedPoints:
    """Project (scans, points, 3) world points into their scans' views."""
    (index, real), (height, width) = views.by_scan(), views.depth.shape[1:]
    pixels, visible = project_visible(points[:, None], views.projections[index], views.depth[index])
    column, row = (pixels // PATCH).unbind(-1)
    view = torch.arange(index.shape[1], device=index.device)[:, None]
    patches = (view * (height // PATCH) + row) * (width // PATCH) + column
    return ProjectedPoints(patches.mT, (visible & real[..., None]).mT)


class PointToPatch(nn.Module):
    """Gives each point an MLP of the image patch that it falls in, averaged over the views that see it."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.mlp = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, width), nn.ReLU(), nn.Linear(width, width))

    def forward(self, patches: Tensor, projected: ProjectedPoints) -> Tensor:
        weights = projected.visible / projected.visible.sum(-1, keepdim=True).clamp(min=1)
        return (grouped(self.mlp(patches), projected.patches) * weights[..., None]).sum(2)


class Voting(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.mlp = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, width), nn.ReLU(), Float32Linear(width, 4))

    def forward(self, tokens: Tensor, points: Tensor) -> tuple[Tensor, Tensor]:
        """Return the (scans, points, 3) world-frame centre that each point votes for, and its objectness logit."""
        output = self.mlp(tokens)
        return points + output[..., :3], output[..., 3]


@torch.no_grad()
def choose_proposals(votes: Tensor, logits: Tensor, count: int, radius: float) -> Tensor:
    """Return the (scans, count) indices of the best votes. A vote within `radius` of a better one ranks last."""
    suppressed = ((distances_between(votes, votes) < radius) & (logits[:, None] > logits[..., None])).any(-1)
    return (logits - 1000 * suppressed).topk(count).indices


@torch.no_grad()
def best_views(centres: Tensor, visible: Tensor, views: Views) -> tuple[Tensor, Tensor]:
    """Choose a view for each of the (scans, n, 3) centres. Return its index, and the centre's u and v in it.

    The view that shows the centre nearest the middle of its image wins. Views that see the point which cast the vote,
    as `visible` (scans, n, views) says, come before all others.
    """
    index, real = views.by_scan()
    pixels, depths = project(views.projections[index], centres[:, None])
    uv = image_shares(pixels, *views.depth.shape[1:]).clamp(-0.5, 1.5)
    merit = 2 * visible.mT - (uv - 0.5).norm(dim=-1) - 2 * (depths < NEAR) - 10 * ~real[..., None]
    best = merit.argmax(1)
    return index.gather(1, best), uv.take_along_dim(best[:, None, :, None], 1)[:, 0]


class PairedQueries(nn.Module):
    """The initial 3D and 2D queries, before their position embeddings are added."""

    def __init__(self, config: BridgedConfig) -> None:
        super().__init__()
        self.config = config
        self.cluster = SetAbstraction(config.width, config.width, radius=1.0)
        self.table = nn.Embedding(config.proposals * (1 if config.conditional_queries else 2), config.width)
        nn.init.normal_(self.table.weight, std=0.2)

    def forward(self, tokens: Tensor, points: Tensor, votes: Tensor, centres: Tensor) -> tuple[Tensor, Tensor]:
        """Return the 3D and the 2D queries, each (scans, K, width).

        Both take a learned embedding. As in VoteNet, a 3D query also pools the tokens that voted near its centre.
        """
        index = nearest(centres, votes, self.config.neighbours, 2 * self.config.proposal_radius)
        pooled = self.cluster(grouped(points, index) - centres[:, :, None], tokens, index)
        table = self.table(torch.arange(self.table.num_embeddings, device=tokens.device))
        return pooled + table[: centres.shape[1]], table[-centres.shape[1] :].expand_as(pooled)


def ray_features(view: Tensor, uv: Tensor, views: Views) -> Tensor:
    """Return (..., 8) numbers for a pixel's ray: u and v, and the camera's position and the direction in the world."""
    height, width = views.depth.shape[1:]
    u, v = uv.unbind(-1)
    rays = rotate(views.rays[view], torch.stack([u * width - 0.5, v * height - 0.5, torch.ones_like(u)], -1))
    return torch.cat([4 * uv - 2, views.camera_to_world[view, :3, 3], 2 * rays], -1)


def patch_ray_features(view_index: Tensor, views: Views) -> Tensor:
    """Return the (scans, views, patches, 8) `ray_features` of the patches' centres, for a (scans, views) index."""
    height, width = views.depth.shape[1:]
    rows, columns = (
        torch.arange(0, size, PATCH, device=view_index.device) + (PATCH - 1) / 2 for size in (height, width)
    )
    uv = image_shares(torch.cartesian_prod(rows, columns).flip(-1), height, width)
    view = view_index[..., None].expand(-1, -1, len(uv))
    return ray_features(view, uv.expand(*view.shape, 2), views)
