"""The whole BIP3D network. `BIP3D.forward` shows its four stages, and each stage has a file beside this one."""

import warnings
from collections.abc import Callable
from functools import partial
from typing import Any, ClassVar

import torch
from torch import Tensor, nn

from bip3d.models.base import Network, recompute
from bip3d.models.bip3d.backbones import DepthEncoder, FrozenImageEncoder, ImageEncoder, TextEncoder
from bip3d.models.bip3d.decoder import Decoder
from bip3d.models.bip3d.feature_enhancer import FeatureEnhancer
from bip3d.models.bip3d.proposals import QueryProposals
from bip3d.models.bip3d.spatial_enhancer import SpatialEnhancer
from bip3d.models.bip3d.swin import Block
from bip3d.models.bip3d.timm_encoder import TimmEncoder
from bip3d.models.config import ModelConfig
from bip3d.models.layers.blocks import LayerNorm
from bip3d.models.layers.cpu import adopt_linears, chunked_by_view
from bip3d.models.structures import NoisyQueries, Predictions, Prompts, SceneFeatures, ViewFeatures, Views
from bip3d_kernels import examples
from bip3d_kernels.selfcheck import check_kernels


class BIP3D(Network):
    """Finds oriented 3D boxes in posed RGB or RGB-D views, and scores each box against the tokens of a prompt."""

    BACKBONES: ClassVar = {
        "image": tuple(f"image_encoder.{part}." for part in ("patch_embed", "layers", "norms", "trunk")),
        "text": ("text_encoder.bert.",),
    }
    GROWING = ("text_encoder.bert.embeddings.word_embeddings.weight", "decoder.label_embed.weight")

    def __init__(self, config: ModelConfig) -> None:
        super().__init__(config)
        self.image_encoder = _image_encoder(config)
        self.depth_encoder = DepthEncoder(config.depth, config.spatial.width) if config.use_depth else None
        self.text_encoder = TextEncoder(config.text, config.width)
        self.feature_enhancer = FeatureEnhancer(config)
        self.spatial_enhancer = SpatialEnhancer(config)
        self.decoder = Decoder(config)
        self.seeding = QueryProposals(config) if config.seeds.count else None  # Stored weights have this name.
        adopt_linears(self)

    def forward(self, views: Views, prompts: Prompts, noisy: NoisyQueries | None = None) -> Predictions:
        # 1. Backbones. The text goes first, so that the backward pass allocates BERT's large gradients last, when
        # the images' activations have been freed.
        text = self.text_encoder(prompts)  # (scans, text tokens, width)
        image = self._image_backbone(views)  # (views, image tokens, width)
        depth = self._depth_backbone(views, image)  # (views, image tokens, depth width)

        # 2. Feature enhancer: image and text tokens attend to themselves and to each other. Their shapes stay.
        image, text = self.feature_enhancer(image, text, views, prompts)

        # 3. Spatial enhancer: each image token predicts its depth, and gets an embedding of its 3D position.
        image, depth_probs = self.spatial_enhancer(image, depth, views)  # (views, image tokens, width and bins)

        # 4. Decoder: queries start from proposals or anchors, and each layer refines their boxes and their scores.
        # The boxes are (layers, scans, queries, 9), and the logits (layers, scans, queries, text tokens).
        scene = self._with_proposals(image, depth_probs, views)
        return self.decoder(scene, text, self.text_encoder.word_embeddings(prompts), prompts, views, noisy)

    def _image_backbone(self, views: Views) -> Tensor:
        return chunked_by_view(self.image_encoder, views.tokens * self.config.width, views.images)

    def _depth_backbone(self, views: Views, image: Tensor) -> Tensor:
        """An RGB model returns depth tokens without channels, so that the later stages need no special case."""
        if self.depth_encoder is None:
            return image.new_empty(image.shape[0], views.tokens, 0)
        return chunked_by_view(self.depth_encoder, views.tokens * self.config.width, views.depth)

    def _with_proposals(self, image: Tensor, depth_probs: Tensor, views: Views) -> SceneFeatures:
        """Add the query proposals to the spatial enhancer's output. Without them, the decoder uses its anchors."""
        if self.seeding is None:
            return SceneFeatures(image, depth_probs, None, None)
        proposals, votes = self.seeding(image, self.spatial_enhancer.surface_depths(depth_probs, views), views)
        return SceneFeatures(image, depth_probs, proposals, votes if self.config.seeds.prefer_objects else None)

    # Inference runs the same stages in parts, and keeps whatever does not depend on the prompt. Under early fusion
    # that is stage 1. Under late fusion the images never meet the text before the decoder, so it is stages 1 to 3.

    @property
    def late_fusion(self) -> bool:
        return self.config.fusion == "late"

    def encode_images(self, views: Views) -> ViewFeatures:
        image = self._image_backbone(views)
        if self.late_fusion:
            image = self.feature_enhancer.enhance_images(image, views)
        return ViewFeatures(image, self._depth_backbone(views, image))

    def encode_scene(self, views: Views, seen: ViewFeatures | None = None) -> ViewFeatures | SceneFeatures:
        features = self.encode_images(views) if seen is None else seen
        if not self.late_fusion:
            return features
        image, depth_probs = self.spatial_enhancer(features.image, features.depth, views)
        return self._with_proposals(image, depth_probs, views)

    def encode_text(self, prompts: Prompts) -> Tensor:
        text = self.text_encoder(prompts)
        return self.feature_enhancer.enhance_text(text, prompts) if self.late_fusion else text

    def decode(
        self, features: Any, views: Views, text: Tensor, prompts: Prompts, noisy: NoisyQueries | None = None
    ) -> Predictions:
        if self.late_fusion:
            scene = features
        else:
            image, text = self.feature_enhancer(features.image, text, views, prompts)
            image, depth_probs = self.spatial_enhancer(image, features.depth, views)
            scene = self._with_proposals(image, depth_probs, views)
        return self.decoder(scene, text, self.text_encoder.word_embeddings(prompts), prompts, views, noisy)

    # The remaining methods serve memory, speed and the progress bar. None of them changes a result.

    def recompute_activations(self) -> None:
        recompute(self._image_blocks(), random=self._blocks_are_random)

    def recompute_cheaply(self, device_type: str) -> None:
        if device_type == "cuda":
            ffns = [layer.ffn for layer in (*self.feature_enhancer.image_layers, self.spatial_enhancer)]
            recompute([*(block.mlp for block in self._swin_blocks), *ffns], random=False)
        else:  # On a CPU the image layers are already recomputed, view by view.
            recompute(self.text_encoder.bert.layers[:-1])

    def compile_blocks(self, backend: Any = "inductor") -> None:
        # The blocks share their code, so Dynamo counts each further block as a recompilation.
        torch._dynamo.config.recompile_limit = max(torch._dynamo.config.recompile_limit, 128)
        # Dynamo ignores `lru_cache` and warns of that. It is harmless here, because our cached functions are pure.
        warnings.filterwarnings("ignore", "Dynamo detected a call to a `functools.lru_cache`")
        for module in self._image_blocks():
            compiled = torch.compile(module.forward, backend=backend, dynamic=False)
            module.forward = partial(_with_dynamic_views, compiled)  # type: ignore[method-assign]

    def suits_graphs(self, recomputes_activations: bool) -> bool:
        # The graph of a backward pass cannot repeat a random draw of the forward pass.
        return not (recomputes_activations and self._blocks_are_random)

    def check_kernels(self, device: torch.device, dtype: torch.dtype = torch.float32) -> None:
        # The examples have few tokens, but the sizes for which Triton compiles a kernel are the model's own.
        config, shapes = self.config, [(6, 6), (3, 3), (2, 1), (1, 1)]
        heads, points = (config.heads, config.width // config.heads), self.decoder.key_points
        bins = config.spatial.bins * config.decoder.depth_weighted
        cases = [
            ("deformable_attention", examples.deformable_arguments(2, shapes, *heads, config.enhancer.points)),
            ("aggregate_views", examples.aggregation_arguments([3], shapes, 12, *heads, points, bins)),
        ]
        if device.type == "cuda" and dtype != torch.float32:
            widths = {norm.normalized_shape[0] for norm in self.modules() if isinstance(norm, LayerNorm)}
            cases += [("layer_norm", examples.norm_arguments(70, width)) for width in widths]
            size = config.image.window
            for channels in {block.attn.channels for block in self._swin_blocks}:
                windows = examples.window_arguments(2, (size + 2, size + 3), 2, channels, size, size // 2)
                cases.append(("window_attention", windows))
        check_kernels(device, dtype, cases)

    def progress_hooks(self, views: int, questions: int) -> tuple[list[nn.Module], int]:
        layers = self.feature_enhancer.image_layers
        enhancer_runs = 1 if self.late_fusion else questions
        return [self.image_encoder, *layers], views * (1 + enhancer_runs * len(layers))

    @property
    def _swin_blocks(self) -> list[Block]:
        return [block for block in self.image_encoder.blocks if isinstance(block, Block)]

    @property
    def _blocks_are_random(self) -> bool:
        """Whether any of `_image_blocks` draws random numbers in training. timm's draw their own stochastic depth."""
        image = self.config.image
        return bool(
            self.config.enhancer.deformable_dropout or (image.backbone and image.drop_path and not image.frozen)
        )

    def _image_blocks(self) -> list[nn.Module]:
        """Return the layers that process every image token. They take most of the time and the memory."""
        return [*self.image_encoder.blocks, *self.feature_enhancer.image_layers, self.spatial_enhancer.ffn]


def _image_encoder(config: ModelConfig) -> ImageEncoder | FrozenImageEncoder | TimmEncoder:
    if config.image.backbone is not None:
        return TimmEncoder(config.image, config.width)
    if config.backbone == "dinov2":
        return FrozenImageEncoder(config.dinov2, config.width)
    return ImageEncoder(config.image, config.width)


def _with_dynamic_views(compiled: Callable[..., Tensor], tokens: Tensor, *more: Any, **rest: Any) -> Tensor:
    """Mark the first axis as dynamic, so that one compiled graph serves any number of views."""
    torch._dynamo.maybe_mark_dynamic(tokens, 0)
    return compiled(tokens, *more, **rest)
