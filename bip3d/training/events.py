"""What the first worker tells the driver. Only the driver shows progress, writes files and talks to MLflow."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from bip3d.evaluation.scores import Scores


@dataclass
class Started:
    step: int
    description: str


@dataclass
class Progressed:
    step: int
    metrics: dict[str, float]  # means since the last event that had any


@dataclass
class Checkpointed:
    step: int
    files: dict[str, memoryview]


@dataclass
class Evaluated:
    step: int
    scores: Scores
    picture: np.ndarray  # uint8 RGB


Event = Started | Progressed | Checkpointed | Evaluated


class Driver(Protocol):
    """As the first worker sees it."""

    def tell(self, event: Event) -> None: ...

    def store(self, step: int, files: Iterable[tuple[str, bytes]]) -> None: ...

    def wants_stop(self) -> bool: ...
