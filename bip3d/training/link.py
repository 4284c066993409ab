"""The line between the first worker and the driver. Checkpoints travel on it, so workers need no shared disk."""

import queue
import threading
from collections.abc import Callable
from contextlib import suppress

import ray
from ray.util.queue import Queue
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from bip3d.training.events import Checkpointed, Event

_RECEIVED, _STOP = "received", "stop"


class Link:
    def __init__(self) -> None:
        here = NodeAffinitySchedulingStrategy(ray.get_runtime_context().get_node_id(), soft=False)
        self._events, self._replies = (
            Queue(actor_options={"num_cpus": 0, "scheduling_strategy": here}) for _ in range(2)
        )
        self._stop = False

    def tell(self, event: Event) -> None:
        """In the worker. It goes on as soon as the driver has a checkpoint, while that is being stored."""
        if not isinstance(event, Checkpointed):
            self._events.put(event)
            return
        self._events.put([reference := ray.put(event)])  # In a list, Ray passes on just the reference.
        while self._replies.get() != _RECEIVED:  # The object would die with this worker.
            self._stop = True
        del reference

    def wants_stop(self) -> bool:
        """In the worker."""
        return self._stop or not self._replies.empty()

    def relay(self, handle: Callable[[Event], None], stop: Callable[[], bool], finished: threading.Event) -> None:
        """In the driver, until `finished` is set. If `handle` fails, the workers are stopped before that is raised."""
        failure: Exception | None = None
        asked = False
        while not (finished.is_set() and self._events.empty()):
            if not asked and (asked := failure is not None or stop()):
                self._replies.put(_STOP)
            with suppress(queue.Empty, ray.exceptions.ObjectLostError):
                event = self._events.get(timeout=0.2)
                if isinstance(event, list):
                    try:
                        event = ray.get(event[0])
                    finally:
                        self._replies.put(_RECEIVED)
                try:
                    handle(event)
                except Exception as error:
                    failure = failure or error
                del event
        if failure is not None:
            raise failure

    def close(self) -> None:
        for channel in (self._events, self._replies):
            channel.shutdown(force=True)
