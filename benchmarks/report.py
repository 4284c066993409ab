"""What the benchmarks share: timing, a fresh process for each peak of memory, and the rows of one table."""

import multiprocessing
import os
import statistics
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from typing import Any
from unittest.mock import patch

import torch

from bip3d.tuning import CPU_TRAINING


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    if torch.cuda.is_initialized():
        torch.cuda.synchronize()
    return time.perf_counter() - began


def median_seconds(work: Callable[[], object], budget: float) -> float:
    """Repeat `work` until `budget` seconds are spent, 30 times at most."""
    times = [seconds(work)]
    while sum(times) < budget and len(times) < 30:
        times.append(seconds(work))
    return statistics.median(times)


def apart[T](function: Callable[..., T], *arguments: Any, training: bool = False) -> T:
    """Call `function` in a new process. With `training`, that process has a CPU worker's allocator settings."""
    environment = patch.dict(os.environ, CPU_TRAINING if training else {})
    with environment, ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def figure(elapsed: float, peak: float | None = None) -> str:
    text = f"{elapsed:.1f} s" if elapsed >= 1 else f"{1000 * elapsed:.{int(elapsed < 0.02)}f} ms"
    return text if peak is None else f"{text}, {peak / 1e9:.1f} GB"


def row(work: str, ours: str, baseline: str = "", ratio: str = "") -> None:
    print(f"| {work} | {ours} | {baseline} | {ratio} |", flush=True)
