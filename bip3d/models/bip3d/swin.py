"""Our changes to the blocks of timm's Swin Transformer, which keep its weights and their names."""

import torch
from timm.models.swin_transformer import SwinTransformerBlock, WindowAttention
from torch import Tensor

from bip3d.models.layers.gpu import is_fused
from bip3d_kernels import definitions, window_attention
from bip3d_kernels.windows import Windows, shifted_windows


class PadFirstBlock(SwinTransformerBlock):
    """A Swin block that pads to whole windows before the cyclic shift, as the authors' Swin does.

    timm shifts first, which changes the outputs by up to 6%.
    """

    @classmethod
    def adopt(cls, block: SwinTransformerBlock) -> None:
        block.__class__, block.attn.__class__ = cls, _MapAttention

    def draw_paths(self, x: Tensor) -> Tensor | None:
        """Return stochastic depth's (2, views, 1, 1) factors of the two branches, or None if both are always kept.

        They are drawn outside `forward`, so that activation checkpointing need not repeat a random draw.
        """
        kept = 1 - getattr(self.drop_path1, "drop_prob", 0)
        return x.new_empty(2, len(x), 1, 1).bernoulli_(kept).div_(kept) if self.training and kept < 1 else None

    def forward(self, x: Tensor, paths: Tensor | None = None) -> Tensor:
        """`x` is (views, height, width, channels), and keeps its shape."""
        shape, x = x.shape, x.flatten(1, 2)
        branch = self.attn(
            self.norm1(x), shifted_windows(*shape[1:3], self.window_size[0], self.shift_size[0], x.device)
        )
        x = x + branch if paths is None else torch.addcmul(x, branch, paths[0]).to(x.dtype)
        branch = self.mlp(self.norm2(x))
        return (x + branch if paths is None else torch.addcmul(x, branch, paths[1]).to(x.dtype)).view(shape)


class _MapAttention(WindowAttention):
    """Window attention on the (views, tokens, channels) tokens of whole maps. Padding is never projected."""

    def forward(self, x: Tensor, windows: Windows) -> Tensor:
        qkv = self.qkv(x).unflatten(-1, (3, self.num_heads, -1))
        # The projection of a zero token is the layer's bias, but ZeRO-3 gathers that only while the layer runs.
        padding = self.qkv(x.new_zeros(x.shape[-1])).view(qkv.shape[2:])
        bias = self.relative_position_bias_table.T.index_select(1, self.relative_position_index.flatten())
        attend = window_attention if is_fused(qkv) else definitions.window_attention
        return self.proj(attend(qkv, padding, bias.unflatten(1, (self.window_area, -1)), *windows).flatten(2))
