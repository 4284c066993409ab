"""Turns the workers' events into a progress bar, files in the run's folder, and MLflow entries."""

import sys

from tqdm import tqdm

from bip3d.evaluation.scores import Scores, headline
from bip3d.evaluation.table import score_json
from bip3d.redaction import without_credentials
from bip3d.training.events import Checkpointed, Evaluated, Event, Progressed, Started
from bip3d.training.run_folder import RunFolder
from bip3d.training.tracking import Tracker
from bip3d.visualization.overlays import to_png
from data_shards.errors import StorageError


def say(text: str) -> None:
    tqdm.write(without_credentials(text))
    sys.stdout.flush()


class Reporter:
    def __init__(self, tracker: Tracker, folder: RunFolder, steps: int, partial: str | None) -> None:
        self.tracker, self.folder, self.steps, self.partial = tracker, folder, steps, partial
        self.scores: Scores | None = None  # the final ones
        self.picture = ""
        self.stored_step = 0  # of the last checkpoint that this process stored
        self._bar: tqdm | None = None

    def __call__(self, event: Event) -> None:
        try:
            self._handle(event)
        except StorageError as error:  # The workers still hold everything, and the next checkpoint may get through.
            if event.step == self.steps:
                raise
            say(f"warning: training goes on, but step {event.step} was not stored: {error}")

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
            case Checkpointed():
                best = self.folder.record.best_step
                self.folder.checkpoints.store(event.step, event.files, [] if best is None else [best])
                self.stored_step = event.step
            case Evaluated():
                self._record(event)

    def _record(self, event: Evaluated) -> None:
        self.tracker.log_metrics({"val": event.scores}, event.step)
        self.picture = f"pictures/step-{event.step:08d}.png"
        self._keep(self.picture, to_png(event.picture))
        if event.step in self.folder.checkpoints.steps():  # One that was not stored cannot be the best one kept.
            self.folder.record.scores[str(event.step)] = next(iter(headline(event.scores).values()))
            self.folder.save_record()
        elif event.step == self.steps:
            return
        if event.step < self.steps:
            overall = ", ".join(f"{name} {value:.3f}" for name, value in headline(event.scores).items())
            say(f"Step {event.step}: {overall}" + " (partial)" * bool(self.partial))
        else:
            self._keep("metrics.json", f"{score_json(event.scores, self.partial)}\n".encode())
            self.scores = event.scores

    def _keep(self, name: str, content: bytes) -> None:
        self.tracker.log_file(name, content)
        self.folder.write(name, content)
