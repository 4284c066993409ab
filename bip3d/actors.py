"""A pool of Ray actors that each load a model once, and then take tasks as they become free."""

import socket
import sys
import warnings
from collections import Counter, deque
from collections.abc import Callable, Generator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from bip3d.errors import Bip3dError, require
from bip3d.places import is_private
from bip3d.ray_session import ray_session
from data_shards.errors import DataError

RETRIES = 3  # of a task whose worker or node died
_MOST_CORES = 8  # of an actor; more do not speed a detector up
_ACTOR_MEMORY = 3 << 30  # bytes that an actor may need on a CPU
_PATIENCE = 60  # seconds after which we say that no actor has started


def for_any_folder(name: str | None) -> str | None:
    """Workers may run in another folder. A name that is no path here is a URL or a Hugging Face name."""
    return str(path.resolve()) if name and (path := Path(name).expanduser()).exists() else name


class _Actor:
    """Both methods return their result, and the warnings that the driver should show."""

    def __init__(self, names_node: bool) -> None:
        self._names_node, self._loaded = names_node, None

    def start(self, load: Callable[[], Any]) -> tuple[None, list[str]]:
        self._loaded, notes = self._call(load)
        return None, notes

    def work(self, function: Callable[[Any, Any], Any], task: Any) -> tuple[Any, list[str]]:
        return self._call(lambda: function(self._loaded, task))

    def _call(self, action: Callable[[], Any]) -> tuple[Any, list[str]]:
        with warnings.catch_warnings(record=True) as caught:
            try:
                return action(), [str(warning.message) for warning in caught]
            except (Bip3dError, DataError) as error:
                if self._names_node:  # Each node has its own mounts and credentials.
                    error.args = (f"on node {socket.gethostname()}: {error}",)
                raise


class ActorPool[Loaded](ExitStack):
    """Ray and the actors start with the first `map`, and end with the `with` block.

    An actor that dies is replaced, and its task goes to whichever is free first. So the work ends even on a cluster
    that has shrunk, where Ray's own restart would keep the task waiting for that actor.
    """

    def __init__(self, load: Callable[[], Loaded], device: str, workers: int | None, most: int) -> None:
        """`most` is the number of actors that there is work for."""
        super().__init__()
        self._load, self._device, self._workers, self._most = load, device, workers, most
        self.size = 0
        self._actors: dict[int, Any] = {}
        self._idle: list[int] = []
        self._busy: dict[Any, tuple[int, int | None]] = {}  # a call → its actor, and its task unless it is loading
        self._shown: set[str] = set()

    def map[Task, Result](
        self, function: Callable[[Loaded, Task], Result], tasks: Sequence[Task]
    ) -> Generator[tuple[int, Result], None, None]:
        """Yield the position and the result of each task, as they finish."""
        if not self._actors:
            self._start()
        import ray
        from ray.exceptions import ObjectLostError, OutOfMemoryError, RayActorError, RayTaskError

        shared, waiting, left = ray.put(function), deque(range(len(tasks))), len(tasks)
        deaths: Counter[tuple[str, int]] = Counter()
        try:
            while left:
                # An actor gets a task only once it runs, so one that the cluster has no room for holds up nothing.
                while waiting and self._idle:
                    slot, place = self._idle.pop(), waiting.popleft()
                    self._busy[self._actors[slot].work.remote(shared, tasks[place])] = slot, place
                slot, number = self._busy.pop(done := self._next_call())
                try:
                    result, notes = ray.get(done)
                except RayTaskError as error:
                    raise error.cause from error
                except (ObjectLostError, OutOfMemoryError, RayActorError) as error:
                    deaths[blamed := ("actor", slot) if number is None else ("task", number)] += 1
                    cause = str(error).strip().partition("\n")[0]
                    require(deaths[blamed] <= RETRIES, f"a worker died {RETRIES + 1} times. {cause}")
                    waiting.extendleft([] if number is None else [number])
                    self._start_actor(slot)
                    continue
                self._idle.append(slot)
                for note in notes:
                    self._show_once(note)
                if number is not None:
                    left -= 1
                    yield number, result
        finally:
            if left:  # No actor may go on, such as with writing to a folder that no longer has an owner.
                self._stop()

    def _next_call(self) -> Any:
        import ray

        while not (ready := ray.wait(list(self._busy), timeout=_PATIENCE)[0]):
            if all(task is None for _, task in self._busy.values()):
                self._show_once("no worker is ready yet: they are loading the model, or the cluster has no room")
        return ready[0]

    def _show_once(self, note: str) -> None:
        if note not in self._shown:
            self._shown.add(note)
            warnings.warn(note, stacklevel=3)

    def _start(self) -> None:
        self.enter_context(ray_session())
        import ray

        nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
        self.size, cores, gpus = plan_actors(nodes, self._device, self._workers, self._most)
        require(not gpus or not is_private() or "GPU" in nodes[0], "--device is cuda, but this machine has no GPU")
        share = "a GPU" if gpus else f"{cores} CPU" + "s" * (cores > 1)
        print(f"Workers: {self.size}, each with {share}", file=sys.stderr, flush=True)
        self._remote = ray.remote(num_cpus=cores, num_gpus=gpus)(_Actor)
        self.callback(self._stop)
        for slot in range(self.size):
            self._start_actor(slot)

    def _start_actor(self, slot: int) -> None:
        import ray

        if slot in self._actors:  # It may only be out of reach.
            ray.kill(self._actors[slot])
        self._actors[slot] = actor = self._remote.remote(not is_private())
        self._busy[actor.start.remote(self._load)] = slot, None

    def _stop(self) -> None:
        import ray

        for actor in self._actors.values():
            ray.kill(actor)
        self._actors, self._idle, self._busy = {}, [], {}


def plan_actors(
    nodes: Sequence[dict[str, float]], device: str, workers: int | None, tasks: int
) -> tuple[int, int, int]:
    """Return the number of actors, and each one's CPUs and GPUs. By default they fill every node that Ray has."""
    gpus = int(sum(node.get("GPU", 0) for node in nodes))
    if device == "cuda" or (device == "auto" and gpus):
        return min(workers or max(gpus, 1), tasks), 1, 1
    sizes = [
        (int(node["CPU"]), int(node.get("memory", 0)) // _ACTOR_MEMORY) for node in nodes if node.get("CPU", 0) >= 1
    ]
    count = min(workers or sum(max(min(size), 1) for size in sizes) or 1, tasks)
    cores = [cpus for cpus, _ in sizes]
    fitting = (each for each in range(_MOST_CORES, 0, -1) if sum(cpus // each for cpus in cores) >= count)
    return count, next(fitting, 1), 0
