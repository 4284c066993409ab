"""A training run, from its settings to its data and its stages: one, or a detector and then grounding."""

import dataclasses
import math

from bip3d.data.sets import open_data, samples_in_a_pass
from bip3d.ray_session import ray_session
from bip3d.training.reporting import say
from bip3d.training.rooms import with_rooms
from bip3d.training.run_folder import RunFolder
from bip3d.training.settings import Settings, TrackingConfig, preset_settings
from bip3d.training.stage import run_stage


def train(settings: Settings) -> str:
    """Train, score and return the run's folder. Whatever can be checked is checked before Ray starts."""
    settings = with_steps(settings)
    folder = RunFolder(settings)
    if folder.record.finished_at == settings.train.steps:
        say(f"{folder.url} has finished its {settings.train.steps} steps. To train on, raise train.steps.")
        return folder.url
    data = settings.data
    if data.train is None:
        say("No data was given, so this trains on generated rooms. Its scores say nothing about real scans.")
        folder.create(settings)
        data = with_rooms(data, folder.url)
    sets = open_data(data, settings.task)
    if settings.init.model is not None or not settings.init.detect_first:
        run_stage(settings, folder, sets, folder.url)
        return folder.url

    folder.create(settings)
    with ray_session():
        first = _detector_settings(dataclasses.replace(settings, data=data), f"{folder.url}/detector")
        if (detector := RunFolder(first)).record.finished_at is None:
            say("Stage 1 of 2: a detector to start from, since init.model names none")
            run_stage(first, detector, sets, folder.url)
            say("\nStage 2 of 2: grounding")
        run_stage(settings, folder, sets, folder.url, start=f"{detector.url}/model")
    return folder.url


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
