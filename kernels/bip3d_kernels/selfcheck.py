"""A quick comparison of this machine's kernels with their definitions, for the start of a long run."""

from collections.abc import Iterable

import torch

import bip3d_kernels
from bip3d_kernels import definitions, examples
from bip3d_kernels.examples import Arguments

# The largest error, as a share of the largest entry. Half precision rounds the results, and attention's weights too.
TOLERANCES = {torch.float32: 1e-4, torch.float16: 3e-3, torch.bfloat16: 2e-2}


class KernelMismatchError(RuntimeError):
    """A kernel disagrees with its PyTorch definition."""


def check_kernels(device: torch.device, dtype: torch.dtype, cases: Iterable[tuple[str, Arguments]]) -> None:
    """Raise unless each named operator matches in values and gradients. Its arguments come from `examples`."""
    for name, arguments in cases:
        arguments = examples.rounded(arguments, dtype)
        # The definition runs on the CPU, where TF32 cannot lower its precision.
        widened = arguments | {key: value.double() for key, value in examples.floating(arguments).items()}
        expected = examples.output_and_gradients(getattr(definitions, name), widened)
        found = examples.output_and_gradients(getattr(bip3d_kernels, name), examples.to_device(arguments, device))
        for key, value in expected.items():
            if not (found[key].cpu() - value).abs().max() <= TOLERANCES[dtype] * value.abs().max().clamp(min=1):
                part = "output" if key == "output" else f"gradient of {key}"
                raise KernelMismatchError(
                    f"the {bip3d_kernels.backend_name(device)} kernel {name} disagrees with its PyTorch definition "
                    f"on {device} in {str(dtype).removeprefix('torch.')}, in its {part}"
                )
