"""Running an image encoder in the fastest number format that the hardware has."""

import torch
from torch import Tensor, nn

from bip3d.hardware import has_bfloat16, has_int8

_WEIGHT_LEVELS = 63  # Without VNNI, two products are summed in 16 bits, which weights of full range would overflow.


def set_precision(encoder: nn.Module, layers: nn.ModuleList, device: torch.device, precision: str) -> None:
    """`auto` is bfloat16 where that is fast. On other x86 CPUs it runs most of the `layers` in 8-bit integers."""
    if precision == "bfloat16" or (precision == "auto" and has_bfloat16(device)):
        encoder.to(torch.bfloat16)
    elif precision == "auto" and device.type == "cpu" and has_int8():
        # Rounding the first quarter too would double the error of the scores, and save only a tenth of the time.
        for module in list(layers[len(layers) // 4 :].modules()):
            for name, layer in module.named_children():
                if isinstance(layer, nn.Linear):
                    setattr(module, name, Int8Linear(layer))


class Int8Linear(nn.Module):
    """Weights are rounded once, with a scale for each output. Inputs are rounded with a scale for each token."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        weight, self._bias = linear.weight.detach(), linear.bias.detach()
        self._scales = weight.abs().amax(1).clamp(min=1e-12) / _WEIGHT_LEVELS
        self._packed = torch.ops.onednn.qlinear_prepack((weight / self._scales[:, None]).round().to(torch.int8), None)
        self._zero_points = torch.zeros(len(weight), dtype=torch.long)

    def forward(self, input: Tensor) -> Tensor:
        rows = input.flatten(0, -2)
        buffer = rows.abs()
        steps = buffer.amax(1, keepdim=True).clamp_(min=1e-12) / 127
        rounded = torch.addcdiv(torch.tensor(128.5), rows, steps, out=buffer).to(torch.uint8)  # 128 stands for zero.
        # This is the oneDNN operator that torch.compile itself uses for quantised models.
        output = torch.ops.onednn.qlinear_pointwise(
            rounded,
            1.0,
            128,
            self._packed,
            self._scales,
            self._zero_points,
            None,
            1.0,
            0,
            torch.float32,
            "none",
            [],
            "",
        )
        return torch.addcmul(self._bias, output, steps, out=output).view(*input.shape[:-1], -1)
