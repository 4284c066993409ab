"""A training run, from settings to a scored model folder. This part runs in the driver."""

import dataclasses
from contextlib import closing, suppress

from bip3d.data.sets import open_data
from bip3d.errors import Bip3dError
from bip3d.evaluation.table import score_table
from bip3d.fields import require
from bip3d.ray_session import ray_session
from bip3d.training.checkpoints import Checkpoint
from bip3d.training.initial_model import initial_model
from bip3d.training.overrides import CONFIG, to_yaml
from bip3d.training.reporting import Reporter, say
from bip3d.training.run_folder import RunFolder
from bip3d.training.settings import Settings
from bip3d.training.tracking import Tracker
from data_shards.errors import DataError
from data_shards.rooms import generated_rooms
from data_shards.selection import Selection
from data_shards.writer import is_finished, write_shards


def train(settings: Settings) -> str:
    """Train, score and return the run's folder. Whatever can be checked is checked before Ray starts."""
    folder, steps = RunFolder(settings), settings.train.steps
    if folder.record.finished_at == steps:
        say(f"{folder.url} has finished its {steps} steps. To train on, raise train.steps.")
        return folder.url
    generated = settings.data.train is None
    if generated:
        folder.create(settings)
    data = open_data(_with_rooms(settings, folder.url).data if generated else settings.data)
    fingerprints = [shards.fingerprint for shards in data]
    for key, found, stored in zip(("train", "val"), fingerprints, folder.record.fingerprints, strict=False):
        require(found == stored, f"data.{key} holds other scans than {folder.url} was run with")
    first = [_newest_state(settings, folder, data[0])]  # Now, to fail early; in a list, to be given away.

    def next_state() -> Checkpoint:
        return first.pop() if first else _newest_state(settings, folder, data[0])

    tracker = Tracker(settings.mlflow, folder.url, folder.record.mlflow_run, folder.record.mlflow_folder)
    with tracker.running():
        folder.create(settings)
        if tracker.run_id != folder.record.mlflow_run:
            if folder.record.mlflow_run is not None:
                say(f"warning: {tracker.uri} lacks this run's MLflow run, so its curves go on in a new one")
            facts = {"data_fingerprint": dict(zip(("train", "val"), fingerprints, strict=True)), "output": folder.url}
            tracker.log_settings(dataclasses.asdict(settings) | facts)
            tracker.log_file(CONFIG, to_yaml(dataclasses.replace(settings, output=None)).encode())
        tracker.set_tags({f"resumed_with.{key}": value for key, value in folder.changes.items()})
        tracker.set_tags({"partial": data[1].partial} if data[1].partial else {})
        folder.record.mlflow_run, folder.record.fingerprints = tracker.run_id, fingerprints
        folder.record.mlflow_folder = tracker.folder
        folder.save_record()
        if data[0].partial:
            say(f"The training data is partial: {data[0].partial}")
        say(f"Scans: {len(data[0])} to train on, {len(data[1])} to validate on. Writing to {folder.url}")
        with ray_session(), closing(Reporter(tracker, folder, steps, data[1].partial)) as reporter:
            from bip3d.training.recovery import train_to_the_end

            try:
                train_to_the_end(settings, next_state, data, reporter)
            except Bip3dError as error:
                raise type(error)(f"{error}\n{_how_to_go_on(folder)}") from error
        folder.finish(steps)

    assert reporter.scores is not None
    say(f"\nScores on {'unseen generated rooms' if generated else data[1].name}\n")
    say(score_table(reporter.scores, data[1].partial))
    say(f"\nModel:   {folder.url}/model")
    if (best := folder.record.best_step) not in (None, steps):
        say(f"Best:    {folder.checkpoints.folder(best)}/model (AP@0.25 {folder.record.scores[str(best)]:.3f})")
    say(f"Picture: {folder.url}/{reporter.picture}\nMLflow:  {tracker.how_to_open}")
    return folder.url


def _with_rooms(settings: Settings, output: str) -> Settings:
    say("No data was given, so this trains on generated rooms. Its scores say nothing about real scans.")
    for split, rooms in (("train", settings.data.train_rooms), ("val", settings.data.val_rooms)):
        if not is_finished(url := f"{output}/rooms/{split}"):
            write_shards(generated_rooms(split, rooms), url, description=f"Rooms ({split})")
    data = dataclasses.replace(settings.data, train=f"{output}/rooms/train", val=f"{output}/rooms/val")
    return dataclasses.replace(settings, data=data)


def _newest_state(settings: Settings, folder: RunFolder, shards: Selection) -> Checkpoint:
    """The newest sound checkpoint, or else the starting weights, which the seed fixes."""
    checkpoint, problems = folder.checkpoints.load_newest()
    for problem in problems:
        say(f"warning: falling back to an older checkpoint, because {problem}")
    if checkpoint is None:
        checkpoint = Checkpoint(initial_model(settings, shards, say))
    else:
        step = checkpoint.position.step
        require(step <= settings.train.steps, f"{folder.url} is at step {step}, beyond train.steps")
        say(f"Resuming from {folder.checkpoints.folder(step)}")
    folder.record.scores = {
        step: ap for step, ap in folder.record.scores.items() if int(step) <= checkpoint.position.step
    }
    return checkpoint


def _how_to_go_on(folder: RunFolder) -> str:
    note = "The checkpoints cannot be listed"
    with suppress(DataError):
        steps = folder.checkpoints.steps()
        note = (
            f"The last good checkpoint is {folder.checkpoints.folder(steps[-1])}"
            if steps
            else "There is no checkpoint yet"
        )
    return f"{note}. To go on: bip3d train --resume {folder.url}"
