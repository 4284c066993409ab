"""The driver of a training run: from its settings, through the workers, to a scored model folder."""

import dataclasses
import math
from contextlib import closing, suppress

from bip3d.config.loading import CONFIG, to_yaml
from bip3d.config.presets import preset_settings
from bip3d.config.schema import Settings, TrackingConfig
from bip3d.data.datasets import count_labels, open_data, samples_per_epoch
from bip3d.demo.rooms import with_rooms
from bip3d.errors import Bip3dError, require
from bip3d.evaluation.scores import headline
from bip3d.evaluation.table import score_table
from bip3d.ray_session import ray_session
from bip3d.training.checkpoints import Checkpoint
from bip3d.training.initial_model import initial_model
from bip3d.training.provenance import code_version
from bip3d.training.reporting import Reporter, say
from bip3d.training.run_folder import RunFolder
from bip3d.training.tracking import Tracker
from data_shards.errors import DataError
from data_shards.io.ownership import owning
from data_shards.shards.dataset import ShardDataset


def train(settings: Settings) -> str:
    """Train, score and return the run's folder. Whatever can be checked is checked before Ray starts."""
    settings = with_steps(settings)
    url = RunFolder(settings).url  # It refuses a folder that must not be used, before anything is written.
    with owning(url) as claim:
        folder = RunFolder(dataclasses.replace(settings, output=url), claim)  # Its last owner may have written since.
        if folder.record.finished_at == settings.train.steps:
            say(f"{url} has finished its {settings.train.steps} steps. To train on, raise train.steps.")
        else:
            _train_stages(settings, folder)
    return url


def _train_stages(settings: Settings, folder: RunFolder) -> None:
    data = settings.data
    if data.train is None:
        say("No data was given, so this trains on generated rooms. Its scores say nothing about real scans.")
        folder.create(settings)
        data = with_rooms(data, folder.url)
    sets = open_data(data, settings.task)
    for line in count_labels(sets[0], data, refuse=not folder.checkpoints.steps()):
        say(f"warning: {line}")
    if settings.init.model is not None or not settings.init.detect_first:
        run_stage(settings, folder, sets, folder.url)
        return

    folder.create(settings)
    with ray_session():
        first = _detector_settings(dataclasses.replace(settings, data=data), f"{folder.url}/detector")
        if (detector := RunFolder(first, folder.claim)).record.finished_at is None:
            say("Stage 1 of 2: a detector to start from, since init.model names none")
            run_stage(first, detector, sets, folder.url)
            say("\nStage 2 of 2: grounding")
        run_stage(settings, folder, sets, folder.url, start=f"{detector.url}/model")


def with_steps(settings: Settings) -> Settings:
    """Turn `train.epochs`, which depends on the data, into steps."""
    train = settings.train
    if train.epochs is None:
        return settings
    samples = train.epochs * samples_per_epoch(open_data(settings.data, settings.task)[0], settings.data, settings.task)
    steps = math.ceil(samples / train.batch_size)
    return dataclasses.replace(settings, train=dataclasses.replace(train, steps=steps, epochs=None))


def _detector_settings(settings: Settings, output: str) -> Settings:
    """The same model, data and optimiser, with the preset's losses for detection."""
    replace, steps = dataclasses.replace, math.ceil(settings.init.detect_first * settings.train.steps)
    return replace(
        settings,
        task="detection",
        output=output,
        data=replace(settings.data, detection_share=0, prompts=1),
        model=replace(settings.model, decoder=replace(settings.model.decoder, relations=False)),
        init=replace(settings.init, detect_first=0),
        loss=preset_settings(settings.preset, "detection").loss,
        train=replace(settings.train, steps=steps, resume=True),
        mlflow=TrackingConfig(settings.mlflow.uri, f"{settings.mlflow.experiment}-detectors"),
    )


def run_stage(
    settings: Settings,
    folder: RunFolder,
    data: tuple[ShardDataset, ShardDataset],
    output: str,
    start: str | None = None,
) -> None:
    """Take one stage to its end. `output` is the whole run's folder, and `start` the model of the stage before."""
    steps = settings.train.steps
    origin = dataclasses.replace(settings, init=dataclasses.replace(settings.init, model=start or settings.init.model))
    fingerprints = [shards.fingerprint for shards in data]
    folder.require_same_data(fingerprints)
    first = [newest_state(origin, folder, data[0])]  # Now, to fail early; in a list, to be given away.

    def next_state() -> Checkpoint:
        return first.pop() if first else newest_state(origin, folder, data[0])

    tracker = Tracker(settings.mlflow, output, folder.record.mlflow_run, folder.record.mlflow_folder)
    with tracker.running():
        folder.create(settings)
        if tracker.run_id != folder.record.mlflow_run:
            if folder.record.mlflow_run is not None:
                say(f"warning: {tracker.uri} lacks this run's MLflow run, so its curves go on in a new one")
            hashes = dict(zip(("train", "val"), fingerprints, strict=True))
            facts = {"data_fingerprint": hashes, "code_version": code_version(), "output": folder.url}
            tracker.log_settings(dataclasses.asdict(settings) | facts)
            tracker.log_file(CONFIG, to_yaml(dataclasses.replace(settings, output=None)).encode())
        tracker.set_tags({f"resumed_with.{key}": value for key, value in folder.changes.items()})
        tracker.set_tags({"last_code_version": code_version()})
        tracker.set_tags({"partial": data[1].partial} if data[1].partial else {})
        folder.record.mlflow_run, folder.record.fingerprints = tracker.run_id, fingerprints
        folder.record.mlflow_folder = tracker.folder
        folder.save_record()
        if data[0].partial:
            say(f"The training data is partial: {data[0].partial}")
        say(f"Scans: {len(data[0])} to train on, {len(data[1])} to validate on. Writing to {folder.url}")
        with ray_session(), closing(Reporter(tracker, folder, steps, data[1].partial)) as reporter:
            from bip3d.training.ray.launch import train_to_the_end

            try:
                train_to_the_end(settings, next_state, data, reporter)
            except Bip3dError as error:
                if reporter.is_trained and reporter.stored_step < steps:  # Resuming would only train it again.
                    raise
                raise type(error)(f"{error}\n{_how_to_go_on(folder, output)}") from error
        assert reporter.scores is not None
        say(f"\nScores on {'unseen generated rooms' if settings.data.train is None else data[1].name}\n")
        say(score_table(reporter.scores, data[1].partial))
        reporter.finish()

    say(f"\nModel:   {folder.url}/model")
    if (best := folder.record.best_step) not in (None, steps):
        name = next(iter(headline(reporter.scores)))
        say(f"Best:    {folder.checkpoints.folder(best)}/model ({name} {folder.record.scores[str(best)]:.3f})")
    say(f"Picture: {folder.url}/{reporter.picture}\nMLflow:  {tracker.how_to_open}")


def newest_state(settings: Settings, folder: RunFolder, shards: ShardDataset) -> Checkpoint:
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


def _how_to_go_on(folder: RunFolder, output: str) -> str:
    note = "The checkpoints cannot be listed"
    with suppress(DataError):
        steps = folder.checkpoints.steps()
        note = (
            f"The last good checkpoint is {folder.checkpoints.folder(steps[-1])}"
            if steps
            else "There is no checkpoint yet"
        )
    return f"{note}. To go on: bip3d train --resume {output}"
