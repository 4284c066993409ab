"""Runs the workers under Ray Train, relays their messages to the driver, and restarts them after a failure.

Import this module inside `ray_session`, because Ray reads some of its environment variables on import.
"""

import signal
import tempfile
import threading
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from itertools import starmap
from typing import Any

import numpy as np
import ray
import ray.train.torch
import torch
from ray.train import FailureConfig, RunConfig, ScalingConfig, TrainingFailedError
from ray.util.placement_group import PlacementGroup
from ray.util.queue import Queue
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from bip3d.config.schema import Settings
from bip3d.errors import Bip3dError
from bip3d.ray_session import on_sigterm, terminate, torch_config
from bip3d.redaction import without_credentials
from bip3d.training.checkpoints import Checkpoint
from bip3d.training.messages import Checkpointed, Event, Job, Layout
from bip3d.training.ray.resources import wait_for_room
from bip3d.training.reporting import Reporter, say
from bip3d.tuning import CPU_TRAINING, tune_process
from bip3d_kernels.selfcheck import KernelMismatchError
from data_shards.errors import DataError, StorageError
from data_shards.shards.dataset import ShardDataset

_PAUSE = 30  # seconds before the second restart in a row; later pauses are longer, to outlast an outage
_RECEIVED, _STOP = "received", "stop"  # the driver's replies


def train_with_restarts(
    settings: Settings,
    load_start: Callable[[], Checkpoint],
    data: tuple[ShardDataset, ShardDataset],
    reporter: Reporter,
) -> None:
    """Train until the final scores arrive. Each attempt plans for the nodes that are left, and calls `load_start`."""
    failures = first_step = 0
    while True:
        stop = threading.Event()
        try:
            with on_sigterm(terminate):
                time.sleep(_PAUSE * max(failures - 1, 0) ** 2)
                layout, start = wait_for_room(settings.train, say), load_start()
            first_step = start.position.step
            job = ray.put(Job(settings, layout, start, str(first_step) in reporter.folder.record.scores, *data))
            del start  # It can take gigabytes, and Ray now holds a copy.
            with on_sigterm(stop.set):
                _run_workers(job, layout, reporter, stop.is_set)
        except (StorageError, WorkersLostError) as error:
            failures = 1 if reporter.stored_step > first_step else failures + 1
            first_step = max(first_step, reporter.stored_step)
            if failures > settings.train.restarts and not stop.is_set():
                raise Bip3dError(f"gave up after {failures - 1} restarts with no new checkpoint: {error}") from error
            reporter.close()
            say(f"The workers failed: {str(error).strip().splitlines()[0][:300]}")
        if reporter.scores is not None:
            return
        if reporter.folder.is_finished:  # The model is stored, but there is no last checkpoint to score from.
            raise Bip3dError(f"{reporter.folder.url}/model is trained, but not scored: use `bip3d evaluate`")
        if stop.is_set():
            terminate()
        say(f"Restart {failures} of {settings.train.restarts}")


class WorkersLostError(Exception):
    """A worker, its node or its store failed. A restart may succeed."""


def try_step(job: Job) -> None:
    """Run a dry run's job once, with no restarts."""
    try:
        _run_workers(ray.put(job), job.layout, lambda event: None, lambda: False)
    except WorkersLostError as error:
        raise Bip3dError(f"the first step fails: {error}") from error


def _run_workers(job: ray.ObjectRef, layout: Layout, handle: Callable[[Event], None], stop: Callable[[], bool]) -> None:
    """Run a `Job` to its end, or to a checkpoint soon after `stop` turns true. `handle` runs on a second thread."""
    finished, interrupt = threading.Event(), signal.getsignal(signal.SIGINT)
    environment = {"DS_ACCELERATOR": layout.device, "OMP_NUM_THREADS": str(max(int(layout.cpus), 1))}
    environment |= CPU_TRAINING if layout.device == "cpu" else {}
    with (
        tempfile.TemporaryDirectory(prefix="bip3d-") as scratch,
        closing(_Link()) as link,
        ThreadPoolExecutor(1) as pool,
    ):
        trainer = ray.train.torch.TorchTrainer(
            _run_worker,
            train_loop_config={"job": job, "link": link},
            torch_config=torch_config(layout.device, scratch),
            scaling_config=ScalingConfig(
                num_workers=layout.workers, use_gpu=layout.device == "cuda", resources_per_worker=layout.bundle
            ),
            # Ray's own restarts are off: they keep the number of workers, and need storage that all nodes share.
            run_config=RunConfig(
                storage_path=scratch,
                failure_config=FailureConfig(max_failures=0, controller_failure_limit=0),
                worker_runtime_env={"env_vars": environment},
            ),
        )
        relaying = pool.submit(link.relay, handle, stop, finished)
        try:
            trainer.fit()
        except TrainingFailedError as error:
            failures = list(getattr(error, "worker_failures", {}).values())
            if permanent := [failure for failure in failures if isinstance(failure, Bip3dError)]:
                raise Bip3dError(str(permanent[0])) from error
            raise WorkersLostError(_root_cause(failures) if failures else str(error)) from error
        except ray.exceptions.RayError as error:  # The controller itself died.
            raise WorkersLostError(str(error)) from error
        except SystemExit as error:  # Ray answers Ctrl-C with exit code 0, which would pass for success.
            raise KeyboardInterrupt from error
        finally:
            finished.set()
            if threading.current_thread() is threading.main_thread():
                signal.signal(signal.SIGINT, interrupt)
    relaying.result()


def _root_cause(failures: list[Exception]) -> str:
    """Describe the worker that failed first, rather than the connection errors of its peers."""
    first = min(failures, key=lambda failure: "Connection" in str(failure) and not isinstance(failure, StorageError))
    first = getattr(first, "health_check_failure", first)  # Ray puts causes such as a lack of memory there.
    return f"{type(first).__name__}: {first}"


def _run_worker(config: dict[str, Any]) -> None:
    """The entry point of each worker process."""
    tune_process()
    if ray.train.get_context().get_world_rank() == 0:
        config["link"].report_reservation()
    from bip3d.training.worker.trainer import Trainer  # Imported here, so that only workers load DeepSpeed.

    job = ray.get(config["job"])
    torch.set_num_threads(max(int(job.layout.cpus), 1))
    try:
        Trainer(job, ray.train.torch.get_device(), config["link"]).run()
    except (Bip3dError, DataError, KernelMismatchError) as error:
        # An error from a loader process holds its whole traceback, of which we keep the message at the end.
        # Credentials are removed because Ray logs what is raised here.
        message = without_credentials(str(error).rpartition("data_shards.errors.")[2].strip())
        raise (StorageError if isinstance(error, StorageError) else Bip3dError)(message) from None


class _Link:
    """Two queues between rank 0 and the driver. Checkpoints travel through them, so nodes need no shared disk.

    The driver calls `relay` and `close`, and the worker calls the other methods.
    """

    def __init__(self) -> None:
        here = NodeAffinitySchedulingStrategy(ray.get_runtime_context().get_node_id(), soft=False)
        self._events, self._replies = (
            Queue(actor_options={"num_cpus": 0, "scheduling_strategy": here}) for _ in range(2)
        )
        self._stop = False
        self._reservation: PlacementGroup | None = None

    def report_reservation(self) -> None:
        """Send the workers' placement group, so that the driver can release it if Ray Train's clean-up fails."""
        self._events.put(ray.util.get_current_placement_group())

    def tell(self, event: Event) -> None:
        self._events.put(event)

    def store(self, step: int, files: Iterable[tuple[str, bytes]]) -> None:
        """Return as soon as the driver has received the checkpoint, so that training continues while it is written."""
        # The files travel as arrays, which the driver can read in Ray's shared memory without a copy.
        references = dict(starmap(lambda name, content: (name, ray.put(np.frombuffer(content, np.uint8))), files))
        self._events.put((step, references))
        while self._replies.get() != _RECEIVED:  # Wait, because Ray drops the objects if this worker ends.
            self._stop = True

    def wants_stop(self) -> bool:
        return self._stop or not self._replies.empty()

    def relay(self, handle: Callable[[Event], None], stop: Callable[[], bool], finished: threading.Event) -> None:
        """Pass events to `handle` until `finished` is set. If `handle` raises, stop the workers and then re-raise."""
        failure: Exception | None = None
        asked, ending, pending = False, False, None
        while True:
            if not asked and (asked := failure is not None or stop()):
                self._replies.put(_STOP)
            if not ending and (ending := finished.is_set()):
                self._events.put(None)
            # Keep one blocking request open, because polling the queue would take cores from CPU workers.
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
