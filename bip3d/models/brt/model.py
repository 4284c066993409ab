"""The whole BrT-style network."""

from dataclasses import dataclass
from typing import Any, ClassVar

import torch
from torch import Tensor, nn

from bip3d.geometry.projection import image_shares
from bip3d.models.base import Network, recompute
from bip3d.models.brt import bridges, heads
from bip3d.models.brt.point_encoder import PointEncoder
from bip3d.models.brt.transformer import BridgedBlock, Patches
from bip3d.models.config import PATCH, ModelConfig
from bip3d.models.layers.blocks import Embed
from bip3d.models.layers.cpu import adopt_linears
from bip3d.models.structures import Encoding, ImageBoxes, NoisyQueries, Predictions, Prompts, Views, Votes


@dataclass
class Pairs(Encoding):
    """Every layer's queries. Text plays no part until they are given their classes."""

    boxes: Tensor  # (scans, layers, queries, 9), world frame, metric sizes
    vectors: Tensor  # (scans, layers, queries, width)
    image_boxes: Tensor  # (scans, layers, queries, 4)
    image_vectors: Tensor  # (scans, layers, queries, width)
    views: Tensor  # (scans, queries), the view of each 2D box, counted within its scan
    votes: Votes


class BridgedTransformer(Network):
    BACKBONES: ClassVar = {"image": ("patches.", "blocks."), "text": ()}
    GROWING = ("names.words.weight",)

    def __init__(self, config: ModelConfig) -> None:
        super().__init__(config)
        sizes, width = config.brt, config.brt.width
        self.point_encoder, self.patches = PointEncoder(sizes), Patches(width)
        self.point_to_patch = bridges.PointToPatch(width) if sizes.point_to_patch else None
        self.voting, self.queries = bridges.Voting(width), bridges.PairedQueries(sizes)
        self.place, self.sight = Embed(3, width), Embed(8, width)  # Each serves a modality's tokens and its queries.
        self.blocks = nn.ModuleList(BridgedBlock(sizes) for _ in range(sizes.layers))
        self.norm = nn.LayerNorm(width)
        self.solid_head, self.flat_head = heads.Head(width, 10), heads.Head(width, 4)
        self.names = heads.ClassNames(config.text.vocabulary, width)
        adopt_linears(self)

    def encode_text(self, prompts: Prompts) -> Tensor:
        return self.names(prompts)

    def encode_scene(self, views: Views, seen: Any = None) -> Pairs:
        sizes, (index, real) = self.config.brt, views.by_scan()
        tokens, points = self.point_encoder(views)
        patches, found = self.patches(views.images)[index], bridges.sightings(points, views)
        if self.point_to_patch is not None:
            tokens = tokens + self.point_to_patch(patches.flatten(1, 2), found)

        votes, logits = self.voting(tokens, points)
        chosen = bridges.choose_proposals(votes, logits, sizes.proposals, sizes.proposal_radius)[..., None]
        centres = votes.detach().take_along_dim(chosen, 1)
        if sizes.conditional_queries:
            view, shares = bridges.best_views(centres, found.seen.take_along_dim(chosen, 1), views)
        else:  # The 2D queries are dealt out among the views, and start in their middles.
            turns = torch.arange(sizes.proposals, device=index.device) % real.sum(1, keepdim=True)
            view, shares = index.gather(1, turns), torch.full_like(centres[..., :2], 0.5)
        solid, flat = self.queries(tokens, points, votes.detach(), centres)

        parts = (
            tokens + self.place(points),
            solid + self.place(centres),
            flat + self.sight(bridges.sight_lines(view, shares, views)),
            (patches + self.sight(_patch_lines(index, views))).flatten(1, 2),
        )
        x, first, states = torch.cat(parts, 1), points.shape[1], []
        is_real = nn.functional.pad(
            real.repeat_interleave(patches.shape[2], 1), (first + 2 * sizes.proposals, 0), value=True
        )
        for block in self.blocks:
            x = block(x, is_real)
            states.append(x[:, first : first + 2 * sizes.proposals])
        solid, flat = self.norm(torch.stack(states, 1)).chunk(2, 2)
        (solid, vectors), (flat, image_vectors) = self.solid_head(solid), self.flat_head(flat)
        boxes, image_boxes = heads.solid_boxes(solid, centres[:, None]), heads.flat_boxes(flat, shares[:, None])
        return Pairs(boxes, vectors, image_boxes, image_vectors, view - index[:, :1], Votes(points, votes, logits))

    def decode(
        self, features: Pairs, views: Views, text: Tensor, prompts: Prompts, noisy: NoisyQueries | None = None
    ) -> Predictions:
        logits, image_logits = (
            heads.token_logits(vectors.transpose(0, 1), text) for vectors in (features.vectors, features.image_vectors)
        )
        view, paired = features.views + views.starts[:-1, None], self.config.brt.conditional_queries
        return Predictions(
            features.boxes.transpose(0, 1),
            logits,
            groups=torch.zeros_like(view),
            counts=(view.shape[1],) * len(view),
            votes=features.votes,
            image=ImageBoxes(features.image_boxes.transpose(0, 1), image_logits, view, paired),
        )

    def progress_hooks(self, views: int, questions: int) -> tuple[list[nn.Module], int]:
        return list(self.blocks), len(self.blocks)

    def recompute_activations(self) -> None:
        recompute(self.blocks)

    def recompute_cheaply(self, device_type: str) -> None:
        """Its layers are narrow enough to keep."""

    def compile_blocks(self, backend: Any = "inductor") -> None:
        for block in self.blocks:
            block.compile(backend=backend, dynamic=True)

    def check_kernels(self, device: torch.device) -> None:
        """It uses none."""


def _patch_lines(index: Tensor, views: Views) -> Tensor:
    """Return (scans, views, patches, 8): the sight lines through the middles of the patches."""
    height, width = views.depth.shape[1:]
    rows, columns = (torch.arange(0, size, PATCH, device=index.device) + (PATCH - 1) / 2 for size in (height, width))
    shares = image_shares(torch.cartesian_prod(rows, columns).flip(-1), height, width)
    view = index[..., None].expand(-1, -1, len(shares))
    return bridges.sight_lines(view, shares.expand(*view.shape, 2), views)
