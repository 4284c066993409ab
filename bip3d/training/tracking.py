"""Logs settings, losses, throughput, scores and pictures to one MLflow run, through any number of restarts."""

import json
import logging
import os
import re
import shlex
import sys
import tempfile
import time
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock

from bip3d.config.loading import flatten
from bip3d.config.schema import TrackingConfig
from bip3d.errors import Bip3dError, TerminatedError
from bip3d.ray_session import require_lasting
from bip3d.redaction import without_credentials

_DEFAULTS = {
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "2",  # In an outage, MLflow's default would delay checkpoints for minutes.
    "MLFLOW_HTTP_REQUEST_TIMEOUT": "20",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",  # The printed URL would include its password.
}
PARENT_TAG = "mlflow.parentRunId"
_EXPERIMENT_TAGS = {"mlflow.experimentKind": "custom_model_development"}  # This makes the UI open on the runs.
_OUTAGE_PAUSE = 60  # seconds between attempts to reach a server that is down


def metric_name(key: str) -> str:
    """Make a key that MLflow accepts. Keys hold class names, but MLflow refuses most symbols and relative paths.

    A key that had to change ends in a checksum of the original, so that two classes never share one.
    """
    safe = re.sub(r"[^\w/. -]|(?<!\d)\.|/(?=/|$)", "_", key)
    return key if safe == key and len(key) <= 250 else f"{safe[:240]} {zlib.crc32(key.encode()):08x}"


def tracking_uri(config: TrackingConfig, output: str, earlier: str | None = None) -> tuple[str, Path | None]:
    """Return MLflow's address, and the folder for its artifacts if no server keeps them.

    `earlier` is the folder of a resumed run's SQLite store, which is kept even if the working directory has changed.
    """
    given = config.uri or os.environ.get("MLFLOW_TRACKING_URI")
    if given and not given.startswith("sqlite:"):
        return given, None
    home = Path("runs").resolve() if "://" in output else Path(output).parent
    if earlier is not None and Path(earlier, "mlflow.db").is_file():
        home = Path(earlier)
    require_lasting(str(home), "with no MLflow server, MLflow's folder")
    return given or f"sqlite:///{home / 'mlflow.db'}", home


@contextmanager
def connected(uri: str) -> Iterator[Any]:
    """Yield a client, and turn its failures into one that names the store."""
    os.environ.update(_DEFAULTS | {name: os.environ[name] for name in _DEFAULTS if name in os.environ})
    from mlflow import MlflowClient  # MLflow reads some of those variables on import.

    logging.getLogger("mlflow").setLevel(logging.CRITICAL)  # It would log a traceback for each error that we report.
    try:
        yield MlflowClient(uri)
    except Exception as error:  # MLflow passes on the errors of its many stores.
        raise Bip3dError(without_credentials(f"cannot use MLflow at {uri}: {error}")) from None


def _has_run(client: Any, run_id: str) -> bool:
    try:
        return client.get_run(run_id).info.lifecycle_stage == "active"
    except Exception as error:
        if getattr(error, "error_code", None) != "RESOURCE_DOES_NOT_EXIST":
            raise
        return False


def find_experiment(client: Any, uri: str, name: str) -> str | None:
    """Return the experiment's id, if it exists. A deleted experiment keeps its name but accepts no runs."""
    found = client.get_experiment_by_name(name)
    if found is not None and found.lifecycle_stage != "active":
        raise Bip3dError(
            f"its experiment {name!r} was deleted. Set another mlflow.experiment, or restore it: "
            f"MLFLOW_TRACKING_URI={shlex.quote(uri)} mlflow experiments restore --experiment-id {found.experiment_id}"
        )
    return found and found.experiment_id


@dataclass
class _Entry:
    """One call to MLflow that has yet to succeed."""

    name: str
    call: Callable[[], object]
    cause: str = ""  # of its last failure


class Tracker:
    """An open MLflow run. Once it is open, no failure of MLflow stops the training."""

    def __init__(self, config: TrackingConfig, output: str, run_id: str | None, earlier: str | None) -> None:
        """Continue the run `run_id` if the store has it, and otherwise start one, named after `output`."""
        self.uri, home = tracking_uri(config, output, earlier)
        self.folder = None if home is None else str(home)
        self._logged: dict[str, int] = {}  # the first key of each group of metrics → the last step logged
        self._waiting: list[_Entry] = []
        self._refused: list[_Entry] = []
        self._next_try = 0.0
        # The lock is needed because MLflow crashes if two runs create the same SQLite database at once.
        with nullcontext() if home is None else FileLock(home / ".mlflow.lock"), connected(self.uri) as client:
            if run_id is None or not _has_run(client, run_id):
                artifacts = home and (home / "mlflow-artifacts").as_uri()
                experiment = find_experiment(client, self.uri, config.experiment)
                experiment = experiment or client.create_experiment(config.experiment, artifacts, _EXPERIMENT_TAGS)
                tags = {PARENT_TAG: config.parent} if config.parent else {}
                run_id = client.create_run(experiment, tags=tags, run_name=output.rpartition("/")[2]).info.run_id
            else:
                client.update_run(run_id, status="RUNNING")
                for key in ("loss/total", "time/checkpoint_seconds", "val/0.25/overall", "val_subset/0.25/overall"):
                    self._logged[key] = max((m.step for m in client.get_metric_history(run_id, key)), default=0)
        self._client, self.run_id = client, run_id

    @property
    def how_to_open(self) -> str:
        if self.uri.startswith("http"):
            return self.uri
        program = Path(sys.executable).with_name("mlflow")  # The environment may not be activated.
        return shlex.join([str(program) if program.exists() else "mlflow", "ui", "--backend-store-uri", self.uri])

    @contextmanager
    def running(self) -> Iterator[None]:
        """End the MLflow run with the block's outcome, and name whatever MLflow never received."""
        status = "FAILED"
        try:
            yield
            status = "FINISHED"
        except (KeyboardInterrupt, SystemExit, TerminatedError):
            status = "KILLED"
            raise
        finally:
            self._waiting.append(_Entry("the run's status", lambda: self._client.set_terminated(self.run_id, status)))
            self._flush(last=True)
            if lost := self._refused + self._waiting:
                names = ", ".join(entry.name for entry in lost[:5]) + f" and {len(lost) - 5} more" * (len(lost) > 5)
                _warn(f"MLflow lacks {names}: {lost[0].cause}")

    def log_settings(self, settings: Mapping[str, Any]) -> None:
        from mlflow.entities import Param

        params = [Param(key, without_credentials(str(value))) for key, value in flatten(settings).items()]
        self._send("the settings", lambda: self._client.log_batch(self.run_id, params=params))

    def log_dataset(self, context: str, name: str, digest: str) -> None:
        """Show a set of shards in the run's Dataset column. `context` is training or validation."""
        from mlflow.entities import Dataset, DatasetInput, InputTag

        name = without_credentials(name)
        dataset = Dataset(name[-500:], digest, "local", json.dumps({"uri": name}))
        inputs = [DatasetInput(dataset, [InputTag("mlflow.data.context", context)])]
        self._send(f"the {context} data", lambda: self._client.log_inputs(self.run_id, inputs))

    def set_tags(self, tags: Mapping[str, Any]) -> None:
        from mlflow.entities import RunTag

        if entries := [RunTag(key, without_credentials(str(value))) for key, value in tags.items()]:
            self._send("some tags", lambda: self._client.log_batch(self.run_id, tags=entries))

    def log_metrics(self, metrics: Mapping[str, Any], step: int) -> None:
        """Nested keys are joined with a slash. A step that a restart repeats is not logged again."""
        from mlflow.entities import Metric

        now = int(time.time() * 1000)
        entries = [Metric(metric_name(key), value, now, step) for key, value in flatten(metrics, "/").items()]
        if step > self._logged.get(entries[0].key, 0):
            self._logged[entries[0].key] = step
            self._send(f"the metrics of step {step}", lambda: self._client.log_batch(self.run_id, metrics=entries))

    def log_file(self, name: str, content: bytes) -> None:
        def upload() -> None:
            folder, _, base = name.rpartition("/")
            with tempfile.TemporaryDirectory() as scratch:
                Path(scratch, base).write_bytes(content)
                self._client.log_artifact(self.run_id, f"{scratch}/{base}", folder or None)

        self._send(name, upload)

    def _send(self, name: str, call: Callable[[], object]) -> None:
        """Send an entry, or queue it during an outage of the server."""
        self._waiting.append(_Entry(name, call))
        if time.monotonic() >= self._next_try:
            self._flush()

    def _flush(self, last: bool = False) -> None:
        """Send the queue. An entry that a working server refuses is set aside, and tried again when the run ends."""
        if last:
            self._waiting, self._refused = self._refused + self._waiting, []
        while self._waiting:
            entry = self._waiting[0]
            try:
                entry.call()
            except Exception as error:
                entry.cause = str(error).strip().partition("\n")[0][:200]
                if not self._answers():
                    if not self._next_try:
                        _warn(f"MLflow does not answer, so its entries wait: {entry.cause}")
                    self._next_try = time.monotonic() + _OUTAGE_PAUSE
                    return
                self._refused.append(entry)
            del self._waiting[0]
        self._next_try = 0.0

    def _answers(self) -> bool:
        """Whether the store works. We test it with a write, since a store on a full disk can still be read."""
        try:
            self._client.set_tag(self.run_id, "last_contact", str(int(time.time())))
        except Exception:
            return False
        return True


def _warn(text: str) -> None:
    print(without_credentials(f"warning: {text}"), file=sys.stderr)
