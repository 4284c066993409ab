"""Time inference and a training step against the plain path: `python -m benchmarks.model [--device cuda]`."""

import argparse
import gc
import multiprocessing
from contextlib import nullcontext
from typing import NamedTuple

import torch
import torch.nn.functional as F

from benchmarks import workloads
from benchmarks.report import apart, figure, median_seconds, row
from bip3d.inference.devices import peak_memory, pick_dtype
from bip3d.tuning import tune_process

GFLOP_A_VIEW, GFLOP_OF_TEXT = 152.6, 133  # of Swin-T's forward pass with all 284 classes


class Case(NamedTuple):
    training: bool
    backbone: str
    views: int
    phrases: int

    def __str__(self) -> str:
        work = "Training step" if self.training else "Inference"
        return f"{work}, {self.backbone}, {self.views} × {self.phrases}"


_INFERENCE = [
    *(Case(False, "Swin-T", *sizes) for sizes in ((1, 1), (1, 284), (6, 1), (18, 284), (50, 284))),
    Case(False, "Swin-B", 6, 284),
]
CASES = {
    "cpu": [*_INFERENCE, Case(True, "Swin-T", 1, 1), Case(True, "Swin-T", 4, 284), Case(True, "Swin-B", 1, 284)],
    "cuda": [*_INFERENCE, Case(True, "Swin-T", 18, 284), Case(True, "Swin-B", 6, 284)],
}
COMPILED = [Case(False, "Swin-T", 50, 284), Case(True, "Swin-T", 18, 284)]  # on a GPU


def matmul_rate(device: torch.device) -> float:
    """GFLOP/s of a float32 5440×256×2048 `linear`."""
    x, weight = torch.randn(5440, 256, device=device), torch.randn(2048, 256, device=device)
    return 2e-9 * 5440 * 256 * 2048 / median_seconds(lambda: F.linear(x, weight), 1)


def measure(case: Case, device: torch.device, path: str) -> tuple[float, int]:
    """Return the seconds and the peak bytes of the `plain`, `fused` or `compiled` path."""
    if device.type == "cpu" and multiprocessing.parent_process() is None:  # A CPU's peak memory cannot be reset.
        return apart(measure, case, device, path, training=case.training and path != "plain")
    if device.type == "cuda":
        gc.collect()
        torch.cuda.reset_peak_memory_stats(device)
    network = workloads.full_network(case.backbone).to(device)
    dtype = torch.float32 if path == "plain" else pick_dtype("auto", device)
    if path != "plain" and case.training:
        network.recompute_cheaply(device.type)
    if path == "compiled":
        network.compile_blocks()
    make, prompts = (
        workloads.training_step if case.training else workloads.inference,
        workloads.class_prompts(case.phrases),
    )
    with workloads.plain_path() if path == "plain" else nullcontext():
        work = make(network, workloads.room_views(case.views), prompts, dtype)
        # Warming up compiles kernels and creates Adam's moments. For inference on a CPU, one view is enough.
        (work if case.training or device.type == "cuda" else make(network, workloads.room_views(1), prompts, dtype))()
        elapsed = median_seconds(work, 1 if device.type == "cuda" else 25 if case.training and case.views > 1 else 6)
    return elapsed, peak_memory(device)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", type=torch.device, default="cpu")
    device = parser.parse_args().device
    tune_process()
    print(torch.cuda.get_device_name(device) if device.type == "cuda" else f"{torch.get_num_threads()} CPU threads")
    plain: dict[Case, tuple[float, int]] = {}
    compiled = COMPILED if device.type == "cuda" else []
    for case, path in [*((case, "fused") for case in CASES[device.type]), *((case, "compiled") for case in compiled)]:
        elapsed, peak = measure(case, device, path)
        if case not in plain:
            plain[case] = measure(case, device, "plain")
        ratio = f"{plain[case][0] / elapsed:.1f}×"
        if (case.backbone, case.phrases, device.type) == ("Swin-T", 284, "cpu"):
            rate = matmul_rate(device)
            gflop = (GFLOP_A_VIEW * case.views + GFLOP_OF_TEXT) * (3 if case.training else 1)
            ratio += f"; {elapsed * rate / gflop:.2f} of matmul time at {rate:.0f} GFLOP/s"
        row(f"{case}{', compiled' * (path == 'compiled')}", figure(elapsed, peak), figure(*plain[case]), ratio)


if __name__ == "__main__":
    main()
