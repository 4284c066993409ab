"""A quick comparison of this machine's kernels with their definitions, for the start of a long run."""

import torch

from bip3d_kernels import definitions, examples, ops


class KernelMismatchError(RuntimeError):
    """A kernel disagrees with its PyTorch definition."""


def check_kernels(device: torch.device, heads: int, channels: int) -> None:
    """Raise unless both operators match in values and gradients at the given head size."""
    shapes = [(6, 5), (3, 2)]
    cases = {
        "deformable_attention": examples.deformable_arguments(2, shapes, heads, channels, points=4),
        "aggregate_views": examples.aggregation_arguments([3], shapes, 12, heads, channels, points=16, bins=8),
    }
    for name, arguments in cases.items():
        # The definition runs on the CPU, where TF32 cannot lower its precision.
        expected = examples.output_and_gradients(getattr(definitions, name), arguments)
        found = examples.output_and_gradients(getattr(ops, name), examples.to_device(arguments, device))
        for key, value in expected.items():
            if not torch.allclose(found[key].cpu(), value, rtol=1e-3, atol=1e-3):
                part = "output" if key == "output" else f"gradient of {key}"
                raise KernelMismatchError(
                    f"the {ops.backend_name(device)} kernel {name} disagrees with its PyTorch definition on {device}, "
                    f"in its {part}"
                )
