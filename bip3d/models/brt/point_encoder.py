"""The point encoder: a point cloud is drawn from the depth maps, and PointNet++ turns it into tokens."""

from itertools import accumulate, pairwise

import torch
from scipy.spatial import KDTree
from torch import Tensor, nn

from bip3d.geometry.boxes import distances_between, rotate
from bip3d.models.config import BridgedConfig
from bip3d.models.layers.blocks import Float32Linear
from bip3d.models.structures import Views

_CELL = 0.02  # metres; with 16 bits for each axis, the grid spans 1.3 km
_GOLDEN = 0.6180339887498949


class PointEncoder(nn.Module):
    def __init__(self, config: BridgedConfig) -> None:
        super().__init__()
        self.config, width = config, config.point_width
        widths = [0, width // 2, *[width] * (len(config.centres) - 1)]
        self.down = nn.ModuleList(
            SetAbstraction(*pair, config.radius * 2**level) for level, pair in enumerate(pairwise(widths))
        )
        self.height = Float32Linear(1, widths[1])
        self.up = nn.ModuleList(
            nn.Sequential(nn.Linear(2 * width, width), nn.ReLU(), nn.Linear(width, width), nn.LayerNorm(width))
            for _ in config.centres[2:]
        )
        self.output = nn.Linear(width, config.width)

    def forward(self, views: Views) -> tuple[Tensor, Tensor]:
        """Return the (scans, tokens, width) point tokens, and their (scans, tokens, 3) world positions in metres."""
        # The first level's centres and neighbours are found scan by scan, because the clouds differ in size.
        config, chosen, offsets = self.config, [], []
        for first, last in pairwise(accumulate(views.counts, initial=0)):
            cloud = point_cloud(views, first, last, config.image_points if last - first == 1 else config.scan_points)
            centres = evenly_spread(cloud, config.centres[0])
            chosen.append(centres)
            offsets.append(cloud[neighbours(centres, cloud, config.neighbours, config.radius)] - centres[:, None])

        # Set abstraction, from fine to coarse. Each level's centres are a prefix of those of the level before.
        positions = [torch.stack(chosen)[:, :count] for count in config.centres]
        levels = [self.down[0](torch.stack(offsets)) + self.height(positions[0][..., 2:] - 1)]
        for level, (points, centres) in enumerate(pairwise(positions), start=1):
            index = nearest(centres, points, config.neighbours, config.radius * 2**level)
            levels.append(self.down[level](grouped(points, index) - centres[:, :, None], levels[-1], index))

        # Feature propagation, back to the second level: each point interpolates its three nearest coarser points.
        tokens = levels.pop()
        for layer, (coarse, fine) in zip(self.up, pairwise(positions[:0:-1]), strict=True):
            index = nearest(fine, coarse, 3, torch.inf)
            weights = 1 / ((grouped(coarse, index) - fine[:, :, None]).norm(dim=-1, keepdim=True) + 0.05)
            interpolated = (grouped(tokens, index) * weights).sum(2) / weights.sum(2)
            skipped = levels.pop()
            tokens = skipped + layer(torch.cat([interpolated, skipped], -1))
        return self.output(tokens), positions[1]


class SetAbstraction(nn.Module):
    """PointNet++'s layer: an MLP of each neighbour's offset and features, then the maximum over the neighbours."""

    def __init__(self, inputs: int, width: int, radius: float) -> None:
        super().__init__()
        self.radius = radius
        self.offset, self.feature = Float32Linear(3, width), nn.Linear(inputs, width, bias=False) if inputs else None
        self.mlp, self.norm = nn.Sequential(nn.ReLU(inplace=True), nn.Linear(width, width)), nn.LayerNorm(width)
        nn.init.normal_(self.offset.weight, std=1.5)  # Large, so that the features do not drown the offsets.

    def forward(self, offsets: Tensor, features: Tensor | None = None, index: Tensor | None = None) -> Tensor:
        """`offsets` are (scans, centres, k, 3) in metres. `index` finds those points in (scans, n, inputs) features."""
        hidden = self.offset(offsets / self.radius)
        if self.feature is not None and index is not None:
            hidden = hidden + grouped(self.feature(features), index)
        return self.norm(self.mlp(hidden).max(2).values)


def point_cloud(views: Views, first: int, last: int, count: int) -> Tensor:
    """Return (count, 3) world points in metres, spread over the measured pixels of the views `first` to `last − 1`.

    If there are fewer such pixels than `count`, some are repeated.
    """
    _, height, width = views.depth.shape
    depth = views.depth[first:last].flatten()
    measured = (depth > 0).cumsum(0)
    ranks = (torch.arange(count, device=depth.device) + _jitter(count, depth.device)) * measured[-1] / count
    pixel = torch.searchsorted(measured, ranks.long(), right=True).clamp(max=len(depth) - 1)
    view, row, column = first + pixel // (height * width), pixel // width % height, pixel % width
    rays = rotate(views.rays[view], torch.stack([column, row, torch.ones_like(row)], -1))
    return views.camera_to_world[view, :3, 3] + rays * depth[pixel, None]


def evenly_spread(points: Tensor, count: int) -> Tensor:
    """Choose `count` of (n, 3) points, in an order such that every prefix covers the cloud evenly.

    This replaces farthest-point sampling, which needs a sequential step for each point. The points are sorted along a
    Z-order curve, which walks an octree. A point ranks by the size of the largest octree cell in which it is the first.
    """
    bits = ((points - points.amin(0)) / _CELL).long().clamp(0, 0xFFFF)
    for shift, mask in ((16, 0xFF0000FF), (8, 0xF00F00F00F), (4, 0xC30C30C30C3), (2, 0x249249249249)):
        bits = (bits | bits << shift) & mask  # This leaves two zeros after each bit, for the other axes.
    codes, order = (bits[:, 0] << 2 | bits[:, 1] << 1 | bits[:, 2]).sort(stable=True)
    cell_sizes = torch.frexp((codes ^ codes.roll(1)).double()).exponent  # the highest bit that differs from the last
    return points[order[(cell_sizes + _jitter(len(codes), codes.device)).topk(count).indices]]


def nearest(centres: Tensor, points: Tensor, count: int, radius: float) -> Tensor:
    """Find `neighbours` in each scan of a batch, and return (scans, centres, count) indices."""
    return torch.stack([neighbours(*pair, count, radius) for pair in zip(centres, points, strict=True)])


@torch.no_grad()
def neighbours(centres: Tensor, points: Tensor, count: int, radius: float) -> Tensor:
    """Return the (centres, count) indices of the nearest (n, 3) points. The nearest replaces any beyond `radius`."""
    if points.is_cpu:  # NaN is replaced, so that a diverged model reaches the trainer's check of the loss.
        tree = KDTree(points.nan_to_num(0, 0, 0).numpy(), balanced_tree=False)
        distances, found = map(torch.from_numpy, tree.query(centres.nan_to_num(0, 0, 0).numpy(), range(1, count + 1)))
    else:
        distances, found = distances_between(centres, points).topk(count, largest=False)
    return torch.where(distances <= radius, found, found[:, :1])


def grouped(features: Tensor, index: Tensor) -> Tensor:
    """Gather (scans, n, width) features by (scans, centres, k) indices, into (scans, centres, k, width)."""
    rows = index + features.shape[1] * torch.arange(len(index), device=index.device)[:, None, None]
    return features.flatten(0, 1).index_select(0, rows.flatten()).view(*index.shape, -1)


def _jitter(count: int, device: torch.device) -> Tensor:
    """Return numbers in 0–1 that look random. They are fixed, so that a scan always gives the same answer."""
    return torch.arange(count, device=device, dtype=torch.float64) * _GOLDEN % 1
