"""Time the operators against their PyTorch definitions, at the full model's sizes."""

import argparse
import time
from collections.abc import Callable
from functools import partial

import torch

import bip3d_kernels
from bip3d_kernels import definitions, examples

SHAPES = [(64, 64), (32, 32), (16, 16), (8, 8)]


def best_seconds(work: Callable[[], object], device: torch.device, repeats: int) -> float:
    times = []
    for _ in range(repeats + 1):  # The first call compiles.
        began = time.perf_counter()
        work()
        torch.get_device_module(device).synchronize()
        times.append(time.perf_counter() - began)
    return min(times[1:])


def traffic_seconds(name: str, arguments: examples.Arguments, device: torch.device) -> float:
    """Return the time to copy the memory that forward and backward must touch, which bounds their speed.

    The aggregation's feature maps are left out, because it reads only a small part of them.
    """
    sparse = ("values", "depth_probs") if name == "aggregate_views" else ()
    read = [value for key, value in arguments.items() if torch.is_tensor(value) and key not in sparse]
    results = examples.output_and_gradients(getattr(bip3d_kernels, name), arguments)
    moved = sum(tensor.nbytes for tensor in (*read, *read, *results.values(), results["output"]))
    source, target = (torch.ones(1 << 28, dtype=torch.uint8, device=device) for _ in range(2))
    return moved / (2 * source.nbytes) * best_seconds(partial(target.copy_, source), device, 5)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", type=torch.device, default="cpu")
    parser.add_argument("--views", type=int, default=6)
    options = parser.parse_args()
    views, device = options.views, options.device
    dtype, repeats = (torch.float32, 3) if device.type == "cpu" else (torch.bfloat16, 20)
    aggregation = partial(examples.aggregation_arguments, [views], SHAPES, 50 * views, groups=8, channels=32, points=16)
    cases = [
        ("Deformable attention", "deformable_attention", examples.deformable_arguments(views, SHAPES, 8, 32, 4)),
        ("Plain aggregation", "aggregate_views", aggregation(bins=0)),
        ("Depth-weighted aggregation", "aggregate_views", aggregation(bins=64)),
    ]
    if device.type == "cuda":  # at the first stage of Swin-T, and of Swin-B
        cases += [
            ("Layer normalisation", "layer_norm", examples.norm_arguments(views * 128**2, 96)),
            ("Attention in 7×7 windows", "window_attention", examples.window_arguments(views, (128, 128), 3, 32, 7, 3)),
            ("In 12×12 windows", "window_attention", examples.window_arguments(views, (128, 128), 4, 32, 12, 6)),
        ]
    print(f"{bip3d_kernels.backend_name(device)} on {device} with {dtype} values, {views} views of 512×512")
    for title, name, arguments in cases:
        arguments = examples.to_device(arguments, device)
        rounded = examples.rounded(arguments, dtype)
        plain, fused = (
            best_seconds(partial(examples.output_and_gradients, getattr(module, name), given), device, repeats)
            for module, given in ((definitions, arguments), (bip3d_kernels, rounded))
        )
        ratios = f"{plain / fused:.1f}×; {fused / traffic_seconds(name, rounded, device):.1f} of traffic time"
        print(f"| {title}, forward and backward | {1000 * fused:.2f} ms | {1000 * plain:.1f} ms | {ratios} |")


if __name__ == "__main__":
    main()
