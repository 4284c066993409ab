"""The decoder: queries sample image features around their boxes, and refine those boxes layer by layer."""

import math

import torch
from torch import Tensor, nn

from bip3d.geometry.boxes import box_points, rotate, with_log_sizes, with_metric_sizes
from bip3d.models.bip3d.relations import Relations
from bip3d.models.config import STRIDES, ModelConfig
from bip3d.models.layers.blocks import Attention, Embed, FeedForward, Float32Linear, init_xavier, same_group_mask
from bip3d.models.structures import PADDING, InitialQueries, NoisyQueries, Predictions, Prompts, SceneFeatures, Views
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


class BoxEmbed(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.centre, self.size, self.angles = (Embed(3, width) for _ in range(3))
        self.output = Embed(width, width, first=nn.Linear)

    def forward(self, boxes: Tensor) -> Tensor:
        centre, size, angles = boxes.split(3, -1)
        return self.output(self.centre(centre) + self.size(size) + self.angles(angles))


class Head(nn.Module):
    """A layer's change to a box, and the bias of its token logits."""

    def __init__(self, width: int) -> None:
        super().__init__()
        layers: list[nn.Module] = []
        for _ in range(2):
            layers += [nn.Linear(width, width), nn.ReLU(), nn.Linear(width, width), nn.ReLU(), nn.LayerNorm(width)]
        self.mlp, self.output = nn.Sequential(*layers), Float32Linear(width, 9)
        self.scale = nn.Parameter(torch.ones(9))
        self.logit_bias = nn.Parameter(torch.full((1,), -math.log(99)))

    def forward(self, query: Tensor, normed: Tensor, embedding: Tensor, text: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Return the change to hand on, the change to predict, and the token logits."""
        handed_on, predicted = self.output(self.mlp(torch.stack([query, normed]) + embedding)) * self.scale
        logits = (normed @ text.transpose(1, 2)).float() / math.sqrt(text.shape[-1]) + self.logit_bias
        return handed_on, predicted, logits


class DecoderLayer(nn.Module):
    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.self_attention, self.text_attention = (Attention(config.width, config.decoder.heads) for _ in range(2))
        self.aggregation = Aggregation(config)
        self.ffn = FeedForward(config.width, config.ffn_width)
        self.norms = nn.ModuleList(nn.LayerNorm(config.width) for _ in range(4))

    def forward(
        self,
        query: Tensor,
        embedding: Tensor,
        boxes: Tensor,
        query_mask: Tensor,
        text: Tensor,
        text_mask: Tensor,
        values: Tensor,
        depth_probs: Tensor,
        views: Views,
    ) -> Tensor:
        placed = query + embedding
        query = self.norms[0](query + self.self_attention(placed, placed, query, query_mask))
        query = self.norms[1](query + self.text_attention(query + embedding, text, text, text_mask))
        query = self.norms[2](query + self.aggregation(query, embedding, boxes, values, depth_probs, views))
        return self.norms[3](self.ffn(query))


class Decoder(nn.Module):
    anchors: Tensor  # (anchors, 9), camera frame, log sizes

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        width, layers = config.width, range(config.decoder.layers)
        heads = [Head(width) for _ in layers]
        if not config.seeds.count:
            self.query = nn.Embedding(1, width)  # ZeRO-3 misses a bare parameter of a module that returns a dataclass.
            self.register_buffer("anchors", torch.zeros(config.decoder.anchors, 9))
        self.label_embed = nn.Embedding(config.decoder.labels, width)
        self.box_embed = BoxEmbed(width)
        # Under late fusion all layers read the same tokens, so that a question costs nothing for each token.
        self.values = nn.ModuleList(
            nn.Linear(width, width) if config.fusion == "early" else nn.Identity() for _ in layers
        )
        self.layers = nn.ModuleList(DecoderLayer(config) for _ in layers)
        self.heads = nn.ModuleList(heads)
        self.norm = nn.LayerNorm(width)

        init_xavier(self)
        for table in self.children():
            if isinstance(table, nn.Embedding):
                nn.init.xavier_uniform_(table.weight)
        for head in heads:
            nn.init.zeros_(head.output.weight)
            nn.init.zeros_(head.output.bias)
        self.relations = Relations(width, config.text.width) if config.decoder.relations else None

    def forward(
        self,
        placed: SceneFeatures,
        text: Tensor,
        words: Tensor,
        prompts: Prompts,
        views: Views,
        noisy: NoisyQueries | None,
    ) -> Predictions:
        starts, times = placed.seeds or self._place_anchors(views), len(text) // len(views.counts)
        query, boxes, groups = (x.repeat_interleave(times, 0) for x in (starts.queries, starts.boxes, starts.groups))
        if noisy is not None:
            query = torch.cat([query, self.label_embed(noisy.labels)], 1)
            boxes, groups = torch.cat([boxes, with_log_sizes(noisy.boxes)], 1), torch.cat([groups, noisy.groups], 1)
        query_mask, text_mask = same_group_mask(groups), prompts.is_real[:, None, None]

        values, depth_probs, all_boxes, all_logits, all_queries = placed.image, placed.depth_probs, [], [], []
        for project, layer, head in zip(self.values, self.layers, self.heads, strict=True):
            values = project(values)  # Chained: each layer projects the last one's values, not the image tokens.
            embedding = self.box_embed(boxes)
            query = layer(query, embedding, boxes.detach(), query_mask, text, text_mask, values, depth_probs, views)
            all_queries.append(self.norm(query))
            handed_on, predicted, logits = head(query, all_queries[-1], embedding, text)
            all_boxes.append(boxes + predicted)
            all_logits.append(logits)
            boxes = boxes + handed_on
        boxes, logits = with_metric_sizes(torch.stack(all_boxes)), torch.stack(all_logits)
        word_logits = None
        if self.relations is not None:
            queries, centres = torch.stack(all_queries), boxes[..., :3].detach()
            change, word_logits = self.relations(queries, centres, groups == 0, words, prompts.segments)
            logits = logits + change
        counts = tuple(count for count in starts.counts for _ in range(times))
        return Predictions(boxes, logits, groups, counts, depth_probs, word_logits, placed.votes)

    def _place_anchors(self, views: Views) -> InitialQueries:
        """Only an anchor's centre moves to the world. With n views, query a·n + v is anchor a in view v."""
        query = torch.arange(len(self.anchors) * max(views.counts), device=self.anchors.device)
        counts = views.starts.diff()[:, None]
        anchor, pose = query // counts, views.camera_to_world[views.starts[:-1, None] + query % counts]
        boxes = self.anchors[anchor.clamp(max=len(self.anchors) - 1)]
        centres = rotate(pose[..., :3, :3], boxes[..., :3]) + pose[..., :3, 3]
        boxes, groups = torch.cat([centres, boxes[..., 3:]], -1), torch.where(anchor < len(self.anchors), 0, PADDING)
        totals = tuple(count * len(self.anchors) for count in views.counts)
        return InitialQueries(self.query(torch.zeros_like(groups)), boxes, groups, totals)
