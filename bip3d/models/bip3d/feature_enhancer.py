"""Stage 2, the feature enhancer: image and text tokens attend to themselves, and under early fusion to each other."""

from functools import partial
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from bip3d.models.config import STRIDES, ModelConfig
from bip3d.models.layers.blocks import Attention, FeedForward, LayerNorm, attend, init_xavier, same_group_mask
from bip3d.models.layers.cpu import chunked_by_view
from bip3d.models.layers.positions import sine_embedding, token_grid
from bip3d.models.structures import Prompts, Views
from bip3d_kernels import deformable_attention
from bip3d_kernels.levels import LevelShapes


class FeatureEnhancer(nn.Module):
    """Each layer fuses image and text, and then refines each of the two. Late fusion leaves the fusion out."""

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        layers, self.late_fusion = range(config.enhancer.layers), config.fusion == "late"
        image_layers = [ImageLayer(config) for _ in layers]
        self.level_embed = nn.Embedding(len(STRIDES), config.width)
        self.fusions = nn.ModuleList(Fusion(config) for _ in layers if not self.late_fusion)
        self.image_layers = nn.ModuleList(image_layers)
        self.text_layers = nn.ModuleList(TextLayer(config) for _ in layers)
        init_xavier(self)
        for layer in image_layers:
            layer.init_sampling()

    def forward(self, image: Tensor, text: Tensor, views: Views, prompts: Prompts) -> tuple[Tensor, Tensor]:
        """`image` is (views, tokens, width) and `text` is (scans, tokens, width). Both keep their shapes."""
        if self.late_fusion:
            return self.enhance_images(image, views), self.enhance_text(text, prompts)
        _, tokens, width = image.shape
        image_positions, text_positions = self._image_positions(image, views), _text_positions(text, prompts)

        # Only the coarsest pyramid level is fused with the text. All views of a scan form one sequence for that.
        coarse = views.shapes[-1][0] * views.shapes[-1][1]
        lengths = [count * coarse for count in views.counts]
        image_real = torch.arange(max(lengths), device=image.device) < views.starts.diff()[:, None] * coarse

        for fusion, image_layer, text_layer in zip(self.fusions, self.image_layers, self.text_layers, strict=True):
            fine, fused = image.split([tokens - coarse, coarse], 1)
            fused = pad_sequence(list(fused.flatten(0, 1).split(lengths)), batch_first=True)  # (scans, longest, width)
            fused, text = fusion(fused, text, image_real, prompts.is_real)
            fused = torch.cat([scan[:length] for scan, length in zip(fused, lengths, strict=True)])
            image = torch.cat([fine, fused.view(-1, coarse, width).to(fine.dtype)], 1)

            image = chunked_by_view(partial(image_layer, **image_positions), tokens * width, image)
            text = text_layer(text, *text_positions)
        return image, text

    def enhance_images(self, image: Tensor, views: Views) -> Tensor:
        """Run only the image layers, as late fusion does."""
        positions = self._image_positions(image, views)
        for layer in self.image_layers:
            image = chunked_by_view(partial(layer, **positions), views.tokens * image.shape[-1], image)
        return image

    def enhance_text(self, text: Tensor, prompts: Prompts) -> Tensor:
        """Run only the text layers, as late fusion does."""
        positions = _text_positions(text, prompts)
        for layer in self.text_layers:
            text = layer(text, *positions)
        return text

    def _image_positions(self, image: Tensor, views: Views) -> dict[str, Any]:
        """Return the arguments that tell an `ImageLayer` where each token lies in its pyramid."""
        grid = token_grid(views.shapes, image.shape[-1], image.device)
        position = (grid.sine + self.level_embed(grid.levels)).to(image.dtype)
        return {"position": position, "centres": grid.centres, "shapes": views.shapes}


class Fusion(nn.Module):
    """Cross-attention in both directions between image and text tokens, as in Grounding DINO."""

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.heads, self.dropout = config.enhancer.text_heads, config.enhancer.fusion_dropout
        self.image, self.text = (_FusionSide(config.width, config.enhancer.text_width) for _ in range(2))
        self.image_gain, self.text_gain = (nn.Parameter(torch.full((config.width,), 1e-4)) for _ in range(2))

    def forward(self, image: Tensor, text: Tensor, image_real: Tensor, text_real: Tensor) -> tuple[Tensor, Tensor]:
        """Both are (scans, tokens, width), with (scans, tokens) masks that are false for padding."""
        image, text = self.image.norm(image), self.text.norm(text)
        image_match, text_match = self.image.match(image), self.text.match(text)
        dropout = self.dropout if self.training else 0.0
        image_mask, text_mask = image_real[:, None, None], text_real[:, None, None]
        from_text = attend(image_match, text_match, self.text.value(text), self.heads, text_mask, dropout)
        from_image = attend(text_match, image_match, self.image.value(image), self.heads, image_mask, dropout)
        image = image + self.image_gain * self.image.output(from_text)
        text = text + self.text_gain * self.text.output(from_image)
        return image, text


class _FusionSide(nn.Module):
    """The weights of one modality in the fusion. Its `match` projection is its own query and the other side's key."""

    def __init__(self, width: int, inner: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.match, self.value, self.output = nn.Linear(width, inner), nn.Linear(width, inner), nn.Linear(inner, width)


class ImageLayer(nn.Module):
    """Deformable self-attention within each view, then an FFN."""

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        width, heads, points = config.width, config.heads, config.enhancer.points
        self.samples = (heads, len(STRIDES), points)
        count = heads * len(STRIDES) * points
        self.offsets, self.weights = nn.Linear(width, 2 * count), nn.Linear(width, count)
        self.value, self.output = nn.Linear(width, width), nn.Linear(width, width)
        self.dropout = nn.Dropout(config.enhancer.deformable_dropout)
        self.attention_norm, self.ffn_norm = LayerNorm(width), LayerNorm(width)
        self.ffn = FeedForward(width, config.ffn_width)

    @torch.no_grad()
    def init_sampling(self) -> None:
        """Initialise each head to sample along a direction of its own, with point k at a distance of k cells."""
        heads, _, points = self.samples
        angle = 2 * torch.pi * torch.arange(heads) / heads
        direction = torch.stack([angle.cos(), angle.sin()], -1)
        direction /= direction.abs().amax(-1, keepdim=True)
        rings = direction[:, None, None] * torch.arange(1, points + 1)[:, None]
        self.offsets.bias.view(*self.samples, 2).copy_(rings)
        for parameter in (self.offsets.weight, self.weights.weight, self.weights.bias):
            parameter.zero_()

    def forward(self, tokens: Tensor, position: Tensor, centres: Tensor, shapes: LevelShapes) -> Tensor:
        """`tokens` are (views, tokens, width), with a (tokens, width) `position` and (tokens, 2) `centres` in 0–1."""
        heads, levels, points = self.samples
        query = tokens + position
        offsets = self.offsets(query).unflatten(-1, (*self.samples, 2))
        logits = self.weights(query).unflatten(-1, (heads, -1))
        weights = logits.softmax(-1, dtype=torch.float32).unflatten(-1, (levels, points))
        sampled = deformable_attention(self.value(tokens).unflatten(-1, (heads, -1)), centres, offsets, weights, shapes)
        tokens = self.attention_norm(tokens + self.dropout(self.output(sampled.flatten(-2))))
        return self.ffn_norm(self.ffn(tokens))


class TextLayer(nn.Module):
    """Self-attention within each phrase, then an FFN."""

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.attention = Attention(config.width, config.enhancer.text_heads)
        self.attention_norm, self.ffn_norm = nn.LayerNorm(config.width), nn.LayerNorm(config.width)
        self.ffn = FeedForward(config.width, config.enhancer.text_width)

    def forward(self, text: Tensor, position: Tensor, mask: Tensor) -> Tensor:
        query = text + position
        text = self.attention_norm(text + self.attention(query, query, text, mask))
        return self.ffn_norm(self.ffn(text))


def _text_positions(text: Tensor, prompts: Prompts) -> tuple[Tensor, Tensor]:
    """Return the position embedding and the attention mask that a `TextLayer` takes."""
    return sine_embedding(prompts.positions, text.shape[-1], 10000), same_group_mask(prompts.segments)
