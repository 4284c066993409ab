"""What the driver gives each worker, and what the first worker reports back."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from bip3d.config.schema import Settings
from bip3d.evaluation.scores import Scores
from bip3d.training.checkpoints import Checkpoint
from bip3d.training.ray.resources import Layout
from data_shards.shards.dataset import ShardDataset


@dataclass
class Job:
    settings: Settings
    layout: Layout
    start: Checkpoint
    scored: bool  # whether `start` has been evaluated
    train: ShardDataset
    val: ShardDataset
    trial: bool = False  # for a dry run: take one step, and store nothing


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
