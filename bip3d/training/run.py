"""A training run, from its settings to its data and its stages: one, or a detector and then grounding."""

import dataclasses
import math

from bip3d.data.sets import count_labels, open_data, samples_in_a_pass
from bip3d.ray_session import ray_session
from bip3d.training.reporting import say
from bip3d.training.rooms import with_rooms
from bip3d.training.run_folder import RunFolder
from bip3d.training.settings import Settings, TrackingConfig, preset_settings
from bip3d.training.stage import run_stage
from data_shards.ownership import owning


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
    samples = train.epochs * samples_in_a_pass(open_data(settings.data, settings.task)[0], settings.data, settings.task)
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
