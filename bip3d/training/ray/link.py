"""The line between the first worker and the driver. Checkpoints travel on it, so workers need no shared disk."""

import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import starmap
from typing import Any

import numpy as np
import ray
from ray.util.placement_group import PlacementGroup
from ray.util.queue import Queue
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from bip3d.training.messages import Checkpointed, Event

_RECEIVED, _STOP = "received", "stop"


class Link:
    def __init__(self) -> None:
        here = NodeAffinitySchedulingStrategy(ray.get_runtime_context().get_node_id(), soft=False)
        self._events, self._replies = (
            Queue(actor_options={"num_cpus": 0, "scheduling_strategy": here}) for _ in range(2)
        )
        self._stop = False
        self._reservation: PlacementGroup | None = None

    def report_reservation(self) -> None:
        """In the worker. When Ray Train's clean-up fails too, it leaves the workers' resources reserved."""
        self._events.put(ray.util.get_current_placement_group())

    def tell(self, event: Event) -> None:
        """In the worker."""
        self._events.put(event)

    def store(self, step: int, files: Iterable[tuple[str, bytes]]) -> None:
        """In the worker. It goes on as soon as the driver has the checkpoint, while that is being written."""
        # As arrays, which the driver reads in Ray's shared memory without a copy.
        references = dict(starmap(lambda name, content: (name, ray.put(np.frombuffer(content, np.uint8))), files))
        self._events.put((step, references))
        while self._replies.get() != _RECEIVED:  # The objects would die with this worker.
            self._stop = True

    def wants_stop(self) -> bool:
        """In the worker."""
        return self._stop or not self._replies.empty()

    def relay(self, handle: Callable[[Event], None], stop: Callable[[], bool], finished: threading.Event) -> None:
        """In the driver, until `finished` is set. If `handle` fails, the workers are stopped before that is raised."""
        failure: Exception | None = None
        asked, ending, pending = False, False, None
        while True:
            if not asked and (asked := failure is not None or stop()):
                self._replies.put(_STOP)
            if not ending and (ending := finished.is_set()):
                self._events.put(None)
            # One request that waits: polling the queue would take the cores that CPU workers need.
            ready, waiting = ray.wait([pending or self._events.actor.get.remote()], timeout=0.2)
            pending = waiting[0] if waiting else None
            if not ready:
                continue
            try:
                with suppress(ray.exceptions.ObjectLostError):
                    if (message := ray.get(ready[0])) is None:
                        break
                    self._dispatch(message, handle)
            except Exception as error:
                failure = failure or error
        if failure is not None:
            raise failure

    def _dispatch(self, message: Any, handle: Callable[[Event], None]) -> None:
        if isinstance(message, PlacementGroup):
            self._reservation = message
        elif isinstance(message, tuple):
            try:
                files = {name: ray.get(reference).data for name, reference in message[1].items()}
            finally:
                self._replies.put(_RECEIVED)
            handle(Checkpointed(message[0], files))
        else:
            handle(message)

    def close(self) -> None:
        if self._reservation is not None:
            ray.util.remove_placement_group(self._reservation)
        for channel in (self._events, self._replies):
            channel.shutdown(force=True)
