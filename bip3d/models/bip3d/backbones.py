"""Stage 1, the backbones: Swin or a frozen DINOv2 on colour images, a thin ResNet on depth maps, and BERT on text."""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from bip3d.models.bip3d.bert import Bert
from bip3d.models.bip3d.swin import Block, PatchEmbed, swin_stages
from bip3d.models.config import (
    NORM_GROUP,
    STRIDES,
    DepthEncoderConfig,
    Dinov2Config,
    ImageEncoderConfig,
    TextEncoderConfig,
)
from bip3d.models.layers.blocks import LayerNorm, same_group_mask
from bip3d.models.layers.cpu import ViewCache
from bip3d.models.structures import Prompts

_MEAN, _DEVIATION = (123.675, 116.28, 103.53), (58.395, 57.12, 57.375)  # of ImageNet's RGB values, in 0–255
_DINOV2_PATCH, _DINOV2_SIZE = 14, 518  # pixels across a patch, and across the images that it was trained on


class ImageEncoder(nn.Module):
    """A Swin Transformer, followed by a neck."""

    mean: Tensor
    deviation: Tensor

    def __init__(self, config: ImageEncoderConfig, width: int) -> None:
        super().__init__()
        self.patch_embed, self.layers = PatchEmbed(config.width), swin_stages(config)
        stage_widths = [config.width << stage for stage in (1, 2, 3)]
        self.norms = nn.ModuleList(LayerNorm(stage) for stage in stage_widths)
        self.neck = Neck(stage_widths, width)
        self.register_buffer("mean", torch.tensor(_MEAN), persistent=False)
        self.register_buffer("deviation", torch.tensor(_DEVIATION), persistent=False)

    @property
    def blocks(self) -> list[Block]:
        return [block for stage in self.layers for block in stage.modules() if isinstance(block, Block)]

    def forward(self, images: Tensor) -> Tensor:
        """(views, height, width, 3) RGB in 0–255 → (views, tokens, width)."""
        x, stages = self.patch_embed((images - self.mean) / self.deviation), []
        for stage in self.layers:
            x = stage(x)
            stages.append(x)
        return self.neck([norm(x).permute(0, 3, 1, 2) for norm, x in zip(self.norms, stages[1:], strict=True)])


class FrozenImageEncoder(nn.Module):
    """DINOv2, which is never trained, followed by a neck. Its features need far fewer labels than a new backbone's."""

    mean: Tensor
    deviation: Tensor
    blocks: Sequence[Block] = ()  # Without gradients, no layer is worth recomputing or compiling.

    def __init__(self, config: Dinov2Config, width: int) -> None:
        super().__init__()
        import transformers  # It takes seconds to import, and only this backbone needs it.

        sizes = {"hidden_size": config.width, "num_hidden_layers": config.layers, "num_attention_heads": config.heads}
        self.vit = transformers.Dinov2Model(
            transformers.Dinov2Config(**sizes, patch_size=_DINOV2_PATCH, image_size=_DINOV2_SIZE)
        )
        freeze(self.vit)
        self.projection, self.neck = nn.Linear(config.width, width), Neck([width] * 3, width)
        self.register_buffer("mean", torch.tensor(_MEAN), persistent=False)
        self.register_buffer("deviation", torch.tensor(_DEVIATION), persistent=False)
        self._cache = ViewCache()

    def forward(self, images: Tensor) -> Tensor:
        """(views, height, width, 3) RGB in 0–255 → (views, tokens, width)."""
        patches = self._cache.apply(self._patch_features, images) if self.training else self._patch_features(images)
        return self.neck(simple_pyramid(self.projection(patches)))

    @torch.no_grad()
    def _patch_features(self, images: Tensor) -> Tensor:
        """Return (views, rows, columns, channels). Images are shrunk so that a patch is a cell of the second level."""
        grid = [size // STRIDES[1] for size in images.shape[1:3]]
        pixels = ((images - self.mean) / self.deviation).permute(0, 3, 1, 2)
        pixels = F.interpolate(pixels, [cells * _DINOV2_PATCH for cells in grid], mode="bilinear")
        return self.vit(pixels).last_hidden_state[:, 1:].unflatten(1, grid)


def freeze(module: nn.Module) -> None:
    """Turn the parameters into buffers, so that neither the optimiser nor ZeRO handles them."""
    for layer in module.modules():
        for name, parameter in list(layer.named_parameters(recurse=False)):
            delattr(layer, name)
            layer.register_buffer(name, parameter.detach())


def simple_pyramid(patches: Tensor) -> list[Tensor]:
    """Scale a ViT's (views, rows, columns, width) features to three (views, width, rows, columns) levels."""
    middle = patches.permute(0, 3, 1, 2)
    return [F.interpolate(middle, scale_factor=2, mode="bilinear"), middle, F.avg_pool2d(middle, 2)]


class DepthEncoder(nn.Module):
    """A ResNet of basic blocks with few channels, followed by a neck."""

    def __init__(self, config: DepthEncoderConfig, width: int) -> None:
        super().__init__()
        self.stem = nn.Sequential(
            _convolution(1, config.width, 7, 2), _FrozenNorm(config.width), nn.ReLU(), nn.MaxPool2d(3, 2, 1)
        )
        widths = [config.width << stage for stage in range(4)]
        self.stages = nn.ModuleList(
            nn.Sequential(_ResidualBlock(inputs, stage), *(_ResidualBlock(stage, stage) for _ in range(blocks - 1)))
            for inputs, stage, blocks in zip([config.width, *widths], widths, config.blocks, strict=False)
        )
        self.neck = Neck(widths[1:], width)

    def forward(self, depth: Tensor) -> Tensor:
        """(views, height, width) in metres → (views, tokens, width)."""
        # The permutation gives the channels-last layout, which is much faster with so few channels.
        maps = [self.stem(depth[..., None].permute(0, 3, 1, 2))]
        for stage in self.stages:
            maps.append(stage(maps[-1]))
        return self.neck(maps[-3:])


class TextEncoder(nn.Module):
    """BERT, in which a token attends only to its own phrase, followed by a projection to the model's width."""

    def __init__(self, config: TextEncoderConfig, width: int) -> None:
        super().__init__()
        self.bert, self.projection = Bert(config), nn.Linear(config.width, width)

    def forward(self, prompts: Prompts) -> Tensor:
        """Return (scans, tokens, width)."""
        return self.projection(self.bert(prompts.ids, prompts.positions, same_group_mask(prompts.segments)))

    def word_embeddings(self, prompts: Prompts) -> Tensor:
        """Return BERT's (scans, tokens, BERT's width) input embeddings, which carry no context."""
        return self.bert.embeddings.word_embeddings(prompts.ids)


class Neck(nn.Module):
    """Projects a backbone's last three stages to a four-level pyramid of one width, and flattens it into tokens."""

    def __init__(self, stage_widths: Sequence[int], width: int) -> None:
        super().__init__()
        convolutions = [nn.Conv2d(stage, width, 1) for stage in stage_widths]
        convolutions.append(nn.Conv2d(stage_widths[-1], width, 3, stride=2, padding=1))
        self.levels = nn.ModuleList(nn.Sequential(c, nn.GroupNorm(width // NORM_GROUP, width)) for c in convolutions)

    def forward(self, stages: Sequence[Tensor]) -> Tensor:
        """Three (views, channels, height, width) maps → (views, tokens, width). The last map makes two levels."""
        levels = []
        for level, stage in zip(self.levels, [*stages, stages[-1]], strict=True):
            convolution, norm = level.children()
            projected = convolution(stage)
            levels.append(norm(projected).to(projected.dtype).flatten(2).transpose(1, 2))  # Autocast widens a norm.
        return torch.cat(levels, 1)


class _ResidualBlock(nn.Module):
    """ResNet's basic block. It halves the resolution when it doubles the width."""

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.stride = stride = width // inputs
        self.conv1, self.bn1 = _convolution(inputs, width, 3, stride), _FrozenNorm(width)
        self.conv2, self.bn2 = _convolution(width, width, 3, 1), _FrozenNorm(width, gain=0.0)
        shortcut = [_convolution(inputs, width, 1, 1), _FrozenNorm(width)] if stride > 1 else []
        self.downsample = nn.Sequential(*shortcut)

    def forward(self, x: Tensor) -> Tensor:
        # The shortcut slices its input instead of using a stride. In torch 2.14, the threaded CPU backward pass of a
        # strided 1×1 convolution on fewer than 16 channels-last channels corrupts the heap.
        shortcut = self.downsample(x[:, :, :: self.stride, :: self.stride])
        return F.relu(self.bn2(self.conv2(F.relu(self.bn1(self.conv1(x))))) + shortcut)


class _FrozenNorm(nn.Module):
    """BatchNorm whose statistics never change, so that a view's features do not depend on its batch."""

    running_mean: Tensor
    running_var: Tensor

    def __init__(self, width: int, gain: float = 1.0) -> None:
        super().__init__()
        self.weight, self.bias = nn.Parameter(torch.full((width,), gain)), nn.Parameter(torch.zeros(width))
        self.register_buffer("running_mean", torch.zeros(width))
        self.register_buffer("running_var", torch.ones(width))

    def forward(self, x: Tensor) -> Tensor:
        return F.batch_norm(x, self.running_mean, self.running_var, self.weight, self.bias)


def _convolution(inputs: int, width: int, size: int, stride: int) -> nn.Conv2d:
    layer = nn.Conv2d(inputs, width, size, stride, padding=size // 2, bias=False)
    nn.init.kaiming_normal_(layer.weight, mode="fan_out", nonlinearity="relu")
    return layer
