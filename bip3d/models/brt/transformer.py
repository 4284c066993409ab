"""timm's ViT, with blocks in which points and patches never attend to each other."""

import torch
from timm.layers import resample_abs_pos_embed
from timm.models.vision_transformer import Block, PatchEmbed
from torch import Tensor, nn

from bip3d.models.config import PATCH, BridgedConfig
from bip3d.models.layers.blocks import attend

_GRID = 14  # patches across the position table, as in ViTs that were trained at 224 pixels


class BridgedBlock(Block):
    """A ViT block over a sequence of points, then queries, then patches.

    Points and patches attend to their own kind and to the queries, and queries attend to everything. That is computed
    as three attentions over slices of the sequence, so the forbidden pairs cost nothing.
    """

    def __init__(self, config: BridgedConfig) -> None:
        super().__init__(config.width, config.heads, config.mlp_ratio, qkv_bias=True, norm_layer=_norm)
        self.points, self.queries = config.centres[1], 2 * config.proposals

    def forward(self, x: Tensor, real: Tensor) -> Tensor:  # type: ignore[override]
        """`x` is (scans, tokens, width), and `real` (scans, tokens) is false for the patches that pad a scan."""
        query, key, value = self.attn.qkv(self.norm1(x)).chunk(3, -1)
        first_query, first_patch = self.points, self.points + self.queries
        keys_of_parts = slice(first_patch), slice(None), slice(first_query, None)  # for points, queries and patches
        parts = [
            attend(part, key[:, keys], value[:, keys], self.attn.num_heads, real[:, None, None, keys])
            for part, keys in zip(query.tensor_split((first_query, first_patch), 1), keys_of_parts, strict=True)
        ]
        x = x + self.attn.proj(torch.cat(parts, 1))
        return x + self.mlp(self.norm2(x))


class Patches(nn.Module):
    """The ViT's patch embedding, with its position table resized to the image."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.patch_embed = PatchEmbed(None, PATCH, embed_dim=width)
        self.pos_embed = nn.Parameter(0.02 * torch.randn(1, _GRID**2, width))

    def forward(self, images: Tensor) -> Tensor:
        """(views, height, width, 3) RGB in 0–255 → (views, patches, width), row by row."""
        grid = [size // PATCH for size in images.shape[1:3]]
        position = resample_abs_pos_embed(self.pos_embed, grid, [_GRID, _GRID], num_prefix_tokens=0)
        return self.patch_embed((images / 127.5 - 1).permute(0, 3, 1, 2)) + position


def _norm(width: int, **placement: object) -> nn.LayerNorm:
    return nn.LayerNorm(width, eps=1e-6)  # the epsilon of timm's ViTs
