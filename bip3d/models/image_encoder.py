"""timm's Swin, made to compute what the released model's does."""

import torch
import torch.nn.functional as F
from timm.models.swin_transformer import SwinTransformer, SwinTransformerBlock
from torch import Tensor, nn

from bip3d.models.config import ImageEncoderConfig
from bip3d.models.neck import Neck

_MEAN, _DEVIATION = (123.675, 116.28, 103.53), (58.395, 57.12, 57.375)


class _PadFirstBlock(SwinTransformerBlock):
    """Pads to whole windows before the cyclic shift. timm shifts first, which moves the outputs by up to 6%."""

    def _attn(self, x: Tensor) -> Tensor:
        _, height, width, _ = x.shape
        extra_rows, extra_columns = -height % self.window_size[0], -width % self.window_size[1]
        if not (extra_rows or extra_columns):
            return super()._attn(x)
        return super()._attn(F.pad(x, (0, 0, 0, extra_columns, 0, extra_rows)))[:, :height, :width]


class ImageEncoder(nn.Module):
    mean: Tensor
    deviation: Tensor

    def __init__(self, config: ImageEncoderConfig, width: int) -> None:
        super().__init__()
        swin = SwinTransformer(
            embed_dim=config.width,
            depths=tuple(config.depths),
            num_heads=tuple(config.heads),
            window_size=config.window,
            drop_path_rate=config.drop_path,
            always_partition=True,
            strict_img_size=False,
            num_classes=0,
        )
        for stage in swin.layers:
            for block in stage.blocks:
                block.__class__ = _PadFirstBlock
                block.attn.fused_attn = True
        self.patch_embed, self.layers = swin.patch_embed, swin.layers
        stage_widths = [config.width << stage for stage in (1, 2, 3)]
        self.norms = nn.ModuleList(nn.LayerNorm(stage) for stage in stage_widths)
        self.neck = Neck(stage_widths, width)
        self.register_buffer("mean", torch.tensor(_MEAN), persistent=False)
        self.register_buffer("deviation", torch.tensor(_DEVIATION), persistent=False)

    def forward(self, images: Tensor) -> Tensor:
        """(views, height, width, 3) RGB in 0–255 → (views, tokens, width)."""
        x = self.layers[0](self.patch_embed(((images - self.mean) / self.deviation).permute(0, 3, 1, 2)))
        stages = []
        for index, norm in enumerate(self.norms, start=1):
            x = self.layers[index](x)
            stages.append(norm(x).permute(0, 3, 1, 2))
        return self.neck(stages)
