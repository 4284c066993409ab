"""A small actor through which the workers and Ray Train's controller reach the driver. No weights pass through it."""

import asyncio
import threading
from concurrent.futures import Future
from dataclasses import replace
from typing import Any

import ray
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from bip3d.training.messages import Event, Notes

_sending = threading.Lock()


class _Actor:
    """Ray may reorder calls to an asynchronous actor, so `after` is the result of the call that must come first."""

    def __init__(self, notes: Notes) -> None:
        self._notes, self._events, self._changed = notes, list[Event | None](), asyncio.Condition()
        self._sent = self._handled = 0  # events

    async def put(self, event: Event | None, after: None) -> None:
        async with self._changed:
            self._events.append(event)
            self._sent += 1
            self._changed.notify_all()

    async def take(self) -> list[Event | None]:
        """Wait for events. Asking for more tells that the earlier ones have been handled."""
        async with self._changed:
            self._handled = self._sent - len(self._events)
            self._changed.notify_all()
            await self._changed.wait_for(lambda: self._events)
            events, self._events = self._events, []
            return events

    async def until_handled(self, after: None) -> None:
        async with self._changed:
            sent = self._sent
            await self._changed.wait_for(lambda: self._handled >= sent)

    async def note(self, changes: dict[str, Any]) -> Notes:
        async with self._changed:
            self._notes = replace(self._notes, **changes)
            self._changed.notify_all()
            return self._notes

    async def until_set(self, flag: str) -> None:
        async with self._changed:
            await self._changed.wait_for(lambda: getattr(self._notes, flag))


class Mailbox:
    """The driver creates it, and any process may hold a copy. Nothing polls, as that takes cores from CPU workers."""

    def __init__(self, notes: Notes) -> None:
        here = NodeAffinitySchedulingStrategy(ray.get_runtime_context().get_node_id(), soft=False)
        options = {"num_cpus": 0, "scheduling_strategy": here, "max_concurrency": 1_000_000}
        self._actor = ray.remote(**options)(_Actor).remote(notes)
        self._watched: dict[str, Future] = {}
        self._last: ray.ObjectRef | None = None  # the newest event that this process has sent

    def tell(self, event: Event | None) -> None:
        """Send an event without waiting. None is the last one."""
        with _sending:
            self._last = self._actor.put.remote(event, self._last)

    def flush(self) -> None:
        """Wait until this process's events have arrived, as they would be lost if it ended before."""
        if self._last is not None:
            ray.get(self._last)

    def take(self) -> list[Event | None]:
        return ray.get(self._actor.take.remote())

    def wait_until_handled(self, seconds: float) -> None:
        ray.wait([self._actor.until_handled.remote(self._last)], timeout=seconds)

    def notes(self) -> Notes:
        return ray.get(self._actor.note.remote({}))

    def note(self, **changes: Any) -> None:
        ray.get(self._actor.note.remote(changes))
        for flag in changes:
            self._watched.pop(flag, None)

    def is_set(self, flag: str) -> bool:
        if flag not in self._watched:
            self._watched[flag] = self._actor.until_set.remote(flag).future()
        return self._watched[flag].done()

    def close(self) -> None:
        ray.kill(self._actor)
