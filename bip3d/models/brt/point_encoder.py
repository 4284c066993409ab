"""PointNet++: set abstraction down to ever fewer points, then back up to the second level, whose points are tokens."""

from itertools import accumulate, pairwise

import torch
from torch import Tensor, nn

from bip3d.models.brt.cloud import evenly_spread, neighbours, point_cloud
from bip3d.models.config import BridgedConfig
from bip3d.models.inputs import Views
from bip3d.models.layers import Float32Linear


def grouped(features: Tensor, index: Tensor) -> Tensor:
    """Gather (scans, n, width) by (scans, centres, k) positions: (scans, centres, k, width)."""
    rows = index + features.shape[1] * torch.arange(len(index), device=index.device)[:, None, None]
    return features.flatten(0, 1).index_select(0, rows.flatten()).view(*index.shape, -1)


def nearest(centres: Tensor, points: Tensor, count: int, radius: float) -> Tensor:
    return torch.stack([neighbours(*pair, count, radius) for pair in zip(centres, points, strict=True)])


class SetAbstraction(nn.Module):
    """An MLP of each neighbour's offset and features, then the maximum over the neighbours."""

    def __init__(self, inputs: int, width: int, radius: float) -> None:
        super().__init__()
        self.radius = radius
        self.offset, self.feature = Float32Linear(3, width), nn.Linear(inputs, width, bias=False) if inputs else None
        self.mlp, self.norm = nn.Sequential(nn.ReLU(inplace=True), nn.Linear(width, width)), nn.LayerNorm(width)
        nn.init.normal_(self.offset.weight, std=1.5)  # Shape should stand out among the features.

    def forward(self, offsets: Tensor, features: Tensor | None = None, index: Tensor | None = None) -> Tensor:
        """`offsets` are (scans, centres, k, 3) in metres, and `index` picks those points' (scans, n, inputs)."""
        hidden = self.offset(offsets / self.radius)
        if self.feature is not None and index is not None:
            hidden = hidden + grouped(self.feature(features), index)
        return self.norm(self.mlp(hidden).max(2).values)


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
        """Return (scans, tokens, width), and the (scans, tokens, 3) world points at which they stand."""
        config, chosen, offsets = self.config, [], []
        for first, last in pairwise(accumulate(views.counts, initial=0)):  # Clouds differ in size until here.
            cloud = point_cloud(views, first, last, config.image_points if last - first == 1 else config.scan_points)
            chosen.append(centres := evenly_spread(cloud, config.centres[0]))
            offsets.append(cloud[neighbours(centres, cloud, config.neighbours, config.radius)] - centres[:, None])
        places = [torch.stack(chosen)[:, :count] for count in config.centres]
        levels = [self.down[0](torch.stack(offsets)) + self.height(places[0][..., 2:] - 1)]
        for level, (points, centres) in enumerate(pairwise(places), start=1):
            index = nearest(centres, points, config.neighbours, config.radius * 2**level)
            levels.append(self.down[level](grouped(points, index) - centres[:, :, None], levels[-1], index))

        tokens = levels.pop()
        for layer, (coarse, fine) in zip(self.up, pairwise(places[:0:-1]), strict=True):
            index = nearest(fine, coarse, 3, torch.inf)
            weights = 1 / ((grouped(coarse, index) - fine[:, :, None]).norm(dim=-1, keepdim=True) + 0.05)
            spread = (grouped(tokens, index) * weights).sum(2) / weights.sum(2)
            tokens = (skipped := levels.pop()) + layer(torch.cat([spread, skipped], -1))
        return self.output(tokens), places[1]
