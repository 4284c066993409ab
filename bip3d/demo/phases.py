"""`init.detect_first`: grounding starts from a detector, so a run that is given none first trains its own."""

import math
from dataclasses import dataclass, replace

from bip3d.config.presets import preset_settings
from bip3d.config.schema import Settings, TrackingConfig
from bip3d.data.config import DataConfig


@dataclass
class Phase:
    """A part of a run that has its own settings, checkpoints and MLflow run."""

    settings: Settings
    output: str  # its folder
    start_model: str | None  # the model that it starts from: `init.model`, or that of the phase before
    title: str = ""


def plan_phases(settings: Settings, data: DataConfig, output: str) -> list[Phase]:
    """Return the phases of the run in `output`. `data` is `settings.data`, with generated rooms named as shards."""
    if settings.init.model is not None or not settings.init.detect_first:
        return [Phase(settings, output, settings.init.model)]
    folder = f"{output}/detector"
    detection = replace(  # The model and the optimiser stay, and the losses are the preset's for detection.
        settings,
        task="detection",
        output=folder,
        data=replace(data, detection_share=0, prompts=1),
        model=replace(settings.model, decoder=replace(settings.model.decoder, relations=False)),
        init=replace(settings.init, detect_first=0),
        loss=preset_settings(settings.preset, "detection").loss,
        train=replace(settings.train, steps=math.ceil(settings.init.detect_first * settings.train.steps), resume=True),
        mlflow=TrackingConfig(settings.mlflow.uri, f"{settings.mlflow.experiment}-detectors"),
    )
    return [
        Phase(detection, folder, None, "Phase 1 of 2: a detector to start from, since init.model names none"),
        Phase(settings, output, f"{folder}/model", "\nPhase 2 of 2: grounding"),
    ]
