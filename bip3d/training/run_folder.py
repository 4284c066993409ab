"""A run's folder, on disk or at a URL: the checks before it is used, and the record that resuming needs."""

import dataclasses
import json
import secrets
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from bip3d.config.loading import CONFIG, flatten, load_settings, to_yaml
from bip3d.config.schema import Settings
from bip3d.errors import Bip3dError, require
from bip3d.places import runs_folder
from bip3d.ray_session import require_lasting
from bip3d.training.checkpoints import Checkpoints
from bip3d.weights.locating import lasting_name
from data_shards.errors import DiskFullError
from data_shards.io import storage
from data_shards.io.ownership import Claim
from data_shards.io.records import parse_versioned

FORMAT, VERSION = "bip3d-run", 1
RECORD = "run.json"
UNNAMED = r"\d{8}-\d{6}-[0-9a-f]{4}"  # the name of a folder that `output` did not choose
# A resumed run may not change the settings in _FIXED, except those in _FREE. The data's paths are free because its
# fingerprints are compared instead.
_FIXED = ("task", "seed", "model.", "camera.", "loss.", "init.", "data.", "train.batch_size", "mlflow.experiment")
_FREE = (
    "data.train",
    "data.val",
    "data.rooms",
    "data.cache",
    "data.cache_gb",
    "data.prefetch",
    "data.loader_workers",
    "data.check_labels",
)


@dataclass
class Record:
    """The content of run.json."""

    mlflow_run: str | None = None
    mlflow_folder: str | None = None  # the folder of MLflow's SQLite store, if there is no server
    fingerprints: list[str] = field(default_factory=list)  # of the training and the validation data
    scores: dict[str, float] = field(default_factory=dict)  # step → AP, or top-1, at IoU 0.25
    finished_at: int | None = None  # the step whose weights are in `model/`


def best_step(scores: Mapping[str, float], stored: Sequence[int]) -> int | None:
    """Return the step with the best score among those whose checkpoints are `stored`."""
    scored = (step for step in stored if str(step) in scores)
    return max(scored, key=lambda step: (scores[str(step)], step), default=None)


def output_of(settings: Settings) -> str:
    """Return the folder that was chosen, or else a new name."""
    name = f"{datetime.now():%Y%m%d-%H%M%S}-{secrets.token_hex(2)}"  # Random, as S3 cannot reserve a name.
    return settings.output or f"{runs_folder()}/{name}"


class RunFolder:
    """Opening a folder writes nothing. Writing needs the driver's `claim`, which it shares with its workers."""

    def __init__(self, settings: Settings, claim: Claim | None = None) -> None:
        self.settings, self.claim = settings, claim
        given = output_of(settings)
        require_lasting(given, "output")
        self.url, self.record = storage.absolute(given), Record()
        self.checkpoints = Checkpoints(self.url)
        self.changes: dict[str, object] = {}  # the settings that differ from the stored ones
        names = storage.listing(self.url)
        self.resumed = self._has_settings = settings.train.resume and CONFIG in names
        if not self.resumed:
            hint = f"; to go on with its run, use --resume {given}" if CONFIG in names else "; choose another folder"
            require(not names, f"output={given} already exists and is not empty{hint}")
            return
        self._compare(load_settings(f"{self.url}/{CONFIG}"), settings)
        if RECORD in names:
            content = parse_versioned(storage.read_file(path := f"{self.url}/{RECORD}"), path, FORMAT, VERSION)
            try:
                self.record = Record(**{item.name: content[item.name] for item in dataclasses.fields(Record)})
            except KeyError as error:
                raise Bip3dError(f"{path} lacks the key {error}") from error

    @property
    def is_finished(self) -> bool:
        return self.record.finished_at == self.settings.train.steps

    def _compare(self, stored: Settings, settings: Settings) -> None:
        before, now = (flatten(dataclasses.asdict(_portable(item))) for item in (stored, settings))
        self.changes = {key: value for key, value in now.items() if value != before[key]}
        for key, value in self.changes.items():
            fixed = key.startswith(_FIXED) and key not in _FREE
            require(not fixed, f"{self.url} was run with {key}={before[key]}; it cannot go on with {value}")

    def require_same_data(self, fingerprints: Sequence[str]) -> None:
        for key, found, stored in zip(("train", "val"), fingerprints, self.record.fingerprints, strict=False):
            require(found == stored, f"data.{key} holds other scans than {self.url} was run with")

    def confirm_ownership(self) -> None:
        assert self.claim is not None, "only a run's owner writes to its folder"
        self.claim.confirm()

    def mark_as_run(self) -> None:
        """Store a new run's settings before anything else goes into its folder, so that the run can be resumed."""
        if not self._has_settings:
            self.save_settings()

    def save_settings(self) -> None:
        storage.make_folder(self.url)
        self.write(CONFIG, to_yaml(_portable(self.settings)).encode())
        self._has_settings = True

    def discard(self) -> None:
        """Remove what a run writes before its first step, so that the folder can take a corrected run."""
        for name in (RECORD, CONFIG):
            storage.remove(f"{self.url}/{name}")
        if "://" not in self.url:
            with suppress(OSError):
                Path(self.url).rmdir()  # It stays unless it is empty.

    def write(self, name: str, content: bytes | memoryview) -> None:
        self.confirm_ownership()
        if "/" in name:
            storage.make_folder(f"{self.url}/{name.rpartition('/')[0]}")
        storage.write_file(f"{self.url}/{name}", content)

    def save_record(self) -> None:
        self.write(RECORD, json.dumps({"format": FORMAT, "version": VERSION, **vars(self.record)}, indent=2).encode())

    def write_model(self, files: Mapping[str, bytes | memoryview]) -> None:
        """Write a model folder's files to `model/`. model.json goes last, so that an incomplete model does not load."""
        is_new = not storage.listing(f"{self.url}/model")
        try:
            for name in sorted(files, key=lambda name: name == "model.json"):
                self.write(f"model/{name}", files[name])
        except DiskFullError:
            if is_new:
                storage.remove(f"{self.url}/model")
            raise


def _portable(settings: Settings) -> Settings:
    """Return the settings with absolute paths and no output, so that they start the same run from any directory."""
    places = {}
    for key, urls in (("train", settings.data.train), ("val", settings.data.val), ("rooms", settings.data.rooms)):
        if urls is not None:
            places[key] = storage.absolute(urls) if isinstance(urls, str) else [storage.absolute(url) for url in urls]
    data, train = dataclasses.replace(settings.data, **places), dataclasses.replace(settings.train, resume=False)  # type: ignore[arg-type]
    init = dataclasses.replace(settings.init, model=settings.init.model and lasting_name(settings.init.model))
    return dataclasses.replace(settings, output=None, data=data, init=init, train=train)
