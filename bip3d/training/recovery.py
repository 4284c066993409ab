"""Keeping a run going: restarts after a failure, and a last checkpoint on SIGTERM. Import this inside `ray_session`."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from bip3d.errors import Bip3dError, TerminatedError
from bip3d.training.checkpoints import Checkpoint
from bip3d.training.cluster import wait_for_room
from bip3d.training.job import Job
from bip3d.training.launch import WorkersLostError, run_workers
from bip3d.training.reporting import Reporter, say
from bip3d.training.settings import Settings
from data_shards.errors import StorageError
from data_shards.selection import Selection


def train_to_the_end(
    settings: Settings,
    start: Checkpoint,
    reload: Callable[[], Checkpoint],
    data: tuple[Selection, Selection],
    reporter: Reporter,
) -> None:
    """Each try plans afresh, for the nodes that are left. `reload` gives the newest state that was stored."""
    failures, state = 0, start
    while True:
        stop = threading.Event()
        try:
            state = reload() if failures else state
            with _on_sigterm(_terminate):
                layout = wait_for_room(settings.train, say)
            scored = str(state.position.step) in reporter.folder.record.scores
            with _on_sigterm(stop.set):
                run_workers(Job(settings, layout, state, scored, *data), reporter, stop.is_set)
        except (StorageError, WorkersLostError) as error:
            failures = 1 if reporter.stored_step > state.position.step else failures + 1
            if failures > settings.train.restarts and not stop.is_set():
                raise Bip3dError(f"gave up after {failures - 1} restarts with no new checkpoint: {error}") from error
            say(f"The workers failed: {str(error).strip().splitlines()[0][:300]}")
        if reporter.scores is not None:
            return
        if stop.is_set():
            _terminate()
        say(f"Restart {failures} of {settings.train.restarts}")


def _terminate() -> None:
    raise TerminatedError("stopped by SIGTERM")


@contextmanager
def _on_sigterm(action: Callable[[], None]) -> Iterator[None]:
    if threading.current_thread() is not threading.main_thread():  # Python lets no other set a handler.
        yield
        return
    before = signal.signal(signal.SIGTERM, lambda *_: action())
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)
