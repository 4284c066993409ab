"""Divides a cluster among a study's runs."""

from collections.abc import Sequence
from dataclasses import replace

from bip3d.config.schema import TrainConfig
from bip3d.training.messages import Resources
from bip3d.training.ray.resources import plan_layout

_MOST = 16  # runs at once by default, since each run has a driver and a controller on this machine


def share_out(
    configs: Sequence[TrainConfig], nodes: Sequence[Resources], limit: int | None
) -> tuple[int, list[TrainConfig]]:
    """Return how many runs go at once, and their settings. Each gets an equal share, so their times are comparable."""
    on_gpus = any(plan_layout(config, nodes).device == "cuda" for config in configs)
    units = sum(int(node.get("GPU" if on_gpus else "CPU", 0)) for node in nodes)
    # On CPUs, memory limits the workers, so train.max_cpu_workers applies unless the user has set `parallel`.
    workers = units if on_gpus or limit else min(units, *(config.max_cpu_workers for config in configs))
    needed = max(plan_layout(config, nodes).least for config in configs)
    at_once = max(min(workers // needed, len(configs), limit or _MOST), 1)
    share = max(units // at_once, 1)

    def limited(config: TrainConfig) -> TrainConfig:
        alone = replace(config, max_cpu_workers=max(min(config.max_cpu_workers, workers // at_once), 1))
        layout = plan_layout(alone, [{"CPU": share, "GPU": share * on_gpus}])
        count = max(min(layout.most, share), layout.least)
        cores = min(config.max_cores, max(share // count, 1))
        return replace(config, workers=count, min_workers=None, max_workers=None, max_cores=cores)

    return at_once, [limited(config) for config in configs]
