"""Time inference and a training step on the CPU, against the plain path: `python -m benchmarks.model [--brief]`."""

import argparse
from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from typing import NamedTuple

import torch

from benchmarks import workloads
from benchmarks.report import apart, figure, median_seconds, row, seconds
from bip3d.hardware import has_bfloat16
from bip3d.inference.devices import peak_memory, pick_dtype
from bip3d.tuning import tune_process

CPU = torch.device("cpu")
GFLOP_A_VIEW = 152.6  # of Swin-T's forward pass


class Case(NamedTuple):
    training: bool
    backbone: str
    views: int
    phrases: int

    def __str__(self) -> str:
        work = "Training step" if self.training else "Inference"
        return f"{work}, {self.backbone}, {self.views} × {self.phrases}"


MAIN_CASES = [Case(False, "Swin-T", 18, 284), Case(False, "Swin-T", 50, 284), Case(True, "Swin-T", 4, 284)]
CASES = [
    *(Case(False, "Swin-T", *sizes) for sizes in ((1, 1), (1, 284), (6, 1))),
    *MAIN_CASES,
    *(Case(False, "Swin-B", 6, 284), Case(True, "Swin-T", 1, 1), Case(True, "Swin-B", 1, 284)),
]


class Result(NamedTuple):
    seconds: float
    peak: int  # bytes
    dtype: torch.dtype
    rate: float  # GFLOP/s of the yardstick


def yardstick_rate() -> float:
    """Return the best GFLOP/s of oneDNN's float32 2048×1024×1024 `linear`, with and without a packed weight."""
    x, weight = torch.randn(2048, 1024), torch.randn(1024, 1024)
    weights = weight, torch.ops.mkldnn._reorder_linear_weight(weight, len(x))
    products = (partial(torch.ops.mkldnn._linear_pointwise, x, each, None, "none", [], "") for each in weights)
    return 2e-9 * 2048 * 1024 * 1024 / min(seconds(product) for product in products for _ in range(30))


def measure(case: Case, path: str) -> Result:
    """`path` is a precision, or `plain`. Call this in a process of its own, as a CPU's peak memory cannot be reset."""
    tune_process()
    network = workloads.full_network(case.backbone)
    dtype = pick_dtype("float32" if path == "plain" else path, CPU, network)
    work: Callable[[], object]
    with workloads.plain_path() if path == "plain" else nullcontext():
        # Warming up compiles kernels, packs weights and creates Adam's moments.
        if case.training:
            if path != "plain":
                network.recompute_cheaply("cpu")
            work = partial(workloads.learning(network, dtype), *next(workloads.samples([case.views], case.phrases)))
            work()
        else:
            detect, prompts = workloads.detecting(network, dtype), workloads.class_prompts(case.phrases)
            detect(workloads.room_views(1), prompts)
            work = partial(detect, workloads.room_views(case.views), prompts)
        before = yardstick_rate()
        elapsed = median_seconds(work, 15 if case.training and case.views > 1 else 10)
    return Result(elapsed, peak_memory(CPU), dtype, max(before, yardstick_rate()))


def report(case: Case, paths: list[str]) -> None:
    found = {path: apart(measure, case, path, training=case.training and path != "plain") for path in paths}
    plain = found.pop("plain", None)
    for result in found.values():
        ratios = [f"{plain.seconds / result.seconds:.1f}×"] if plain else []
        if case in MAIN_CASES and not case.training:
            share = result.seconds * result.rate / (GFLOP_A_VIEW * case.views)
            ratios.append(f"{share:.2f} of the yardstick, at {result.rate:.0f} GFLOP/s")
        title = f"{case}, {str(result.dtype).removeprefix('torch.')}"
        row(title, figure(*result[:2]), figure(*plain[:2]) if plain else "", "; ".join(ratios))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--brief", action="store_true", help="only the three main cases, and only by default settings")
    brief = parser.parse_args().brief
    print(f"{torch.get_num_threads()} CPU threads", flush=True)
    for case in MAIN_CASES if brief else CASES:
        in_float32 = ["float32"] if case in MAIN_CASES and has_bfloat16(CPU) else []
        report(case, ["auto"] if brief else ["auto", *in_float32, "plain"])


if __name__ == "__main__":
    main()
