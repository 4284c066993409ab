"""timm's ViT, whose blocks keep points and patches apart."""

import torch
from timm.layers import resample_abs_pos_embed
from timm.models.vision_transformer import Block, PatchEmbed
from torch import Tensor, nn

from bip3d.models.config import PATCH, BridgedConfig
from bip3d.models.layers.blocks import attend

_GRID = 14  # patches across the position table, as in ViTs that were trained at 224 pixels


class Patches(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.patch_embed = PatchEmbed(None, PATCH, embed_dim=width)
        self.pos_embed = nn.Parameter(0.02 * torch.randn(1, _GRID**2, width))

    def forward(self, images: Tensor) -> Tensor:
        """(views, height, width, 3) RGB in 0–255 → (views, patches, width), row by row."""
        grid = [size // PATCH for size in images.shape[1:3]]
        position = resample_abs_pos_embed(self.pos_embed, grid, [_GRID, _GRID], num_prefix_tokens=0)
        return self.patch_embed((images / 127.5 - 1).permute(0, 3, 1, 2)) + position


class BridgedBlock(Block):
    """Tokens run points, queries, patches. Each modality sees itself and the queries, and queries see everything.

    That is three attentions over slices, so the pairs that are forbidden cost nothing.
    """

    def __init__(self, config: BridgedConfig) -> None:
        super().__init__(config.width, config.heads, config.mlp_ratio, qkv_bias=True, norm_layer=_norm)
        self.points, self.queries = config.centres[1], 2 * config.proposals

    def forward(self, x: Tensor, real: Tensor) -> Tensor:  # type: ignore[override]
        """`x` is (scans, tokens, width), and `real` (scans, tokens) is false for the patches that pad a scan."""
        query, key, value = self.attn.qkv(self.norm1(x)).chunk(3, -1)
        points, patches = self.points, self.points + self.queries
        seen = slice(patches), slice(None), slice(points, None)
        parts = [
            attend(asking, key[:, keys], value[:, keys], self.attn.num_heads, real[:, None, None, keys])
            for asking, keys in zip(query.tensor_split((points, patches), 1), seen, strict=True)
        ]
        x = x + self.attn.proj(torch.cat(parts, 1))
        return x + self.mlp(self.norm2(x))


def _norm(width: int, **placement: object) -> nn.LayerNorm:
    return nn.LayerNorm(width, eps=1e-6)  # timm's, in its ViTs
