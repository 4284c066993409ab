"""Stage 4, the decoder: queries sample image features around their boxes, and refine those boxes layer by layer."""

import math

import torch
from torch import Tensor, nn

from bip3d.geometry.boxes import box_points, rotate, with_log_sizes, with_metric_sizes
from bip3d.models.bip3d.relations import Relations
from bip3d.models.bip3d.suppression import Suppression
from bip3d.models.config import PADDING, STRIDES, ModelConfig
from bip3d.models.layers.blocks import Attention, Embed, FeedForward, Float32Linear, init_xavier, same_group_mask
from bip3d.models.structures import InitialQueries, NoisyQueries, Predictions, Prompts, SceneFeatures, Views
from bip3d_kernels import aggregate_views

# The fixed key points of a box, as shares of its edges: its centre, and a point just inside each face.
_FIXED_POINTS = ((0, 0, 0), (0.45, 0, 0), (-0.45, 0, 0), (0, 0.45, 0), (0, -0.45, 0), (0, 0, 0.45), (0, 0, -0.45))


class Decoder(nn.Module):
    anchors: Tensor  # (anchors, 9), camera frame, log sizes

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        width, layers = config.width, range(config.decoder.layers)
        heads = [Head(width) for _ in layers]
        self.key_points = len(_FIXED_POINTS) + config.decoder.learned_points
        if not config.seeds.count:
            # This is an embedding because ZeRO-3 overlooks a bare parameter of a module that returns a dataclass.
            self.query = nn.Embedding(1, width)
            self.register_buffer("anchors", torch.zeros(config.decoder.anchors, 9))
        self.label_embed = nn.Embedding(config.decoder.labels, width)
        self.box_embed = BoxEmbed(width)
        # Under late fusion the values are not projected, so that a prompt needs no work for each image token.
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
        self.relations = Relations(config) if config.decoder.relations else None
        self.suppression = Suppression(width) if config.decoder.suppression else None

    def forward(
        self,
        scene: SceneFeatures,
        text: Tensor,
        words: Tensor,
        prompts: Prompts,
        views: Views,
        noisy: NoisyQueries | None,
    ) -> Predictions:
        """`text` is (scans, tokens, width). `words` are those tokens without context, for the relation head."""
        # Each prompt starts from its scan's initial queries, followed by its own denoising queries.
        initial = self._anchor_queries(views) if scene.proposals is None else scene.proposals
        prompts_per_scan = len(text) // len(views.counts)
        query = initial.queries.repeat_interleave(prompts_per_scan, 0)  # (scans, queries, width)
        boxes = initial.boxes.repeat_interleave(prompts_per_scan, 0)  # (scans, queries, 9), world frame, log sizes
        groups = initial.groups.repeat_interleave(prompts_per_scan, 0)  # (scans, queries)
        if noisy is not None:
            query = torch.cat([query, self.label_embed(noisy.labels)], 1)
            boxes = torch.cat([boxes, with_log_sizes(noisy.boxes)], 1)
            groups = torch.cat([groups, noisy.groups], 1)
        # A query attends only to its own group, so denoising queries cannot leak the true boxes.
        query_mask, text_mask = same_group_mask(groups), prompts.is_real[:, None, None]

        values, depth_probs = scene.image, scene.depth_probs
        all_queries, all_boxes, all_logits = [], [], []
        for project, layer, head in zip(self.values, self.layers, self.heads, strict=True):
            values = project(values)  # As in the authors' code, this projects the previous layer's values.
            embedding = self.box_embed(boxes)
            query = layer(query, embedding, boxes.detach(), query_mask, text, text_mask, values, depth_probs, views)
            normed = self.norm(query)
            next_delta, output_delta, logits = head(query, normed, embedding, text)
            found = with_metric_sizes(boxes + output_delta)
            if self.suppression is not None:
                logits = logits + self.suppression(normed, found, logits, groups == 0, prompts.is_real)
            all_queries.append(normed)
            all_boxes.append(found)
            all_logits.append(logits)
            boxes = boxes + next_delta

        boxes, logits = torch.stack(all_boxes), torch.stack(all_logits)
        word_logits = None
        if self.relations is not None:
            candidates = torch.stack(all_queries), boxes.detach(), logits.detach()
            penalty, word_logits = self.relations(*candidates, groups == 0, words, prompts.segments)
            logits = logits + penalty
        counts = tuple(count for count in initial.counts for _ in range(prompts_per_scan))
        return Predictions(boxes, logits, groups, counts, depth_probs, word_logits, scene.votes)

    def _anchor_queries(self, views: Views) -> InitialQueries:
        """Start one query from each anchor in each view. In a scan of n views, query a·n + v is anchor a in view v."""
        number = torch.arange(len(self.anchors) * max(views.counts), device=self.anchors.device)
        view_counts = views.starts.diff()[:, None]
        anchor, view = number // view_counts, views.starts[:-1, None] + number % view_counts  # (scans, queries)
        boxes, pose = self.anchors[anchor.clamp(max=len(self.anchors) - 1)], views.camera_to_world[view]
        # As in the authors' code, only the centre moves to the world frame. The angles stay as they are.
        centres = rotate(pose[..., :3, :3], boxes[..., :3]) + pose[..., :3, 3]
        boxes = torch.cat([centres, boxes[..., 3:]], -1)
        groups = torch.where(anchor < len(self.anchors), 0, PADDING)
        counts = tuple(count * len(self.anchors) for count in views.counts)
        return InitialQueries(self.query(torch.zeros_like(groups)), boxes, groups, counts)


class DecoderLayer(nn.Module):
    """Self-attention among the queries, attention to the text, aggregation of image features, and an FFN."""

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
        positioned = query + embedding
        query = self.norms[0](query + self.self_attention(positioned, positioned, query, query_mask))
        query = self.norms[1](query + self.text_attention(query + embedding, text, text, text_mask))
        query = self.norms[2](query + self.aggregation(query, embedding, boxes, values, depth_probs, views))
        return self.norms[3](self.ffn(query))


class Aggregation(nn.Module):
    """3D deformable aggregation: projects key points of each box into every view, and sums the features there."""

    fixed_points: Tensor

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        width, learned = config.width, config.decoder.learned_points
        self.samples = (len(STRIDES), len(_FIXED_POINTS) + learned, config.heads)  # levels, key points, groups
        count = torch.Size(self.samples).numel()
        self.depth_weighted = config.decoder.depth_weighted
        self.depth_range = (config.spatial.near, config.spatial.far)
        self.points = Float32Linear(width, 3 * learned)
        self.camera_embed = Embed(12, width)
        # A sample's logit is a linear map of query + camera. We map the two terms separately, to avoid a tensor of
        # queries × views, and so the bias is a separate parameter that is added once.
        self.logits, self.logit_bias = nn.Linear(width, count, bias=False), nn.Parameter(torch.zeros(count))
        self.output = nn.Linear(width, width)
        self.register_buffer("fixed_points", torch.tensor(_FIXED_POINTS), persistent=False)

    def forward(
        self, query: Tensor, embedding: Tensor, boxes: Tensor, values: Tensor, depth_probs: Tensor, views: Views
    ) -> Tensor:
        """`query` and `embedding` are (scans, queries, width). `boxes` are in the world frame, with log sizes."""
        shape = query.shape
        # If a scan has several prompts, all their queries sample its views in one call.
        query, embedding, boxes = (x.reshape(len(views.counts), -1, x.shape[-1]) for x in (query, embedding, boxes))
        learned = self.points(query).unflatten(-1, (-1, 3)).sigmoid() - 0.5
        shares = torch.cat([self.fixed_points.expand(*query.shape[:2], -1, -1), learned], 2)
        key_points = box_points(with_metric_sizes(boxes), shares)  # (scans, queries, points, 3), world frame

        height, width = views.images.shape[1:3]
        columns, rows, depths = views.projections.unbind(1)
        projections = torch.stack([columns / width, rows / height, depths], 1)  # to u and v in 0–1

        query_logits = self.logits(query + embedding)
        view_logits = self.logits(self.camera_embed(views.projections.flatten(1))) + self.logit_bias
        sampled = aggregate_views(
            values.unflatten(-1, (self.samples[-1], -1)),
            depth_probs if self.depth_weighted else None,
            key_points,
            projections,
            query_logits.unflatten(-1, self.samples),
            view_logits.unflatten(-1, self.samples),
            views.starts,
            views.shapes,
            self.depth_range,
        )
        return self.output(sampled.view(shape))


class Head(nn.Module):
    """Predicts one layer's change to each box, and each query's logit for each text token."""

    def __init__(self, width: int) -> None:
        super().__init__()
        layers: list[nn.Module] = []
        for _ in range(2):
            layers += [nn.Linear(width, width), nn.ReLU(), nn.Linear(width, width), nn.ReLU(), nn.LayerNorm(width)]
        self.mlp, self.output = nn.Sequential(*layers), Float32Linear(width, 9)
        self.scale = nn.Parameter(torch.ones(9))
        self.logit_bias = nn.Parameter(torch.full((1,), -math.log(99)))  # Scores start near 1%.

    def forward(self, query: Tensor, normed: Tensor, embedding: Tensor, text: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Return two (scans, queries, 9) changes to the boxes, and the (scans, queries, tokens) logits.

        As in the authors' code, the change from `query` gives the next layer's boxes, and the change from its `normed`
        form gives the boxes that this layer outputs.
        """
        next_delta, output_delta = self.output(self.mlp(torch.stack([query, normed]) + embedding)) * self.scale
        logits = (normed @ text.transpose(1, 2)).float() / math.sqrt(text.shape[-1]) + self.logit_bias
        return next_delta, output_delta, logits


class BoxEmbed(nn.Module):
    """The position embedding of a query: (..., 9) boxes with log sizes → (..., width)."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.centre, self.size, self.angles = (Embed(3, width) for _ in range(3))
        self.output = Embed(width, width, first=nn.Linear)

    def forward(self, boxes: Tensor) -> Tensor:
        centre, size, angles = boxes.split(3, -1)
        return self.output(self.centre(centre) + self.size(size) + self.angles(angles))
