"""Running a network without gradients, in a chosen precision."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import Tensor, nn

from bip3d.hardware import has_bfloat16
from bip3d.models.layers.cpu import packing


class Precision:
    """In bfloat16 on a CPU it keeps packed copies of the weights, so those must not change while it is in use."""

    def __init__(self, device: torch.device, dtype: torch.dtype) -> None:
        self.device, self.dtype = device, dtype
        packs = device.type == "cpu" and dtype == torch.bfloat16 and has_bfloat16(device)
        self._packed: dict[nn.Module, Tensor] | None = {} if packs else None

    @contextmanager
    def inference(self) -> Iterator[None]:
        autocast = torch.autocast(self.device.type, self.dtype, enabled=self.dtype != torch.float32)
        with torch.no_grad(), autocast, packing(self._packed):
            yield
