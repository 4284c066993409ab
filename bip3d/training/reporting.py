"""Turns the workers' events into a progress bar, files in the run's folder, and MLflow entries."""

import sys
from pathlib import Path

from tqdm import tqdm

from bip3d.evaluation.detection import Scores
from bip3d.evaluation.table import score_json
from bip3d.training.events import Evaluated, Event, Progressed, Started
from bip3d.training.tracking import Tracker
from bip3d.visualization.overlays import to_png


class Reporter:
    def __init__(self, tracker: Tracker, output: Path, steps: range, partial: str | None) -> None:
        self.partial = partial
        self.tracker, self.output, self.steps = tracker, output, steps
        self.scores: Scores = {}
        self.picture = output / "pictures"
        self._bar: tqdm | None = None

    def __call__(self, event: Event) -> None:
        match event:
            case Started():
                print(f"Workers: {event.description}", flush=True)
                interval = 1 if sys.stderr.isatty() else 20  # Spare the log files.
                self._bar = tqdm(
                    desc="Training", initial=self.steps.start, total=self.steps.stop, unit="step", mininterval=interval
                )
            case Progressed():
                assert self._bar is not None
                if event.metrics:
                    self._bar.set_postfix(loss=f"{event.metrics['loss/total']:.2f}", refresh=False)
                    self.tracker.log_metrics(event.metrics, event.step)
                self._bar.update(event.step - self._bar.n)
            case Evaluated():
                self._record(event)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()

    def _record(self, event: Evaluated) -> None:
        self.scores, self.picture = event.scores, self.output / "pictures" / f"step-{event.step:08d}.png"
        self.picture.parent.mkdir(exist_ok=True)
        self.picture.write_bytes(to_png(event.picture))
        self.tracker.log_metrics({"val": event.scores}, event.step)
        self.tracker.log_file(self.picture, "pictures")
        if event.step < self.steps.stop:
            overall = ", ".join(f"AP@{threshold} {at['overall']:.3f}" for threshold, at in event.scores.items())
            tqdm.write(f"Step {event.step}: {overall}")
        else:
            (self.output / "metrics.json").write_text(score_json(event.scores, self.partial) + "\n")
            self.tracker.log_file(self.output / "metrics.json")
