"""Time the full Swin-T model on one scan and all 284 classes, against this machine's matrix products.

The weights are random. The time covers the network and the choice of the 1,000 best pairs.
"""

import argparse
import statistics
import time
from collections.abc import Callable

import numpy as np
import torch
import torch.nn.functional as F
from scipy.spatial.transform import Rotation

from bip3d.data.prompts import PromptEncoder, build_tokenizer
from bip3d.inference.devices import peak_memory, pick_dtype
from bip3d.inference.postprocess import best_pairs
from bip3d.models.config import ModelConfig
from bip3d.models.inputs import Views
from bip3d.models.network import BIP3D
from data_shards.classes import embodiedscan_classes

GFLOP_A_VIEW, GFLOP_OF_TEXT = 152.6, 133


def seconds(work: Callable[[], object], device: torch.device) -> float:
    began = time.perf_counter()
    work()
    torch.get_device_module(device).synchronize()
    return time.perf_counter() - began


def matmul_rate(device: torch.device) -> float:
    """GFLOP/s of a float32 5440×256×2048 `linear`."""
    x, weight = torch.randn(5440, 256, device=device), torch.randn(2048, 256, device=device)
    return 2e-9 * 5440 * 256 * 2048 / statistics.median(seconds(lambda: F.linear(x, weight), device) for _ in range(30))


def room_views(count: int, random: np.random.Generator) -> Views:
    """Hand-held cameras that look all around a room."""
    poses = np.tile(np.eye(4), (count, 1, 1))
    angles = random.uniform((-np.pi, -2.1, -0.1), (np.pi, -1.6, 0.1), (count, 3))
    poses[:, :3, :3] = Rotation.from_euler("ZXZ", angles).as_matrix()
    poses[:, :3, 3] = random.uniform((-1.5, -1.5, 1.2), (1.5, 1.5, 1.7), (count, 3))
    intrinsics = np.tile([[432.579, 0, 256], [0, 539.857, 256], [0, 0, 1]], (count, 1, 1))
    images, depth = (
        random.integers(256, size=(count, 512, 512, 3), dtype=np.uint8),
        random.random((count, 512, 512), "f"),
    )
    return Views.from_cameras(images, 0.5 + 4 * depth, intrinsics, poses, [count])


@torch.no_grad()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", type=torch.device, default="cpu")
    parser.add_argument("--views", type=int, default=18)
    options = parser.parse_args()
    device, dtype, random = options.device, pick_dtype("auto", options.device), np.random.default_rng(0)

    torch.manual_seed(0)
    network = BIP3D(ModelConfig()).eval().to(device)
    anchors = random.uniform((-1, -1, 1, -1.5, -1.5, -1.5, -3, -1, -1), (1, 1, 3.5, 0.3, 0.3, 0.3, 3, 1, 1), (50, 9))
    network.decoder.anchors.copy_(torch.from_numpy(anchors))
    classes = embodiedscan_classes()["classes"]
    prompts = PromptEncoder(build_tokenizer(classes), 512).encode([classes]).to(device)

    def detect(views: Views) -> None:
        with torch.autocast(device.type, dtype, enabled=dtype != torch.float32):
            predictions = network(views.to(device), prompts)
        best_pairs(predictions, prompts)

    detect(room_views(1, random))  # Compiles the kernels.
    views, rates, times = room_views(options.views, random), [], []
    for _ in range(3):
        rates.append(matmul_rate(device))
        times.append(seconds(lambda: detect(views), device))
    rate, elapsed = statistics.median(rates), statistics.median(times)
    matmul_time = (GFLOP_A_VIEW * options.views + GFLOP_OF_TEXT) / rate
    peak = peak_memory(device)
    print(f"{options.views} views, {prompts.ids.shape[1]} tokens, {device}, {dtype}, {torch.get_num_threads()} threads")
    print(f"matmul time {matmul_time:.3f} s at {rate:.0f} GFLOP/s")
    print(f"inference   {elapsed:.3f} s = {elapsed / matmul_time:.2f}× matmul time, peak memory {peak / 1e9:.2f} GB")


if __name__ == "__main__":
    main()
