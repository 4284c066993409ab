"""A worker's side of Ray Train: its entry point, and how it reports checkpoints."""

import gc
import sys
import threading
from collections.abc import Callable
from typing import Any

import ray
import ray.train
from ray.train import Checkpoint, CheckpointUploadMode

from bip3d.errors import Bip3dError
from bip3d.redaction import without_credentials
from bip3d.training.ray.mailbox import Mailbox
from bip3d.tuning import tune_process
from data_shards.errors import DataError, StorageError

UNSTORED = "unstored"  # the name that Ray Train gets for a checkpoint whose upload has failed
_DRIVER_PATIENCE = 60  # seconds
_uploading = threading.Semaphore()  # It is held from a checkpoint's report to the end of its upload.


def run_worker(config: dict[str, Any]) -> None:
    """The entry point of each worker process."""
    tune_process()
    # These are imported here, so that only workers load DeepSpeed and the models.
    import ray.train.torch
    import torch

    # DeepSpeed's autotuner would import MLflow, which costs a second and 100 MB. Only the driver needs it.
    sys.modules.setdefault("mlflow", None)  # type: ignore[arg-type]
    from bip3d.training.worker.trainer import Trainer
    from bip3d_kernels.selfcheck import KernelMismatchError

    gc.freeze()  # DeepSpeed asks for many full collections, and each would walk through every imported module.
    torch.set_num_threads(config["threads"])
    try:
        Trainer(ray.get(config["job"]), ray.train.torch.get_device(), _RayLink(config["mailbox"])).run()
    except (Bip3dError, DataError, KernelMismatchError) as error:
        # An error from a loader process holds its whole traceback, of which we keep the message at the end.
        # Credentials are removed because Ray logs what is raised here.
        message = without_credentials(str(error).rpartition("data_shards.errors.")[2].strip())
        raise (type(error) if isinstance(error, Bip3dError | StorageError) else Bip3dError)(message) from None
    finally:
        config["mailbox"].flush()


def finish_upload(seconds: float) -> None:
    """The controller runs this on rank 0 before it ends the workers, so that a failure costs no finished step."""
    _uploading.acquire(timeout=seconds)


class _RayLink:
    def __init__(self, mailbox: Mailbox) -> None:
        self._mailbox = mailbox
        self.tell, self.notes, self.note, self.is_set = mailbox.tell, mailbox.notes, mailbox.note, mailbox.is_set

    def report(self, step: int, upload: Callable[[], bool] | None) -> None:
        """Ray Train runs the upload on its own thread, and registers the checkpoint only after that.

        What it registers is a name under its own folder, which is a temporary one on the driver's node. Were that the
        run's folder, the controller would write to the store itself, and any outage would end the run.
        """
        context, pointer = ray.train.get_context().get_storage(), None

        def named(name: str) -> Checkpoint:
            return Checkpoint(context.build_checkpoint_path_from_name(name), context.storage_filesystem)

        def in_background(checkpoint: Checkpoint, name: str) -> Checkpoint:
            assert upload is not None
            try:
                # A run that resumes from this checkpoint will not log the steps before it, so the driver must have.
                self._mailbox.wait_until_handled(_DRIVER_PATIENCE)
                return checkpoint if upload() else named(UNSTORED)
            finally:
                _uploading.release()

        if upload is not None:
            _uploading.acquire()
            pointer = named(f"step-{step:08d}")
        ray.train.report(
            {"step": step},
            pointer,
            checkpoint_upload_mode=CheckpointUploadMode.ASYNC,
            delete_local_checkpoint_after_upload=False,
            checkpoint_upload_fn=in_background,
        )
