"""Deciding how many workers to ask Ray for."""

from collections.abc import Mapping
from dataclasses import dataclass

from bip3d.fields import require
from bip3d.training.settings import TrainConfig

_MAX_THREADS = 16  # of a CPU worker; more do not help


@dataclass
class Layout:
    """How a step's global batch is spread."""

    device: str
    workers: int
    cpus: float  # reserved for each worker
    micro_batch: int
    accumulation: int


def plan_layout(config: TrainConfig, resources: Mapping[str, float], largest_node_cpus: float) -> Layout:
    """Spread the batch over a cluster with these "CPU" and "GPU" totals."""
    cpus, gpus = resources.get("CPU", 0), int(resources.get("GPU", 0))
    device = config.device if config.device != "auto" else "cuda" if gpus else "cpu"
    available = gpus if device == "cuda" else min(int(cpus), config.max_cpu_workers)
    require(available > 0, f"train.device is {device}, but Ray sees no {'GPU' if device == 'cuda' else 'CPU'}")
    workers = config.workers or _largest_divisor(config.batch_size, available)
    require(device == "cpu" or workers <= gpus, f"train.workers is {workers}, but Ray sees {gpus} GPUs")
    share = min(cpus / workers, largest_node_cpus, _MAX_THREADS if device == "cpu" else 1)
    micro_batch = _largest_divisor(config.batch_size // workers, config.micro_batch)
    reserved = int(share) or int(share * 100) / 100  # Ray takes whole numbers, or fractions below one.
    return Layout(device, workers, reserved, micro_batch, config.batch_size // workers // micro_batch)


def _largest_divisor(number: int, limit: int) -> int:
    return max(divisor for divisor in range(1, min(number, limit) + 1) if number % divisor == 0)
