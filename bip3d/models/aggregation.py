"""A query gathers image features at key points of its box, from every view that sees them."""

import torch
from torch import Tensor, nn

from bip3d.geometry.boxes import box_points, with_metric_sizes
from bip3d.models.config import STRIDES, ModelConfig
from bip3d.models.inputs import Views
from bip3d.models.layers import Embed, Float32Linear
from bip3d_kernels import aggregate_views

# As shares of the box's edges: its centre, and a point just inside each face.
_FIXED_POINTS = ((0, 0, 0), (0.45, 0, 0), (-0.45, 0, 0), (0, 0.45, 0), (0, -0.45, 0), (0, 0, 0.45), (0, 0, -0.45))


class Aggregation(nn.Module):
    fixed_points: Tensor

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        width, learned = config.width, config.decoder.learned_points
        self.samples = (len(STRIDES), len(_FIXED_POINTS) + learned, config.heads)
        count = torch.Size(self.samples).numel()
        self.depth_weighted = config.decoder.depth_weighted
        self.depth_range = (config.spatial.near, config.spatial.far)
        self.points = Float32Linear(width, 3 * learned)
        self.camera_embed = Embed(12, width)
        # One linear map of query + camera, applied to each part alone; so its bias stands apart.
        self.logits, self.logit_bias = nn.Linear(width, count, bias=False), nn.Parameter(torch.zeros(count))
        self.output = nn.Linear(width, width)
        self.register_buffer("fixed_points", torch.tensor(_FIXED_POINTS), persistent=False)

    def forward(
        self, query: Tensor, embedding: Tensor, boxes: Tensor, values: Tensor, depth_probs: Tensor, views: Views
    ) -> Tensor:
        """`query` and `embedding` are (scans, queries, width); `boxes` have log sizes, in the world frame."""
        shape = query.shape  # The queries of all of a scan's prompts sample its views together.
        query, embedding, boxes = (x.reshape(len(views.counts), -1, x.shape[-1]) for x in (query, embedding, boxes))
        learned = self.points(query).unflatten(-1, (-1, 3)).sigmoid() - 0.5
        shares = torch.cat([self.fixed_points.expand(*query.shape[:2], -1, -1), learned], 2)
        height, width = views.images.shape[1:3]
        columns, rows, depths = views.projections.unbind(1)
        sampled = aggregate_views(
            values.unflatten(-1, (self.samples[-1], -1)),
            depth_probs if self.depth_weighted else None,
            box_points(with_metric_sizes(boxes), shares),
            torch.stack([columns / width, rows / height, depths], 1),
            self.logits(query + embedding).unflatten(-1, self.samples),
            (self.logits(self.camera_embed(views.projections.flatten(1))) + self.logit_bias).unflatten(
                -1, self.samples
            ),
            views.starts,
            views.shapes,
            self.depth_range,
        )
        return self.output(sampled.view(shape))
