"""Time both operators against their PyTorch definitions, at the full model's sizes."""

import argparse
import time
from collections.abc import Callable
from functools import partial

import torch

from bip3d_kernels import definitions, examples, ops

SHAPES = [(64, 64), (32, 32), (16, 16), (8, 8)]


def best_seconds(work: Callable[[], object], device: torch.device, repeats: int) -> float:
    times = []
    for _ in range(repeats + 1):  # The first call compiles.
        began = time.perf_counter()
        work()
        torch.get_device_module(device).synchronize()
        times.append(time.perf_counter() - began)
    return min(times[1:])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", type=torch.device, default="cpu")
    parser.add_argument("--views", type=int, default=6)
    options = parser.parse_args()
    views, device = options.views, options.device
    aggregation = partial(examples.aggregation_arguments, [views], SHAPES, 50 * views, groups=8, channels=32, points=16)
    cases = [
        ("deformable attention", "deformable_attention", examples.deformable_arguments(views, SHAPES, 8, 32, 4)),
        ("plain aggregation", "aggregate_views", aggregation(bins=0)),
        ("depth-weighted aggregation", "aggregate_views", aggregation(bins=64)),
    ]
    print(f"{ops.backend_name(device)} on {device}, float32, {views} views of 512×512")
    for title, name, arguments in cases:
        arguments = examples.to_device(arguments, device)
        for direction in ("forward", "forward and backward"):
            plain, fused = (
                best_seconds(
                    partial(f, **arguments)
                    if direction == "forward"
                    else partial(examples.output_and_gradients, f, arguments),
                    device,
                    repeats=3 if device.type == "cpu" else 20,
                )
                for f in (getattr(definitions, name), getattr(ops, name))
            )
            print(f"{title:27} {direction:21} {1000 * plain:8.1f} ms → {1000 * fused:7.2f} ms  {plain / fused:5.1f}×")


if __name__ == "__main__":
    main()
