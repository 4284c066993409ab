"""One MLflow run: settings, losses, throughput, scores and pictures."""

import logging
import os
import re
import shlex
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock

from bip3d.errors import Bip3dError
from bip3d.redaction import without_credentials
from bip3d.training.overrides import flatten
from bip3d.training.settings import TrackingConfig


def _metric_name(key: str) -> str:
    """Class names can hold anything; MLflow takes few characters, and nothing that reads as a relative path."""
    return re.sub(r"[^\w/. -]|(?<!\d)\.|/(?=/|$)", "_", key)[:250]


class Tracker:
    def __init__(self, config: TrackingConfig, output: Path) -> None:
        os.environ.setdefault("MLFLOW_DISABLE_TELEMETRY", "true")
        from mlflow import MlflowClient  # After the line above, which MLflow reads on import.

        logging.getLogger("mlflow").setLevel(logging.WARNING)
        given = config.uri or os.environ.get("MLFLOW_TRACKING_URI")
        self.uri = given or f"sqlite:///{output.parent / 'mlflow.db'}"
        # With no server to keep them, artifacts go beside the runs rather than into the working directory.
        artifacts = (output.parent / "mlflow-artifacts").as_uri() if self.uri.startswith("sqlite:") else None
        try:
            with FileLock(output.parent / ".mlflow.lock"):  # Runs that create one database at once would crash.
                self._client = MlflowClient(self.uri)
                known = self._client.get_experiment_by_name(config.experiment)
                experiment = (
                    known.experiment_id if known else self._client.create_experiment(config.experiment, artifacts)
                )
            self._run = self._client.create_run(experiment, run_name=output.name).info.run_id
        except Exception as error:  # MLflow passes on the errors of its many stores.
            raise Bip3dError(without_credentials(f"cannot start an MLflow run at {self.uri}: {error}")) from error

    @property
    def how_to_open(self) -> str:
        if self.uri.startswith("http"):
            return without_credentials(self.uri)
        program = Path(sys.executable).with_name("mlflow")  # The environment may not be activated.
        command = [str(program) if program.exists() else "mlflow", "ui", "--backend-store-uri", self.uri]
        return without_credentials(shlex.join(command))

    @contextmanager
    def running(self) -> Iterator[None]:
        status = "FAILED"
        try:
            yield
            status = "FINISHED"
        except (KeyboardInterrupt, SystemExit):
            status = "KILLED"
            raise
        finally:
            with self._tolerant():
                self._client.set_terminated(self._run, status)

    def log_settings(self, settings: Mapping[str, Any]) -> None:
        from mlflow.entities import Param

        params = [Param(key, without_credentials(str(value))) for key, value in flatten(settings).items()]
        self._client.log_batch(self._run, params=params)

    def log_metrics(self, metrics: Mapping[str, Any], step: int) -> None:
        """Nested keys are joined with a slash."""
        from mlflow.entities import Metric

        now = int(time.time() * 1000)
        entries = [Metric(_metric_name(key), value, now, step) for key, value in flatten(metrics, "/").items()]
        with self._tolerant():
            self._client.log_batch(self._run, metrics=entries)

    def log_file(self, path: Path, folder: str | None = None) -> None:
        with self._tolerant():
            self._client.log_artifact(self._run, str(path), folder)

    @contextmanager
    def _tolerant(self) -> Iterator[None]:
        """An outage of the tracking server must not cost the run."""
        try:
            yield
        except Exception as error:
            print(without_credentials(f"warning: could not log to MLflow: {error}"), file=sys.stderr)
