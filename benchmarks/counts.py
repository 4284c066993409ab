"""Counts what would make a GPU wait for its host in a Swin-T run, with no GPU: `python -m benchmarks.counts`."""

from typing import Any

import torch
from torch.utils._python_dispatch import TorchDispatchMode

from benchmarks import workloads
from benchmarks.graph_emulator import emulated_graphs
from benchmarks.report import row
from benchmarks.workloads import cropped, padded
from bip3d.models.graphs import GraphedForward

STEPS = 1000


class Census(TorchDispatchMode):
    """Counts the operations that the host dispatches, without views, and collects the shapes that attention meets."""

    def __init__(self) -> None:
        super().__init__()
        self.operations, self.shapes = 0, set[tuple[torch.Size, ...]]()

    def __torch_dispatch__(self, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        self.operations += not function.is_view
        if "scaled_dot_product" in function.__name__:
            self.shapes.add((args[0].shape, args[1].shape))
        return function(*args, **kwargs or {})


def main() -> None:
    """The images are cropped, which changes neither count."""
    network, inputs, buckets = workloads.full_network("Swin-T").eval(), set(), {}
    for sample in map(cropped, workloads.samples([18] * STEPS)):
        inputs.add((sample[1].ids.shape, sample[2].labels.shape))
        sample = padded(sample)
        buckets[sample[1].ids.shape, sample[2].labels.shape] = sample
    row(f"Shapes of input in {STEPS:,} samples, with and without buckets", str(len(buckets)), str(len(inputs)))

    census = Census()
    with torch.no_grad():
        for views, prompts, noisy, _ in buckets.values():
            features = network.encode_scene(views)  # On a GPU, Swin's attention is our own kernel.
            with census:
                network.decode(features, views, network.encode_text(prompts), prompts, noisy)
    row("Shapes that attention meets, with buckets", str(len(census.shapes)))

    with emulated_graphs():
        network.forward = GraphedForward(network)  # type: ignore[method-assign, assignment]
        learn, [sample] = workloads.learning(network, torch.float32), map(cropped, workloads.samples([2]))
        learn(*padded(sample))
        with Census() as census:
            learn(*padded(sample))
    row("Operations that the host dispatches in a step, beside its two graphs", f"{census.operations:,}")


if __name__ == "__main__":
    main()
