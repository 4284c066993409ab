"""Turns the workers' events into a progress bar, files in the run's folder, and MLflow entries."""

import sys
import time

from tqdm import tqdm

from bip3d.evaluation.scores import Scores, headline
from bip3d.evaluation.table import score_json
from bip3d.redaction import without_credentials
from bip3d.training.messages import Evaluated, Event, Notice, Progressed, Started, Trained
from bip3d.training.run_folder import RunFolder
from bip3d.training.tracking import Tracker
from bip3d.visualization.overlays import to_png
from data_shards.errors import DiskFullError, StorageError

_PAUSES = (10, 30, 120)  # seconds before each retry of marking the run as finished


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
        self._bar: tqdm | None = None

    def __call__(self, event: Event) -> None:
        try:
            self._handle(event)
        except (DiskFullError, StorageError) as error:  # A later write may succeed.
            say(f"warning: {error}")

    def finish(self) -> None:
        """Mark the run as finished. Wait out an outage, and on a full disk free space from old checkpoints."""
        self.folder.record.finished_at = self.steps
        for pause in _PAUSES:
            try:
                return self.folder.save_record()
            except DiskFullError:
                self.folder.checkpoints.drop_moments(before=self.steps)
                break
            except StorageError as error:
                say(f"warning: trying again in {pause} s: {error}")
                time.sleep(pause)
        self.folder.save_record()

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()

    def _handle(self, event: Event) -> None:
        match event:
            case Notice():
                say(event.text)
            case Started():
                self._start(event)
            case Progressed():
                assert self._bar is not None
                if "loss/total" in event.metrics:
                    self._bar.set_postfix(loss=f"{event.metrics['loss/total']:.2f}", refresh=False)
                if event.metrics:
                    self.tracker.log_metrics(event.metrics, event.step)
                self._bar.update(event.step - self._bar.n)
            case Trained(extensible=False):
                self.finish()  # Do this now, so that no resume trains these steps again.
            case Evaluated():
                self._record_scores(event)

    def _start(self, event: Started) -> None:
        self.close()
        say(f"Workers: {event.description}")
        interval = 1 if sys.stderr.isatty() else 20  # seconds; a log file needs few updates
        self._bar = tqdm(desc="Training", initial=event.step, total=self.steps, unit="step", mininterval=interval)
        record = self.folder.record
        # Later steps will be trained again, so their scores no longer describe any stored weights.
        if (kept := {step: score for step, score in record.scores.items() if int(step) <= event.step}) != record.scores:
            record.scores = kept
            self.folder.save_record()

    def _record_scores(self, event: Evaluated) -> None:
        self.tracker.log_metrics({"val_subset" if event.subset else "val": event.scores}, event.step)
        self.picture = f"pictures/step-{event.step:08d}.png"
        files = {self.picture: to_png(event.picture)}
        if event.step < self.steps:
            overall = ", ".join(f"{name} {value:.3f}" for name, value in headline(event.scores).items())
            caveats = [event.subset, self.partial and "partial", event.scores.labelled_by and "against model labels"]
            say(f"Step {event.step}: {overall}" + "".join(f" ({text})" for text in caveats if text))
        else:
            files = {"metrics.json": f"{score_json(event.scores, self.partial)}\n".encode()} | files
            self.scores = event.scores
        for name, content in event.report.items():
            self.tracker.log_file(name, content)
        for name, content in files.items():
            self.tracker.log_file(name, content)
            try:
                self.folder.write(name, content)
            except (DiskFullError, StorageError) as error:
                say(f"warning: {error}")
        self.folder.record.scores[str(event.step)] = event.rating
        self.folder.save_record()
