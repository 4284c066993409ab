"""Running an image encoder in the fastest number format that the hardware has."""

import torch
from torch import Tensor, nn

_WEIGHT_LEVELS = 63  # Without VNNI, two products are summed in 16 bits, which weights of full range would overflow.


def use_fastest_format(encoder: nn.Module, layers: nn.ModuleList, device: torch.device) -> None:
    """Convert to bfloat16 where that is fast, and on other x86 CPUs run most of its `layers` in 8-bit integers."""
    if device.type == "cuda":
        if torch.cuda.is_bf16_supported(including_emulation=False):
            encoder.to(torch.bfloat16)
    elif any(map(torch.cpu.get_capabilities().get, ("amx_bf16", "avx512_bf16"))):
        encoder.to(torch.bfloat16)
    elif has_int8():
        # Rounding the first quarter too would double the error of the scores, and save only a tenth of the time.
        for module in list(layers[len(layers) // 4 :].modules()):
            for name, layer in module.named_children():
                if isinstance(layer, nn.Linear):
                    setattr(module, name, Int8Linear(layer))


def has_int8() -> bool:
    return torch.backends.mkldnn.is_available() and torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512")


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
