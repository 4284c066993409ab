"""The stages of a Swin Transformer. Its weights have timm's names, so that timm's pretrained models load as they are.

It pads a map to whole windows before the cyclic shift, as the authors' Swin does. timm shifts first, which changes the
outputs by up to 6%.
"""

import torch
from torch import Tensor, nn

from bip3d.models.config import ImageEncoderConfig
from bip3d.models.layers.blocks import LayerNorm, init_normal, runs_kernels
from bip3d.models.layers.cpu import Linear, chunked_by_row
from bip3d_kernels import definitions, window_attention
from bip3d_kernels.windows import shifted_windows

_PATCH = 4  # pixels across a token of the first stage


def swin_stages(config: ImageEncoderConfig) -> nn.ModuleList:
    """Build the four stages. Stochastic depth rises evenly from the first block to the last."""
    drop_paths = torch.linspace(0, config.drop_path, sum(config.depths), device="cpu").split(config.depths)
    stages = nn.ModuleList(
        Stage(config.width << number, heads, config.window, rates.tolist(), merges=number > 0)
        for number, (heads, rates) in enumerate(zip(config.heads, drop_paths, strict=True))
    )
    init_normal(stages)
    return stages


class PatchEmbed(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.proj, self.norm = nn.Conv2d(3, width, _PATCH, _PATCH), LayerNorm(width)

    def forward(self, images: Tensor) -> Tensor:
        """(views, height, width, 3) → (views, height / 4, width / 4, channels)."""
        return self.norm(self.proj(images.permute(0, 3, 1, 2)).permute(0, 2, 3, 1))


class Stage(nn.Module):
    """Blocks whose windows are shifted in turn. A stage that `merges` first halves the resolution."""

    def __init__(self, width: int, heads: int, window: int, drop_paths: list[float], merges: bool) -> None:
        super().__init__()
        self.downsample = _PatchMerging(width // 2) if merges else nn.Identity()
        self.blocks = nn.ModuleList(
            Block(width, heads, window, number % 2 * (window // 2), rate) for number, rate in enumerate(drop_paths)
        )

    def forward(self, x: Tensor) -> Tensor:
        x = self.downsample(x)
        for block in self.blocks:
            x = block(x, paths=block.draw_paths(x))  # type: ignore[operator]
        return x


class Block(nn.Module):
    def __init__(self, width: int, heads: int, window: int, shift: int, drop_path: float) -> None:
        super().__init__()
        self.drop_path = drop_path
        self.norm1, self.attn = LayerNorm(width), _WindowAttention(width, heads, window, shift)
        self.norm2, self.mlp = LayerNorm(width), _Mlp(width)

    def draw_paths(self, x: Tensor) -> Tensor | None:
        """Return stochastic depth's (2, views, 1, 1) factors of the two branches, or None if both are always kept.

        They are drawn outside `forward`, so that activation checkpointing need not repeat a random draw.
        """
        kept = 1 - self.drop_path
        return x.new_empty(2, len(x), 1, 1).bernoulli_(kept).div_(kept) if self.training and kept < 1 else None

    def forward(self, x: Tensor, paths: Tensor | None = None) -> Tensor:
        """`x` is (views, height, width, channels), and keeps its shape."""
        shape, x = x.shape, x.flatten(1, 2)
        branch = self.attn(self.norm1(x), *shape[1:3])
        x = x + branch if paths is None else torch.addcmul(x, branch, paths[0]).to(x.dtype)
        branch = self.mlp(self.norm2(x))
        return (x + branch if paths is None else torch.addcmul(x, branch, paths[1]).to(x.dtype)).view(shape)


class _WindowAttention(nn.Module):
    """Window attention on the (views, tokens, channels) tokens of whole maps. Padding is never projected."""

    relative_position_index: Tensor  # (slots²,), for each pair of a window's slots, the table's row for their offset

    def __init__(self, width: int, heads: int, window: int, shift: int) -> None:
        super().__init__()
        self.heads, self.channels, self.window, self.shift = heads, width // heads, window, shift
        self.relative_position_bias_table = nn.Parameter(torch.empty((2 * window - 1) ** 2, heads).normal_(std=0.02))
        self.qkv, self.proj = nn.Linear(width, 3 * width), nn.Linear(width, width)
        places = (torch.arange(window)[:, None] * (2 * window - 1) + torch.arange(window)).flatten()
        self.register_buffer("relative_position_index", (places[:, None] - places + places[-1]).flatten(), False)

    def forward(self, x: Tensor, height: int, width: int) -> Tensor:
        qkv = self.qkv(x).unflatten(-1, (3, self.heads, -1))
        # The projection of a zero token is the layer's bias, but ZeRO-3 gathers that only while the layer runs.
        padding = self.qkv(x.new_zeros(x.shape[-1])).view(qkv.shape[2:])
        bias = self.relative_position_bias_table.T.index_select(1, self.relative_position_index)
        windows = shifted_windows(height, width, self.window, self.shift, x.device)
        attend = window_attention if runs_kernels(qkv) else definitions.window_attention
        return self.proj(attend(qkv, padding, bias.unflatten(1, (self.window**2, -1)), *windows).flatten(2))


class _Mlp(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.fc1, self.fc2 = Linear(width, 4 * width), Linear(4 * width, width)

    def forward(self, x: Tensor) -> Tensor:
        if not runs_kernels(x):  # In float32, a short last chunk would take another routine, and round differently.
            return self._rows(x)
        return chunked_by_row(self._rows, self.fc1.out_features, x)

    def _rows(self, x: Tensor) -> Tensor:
        return self.fc2(self.fc1(x, "gelu"))


class _PatchMerging(nn.Module):
    """Joins each square of four tokens into one token of twice the width. A camera's sizes make every map even."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm, self.reduction = LayerNorm(4 * width), nn.Linear(4 * width, 2 * width, bias=False)

    def forward(self, x: Tensor) -> Tensor:
        squares = x.unflatten(2, (-1, 2)).unflatten(1, (-1, 2)).permute(0, 1, 3, 4, 2, 5).flatten(3)
        return self.reduction(self.norm(squares))
