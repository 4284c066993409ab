"""The layout of Swin's shifted windows."""

from functools import cache
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor


class Windows(NamedTuple):
    slots: Tensor  # (windows, size²), int32: the token in each slot; padding is the token `height × width`
    regions: Tensor | None  # like `slots`; only the cyclic shift makes different regions neighbours. None if unshifted.


@cache  # Nothing may be evicted, because a CUDA graph reads these tensors without keeping them alive.
@torch.inference_mode(False)  # Training may reuse the cached tensors, and cannot use inference tensors.
def shifted_windows(height: int, width: int, size: int, shift: int, device: torch.device) -> Windows:
    """Pad a (height, width) map to whole windows, shift it cyclically, and cut it into windows."""
    tokens = torch.arange(height * width, device=device).view(height, width)
    tokens = F.pad(tokens, (0, -width % size, 0, -height % size), value=height * width)
    rows, columns = (torch.arange(length, device=device) < shift for length in tokens.shape)
    grid = torch.stack([tokens, 2 * rows[:, None] + columns]).roll((-shift, -shift), (1, 2))
    slots, regions = grid.view(2, len(rows) // size, size, -1, size).transpose(2, 3).reshape(2, -1, size**2).int()
    return Windows(slots, regions if shift else None)
