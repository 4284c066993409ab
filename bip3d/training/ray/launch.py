"""Running the workers under Ray Train, and restarting them after a failure. Import this inside `ray_session`."""

import signal
import tempfile
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from typing import Any

import ray
import ray.train.torch
import torch
from ray.train import FailureConfig, RunConfig, ScalingConfig, TrainingFailedError

from bip3d.config.schema import Settings
from bip3d.errors import Bip3dError
from bip3d.redaction import without_credentials
from bip3d.training.checkpoints import Checkpoint
from bip3d.training.messages import Event, Job
from bip3d.training.ray.internals import torch_config
from bip3d.training.ray.link import Link
from bip3d.training.ray.resources import Layout, wait_for_room
from bip3d.training.reporting import Reporter, say
from bip3d.training.signals import on_sigterm, terminate
from bip3d.tuning import CPU_TRAINING, tune_process
from bip3d_kernels.selfcheck import KernelMismatchError
from data_shards.errors import DataError, StorageError
from data_shards.shards.dataset import ShardDataset

_PAUSE = 30  # seconds before the second restart in a row; it grows, to outlast an outage


def train_to_the_end(
    settings: Settings,
    next_state: Callable[[], Checkpoint],
    data: tuple[ShardDataset, ShardDataset],
    reporter: Reporter,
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


class WorkersLostError(Exception):
    """A worker, its node or its store failed, in a way that another try may not meet."""


def run_workers(job: ray.ObjectRef, layout: Layout, handle: Callable[[Event], None], stop: Callable[[], bool]) -> None:
    """Run a `Job` to its end, or to a checkpoint soon after `stop`. `handle` gets each event on a second thread."""
    finished, interrupt = threading.Event(), signal.getsignal(signal.SIGINT)
    environment = {"DS_ACCELERATOR": layout.device, "OMP_NUM_THREADS": str(max(int(layout.cpus), 1))}
    environment |= CPU_TRAINING if layout.device == "cpu" else {}
    with (
        tempfile.TemporaryDirectory(prefix="bip3d-") as scratch,
        closing(Link()) as link,
        ThreadPoolExecutor(1) as pool,
    ):
        trainer = ray.train.torch.TorchTrainer(
            _work,
            train_loop_config={"job": job, "link": link},
            torch_config=torch_config(layout.device, scratch),
            scaling_config=ScalingConfig(
                num_workers=layout.workers, use_gpu=layout.device == "cuda", resources_per_worker=layout.bundle
            ),
            # Ray's own restarts would keep the number of workers, and need storage that all nodes share.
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
            if lasting := [failure for failure in failures if isinstance(failure, Bip3dError)]:
                raise Bip3dError(str(lasting[0])) from error
            raise WorkersLostError(_cause(failures) if failures else str(error)) from error
        except ray.exceptions.RayError as error:  # The controller itself died.
            raise WorkersLostError(str(error)) from error
        except SystemExit as error:  # Ray answers Ctrl-C with exit code 0, which would pass for success.
            raise KeyboardInterrupt from error
        finally:
            finished.set()
            if threading.current_thread() is threading.main_thread():
                signal.signal(signal.SIGINT, interrupt)
    relaying.result()


def _cause(failures: list[Exception]) -> str:
    """Those who only lost touch with the failed worker have nothing to tell."""
    first = min(failures, key=lambda failure: "Connection" in str(failure) and not isinstance(failure, StorageError))
    first = getattr(first, "health_check_failure", first)  # Such as running out of memory.
    return f"{type(first).__name__}: {first}"


def _work(config: dict[str, Any]) -> None:
    tune_process()
    if ray.train.get_context().get_world_rank() == 0:
        config["link"].report_reservation()
    from bip3d.training.worker.trainer import Trainer  # Here, so that only workers load DeepSpeed.

    job = ray.get(config["job"])
    torch.set_num_threads(max(int(job.layout.cpus), 1))
    try:
        Trainer(job, ray.train.torch.get_device(), config["link"]).run()
    except (Bip3dError, DataError, KernelMismatchError) as error:
        # A loader process sends its whole traceback, which ends with the message. Ray logs what is raised here.
        message = without_credentials(str(error).rpartition("data_shards.errors.")[2].strip())
        raise (StorageError if isinstance(error, StorageError) else Bip3dError)(message) from None
