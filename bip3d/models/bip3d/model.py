"""The whole BIP3D network."""

import warnings
from collections.abc import Callable
from functools import partial
from typing import Any, ClassVar

import torch
from torch import Tensor, nn

from bip3d.models.base import Network, recompute
from bip3d.models.bip3d.backbones import DepthEncoder, ImageEncoder, TextEncoder
from bip3d.models.bip3d.decoder import Decoder
from bip3d.models.bip3d.feature_enhancer import FeatureEnhancer
from bip3d.models.bip3d.proposals import QueryProposals
from bip3d.models.bip3d.spatial_enhancer import SpatialEnhancer
from bip3d.models.config import ModelConfig
from bip3d.models.layers.cpu import adopt_linears, chunked_by_view
from bip3d.models.structures import Features, NoisyQueries, Predictions, Prompts, SceneFeatures, Views
from bip3d_kernels.selfcheck import check_kernels


def _for_any_views(function: Callable[..., Tensor], tokens: Tensor, **rest: Any) -> Tensor:
    torch._dynamo.maybe_mark_dynamic(tokens, 0)
    return function(tokens, **rest)


class BIP3D(Network):
    BACKBONES: ClassVar = {
        "image": tuple(f"image_encoder.{part}." for part in ("patch_embed", "layers", "norms")),
        "text": ("text_encoder.bert.",),
    }
    GROWING = ("text_encoder.bert.embeddings.word_embeddings.weight", "decoder.label_embed.weight")

    def __init__(self, config: ModelConfig) -> None:
        super().__init__(config)
        self.image_encoder = ImageEncoder(config.image, config.width)
        self.depth_encoder = DepthEncoder(config.depth, config.spatial.width) if config.use_depth else None
        self.text_encoder = TextEncoder(config.text, config.width)
        self.feature_enhancer = FeatureEnhancer(config)
        self.spatial_enhancer = SpatialEnhancer(config)
        self.decoder = Decoder(config)
        self.seeding = QueryProposals(config) if config.seeds.count else None
        adopt_linears(self)

    def recompute_activations(self) -> None:
        recompute(self._blocks())

    def recompute_cheaply(self, device_type: str) -> None:
        """On a CPU, passes see to the image layers."""
        ffns = (layer.ffn for layer in (*self.feature_enhancer.image_layers, self.spatial_enhancer))
        if device_type == "cuda":
            recompute([*(block.mlp for block in self.image_encoder.blocks), *ffns])
        else:
            recompute(self.text_encoder.bert.encoder.layer[:-1])

    def compile_blocks(self, backend: Any = "inductor") -> None:
        torch._dynamo.config.recompile_limit = max(torch._dynamo.config.recompile_limit, 128)  # Blocks share code.
        warnings.filterwarnings("ignore", "Dynamo detected a call to a `functools.lru_cache`")  # Ours are pure.
        for module in self._blocks():
            module.forward = partial(_for_any_views, torch.compile(module.forward, backend=backend, dynamic=False))  # type: ignore[method-assign]

    def _blocks(self) -> list[nn.Module]:
        return [*self.image_encoder.blocks, *self.feature_enhancer.image_layers, self.spatial_enhancer.ffn]

    def check_kernels(self, device: torch.device) -> None:
        check_kernels(device, self.config.heads, self.config.width // self.config.heads)

    def progress_hooks(self, views: int, questions: int) -> tuple[list[nn.Module], int]:
        layers = self.feature_enhancer.image_layers
        return [self.image_encoder, *layers], views * (1 + (1 if self.late_fusion else questions) * len(layers))

    @property
    def late_fusion(self) -> bool:
        return self.config.fusion == "late"

    def encode_images(self, views: Views) -> Features:
        tokens = views.tokens
        image = chunked_by_view(self.image_encoder, tokens, views.images)
        if self.late_fusion:
            image = self.feature_enhancer.image_alone(image, views)
        if self.depth_encoder is None:
            return Features(image, image.new_empty(len(image), tokens, 0))
        return Features(image, chunked_by_view(self.depth_encoder, tokens, views.depth))

    def encode_scene(self, views: Views, seen: Features | None = None) -> Features | SceneFeatures:
        seen = seen or self.encode_images(views)
        return self._place(seen.image, seen.depth, views) if self.late_fusion else seen

    def encode_text(self, prompts: Prompts) -> Tensor:
        text = self.text_encoder(prompts)
        return self.feature_enhancer.text_alone(text, prompts) if self.late_fusion else text

    def decode(
        self,
        features: Features | SceneFeatures,
        views: Views,
        text: Tensor,
        prompts: Prompts,
        noisy: NoisyQueries | None = None,
    ) -> Predictions:
        if isinstance(features, Features):
            image, text = self.feature_enhancer(features.image, text, views, prompts)
            features = self._place(image, features.depth, views)
        words = self.text_encoder.bert.embeddings.word_embeddings(prompts.ids)
        return self.decoder(features, text, words, prompts, views, noisy)

    def _place(self, image: Tensor, depth: Tensor, views: Views) -> SceneFeatures:
        image, depth_probs = self.spatial_enhancer(image, depth, views)
        if self.seeding is None:
            return SceneFeatures(image, depth_probs, None, None)
        seeds, votes = self.seeding(image, self.spatial_enhancer.surface_depths(depth_probs, views), views)
        return SceneFeatures(image, depth_probs, seeds, votes if self.config.seeds.prefer_objects else None)
