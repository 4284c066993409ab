"""Deciding which workers to ask Ray for."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from bip3d.errors import require
from bip3d.places import is_private
from bip3d.ray_session import free_resources
from bip3d.training.messages import Layout, Resources

if TYPE_CHECKING:  # Ray Train's controller imports this module, and needs none of the models.
    from bip3d.config.schema import TrainConfig

_CORES = (*range(16, 0, -1), 0.5, 0.25, 0.125)  # that a CPU worker may get; more than 16 do not speed it up


def plan_layout(config: TrainConfig, nodes: Sequence[Resources], free: Sequence[Resources] | None = None) -> Layout:
    """Return the workers for a cluster of `nodes`. CPU workers share out the cores that are `free`, by default all."""
    device = config.device if config.device != "auto" else "cuda" if any(node.get("GPU") for node in nodes) else "cpu"
    least = config.workers or config.min_workers or 1
    most = config.workers or config.max_workers
    if most is None:  # Take the fewest workers among which the largest share of a batch is as small as it can be.
        units = sum(int(node.get("GPU" if device == "cuda" else "CPU", 0)) for node in nodes)
        limit = max(units if device == "cuda" else min(units, config.max_cpu_workers), 1)
        most = max(math.ceil(config.batch_size / math.ceil(config.batch_size / limit)), least)
    layout = Layout(device, least, most, 1)
    for cpus in (cpus for cpus in _CORES if cpus <= (config.max_cores if device == "cpu" else 1)):
        if replace(layout, cpus=cpus).room(nodes if free is None else free) >= (most if cpus > 1 else least):
            return replace(layout, cpus=cpus)
    return layout


def all_nodes() -> list[Resources]:
    import ray

    return [node["Resources"] for node in ray.nodes() if node["Alive"]]


def describe(nodes: Sequence[Resources]) -> str:
    cpus, gpus = (sum(node.get(name, 0) for node in nodes) for name in ("CPU", "GPU"))
    return f"{gpus:g} GPUs and {cpus:g} CPUs on {len(nodes)} node" + "s" * (len(nodes) != 1)


def require_room(config: TrainConfig) -> Layout:
    """Return the layout for the connected cluster when it is idle, or fail if the cluster is too small."""
    layout = plan_layout(config, nodes := all_nodes())
    fits = layout.room(nodes) >= layout.least
    require(fits, f"train.workers and train.device ask for {layout}, but Ray has {describe(nodes)}")
    return layout


def choose_layout(config: TrainConfig) -> Layout:
    """Return a run's layout. A shared cluster need not have room for it yet, since it may grow or fall idle."""
    return require_room(config) if is_private() else plan_layout(config, all_nodes(), free_resources())


def problems_on_nodes(check: Callable[[], object]) -> list[str]:
    """Run `check` on every node that may get a worker, and return the errors that it raises there."""
    import ray
    from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

    nodes = [node for node in ray.nodes() if node["Alive"] and node["Resources"].get("CPU")]
    probe, problems = ray.remote(num_cpus=0)(check), []
    places = (NodeAffinitySchedulingStrategy(node["NodeID"], soft=False) for node in nodes)
    for node, task in zip(nodes, [probe.options(scheduling_strategy=place).remote() for place in places], strict=True):
        try:
            ray.get(task)
        except ray.exceptions.RayError as error:
            problems.append(f"on node {node['NodeName']}: {getattr(error, 'cause', error)}")
    return problems
