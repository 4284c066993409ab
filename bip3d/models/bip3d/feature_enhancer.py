"""Image and text tokens refine themselves, and under early fusion each other."""

from functools import partial
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from bip3d.models.config import STRIDES, ModelConfig
from bip3d.models.layers.blocks import Attention, FeedForward, attend, init_xavier, same_group_mask
from bip3d.models.layers.cpu import chunked_by_view
from bip3d.models.layers.positions import sine_embedding, token_grid
from bip3d.models.structures import Prompts, Views
from bip3d_kernels import deformable_attention
from bip3d_kernels.levels import LevelShapes


class _FusionSide(nn.Module):
    """One modality's half of the fusion. Its `match` projection is its query and the other side's key."""

    def __init__(self, width: int, inner: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.match, self.value, self.output = nn.Linear(width, inner), nn.Linear(width, inner), nn.Linear(inner, width)


class Fusion(nn.Module):
    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.heads, self.dropout = config.enhancer.text_heads, config.enhancer.fusion_dropout
        self.image, self.text = (_FusionSide(config.width, config.enhancer.text_width) for _ in range(2))
        self.image_gain, self.text_gain = (nn.Parameter(torch.full((config.width,), 1e-4)) for _ in range(2))

    def forward(self, image: Tensor, text: Tensor, image_real: Tensor, text_real: Tensor) -> tuple[Tensor, Tensor]:
        """Both are (scans, tokens, width), with (scans, tokens) masks that are false for padding."""
        image, text = self.image.norm(image), self.text.norm(text)
        a, b = self.image.match(image), self.text.match(text)
        dropout = self.dropout if self.training else 0.0
        from_text = attend(a, b, self.text.value(text), self.heads, text_real[:, None, None], dropout)
        from_image = attend(b, a, self.image.value(image), self.heads, image_real[:, None, None], dropout)
        return image + self.image_gain * self.image.output(from_text), text + self.text_gain * self.text.output(
            from_image
        )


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
        self.attention_norm, self.ffn_norm = nn.LayerNorm(width), nn.LayerNorm(width)
        self.ffn = FeedForward(width, config.ffn_width)

    @torch.no_grad()
    def init_sampling(self) -> None:
        """Start each head looking along its own direction, with point k on the k-th ring of cells."""
        heads, _, points = self.samples
        angle = 2 * torch.pi * torch.arange(heads) / heads
        direction = torch.stack([angle.cos(), angle.sin()], -1)
        direction /= direction.abs().amax(-1, keepdim=True)
        rings = direction[:, None, None] * torch.arange(1, points + 1)[:, None]
        self.offsets.bias.view(*self.samples, 2).copy_(rings)
        for parameter in (self.offsets.weight, self.weights.weight, self.weights.bias):
            parameter.zero_()

    def forward(self, tokens: Tensor, position: Tensor, centres: Tensor, shapes: LevelShapes) -> Tensor:
        heads, levels, points = self.samples
        query = tokens + position
        offsets = self.offsets(query).unflatten(-1, (*self.samples, 2))
        weights = self.weights(query).unflatten(-1, (heads, -1)).softmax(-1).unflatten(-1, (levels, points))
        sampled = deformable_attention(self.value(tokens).unflatten(-1, (heads, -1)), centres, offsets, weights, shapes)
        tokens = self.attention_norm(tokens + self.dropout(self.output(sampled.flatten(-2))))
        return self.ffn_norm(self.ffn(tokens))


class TextLayer(nn.Module):
    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.attention = Attention(config.width, config.enhancer.text_heads)
        self.attention_norm, self.ffn_norm = nn.LayerNorm(config.width), nn.LayerNorm(config.width)
        self.ffn = FeedForward(config.width, config.enhancer.text_width)

    def forward(self, text: Tensor, position: Tensor, mask: Tensor) -> Tensor:
        query = text + position
        return self.ffn_norm(self.ffn(self.attention_norm(text + self.attention(query, query, text, mask))))


class FeatureEnhancer(nn.Module):
    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        layers = range(config.enhancer.layers)
        image_layers = [ImageLayer(config) for _ in layers]
        self.level_embed = nn.Embedding(len(STRIDES), config.width)
        self.fusions = nn.ModuleList(Fusion(config) for _ in layers if config.fusion == "early")
        self.image_layers = nn.ModuleList(image_layers)
        self.text_layers = nn.ModuleList(TextLayer(config) for _ in layers)
        init_xavier(self)
        for layer in image_layers:
            layer.init_sampling()

    def forward(self, image: Tensor, text: Tensor, views: Views, prompts: Prompts) -> tuple[Tensor, Tensor]:
        """`image` is (views, tokens, width) and `text` (scans, tokens, width); both keep their shapes."""
        _, tokens, width = image.shape
        geometry, order = self._geometry(image, views), _order(text, prompts)

        # Only the coarsest level meets the text, all views of a scan as one sequence.
        coarse = views.shapes[-1][0] * views.shapes[-1][1]
        lengths = [count * coarse for count in views.counts]
        image_real = torch.arange(max(lengths), device=image.device) < views.starts.diff()[:, None] * coarse

        for fusion, image_layer, text_layer in zip(self.fusions, self.image_layers, self.text_layers, strict=True):
            fine, fused = image.split([tokens - coarse, coarse], 1)
            fused = pad_sequence(list(fused.flatten(0, 1).split(lengths)), batch_first=True)
            fused, text = fusion(fused, text, image_real, prompts.is_real)
            fused = torch.cat([scan[:length] for scan, length in zip(fused, lengths, strict=True)])
            image = torch.cat([fine, fused.view(-1, coarse, width)], 1)
            image, text = chunked_by_view(partial(image_layer, **geometry), tokens, image), text_layer(text, *order)
        return image, text

    def image_alone(self, image: Tensor, views: Views) -> Tensor:
        geometry = self._geometry(image, views)
        for layer in self.image_layers:
            image = chunked_by_view(partial(layer, **geometry), views.tokens, image)
        return image

    def text_alone(self, text: Tensor, prompts: Prompts) -> Tensor:
        order = _order(text, prompts)
        for layer in self.text_layers:
            text = layer(text, *order)
        return text

    def _geometry(self, image: Tensor, views: Views) -> dict[str, Any]:
        grid = token_grid(views.shapes, image.shape[-1], image.device)
        return {"position": grid.sine + self.level_embed(grid.levels), "centres": grid.centres, "shapes": views.shapes}


def _order(text: Tensor, prompts: Prompts) -> tuple[Tensor, Tensor]:
    """Return the position embedding and the mask of a `TextLayer`."""
    return sine_embedding(prompts.positions, text.shape[-1], 10000), same_group_mask(prompts.segments)
