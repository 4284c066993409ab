"""Storing checkpoints and the final model. Rank 0 copies them in memory, and writes them while training goes on."""

import os
import secrets
import socket
import tempfile
import time
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import nullcontext, suppress
from pathlib import Path

import torch
from torch import Tensor

from bip3d.models.base import Network
from bip3d.training.checkpoints import Content, file_size_limit
from bip3d.training.messages import Link, Notice, Trained, UnstoredModelError
from bip3d.training.run_folder import RunFolder, best_step
from data_shards.errors import DataError, DiskFullError, StorageError
from data_shards.io.publishing import publish

_PAUSES = (10, 30, 120)  # seconds before each retry of the final model


class Staging:
    """The memory that checkpoints are copied into. It is kept, because getting it takes longer than filling it."""

    def __init__(self, network: Network, device: torch.device, files: int) -> None:
        self._size, self._device, self._files = file_size_limit(network.state_dict()), device, files
        self._buffers: Future[list[Tensor]] | None = None

    def reserve(self) -> Future[list[Tensor]]:
        """Get the memory in the background, unless that has been done."""
        if self._buffers is None:
            self._buffers = ThreadPoolExecutor(1).submit(self._allocate)
        return self._buffers

    def _allocate(self) -> list[Tensor]:
        on_gpu = self._device.type == "cuda"
        with torch.cuda.device(self._device) if on_gpu else nullcontext():  # A new thread would pin through GPU 0.
            return [torch.zeros(self._size, dtype=torch.uint8, pin_memory=on_gpu) for _ in range(self._files)]


class Saver:
    """Rank 0's uploads. One runs at a time, since they share their memory."""

    def __init__(self, folder: RunFolder, link: Link, steps: int) -> None:
        self._folder, self._link, self._steps = folder, link, steps
        self._upload: Future[bool] = Future()
        self._upload.set_result(True)

    def wait(self) -> bool:
        """Wait for the last upload, and return whether its checkpoint was stored. Raise what must end the run."""
        return self._upload.result()

    def check(self) -> None:
        """Raise what must end the run, without waiting."""
        if self._upload.done():
            self._upload.result()

    def upload(self, step: int, files: Iterable[tuple[str, Content]], ratings: dict[str, float]) -> Callable[[], bool]:
        """Return the function that writes a checkpoint, for another thread to call."""
        self._upload = result = Future[bool]()

        def write() -> bool:
            try:
                store = self._store_last if step == self._steps else self._store
                result.set_result(store(step, dict(files), ratings))
            except Exception as error:
                result.set_exception(error)
            return result.exception() is None and result.result()

        return write

    def store_model(self, files: Mapping[str, Content]) -> None:
        """Write the final model. Wait out an outage, and on a full disk free space from old checkpoints."""
        try:
            for pause in _PAUSES:
                try:
                    return self._folder.write_model(files)
                except DiskFullError:
                    self._folder.checkpoints.drop_moments(before=self._steps)
                    break
                except StorageError as error:
                    self._link.tell(Notice(f"warning: trying again in {pause} s: {error}"))
                    time.sleep(pause)
            self._folder.write_model(files)
        except (DiskFullError, StorageError) as error:
            raise UnstoredModelError(f"{error}\n{_rescue(files)}") from error

    def _store(self, step: int, files: Mapping[str, Content], ratings: dict[str, float]) -> bool:
        checkpoints = self._folder.checkpoints
        try:
            self._folder.confirm_ownership()
            best = best_step(ratings, checkpoints.steps())
            checkpoints.store(step, files, [] if best is None else [best])
        except (DiskFullError, StorageError) as error:  # The workers keep their state, and a later write may succeed.
            outcome = f"training goes on, but step {step} was not stored"
            if step == self._steps:
                outcome = "the model is stored, but not the last checkpoint, so the run cannot be extended"
            self._link.tell(Notice(f"warning: {outcome}: {error}"))
            return False
        return True

    def _store_last(self, step: int, files: Mapping[str, Content], ratings: dict[str, float]) -> bool:
        """Store the final model before its checkpoint, because it matters more and takes a third of the space."""
        self.store_model({n.removeprefix("model/"): content for n, content in files.items() if n.startswith("model/")})
        stored = self._store(step, files, ratings)
        self._link.note(last_attempt=not stored)
        self._link.tell(Trained(extensible=stored))
        return stored


def _rescue(files: Mapping[str, Content]) -> str:
    """Store a final model on any other disk when the run's folder cannot take it. Return a message that says where."""
    for place in (tempfile.gettempdir(), os.environ.get("HOME", "/"), Path.cwd()):
        with suppress(DataError, OSError):
            publish(folder := f"{place}/bip3d-model-{secrets.token_hex(4)}", ((n, bytes(c)) for n, c in files.items()))
            return (
                f"Training has finished, and its model is in {folder} on {socket.gethostname()}: move it somewhere safe"
            )
    return "Training has finished, but no disk had room for its model"
