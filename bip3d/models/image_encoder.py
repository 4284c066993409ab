"""timm's Swin, made to compute what the released model's does."""

from functools import lru_cache

import torch
import torch.nn.functional as F
from timm.models.swin_transformer import SwinTransformer, SwinTransformerBlock, window_partition
from torch import Tensor, nn

from bip3d.models.config import ImageEncoderConfig
from bip3d.models.neck import Neck

_MEAN, _DEVIATION = (123.675, 116.28, 103.53), (58.395, 57.12, 57.375)


@lru_cache(maxsize=64)
@torch.inference_mode(False)  # Training may meet these again.
def _windows(height: int, width: int, size: int, shift: int, device: torch.device) -> tuple[Tensor, Tensor, Tensor]:
    """Return the token of each window's slots, the slot of each token, and the (windows, slots, slots) mask.

    Padding is token `height × width`. The mask parts what the cyclic shift has brought together.
    """
    tokens = torch.arange(height * width, device=device).view(height, width)
    tokens = F.pad(tokens, (0, -width % size, 0, -height % size), value=height * width)
    rows, columns = (torch.arange(length, device=device) < shift for length in tokens.shape)
    grid = torch.stack([tokens, 2 * rows[:, None] + columns], -1).roll((-shift, -shift), (0, 1))
    tokens, regions = window_partition(grid[None], (size, size)).flatten(1, 2).unbind(-1)
    mask = torch.where(regions[:, :, None] == regions[:, None], 0.0, -100.0)
    tokens = tokens.flatten()
    slots = tokens.new_empty(height * width + 1).scatter_(0, tokens, torch.arange(len(tokens), device=device))
    return tokens, slots[:-1], mask


class _PadFirstBlock(SwinTransformerBlock):
    """Pads to whole windows before the cyclic shift. timm shifts first, which moves the outputs by up to 6%.

    Padding, shifting and cutting into windows are one gather, and so is their undoing.
    """

    def _attn(self, x: Tensor) -> Tensor:
        views, height, width, channels = x.shape
        shift = self.shift_size[0]
        tokens, slots, mask = _windows(height, width, self.window_size[0], shift, x.device)
        windows = F.pad(x.flatten(1, 2), (0, 0, 0, 1)).index_select(1, tokens).view(-1, self.window_area, channels)
        return (
            self.attn(windows, mask if shift else None).view(views, -1, channels).index_select(1, slots).view(x.shape)
        )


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
        self.patch_embed, self.layers = swin.patch_embed, swin.layers
        for block in self.blocks:
            block.__class__ = _PadFirstBlock
            block.attn.fused_attn = True
        stage_widths = [config.width << stage for stage in (1, 2, 3)]
        self.norms = nn.ModuleList(nn.LayerNorm(stage) for stage in stage_widths)
        self.neck = Neck(stage_widths, width)
        self.register_buffer("mean", torch.tensor(_MEAN), persistent=False)
        self.register_buffer("deviation", torch.tensor(_DEVIATION), persistent=False)

    @property
    def blocks(self) -> list[SwinTransformerBlock]:
        return [block for stage in self.layers for block in stage.blocks]

    def forward(self, images: Tensor) -> Tensor:
        """(views, height, width, 3) RGB in 0–255 → (views, tokens, width)."""
        x = self.layers[0](self.patch_embed(((images - self.mean) / self.deviation).permute(0, 3, 1, 2)))
        stages = []
        for index, norm in enumerate(self.norms, start=1):
            x = self.layers[index](x)
            stages.append(norm(x).permute(0, 3, 1, 2))
        return self.neck(stages)
