"""Time inference and training on a GPU against the plain path, on the varying shapes of a real run."""

import gc
import statistics
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from functools import partial
from typing import Any

import numpy as np
import torch

from benchmarks import workloads
from benchmarks.report import figure, median_seconds, row, seconds
from benchmarks.workloads import Sample, padded, samples
from bip3d.inference.devices import pick_dtype
from bip3d.models.base import Network
from bip3d.models.graphs import GraphedForward

GPU = torch.device("cuda")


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
    work = partial(workloads.detecting(network, dtype), workloads.room_views(views), prompts)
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


if __name__ == "__main__":
    main()
