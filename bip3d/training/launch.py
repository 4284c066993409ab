"""Running the workers under Ray Train. Import this only inside `ray_session`."""

import queue
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import ray
import ray.train.torch
import torch
from ray.train import RunConfig, ScalingConfig, TrainingFailedError
from ray.util.queue import Queue

from bip3d.errors import Bip3dError
from bip3d.training.checkpoints import Checkpoint
from bip3d.training.cluster import Layout, plan_layout
from bip3d.training.events import Event
from bip3d.training.rendezvous import torch_config
from bip3d.training.settings import Settings
from bip3d_kernels.selfcheck import KernelMismatchError
from data_shards.errors import DataError
from data_shards.selection import Selection

_EXPLAINED = (Bip3dError, DataError, KernelMismatchError)


def run_workers(
    settings: Settings, start: Checkpoint, shards: tuple[Selection, Selection], handle: Callable[[Event], None]
) -> None:
    """Train to the end, calling `handle` on a second thread with each event."""
    largest_node = max(node["Resources"].get("CPU", 0) for node in ray.nodes() if node["Alive"])
    layout = plan_layout(settings.train, ray.cluster_resources(), largest_node)
    events = Queue(actor_options={"num_cpus": 0})
    scratch = tempfile.TemporaryDirectory(prefix="bip3d-workers-")
    trainer = ray.train.torch.TorchTrainer(
        _work,
        train_loop_config={"job": ray.put((settings, layout, start, shards)), "events": events},
        torch_config=torch_config(layout.device, scratch.name),
        scaling_config=ScalingConfig(
            num_workers=layout.workers, use_gpu=layout.device == "cuda", resources_per_worker={"CPU": layout.cpus}
        ),
        run_config=RunConfig(
            name="ray",
            storage_path=str(Path(str(settings.output))),
            worker_runtime_env={"env_vars": _worker_environment(layout)},
        ),
    )
    finished = False

    def relay() -> None:
        while not (finished and events.empty()):
            try:
                event = events.get(timeout=1)
            except queue.Empty:
                continue
            handle(event)

    with scratch, ThreadPoolExecutor(1) as pool:
        relaying = pool.submit(relay)
        try:
            trainer.fit()
        except TrainingFailedError as error:
            for failure in getattr(error, "worker_failures", {}).values():
                if isinstance(failure, _EXPLAINED):
                    raise Bip3dError(str(failure)) from error
            raise
        except SystemExit as error:  # Ray answers Ctrl-C with exit code 0, which would pass for success.
            raise KeyboardInterrupt from error
        finally:
            finished = True
    relaying.result()
    events.shutdown()


def _worker_environment(layout: Layout) -> dict[str, str]:
    return {"DS_ACCELERATOR": layout.device, "OMP_NUM_THREADS": str(max(int(layout.cpus), 1))}


def _work(config: dict[str, Any]) -> None:
    from bip3d.training.loop import Worker  # Here, so that only workers load DeepSpeed.

    settings, layout, start, shards = ray.get(config["job"])
    torch.set_num_threads(max(int(layout.cpus), 1))
    Worker(settings, layout, start, shards, ray.train.torch.get_device(), config["events"].put).run()
