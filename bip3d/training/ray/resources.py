"""Deciding how many workers to ask Ray for, and waiting for room for them."""

import time
from collections.abc import Callable, Sequence

from bip3d.config.schema import TrainConfig
from bip3d.errors import require
from bip3d.ray_session import free_resources, is_private
from bip3d.training.messages import Layout, Resources

_CORES = (*range(16, 0, -1), 0.5, 0.25, 0.125)  # that a CPU worker may get; more than 16 do not speed it up
_PATIENCE = 10  # seconds to wait for one layout before planning again


def plan_layout(config: TrainConfig, free: Sequence[Resources], has_gpus: bool) -> Layout:
    """Divide the batch over each node's free resources. If nothing fits, return the layout to wait for."""
    device = config.device if config.device != "auto" else "cuda" if has_gpus else "cpu"
    available = sum(int(node.get("GPU" if device == "cuda" else "CPU", 0)) for node in free)
    limit = max(available if device == "cuda" else min(available, config.max_cpu_workers), 1)
    workers = config.workers or _largest_divisor(config.batch_size, limit)
    micro_batch = _largest_divisor(config.batch_size // workers, config.micro_batch)
    accumulation = config.batch_size // workers // micro_batch
    shares = (cpus for cpus in _CORES if cpus <= config.max_cores)
    layouts = {cpus: Layout(device, workers, cpus, micro_batch, accumulation) for cpus in shares}
    fitting = (layout for cpus, layout in layouts.items() if (device == "cpu" or cpus <= 1) and layout.fits(free))
    return next(fitting, layouts[1])


def _largest_divisor(number: int, limit: int) -> int:
    return max(divisor for divisor in range(1, min(number, limit) + 1) if number % divisor == 0)


def all_nodes() -> list[Resources]:
    import ray

    return [node["Resources"] for node in ray.nodes() if node["Alive"]]


def describe(nodes: Sequence[Resources]) -> str:
    cpus, gpus = (sum(node.get(name, 0) for node in nodes) for name in ("CPU", "GPU"))
    return f"{gpus:g} GPUs and {cpus:g} CPUs on {len(nodes)} node" + "s" * (len(nodes) != 1)


def require_room(config: TrainConfig) -> Layout:
    """Return the layout for the connected cluster when it is idle, or fail if the cluster is too small."""
    nodes = all_nodes()
    layout = plan_layout(config, nodes, any(node.get("GPU") for node in nodes))
    require(layout.fits(nodes), f"train.workers and train.device ask for {layout}, but Ray has {describe(nodes)}")
    return layout


def wait_for_room(config: TrainConfig, say: Callable[[str], None]) -> Layout:
    """Wait until Ray can place a layout, and return it. A trial placement group shows an autoscaler the demand."""
    import ray

    if is_private():
        return require_room(config)
    deadline, layout, group = time.monotonic() + 60 * config.wait_minutes, None, None
    try:
        while True:
            nodes, free = all_nodes(), None
            for _ in range(10):  # Failed workers release their resources one by one, so wait until that settles.
                if free == (free := free_resources()):
                    break
                time.sleep(0.5)
            planned = plan_layout(config, free or [], any(node.get("GPU") for node in nodes))
            if group is not None and group.wait(0.1):  # Our own group was just placed, which is why less is free.
                break
            if is_new := planned != layout:
                if group is not None:
                    ray.util.remove_placement_group(group)
                layout, group = planned, ray.util.placement_group([planned.bundle] * planned.workers)
            if group is not None and group.wait(_PATIENCE):
                break
            state = f"room for {layout} workers; Ray has {describe(all_nodes())}"
            require(
                time.monotonic() < deadline, f"after train.wait_minutes={config.wait_minutes:g} there is no {state}"
            )
            if is_new:
                say(f"Waiting for {state}")
    finally:
        if group is not None:
            ray.util.remove_placement_group(group)
    assert layout is not None
    return layout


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
