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

_PAUSES = (10, 30, 120)  # seconds before each retry of a run's final writes


def say(text: str) -> None:
    """Print a line above the progress bar, with credentials masked."""
    tqdm.write(without_credentials(text))
    sys.stdout.flush()


class Reporter:
    """The driver calls it with each event from the workers."""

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
        except (DiskFullError, StorageError) as error:  # The workers keep their state, and a later write may succeed.
            say(f"warning: training goes on, but step {event.step} was not stored: {error}")

    def finish(self) -> None:
        """Mark the run as finished. If this process only scored the last checkpoint, copy the model from there."""
        if not self.has_model:
            source = f"{self.folder.checkpoints.folder(self.steps)}/model"
            self._store_model({name: storage.read_file(f"{source}/{name}") for name in storage.listing(source)})
        self.folder.record.finished_at = self.steps
        self._write_with_retries(self.folder.save_record)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()

    def _handle(self, event: Event) -> None:
        match event:
            case Started():
                say(f"Workers: {event.description}")
                interval = 1 if sys.stderr.isatty() else 20  # seconds; a log file needs few updates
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
                self._record_scores(event)

    def _store(self, event: Checkpointed) -> None:
        best = self.folder.record.best_step
        self.folder.confirm_ownership()
        self.folder.checkpoints.store(event.step, event.files, [] if best is None else [best])
        self.stored_step = event.step

    def _store_last(self, event: Checkpointed) -> None:
        """Store the final model before its checkpoint, because it matters more and takes a third of the space."""
        self.is_trained = True
        self._store_model({n.removeprefix("model/"): c for n, c in event.files.items() if n.startswith("model/")})
        try:
            self._store(event)
        except (DiskFullError, StorageError) as error:
            say(f"warning: the model is stored, but not the last checkpoint, so the run cannot be extended: {error}")
            self.finish()  # Do this now, so that no restart trains these steps again.

    def _store_model(self, files: Mapping[str, bytes | memoryview]) -> None:
        try:
            self._write_with_retries(lambda: self.folder.write_model(files))
        except (DiskFullError, StorageError) as error:
            raise Bip3dError(f"{error}\n{_rescue(files)}") from error
        self.has_model = True

    def _write_with_retries(self, write: Callable[[], None]) -> None:
        """Make one of a run's final writes. Wait out an outage, and on a full disk free space from old checkpoints."""
        for pause in _PAUSES:
            try:
                return write()
            except DiskFullError:
                self.folder.checkpoints.drop_moments(before=self.steps)
                break
            except StorageError as error:
                say(f"warning: trying again in {pause} s: {error}")
                time.sleep(pause)
        return write()

    def _record_scores(self, event: Evaluated) -> None:
        self.tracker.log_metrics({"val": event.scores}, event.step)
        self.picture = f"pictures/step-{event.step:08d}.png"
        files = {self.picture: to_png(event.picture)}
        if event.step < self.steps:
            overall = ", ".join(f"{name} {value:.3f}" for name, value in headline(event.scores).items())
            caveats = " (partial)" * bool(self.partial) + " (against model labels)" * bool(event.scores.labelled_by)
            say(f"Step {event.step}: {overall}" + caveats)
        else:
            files = {"metrics.json": f"{score_json(event.scores, self.partial)}\n".encode()} | files
            self.scores = event.scores
        for name, content in files.items():
            self.tracker.log_file(name, content)
            try:
                self.folder.write(name, content)
            except (DiskFullError, StorageError) as error:
                say(f"warning: {error}")
        # The record's scores choose the best checkpoint, so they leave out steps that were not stored.
        if event.step == self.steps or event.step in self.folder.checkpoints.steps():
            self.folder.record.scores[str(event.step)] = next(iter(headline(event.scores).values()))
            self.folder.save_record()


def _rescue(files: Mapping[str, bytes | memoryview]) -> str:
    """Store a final model on any other disk when the run's folder cannot take it. Return a message that says where."""
    for place in (tempfile.gettempdir(), Path.cwd(), os.environ.get("HOME", "/")):
        with suppress(DataError, OSError):
            publish(folder := f"{place}/bip3d-model-{secrets.token_hex(4)}", ((n, bytes(c)) for n, c in files.items()))
            return (
                f"Training has finished, and its model is in {folder} on {socket.gethostname()}: move it somewhere safe"
            )
    return "Training has finished, but no disk had room for its model"
