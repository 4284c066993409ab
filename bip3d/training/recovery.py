"""Keeping a run going: restarts after a failure, and a last checkpoint on SIGTERM. Import this inside `ray_session`."""

import threading
import time
from collections.abc import Callable

import ray

from bip3d.errors import Bip3dError
from bip3d.training.checkpoints import Checkpoint
from bip3d.training.cluster import wait_for_room
from bip3d.training.job import Job
from bip3d.training.launch import WorkersLostError, run_workers
from bip3d.training.reporting import Reporter, say
from bip3d.training.settings import Settings
from bip3d.training.signals import on_sigterm, terminate
from data_shards.errors import StorageError
from data_shards.selection import Selection

_PAUSE = 30  # seconds before the second restart in a row; it grows, to outlast an outage


def train_to_the_end(
    settings: Settings, next_state: Callable[[], Checkpoint], data: tuple[Selection, Selection], reporter: Reporter
) -> None:
    """Each try plans afresh, for the nodes that are left, and starts from `next_state`: the newest that was stored."""
    failures = first_step = 0
    while True:
        stop = threading.Event()
        try:
            with on_sigterm(terminate):
                time.sleep(_PAUSE * max(failures - 1, 0) ** 2)
                layout, state = wait_for_room(settings.train, say), next_state()
            first_step = state.position.step
            job = ray.put(Job(settings, layout, state, str(first_step) in reporter.folder.record.scores, *data))
            del state  # It takes gigabytes.
            with on_sigterm(stop.set):
                run_workers(job, layout, reporter, stop.is_set)
        except (StorageError, WorkersLostError) as error:
            failures = 1 if reporter.stored_step > first_step else failures + 1
            first_step = max(first_step, reporter.stored_step)
            if failures > settings.train.restarts and not stop.is_set():
                raise Bip3dError(f"gave up after {failures - 1} restarts with no new checkpoint: {error}") from error
            reporter.close()
            say(f"The workers failed: {str(error).strip().splitlines()[0][:300]}")
        if reporter.scores is not None:
            return
        if reporter.folder.record.finished_at == settings.train.steps:  # It has its model, but no last checkpoint.
            raise Bip3dError(f"{reporter.folder.url}/model is trained, but not scored: use `bip3d evaluate`")
        if stop.is_set():
            terminate()
        say(f"Restart {failures} of {settings.train.restarts}")
