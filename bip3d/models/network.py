"""The whole network."""

from functools import partial

from torch import nn
from torch.utils.checkpoint import checkpoint

from bip3d.models.config import ModelConfig
from bip3d.models.decoder import Decoder
from bip3d.models.depth_encoder import DepthEncoder
from bip3d.models.feature_enhancer import FeatureEnhancer
from bip3d.models.image_encoder import ImageEncoder
from bip3d.models.inputs import Features, NoisyQueries, Predictions, Prompts, Views
from bip3d.models.layers import by_views
from bip3d.models.spatial_enhancer import SpatialEnhancer
from bip3d.models.text_encoder import TextEncoder


class BIP3D(nn.Module):
    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.config = config
        self.image_encoder = ImageEncoder(config.image, config.width)
        self.depth_encoder = DepthEncoder(config.depth, config.spatial.width) if config.use_depth else None
        self.text_encoder = TextEncoder(config.text, config.width)
        self.feature_enhancer = FeatureEnhancer(config)
        self.spatial_enhancer = SpatialEnhancer(config)
        self.decoder = Decoder(config)

    def recompute_activations(self) -> None:
        """From now on, keep only the inputs of the layers that see every image token, and run them again backwards."""
        blocks = [block for stage in self.image_encoder.layers for block in stage.blocks]
        for module in (*blocks, *self.feature_enhancer.image_layers, self.spatial_enhancer.ffn):
            module.forward = partial(checkpoint, module.forward, use_reentrant=False)  # type: ignore[method-assign]

    def forward(self, views: Views, prompts: Prompts, noisy: NoisyQueries | None = None) -> Predictions:
        return self.answer(self.encode(views), views, prompts, noisy)

    def encode(self, views: Views) -> Features:
        """Run the backbones, which do not depend on the text."""
        tokens = sum(height * width for height, width in views.shapes)
        image = by_views(self.image_encoder, tokens, views.images)
        if self.depth_encoder is None:
            return Features(image, image.new_empty(len(image), tokens, 0))
        return Features(image, by_views(self.depth_encoder, tokens, views.depth))

    def answer(
        self, features: Features, views: Views, prompts: Prompts, noisy: NoisyQueries | None = None
    ) -> Predictions:
        image, text = self.feature_enhancer(features.image, self.text_encoder(prompts), views, prompts)
        image, depth_probs = self.spatial_enhancer(image, features.depth, views)
        words = self.text_encoder.bert.embeddings.word_embeddings(prompts.ids)
        return self.decoder(image, depth_probs, text, words, prompts, views, noisy)
