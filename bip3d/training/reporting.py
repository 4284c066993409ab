"""Turns the workers' events into a progress bar, files in the run's folder, and MLflow entries."""

import os
import secrets
import socket
import sys
import tempfile
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

from tqdm import tqdm

from bip3d.errors import Bip3dError
from bip3d.evaluation.scores import Scores, headline
from bip3d.evaluation.table import score_json
from bip3d.redaction import without_credentials
from bip3d.training.messages import Checkpointed, Evaluated, Event, Progressed, Started
from bip3d.training.run_folder import RunFolder
from bip3d.training.tracking import Tracker
from bip3d.visualization.overlays import to_png
from data_shards.errors import DataError, DiskFullError, StorageError
from data_shards.io import storage
from data_shards.io.publishing import publish

_PAUSES = (10, 30, 120)  # seconds


def say(text: str) -> None:
    tqdm.write(without_credentials(text))
    sys.stdout.flush()


class Reporter:
    def __init__(self, tracker: Tracker, folder: RunFolder, steps: int, partial: str | None) -> None:
        self.tracker, self.folder, self.steps, self.partial = tracker, folder, steps, partial
        self.scores: Scores | None = None  # the final ones
        self.picture = ""
        self.stored_step = 0  # of the last checkpoint that this process stored
        self.is_trained = False  # whether the last step's weights have arrived
        self.has_model = False  # whether this process has stored the final model
        self._bar: tqdm | None = None

    def __call__(self, event: Event) -> None:
        try:
            self._handle(event)
        except (
            DiskFullError,
            StorageError,
        ) as error:  # The workers still hold everything, and the next may get through.
            say(f"warning: training goes on, but step {event.step} was not stored: {error}")

    def finish(self) -> None:
        """Mark the run as finished. A try that only scored the last checkpoint takes its model from there."""
        if not self.has_model:
            source = f"{self.folder.checkpoints.folder(self.steps)}/model"
            self._store_model({name: storage.read_file(f"{source}/{name}") for name in storage.listing(source)})
        self.folder.record.finished_at = self.steps
        self._insist(self.folder.save_record)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()

    def _handle(self, event: Event) -> None:
        match event:
            case Started():
                say(f"Workers: {event.description}")
                interval = 1 if sys.stderr.isatty() else 20  # Spare the log files.
                self._bar = tqdm(
                    desc="Training", initial=event.step, total=self.steps, unit="step", mininterval=interval
                )
            case Progressed():
                assert self._bar is not None
                if event.metrics:
                    self._bar.set_postfix(loss=f"{event.metrics['loss/total']:.2f}", refresh=False)
                    self.tracker.log_metrics(event.metrics, event.step)
                self._bar.update(event.step - self._bar.n)
            case Checkpointed() if event.step == self.steps:
                self._store_last(event)
            case Checkpointed():
                self._store(event)
            case Evaluated():
                self._record(event)

    def _store(self, event: Checkpointed) -> None:
        best = self.folder.record.best_step
        self.folder.confirm_ownership()
        self.folder.checkpoints.store(event.step, event.files, [] if best is None else [best])
        self.stored_step = event.step

    def _store_last(self, event: Checkpointed) -> None:
        """The model is what the run was for, and a third of a checkpoint's size, so it is stored first."""
        self.is_trained = True
        self._store_model({n.removeprefix("model/"): c for n, c in event.files.items() if n.startswith("model/")})
        try:
            self._store(event)
        except (DiskFullError, StorageError) as error:
            say(f"warning: the model is stored, but not the last checkpoint, so the run cannot be extended: {error}")
            self.finish()  # At once, so that nothing trains these steps again.

    def _store_model(self, files: Mapping[str, bytes | memoryview]) -> None:
        try:
            self._insist(lambda: self.folder.write_model(files))
        except (DiskFullError, StorageError) as error:
            raise Bip3dError(f"{error}\n{_rescue(files)}") from error
        self.has_model = True

    def _insist(self, write: Callable[[], None]) -> None:
        """For the last writes of a run, which are worth more than its earlier checkpoints and some waiting."""
        for pause in _PAUSES:
            try:
                return write()
            except DiskFullError:
                self.folder.checkpoints.shed_moments(before=self.steps)
                break
            except StorageError as error:
                say(f"warning: trying again in {pause} s: {error}")
                time.sleep(pause)
        return write()

    def _record(self, event: Evaluated) -> None:
        self.tracker.log_metrics({"val": event.scores}, event.step)
        self.picture = f"pictures/step-{event.step:08d}.png"
        files = {self.picture: to_png(event.picture)}
        if event.step < self.steps:
            overall = ", ".join(f"{name} {value:.3f}" for name, value in headline(event.scores).items())
            say(f"Step {event.step}: {overall}" + " (partial)" * bool(self.partial))
        else:
            files = {"metrics.json": f"{score_json(event.scores, self.partial)}\n".encode()} | files
            self.scores = event.scores
        for name, content in files.items():
            self.tracker.log_file(name, content)
            try:
                self.folder.write(name, content)
            except (DiskFullError, StorageError) as error:
                say(f"warning: {error}")
        # A step that was not stored cannot be the best one kept.
        if event.step == self.steps or event.step in self.folder.checkpoints.steps():
            self.folder.record.scores[str(event.step)] = next(iter(headline(event.scores).values()))
            self.folder.save_record()


def _rescue(files: Mapping[str, bytes | memoryview]) -> str:
    """Put a finished model that its own folder cannot take on any other disk, and say where."""
    for place in (tempfile.gettempdir(), Path.cwd(), os.environ.get("HOME", "/")):
        with suppress(DataError, OSError):
            publish(folder := f"{place}/bip3d-model-{secrets.token_hex(4)}", ((n, bytes(c)) for n, c in files.items()))
            return (
                f"Training has finished, and its model is in {folder} on {socket.gethostname()}: move it somewhere safe"
            )
    return "Training has finished, but no disk had room for its model"
