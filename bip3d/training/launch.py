"""One try at running the workers under Ray Train. Import this only inside `ray_session`."""

import signal
import tempfile
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from typing import Any

import ray
import ray.train.torch
import torch
from ray.train import FailureConfig, RunConfig, ScalingConfig, TrainingFailedError

from bip3d.errors import Bip3dError
from bip3d.redaction import without_credentials
from bip3d.training.cluster import Layout
from bip3d.training.events import Event
from bip3d.training.link import Link
from bip3d.training.rendezvous import torch_config
from bip3d.tuning import CPU_TRAINING, tune_process
from bip3d_kernels.selfcheck import KernelMismatchError
from data_shards.errors import DataError, StorageError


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
    from bip3d.training.loop import Worker  # Here, so that only workers load DeepSpeed.

    job = ray.get(config["job"])
    torch.set_num_threads(max(int(job.layout.cpus), 1))
    try:
        Worker(job, ray.train.torch.get_device(), config["link"]).run()
    except (Bip3dError, DataError, KernelMismatchError) as error:
        # A loader process sends its whole traceback, which ends with the message. Ray logs what is raised here.
        message = without_credentials(str(error).rpartition("data_shards.errors.")[2].strip())
        raise (StorageError if isinstance(error, StorageError) else Bip3dError)(message) from None
