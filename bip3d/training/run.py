"""A training run, from settings to a scored model folder. This part runs in the driver."""

import dataclasses
import shutil
from contextlib import closing
from datetime import datetime
from itertools import count
from pathlib import Path

from bip3d.data.sets import open_data
from bip3d.errors import Bip3dError
from bip3d.evaluation.table import score_table
from bip3d.fields import require
from bip3d.ray_session import ray_session
from bip3d.redaction import without_credentials
from bip3d.training.checkpoints import Checkpoint, list_checkpoints, load_checkpoint
from bip3d.training.initial_model import initial_model
from bip3d.training.overrides import flatten, to_yaml
from bip3d.training.reporting import Reporter
from bip3d.training.settings import Settings
from bip3d.training.tracking import Tracker
from data_shards.rooms import generated_rooms
from data_shards.selection import Selection
from data_shards.writer import write_shards


def train(settings: Settings) -> Path:
    """Train, score and return the run's folder. Whatever can be checked is checked before Ray starts."""
    if settings.output is not None:
        chosen = Path(settings.output).expanduser()
        taken = chosen.exists() and (not chosen.is_dir() or any(chosen.iterdir()))
        require(not taken, f"output={chosen} already exists and is not empty; choose another folder")
    resumed = None if settings.train.resume is None else load_checkpoint(Path(settings.train.resume).expanduser())
    generated = settings.data.train is None
    output = _new_folder(settings.output) if generated else None
    shards = _generate_rooms(settings, output) if output else open_data(settings.data)
    start = _resume(resumed, settings, shards[0]) if resumed else Checkpoint(initial_model(settings, shards[0]), {}, 0)
    output = output or _new_folder(settings.output)

    tracker = Tracker(settings.mlflow, output)
    # The saved settings can start the run again, so they leave out where this one went.
    (output / "config.yaml").write_text(to_yaml(dataclasses.replace(settings, output=None)), encoding="utf-8")
    settings = dataclasses.replace(settings, output=str(output))
    print(f"Scans: {len(shards[0])} to train on, {len(shards[1])} to validate on. Writing to {output}", flush=True)

    reporter = Reporter(tracker, output, range(start.step, settings.train.steps), shards[1].partial)
    with tracker.running(), ray_session(), closing(reporter):
        from bip3d.training.launch import run_workers

        fingerprints = {"train": shards[0].fingerprint, "val": shards[1].fingerprint}
        tracker.log_settings(dataclasses.asdict(settings) | {"data_fingerprint": fingerprints})
        tracker.log_file(output / "config.yaml")
        try:
            run_workers(settings, start, shards, reporter)
        except Bip3dError as error:
            kept = list_checkpoints(output)
            note = f"The last good checkpoint is {kept[-1]}" if kept else "No checkpoint had been written yet."
            raise Bip3dError(f"{error}\n{note}") from error
        shutil.copytree(list_checkpoints(output)[-1] / "model", output / "model")

    print(f"\nScores on {'unseen generated rooms' if generated else without_credentials(shards[1].name)}\n")
    print(score_table(reporter.scores, shards[1].partial))
    print(f"\nModel:   {output / 'model'}\nPicture: {reporter.picture}\nMLflow:  {tracker.how_to_open}")
    return output


def _new_folder(chosen: str | None) -> Path:
    if chosen is not None:
        folder = Path(chosen).expanduser().resolve()
        folder.mkdir(parents=True, exist_ok=True)
        return folder
    stamp = f"{datetime.now():%Y%m%d-%H%M%S}"
    for attempt in count(1):
        folder = Path("runs", stamp if attempt == 1 else f"{stamp}-{attempt}").resolve()
        try:
            folder.mkdir(parents=True)
            break
        except FileExistsError:
            continue
    return folder


def _generate_rooms(settings: Settings, output: Path) -> tuple[Selection, Selection]:
    print("No data was given, so this trains on generated rooms. Its scores say nothing about real scans.", flush=True)
    for split, rooms in (("train", settings.data.train_rooms), ("val", settings.data.val_rooms)):
        write_shards(generated_rooms(split, rooms), str(output / "rooms" / split), description=f"Rooms ({split})")
    return Selection([str(output / "rooms" / "train")]), Selection([str(output / "rooms" / "val")])


def _resume(checkpoint: Checkpoint, settings: Settings, shards: Selection) -> Checkpoint:
    """The checkpoint's model wins over the settings, so refuse settings that would be ignored."""
    source, bundle = f"train.resume={settings.train.resume}", checkpoint.bundle
    require(checkpoint.step < settings.train.steps, f"{source} is at step {checkpoint.step}: raise train.steps")
    require(bundle.classes == shards.classes, f"{source} was trained on other classes than {shards.name} has")
    stored = flatten({"model": dataclasses.asdict(bundle.network.config), "camera": dataclasses.asdict(bundle.camera)})
    wanted = flatten(dataclasses.asdict(settings))
    for key, value in stored.items():
        derived = key in ("model.text.vocabulary", "model.decoder.labels") or wanted[key] is None
        require(derived or wanted[key] == value, f"{source} has {key}={value}, not {wanted[key]}: use its config.yaml")
    bundle.eval_views = settings.data.eval_views
    return checkpoint
