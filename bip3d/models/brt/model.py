"""The whole BrT-style network. `BridgedTransformer.forward` shows its five steps."""

from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import torch
from torch import Tensor, nn

from bip3d.models.base import Network, recompute
from bip3d.models.brt import bridges, heads
from bip3d.models.brt.point_encoder import PointEncoder
from bip3d.models.brt.transformer import BridgedBlock, Patches
from bip3d.models.config import ModelConfig
from bip3d.models.layers.blocks import Embed
from bip3d.models.layers.cpu import adopt_linears
from bip3d.models.structures import Encoding, ImageBoxes, NoisyQueries, Predictions, Prompts, Views, Votes


class Tokens(NamedTuple):
    """The transformer's input tokens of both modalities."""

    points: Tensor  # (scans, points, width)
    positions: Tensor  # (scans, points, 3), world frame, metres
    patches: Tensor  # (scans, most views, patches, width)
    visible: Tensor  # (scans, points, most views), whether each view sees each point


class Proposals(NamedTuple):
    """Where the K query pairs start."""

    votes: Votes
    centres: Tensor  # (scans, K, 3), of the 3D queries, world frame, metres
    views: Tensor  # (scans, K), the view of each 2D query, as an index into the batch's views
    uv: Tensor  # (scans, K, 2), the position of each 2D query in its view, as shares of the image


@dataclass
class Pairs(Encoding):
    """The predictions of the query pairs at every layer. They do not depend on the text."""

    boxes: Tensor  # (scans, layers, K, 9), world frame, metric sizes
    vectors: Tensor  # (scans, layers, K, width), to compare with class names
    image_boxes: Tensor  # (scans, layers, K, 4), left, top, right and bottom, as shares of the image
    image_vectors: Tensor  # (scans, layers, K, width)
    views: Tensor  # (scans, K), the view of each 2D box, counted within its scan
    votes: Votes


class BridgedTransformer(Network):
    """One transformer over point tokens and image patches, which only K pairs of a 3D and a 2D query connect."""

    BACKBONES: ClassVar = {"image": ("patches.", "blocks."), "text": ()}
    GROWING = ("names.words.weight",)

    def __init__(self, config: ModelConfig) -> None:
        super().__init__(config)
        sizes, width = config.brt, config.brt.width
        self.point_encoder = PointEncoder(sizes)
        self.patches = Patches(width)
        self.point_to_patch = bridges.PointToPatch(width) if sizes.point_to_patch else None
        self.voting = bridges.Voting(width)
        self.queries = bridges.PairedQueries(sizes)
        # Stored weights have the next names, so they stay.
        self.place = Embed(3, width)  # the position embedding of points and 3D queries
        self.sight = Embed(8, width)  # the ray embedding of patches and 2D queries
        self.blocks = nn.ModuleList(BridgedBlock(sizes) for _ in range(sizes.layers))
        self.norm = nn.LayerNorm(width)
        self.solid_head = heads.Head(width, 10)  # the 3D head
        self.flat_head = heads.Head(width, 4)  # the 2D head
        self.names = heads.ClassNames(config.text.vocabulary, width)
        adopt_linears(self)

    def forward(self, views: Views, prompts: Prompts, noisy: NoisyQueries | None = None) -> Predictions:
        """This network has no denoising, and ignores `noisy`."""
        # 1. Tokens: class names from the prompt, points from the depth maps, and patches from the images.
        text = self.encode_text(prompts)  # (scans, text tokens, width)
        tokens = self._tokenize(views)
        # 2. Proposals: the points vote for object centres, and the K best votes each start a 3D and a 2D query.
        proposals = self._propose(tokens, views)
        # 3. Transformer: the queries attend to points and patches, which never attend to each other.
        queries = self._transform(tokens, proposals, views)  # (scans, layers, 2K, width)
        # 4. Heads: each query gives a box and a class vector, at every layer.
        pairs = self._predict_pairs(queries, proposals, views)
        # 5. Scores: the class vectors are compared with the class names.
        return self.decode(pairs, views, text, prompts)

    def encode_text(self, prompts: Prompts) -> Tensor:
        return self.names(prompts)

    def _tokenize(self, views: Views) -> Tokens:
        view_index, _ = views.by_scan()
        points, positions = self.point_encoder(views)
        patches = self.patches(views.images)[view_index]
        projected = bridges.project_to_patches(positions, views)
        if self.point_to_patch is not None:
            points = points + self.point_to_patch(patches.flatten(1, 2), projected)
        return Tokens(points, positions, patches, projected.visible)

    def _propose(self, tokens: Tokens, views: Views) -> Proposals:
        sizes = self.config.brt
        votes, logits = self.voting(tokens.points, tokens.positions)
        chosen = bridges.choose_proposals(votes, logits, sizes.proposals, sizes.proposal_radius)[..., None]
        centres = votes.detach().take_along_dim(chosen, 1)
        if sizes.conditional_queries:
            view, uv = bridges.best_views(centres, tokens.visible.take_along_dim(chosen, 1), views)
        else:  # The 2D queries are assigned to the views in turn, and start in the middle of the image.
            view_index, real_views = views.by_scan()
            turns = torch.arange(sizes.proposals, device=view_index.device) % real_views.sum(1, keepdim=True)
            view, uv = view_index.gather(1, turns), torch.full_like(centres[..., :2], 0.5)
        return Proposals(Votes(tokens.positions, votes, logits), centres, view, uv)

    def _transform(self, tokens: Tokens, proposals: Proposals, views: Views) -> Tensor:
        """Return the queries after every block: the K 3D queries, and then the K 2D queries."""
        view_index, real_views = views.by_scan()
        votes = proposals.votes.centres.detach()
        queries_3d, queries_2d = self.queries(tokens.points, tokens.positions, votes, proposals.centres)
        sequence = (
            tokens.points + self.place(tokens.positions),
            queries_3d + self.place(proposals.centres),
            queries_2d + self.sight(bridges.ray_features(proposals.views, proposals.uv, views)),
            (tokens.patches + self.sight(bridges.patch_ray_features(view_index, views))).flatten(1, 2),
        )
        first_query = tokens.points.shape[1]
        first_patch = first_query + 2 * self.config.brt.proposals
        real_patches = real_views.repeat_interleave(tokens.patches.shape[2], 1)
        is_real = nn.functional.pad(real_patches, (first_patch, 0), value=True)

        x, states = torch.cat(sequence, 1), []
        for block in self.blocks:
            x = block(x, is_real)
            states.append(x[:, first_query:first_patch])
        return self.norm(torch.stack(states, 1))

    def _predict_pairs(self, queries: Tensor, proposals: Proposals, views: Views) -> Pairs:
        queries_3d, queries_2d = queries.chunk(2, 2)
        deltas_3d, vectors_3d = self.solid_head(queries_3d)
        deltas_2d, vectors_2d = self.flat_head(queries_2d)
        return Pairs(
            boxes=heads.decode_3d_boxes(deltas_3d, proposals.centres[:, None], self.config.brt.stretch),
            vectors=vectors_3d,
            image_boxes=heads.decode_2d_boxes(deltas_2d, proposals.uv[:, None]),
            image_vectors=vectors_2d,
            views=proposals.views - views.starts[:-1, None],
            votes=proposals.votes,
        )

    def decode(
        self, features: Pairs, views: Views, text: Tensor, prompts: Prompts, noisy: NoisyQueries | None = None
    ) -> Predictions:
        logits = heads.token_logits(features.vectors.transpose(0, 1), text)
        image_logits = heads.token_logits(features.image_vectors.transpose(0, 1), text)
        view, paired = features.views + views.starts[:-1, None], self.config.brt.conditional_queries
        return Predictions(
            features.boxes.transpose(0, 1),
            logits,
            groups=torch.zeros_like(view),
            counts=(view.shape[1],) * len(view),
            votes=features.votes,
            image=ImageBoxes(features.image_boxes.transpose(0, 1), image_logits, view, paired),
        )

    def encode_scene(self, views: Views, seen: Any = None) -> Pairs:
        """Run steps 1 to 4 without the text. Inference keeps the result for every prompt about the scan."""
        tokens = self._tokenize(views)
        proposals = self._propose(tokens, views)
        return self._predict_pairs(self._transform(tokens, proposals, views), proposals, views)

    # The remaining methods serve memory, speed and the progress bar. None of them changes a result.

    def recompute_activations(self) -> None:
        recompute(self.blocks)

    def recompute_cheaply(self, device_type: str) -> None:
        """Do nothing, because these layers are narrow enough to keep their activations."""

    def compile_blocks(self, backend: Any = "inductor") -> None:
        for block in self.blocks:
            block.compile(backend=backend, dynamic=True)

    def check_kernels(self, device: torch.device, dtype: torch.dtype = torch.float32) -> None:
        """Do nothing, because this network uses no fused operator."""

    def progress_hooks(self, views: int, questions: int) -> tuple[list[nn.Module], int]:
        return list(self.blocks), len(self.blocks)
