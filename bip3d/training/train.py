"""The driver of a training run. It claims the run's folder, opens the data, launches the workers and records results.

It never holds the model. That is built, trained and stored by the workers, in `worker/trainer.py`.
"""

import math
import re
from contextlib import ExitStack, closing, suppress
from dataclasses import asdict, replace
from pathlib import Path

from bip3d.config.loading import CONFIG, departures, to_yaml
from bip3d.config.schema import Settings
from bip3d.data.datasets import count_labels, open_data, samples_per_epoch
from bip3d.demo.phases import Phase, plan_phases
from bip3d.demo.rooms import with_rooms
from bip3d.errors import Bip3dError, require
from bip3d.evaluation.scores import headline
from bip3d.evaluation.table import score_table
from bip3d.ray_session import ray_session
from bip3d.training.messages import InitialModelError, Job, UnstoredModelError
from bip3d.training.ray.resources import choose_layout
from bip3d.training.reporting import Reporter, say
from bip3d.training.run_folder import RECORD, UNNAMED, RunFolder, best_step
from bip3d.training.tracking import Tracker
from bip3d.version import code_version, git_commit
from data_shards.errors import DataError
from data_shards.io import storage
from data_shards.io.ownership import owning
from data_shards.shards.dataset import ShardDataset

Splits = tuple[ShardDataset, ShardDataset]  # training and validation


def train(settings: Settings) -> str:
    """Train and score a model, and return the run's folder. The data and MLflow are checked before Ray starts."""
    settings = with_steps(settings)
    url = RunFolder(settings).url  # This refuses a folder that holds anything else, before anything is written.
    with owning(url) as claim, ExitStack() as until_the_end:
        run = RunFolder(replace(settings, output=url), claim)  # Read again, as its last owner may have written since.
        if run.is_finished:
            say(f"{url} has finished its {settings.train.steps} steps. To train on, raise train.steps.")
            return url

        data_config = settings.data
        if data_config.train is None:
            say("No data was given, so this trains on generated rooms. Its scores say nothing about real scans.")
            run.mark_as_run()
            data_config = with_rooms(data_config, url)
        data = open_data(data_config, settings.task)
        for line in count_labels(data[0], data_config, refuse=not run.checkpoints.steps()):
            say(f"warning: {line}")

        for phase in plan_phases(settings, data_config, url):  # There is one, unless init.detect_first is set.
            _train_phase(phase, run, data, until_the_end)
    return url


def with_steps(settings: Settings) -> Settings:
    """Turn `train.epochs` into `train.steps`, which needs the size of the data."""
    train = settings.train
    if train.epochs is None:
        return settings
    samples = train.epochs * samples_per_epoch(open_data(settings.data, settings.task)[0], settings.data, settings.task)
    return replace(settings, train=replace(train, steps=math.ceil(samples / train.batch_size), epochs=None))


def _train_phase(phase: Phase, run: RunFolder, data: Splits, until_the_end: ExitStack) -> None:
    """Train one phase to its last step, from its newest checkpoint if it has one."""
    settings, folder = phase.settings, _phase_folder(phase, run)
    if folder is not run and folder.record.finished_at is not None:  # Raising train.steps extends only the last phase.
        return
    if phase.title:
        say(phase.title)
    folder.require_same_data([shards.fingerprint for shards in data])
    job = phase_job(phase, folder, data)
    tracker = Tracker(settings.mlflow, run.url, folder.record.mlflow_run, folder.record.mlflow_folder)
    reporter = Reporter(tracker, folder, settings.train.steps, data[1].partial)
    with tracker.running():
        run.mark_as_run()
        _record_start(folder, tracker, data)
        until_the_end.enter_context(ray_session())  # One Ray serves all phases.
        from bip3d.training.ray.launch import run_job

        try:
            with closing(reporter):
                run_job(job, choose_layout(settings.train), reporter)
        except InitialModelError:
            if set(storage.listing(folder.url)) <= {CONFIG, RECORD}:  # It holds nothing of value.
                folder.discard()
            if set(storage.listing(run.url)) == {CONFIG}:
                run.discard()
            raise
        except UnstoredModelError:  # Resuming would only train it again.
            raise
        except Bip3dError as error:
            raise type(error)(f"{error}\n{_resume_hint(folder, run.url)}") from error
        reporter.finish()
        _print_results(reporter, "unseen generated rooms" if settings.data.train is None else data[1].name)


def _phase_folder(phase: Phase, run: RunFolder) -> RunFolder:
    """The last phase writes to the run's own folder, and an earlier one to a folder inside it."""
    return run if phase.output == run.url else RunFolder(replace(phase.settings, output=phase.output), run.claim)


def phase_job(phase: Phase, folder: RunFolder, data: Splits) -> Job:
    """Return the workers' job. They have another working directory, so it names local weights by absolute paths."""
    step = max(folder.checkpoints.steps(), default=0)
    require(step <= phase.settings.train.steps, f"{folder.url} is at step {step}, beyond train.steps")
    init = replace(phase.settings.init, model=phase.start_model)
    names = {key: getattr(init, key) for key in ("model", "grounding_dino", "image", "text")}
    local = {key: storage.absolute(name) for key, name in names.items() if name and Path(name).expanduser().exists()}
    return Job(replace(phase.settings, init=replace(init, **local)), folder, *data)  # type: ignore[arg-type]


def _record_start(folder: RunFolder, tracker: Tracker, data: Splits) -> None:
    """Store the settings, the code's version and the data's fingerprints, in the folder and in MLflow."""
    settings, record, (train, val) = folder.settings, folder.record, data
    folder.save_settings()
    if tracker.run_id != record.mlflow_run:
        if record.mlflow_run is not None:
            say(f"warning: {tracker.uri} no longer has this run, so its curves continue in a new MLflow run")
        fingerprints = {"train": train.fingerprint, "val": val.fingerprint}
        facts = {"data_fingerprint": fingerprints, "code_version": code_version(), "output": folder.url}
        tracker.log_settings(asdict(settings) | facts)
        tracker.set_tags(_run_tags(settings, folder.url))
        tracker.log_dataset("training", train.name, train.fingerprint)
        tracker.log_dataset("validation", val.name, val.fingerprint)
        tracker.log_file(CONFIG, to_yaml(replace(settings, output=None)).encode())
    tracker.set_tags({f"resumed_with.{key}": value for key, value in folder.changes.items()})
    caveats = {"partial": val.partial, "train_labelled_by": train.labelled_by, "val_labelled_by": val.labelled_by}
    tracker.set_tags({"last_code_version": code_version()} | {key: text for key, text in caveats.items() if text})
    record.mlflow_run, record.mlflow_folder = tracker.run_id, tracker.folder
    record.fingerprints = [train.fingerprint, val.fingerprint]
    folder.save_record()
    if train.partial:
        say(f"The training data is partial: {train.partial}")
    if train.labelled_by:
        say(f"The training data is model-labelled, by {train.labelled_by}. Its boxes count as much as their scores.")
    say(f"Scans: {len(train)} to train on, {len(val)} to validate on. Writing to {folder.url}")


def _run_tags(settings: Settings, url: str) -> dict[str, str]:
    """Return the commit, the differences from the preset, and a telling name if the user gave the folder none."""
    own = departures(settings)
    changes = " ".join(f"{key}={value}" for key, value in own.items() if not key.startswith(("output", "mlflow.")))
    tags = {"differences": changes[:5000], "mlflow.source.git.commit": git_commit()}
    if re.fullmatch(UNNAMED, name := url.rpartition("/")[2]):
        tags["mlflow.runName"] = f"{settings.preset} {settings.task} {name}"
    return {key: text for key, text in tags.items() if text}


def _print_results(reporter: Reporter, scored_on: str) -> None:
    folder, scores = reporter.folder, reporter.scores
    assert scores is not None
    say(f"\nScores on {scored_on}\n\n{score_table(scores, reporter.partial)}\n\nModel:   {folder.url}/model")
    if (best := best_step(folder.record.scores, folder.checkpoints.steps())) not in (None, reporter.steps):
        name = next(iter(headline(scores)))
        say(f"Best:    {folder.checkpoints.folder(best)}/model ({name} {folder.record.scores[str(best)]:.3f})")
    say(f"Picture: {folder.url}/{reporter.picture}\nMLflow:  {reporter.tracker.how_to_open}")


def _resume_hint(folder: RunFolder, output: str) -> str:
    if folder.is_finished:  # The model is stored, but there is no last checkpoint to score from.
        return f"{folder.url}/model is trained, but not scored: use `bip3d evaluate`"
    note = "The checkpoints cannot be listed"
    with suppress(DataError):
        if steps := folder.checkpoints.steps():
            note = f"The last good checkpoint is {folder.checkpoints.folder(steps[-1])}"
        else:
            note = "There is no checkpoint yet"
    return f"{note}. To go on: bip3d train --resume {output}"
