"""How many runs go at once, and what each gets."""

from collections.abc import Sequence
from dataclasses import replace

from bip3d.config.schema import TrainConfig
from bip3d.training.ray.resources import Resources, plan_layout

_MOST = 16  # by default, since each run's driver holds a checkpoint in this machine's memory


def share_out(
    configs: Sequence[TrainConfig], nodes: Sequence[Resources], limit: int | None
) -> tuple[int, list[TrainConfig]]:
    """Return the number of runs at once, and their settings held to an equal share, so that their times compare."""
    has_gpus = any(node.get("GPU") for node in nodes)
    on_gpus = any(plan_layout(config, nodes, has_gpus).device == "cuda" for config in configs)
    units = sum(int(node.get("GPU" if on_gpus else "CPU", 0)) for node in nodes)
    # Without GPUs it is memory that limits the workers, unless the user says how many runs fit.
    workers = units if on_gpus or limit else min(units, *(config.max_cpu_workers for config in configs))
    at_once = max(min(workers // max(config.workers or 1 for config in configs), len(configs), limit or _MOST), 1)
    share = max(units // at_once, 1)

    def held(config: TrainConfig) -> TrainConfig:
        alone = replace(config, max_cpu_workers=max(min(config.max_cpu_workers, workers // at_once), 1))
        count = plan_layout(alone, [{"CPU": share, "GPU": share * on_gpus}], has_gpus).workers
        return replace(config, workers=count, max_cores=min(config.max_cores, max(share // count, 1)))

    return at_once, [held(config) for config in configs]
