"""Deciding how many workers to ask Ray for, and waiting for room for them."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from bip3d.config.schema import TrainConfig
from bip3d.errors import require
from bip3d.ray_session import is_private

Resources = Mapping[str, float]  # "CPU" and "GPU"

_SHARES = (*range(16, 0, -1), 0.5, 0.25, 0.125)  # cores for a CPU worker; more do not help
_PATIENCE = 10  # seconds, before planning again


@dataclass
class Layout:
    """How a step's global batch is spread."""

    device: str
    workers: int
    cpus: float  # reserved for each worker
    micro_batch: int
    accumulation: int

    def __str__(self) -> str:
        return f"{self.workers} × {self.device}"

    @property
    def bundle(self) -> dict[str, float]:
        """What each worker reserves."""
        return {"CPU": self.cpus} | ({"GPU": 1} if self.device == "cuda" else {})

    def fits(self, nodes: Sequence[Resources]) -> bool:
        places = (min(node.get(name, 0) // amount for name, amount in self.bundle.items()) for node in nodes)
        return sum(places) >= self.workers


def plan_layout(config: TrainConfig, free: Sequence[Resources], has_gpus: bool) -> Layout:
    """Spread the batch over what each node has free. If nothing fits, return the least that must become free."""
    device = config.device if config.device != "auto" else "cuda" if has_gpus else "cpu"
    available = sum(int(node.get("GPU" if device == "cuda" else "CPU", 0)) for node in free)
    limit = max(available if device == "cuda" else min(available, config.max_cpu_workers), 1)
    workers = config.workers or _largest_divisor(config.batch_size, limit)
    micro_batch = _largest_divisor(config.batch_size // workers, config.micro_batch)
    accumulation = config.batch_size // workers // micro_batch
    shares = (cpus for cpus in _SHARES if cpus <= config.max_cores)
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
    """Return the layout for the whole of the connected cluster, which must be large enough."""
    nodes = all_nodes()
    layout = plan_layout(config, nodes, any(node.get("GPU") for node in nodes))
    require(layout.fits(nodes), f"train.workers and train.device ask for {layout}, but Ray has {describe(nodes)}")
    return layout


def wait_for_room(config: TrainConfig, say: Callable[[str], None]) -> Layout:
    """Return a layout that Ray has just proved it can place. While it waits, an autoscaler sees the demand."""
    import ray
    from ray._private.state import available_resources_per_node

    if is_private():
        return require_room(config)
    deadline, layout, group = time.monotonic() + 60 * config.wait_minutes, None, None
    try:
        while True:
            nodes, free = all_nodes(), None
            for _ in range(10):  # The workers of a failed try let go one by one.
                if free == (free := list(available_resources_per_node().values())):
                    break
                time.sleep(0.5)
            planned = plan_layout(config, free or [], any(node.get("GPU") for node in nodes))
            if group is not None and group.wait(0.1):  # It was placed just now, which is why less looks free.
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
