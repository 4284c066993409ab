"""Runs a job under Ray Train, and relays the workers' events to the driver.

Import this module inside `ray_session`, because Ray reads some of its environment variables on import.
"""

import signal
import tempfile
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import ray
from ray.train import RunConfig, ScalingConfig, TrainingFailedError

from bip3d.errors import Bip3dError
from bip3d.ray_session import on_sigterm, terminate, torch_config
from bip3d.training.messages import Event, Job, Layout, Notes, PausedError
from bip3d.training.ray.link import run_worker
from bip3d.training.ray.mailbox import Mailbox
from bip3d.training.ray.policies import ElasticTrainer, Rules, explain, root_cause
from bip3d.tuning import CPU_TRAINING


def run_job(job: Job, layout: Layout, handle: Callable[[Event], None]) -> None:
    """Run a job to its end, through any restarts. After SIGTERM, raise once the workers have saved a checkpoint.

    `handle` runs on a second thread. If it raises, the workers stop, and its error is raised here.
    """
    with closing(Mailbox(Notes(ratings=job.folder.record.scores))) as mailbox, ThreadPoolExecutor() as pool:

        def stop() -> None:  # A signal handler interrupts Ray's own calls, so it must leave ours to another thread.
            pool.submit(mailbox.note, stop=True)

        relaying = pool.submit(_relay, mailbox, handle)
        try:
            with on_sigterm(stop):
                _fit(job, layout, mailbox)
        except (TrainingFailedError, ray.exceptions.RayError) as error:
            cause = root_cause(error)
            if isinstance(cause, Bip3dError):
                raise type(cause)(str(cause)) from error
            if isinstance(error, ray.exceptions.RayError):
                raise Bip3dError(f"Ray Train's controller has failed: {explain(cause)}") from error
            if isinstance(cause, PausedError) or (notes := mailbox.notes()).stop:
                terminate()
            if job.dry_run or notes.last_attempt:
                raise Bip3dError(f"the workers failed: {explain(cause)}") from error
            restarts = job.settings.train.restarts
            raise Bip3dError(f"gave up after {restarts} restarts with no new checkpoint: {explain(cause)}") from error
        finally:
            mailbox.tell(None)
            relaying.result()


def _fit(job: Job, layout: Layout, mailbox: Mailbox) -> None:
    config, threads, interrupt = job.settings.train, max(int(layout.cpus), 1), signal.getsignal(signal.SIGINT)
    environment = {"DS_ACCELERATOR": layout.device, "OMP_NUM_THREADS": str(threads)}
    environment |= CPU_TRAINING if layout.device == "cpu" else {}
    with tempfile.TemporaryDirectory(prefix="bip3d-") as scratch:
        trainer = ElasticTrainer(
            Rules(mailbox, layout, config.restarts, config.timeout_seconds, config.wait_minutes),
            run_worker,
            train_loop_config={"job": ray.put(job), "mailbox": mailbox, "threads": threads},
            torch_config=torch_config(layout.device, scratch),
            scaling_config=ScalingConfig(
                num_workers=(layout.least, layout.most),
                use_gpu=layout.device == "cuda",
                resources_per_worker=layout.bundle,
                elastic_resize_monitor_interval_s=config.resize_seconds,
            ),
            run_config=RunConfig(storage_path=scratch, worker_runtime_env={"env_vars": environment}),
        )
        try:
            trainer.fit()
        except SystemExit as error:  # Ray answers Ctrl-C with exit code 0, which would pass for success.
            raise KeyboardInterrupt from error
        finally:
            if threading.current_thread() is threading.main_thread():
                signal.signal(signal.SIGINT, interrupt)


def _relay(mailbox: Mailbox, handle: Callable[[Event], None]) -> None:
    failure: Exception | None = None
    while True:
        try:
            events = mailbox.take()
        except ray.exceptions.RayError as error:
            raise Bip3dError(f"the driver has lost its workers: {explain(error)}") from error
        for event in events:
            if event is None:
                if failure is not None:
                    raise failure
                return
            try:
                handle(event)
            except Exception as error:
                failure = failure or error
                mailbox.note(stop=True)
