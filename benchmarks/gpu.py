"""Time inference and training on a GPU against the plain path, on the varying shapes of a real run."""

import gc
import statistics
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from functools import partial
from typing import Any

import numpy as np
import torch
from torch.utils._python_dispatch import TorchDispatchMode

from benchmarks import workloads
from benchmarks.report import figure, median_seconds, row, seconds
from benchmarks.workloads import Sample, samples
from bip3d.data.buckets import bucketed
from bip3d.inference.devices import pick_dtype
from bip3d.losses.config import LossConfig
from bip3d.models.base import Network
from bip3d.models.graphs import GraphedForward

GPU = torch.device("cuda")


def padded(sample: Sample) -> Sample:
    return sample[0], *bucketed(*sample[1:], LossConfig().denoising)


def learner(network: Network, path: str, checkpointing: bool = False) -> Callable[[Sample], None]:
    """Return the step of a bare loop on the `plain`, `eager` or `graphs` path. The last is a run's default."""
    if checkpointing:
        network.recompute_activations()
    elif path != "plain":
        network.recompute_cheaply("cuda")
    if path == "graphs":
        network.forward = GraphedForward(network)  # type: ignore[method-assign, assignment]
    learn = workloads.learning(network, torch.float32 if path == "plain" else pick_dtype("auto", GPU))

    def step(sample: Sample) -> None:
        on_gpu: Any = tuple(part.to(GPU) for part in sample)
        learn(*(padded(on_gpu) if path == "graphs" else on_gpu))

    return step


def pinned(view_counts: Sequence[int]) -> list[Sample]:
    """Return the samples as a loader hands them over."""
    return [tuple(part.pin_memory() for part in sample) for sample in samples(view_counts)]  # type: ignore[misc]


def inference(backbone: str, views: int, path: str) -> float:
    dtype = torch.float32 if path == "plain" else pick_dtype("auto", GPU)
    network, prompts = workloads.full_network(backbone).to(GPU), workloads.class_prompts(284)
    work = workloads.inference(network, workloads.room_views(views), prompts, dtype)
    work()
    return median_seconds(work, 1)


def training(backbone: str, view_counts: Sequence[int], path: str, checkpointing: bool = False) -> float:
    """Return the mean step after the first two. Recording the graph of any later shape is part of it."""
    step = learner(workloads.full_network(backbone).to(GPU), path, checkpointing)
    times = [seconds(partial(step, sample)) for sample in pinned(view_counts[: 6 if path == "plain" else None])]
    return statistics.mean(times[2:])


def measured(work: Callable[..., float], path: str) -> tuple[float | None, str]:
    """Return the seconds, and a cell with them and with the most memory that PyTorch held, a graph's pool included."""
    gc.collect()
    torch.cuda.empty_cache()
    torch.cuda.reset_peak_memory_stats()
    try:
        with workloads.plain_path() if path == "plain" else nullcontext():
            elapsed = work(path=path)
    except torch.OutOfMemoryError:
        return None, "out of memory"
    return elapsed, figure(elapsed, torch.cuda.max_memory_reserved())


class Census(TorchDispatchMode):
    """Counts the operations that the host dispatches, without views, and collects the shapes that attention meets."""

    def __init__(self) -> None:
        super().__init__()
        self.operations, self.shapes = 0, set[tuple[torch.Size, ...]]()

    def __torch_dispatch__(self, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        self.operations += not function.is_view
        if "scaled_dot_product" in function.__name__ and "backward" not in function.__name__:
            self.shapes.add((args[0].shape, args[1].shape))
        return function(*args, **kwargs or {})


def counts() -> None:
    network, run = workloads.full_network("Swin-T").to(GPU), pinned([18] * 40)
    shapes, operations = [], []
    for prepare in (padded, lambda sample: sample):
        with Census() as census, torch.no_grad(), torch.autocast("cuda", pick_dtype("auto", GPU)):
            for sample in run:
                network(*(part.to(GPU) for part in prepare(sample)[:3]))
        shapes.append(str(len(census.shapes)))
    row("Shapes that attention meets in 40 steps, with and without buckets", *shapes)
    for path in ("graphs", "eager"):
        step = learner(workloads.full_network("Swin-T").to(GPU), path)
        step(run[0])
        with Census() as census:
            step(run[0])
        operations.append(f"{census.operations:,}")
    row("Operations that the host dispatches in a step, with and without graphs", *operations)


def main() -> None:
    print(f"{torch.cuda.get_device_name()}, torch {torch.__version__}", flush=True)
    mixed = np.where(np.arange(200) % 10 == 5, np.random.default_rng(0).integers(4, 18, 200), 18).tolist()
    cases: list[tuple[str, Callable[..., float], str]] = [
        *((f"Inference, Swin-T, {n} × 284", partial(inference, "Swin-T", n), "eager") for n in (50, 18, 1)),
        ("Inference, Swin-B, 50 × 284", partial(inference, "Swin-B", 50), "eager"),
        ("Training step, Swin-T, 18 × 128", partial(training, "Swin-T", [18] * 40), "graphs"),
        ("The same without graphs", partial(training, "Swin-T", [18] * 20), "eager"),
        ("The same, if every tenth scan has fewer views", partial(training, "Swin-T", mixed), "graphs"),
        ("Training step, Swin-B, 18 × 128", partial(training, "Swin-B", [18] * 20), "graphs"),
        ("The same with checkpointing", partial(training, "Swin-B", [18] * 20, checkpointing=True), "graphs"),
    ]
    for title, work, path in cases:
        ours, cell = measured(work, path)
        plain, plain_cell = (None, "") if title.startswith("The same") else measured(work, "plain")
        row(title, cell, plain_cell, f"{plain / ours:.1f}×" if plain and ours else "")
    counts()


if __name__ == "__main__":
    main()
