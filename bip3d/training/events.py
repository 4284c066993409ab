"""What the first worker tells the driver. Only the driver shows progress and talks to MLflow."""

from dataclasses import dataclass

import numpy as np

from bip3d.evaluation.detection import Scores


@dataclass
class Started:
    description: str


@dataclass
class Progressed:
    step: int
    metrics: dict[str, float]  # means since the last event that had any


@dataclass
class Evaluated:
    step: int
    scores: Scores
    picture: np.ndarray  # uint8 RGB


Event = Started | Progressed | Evaluated
