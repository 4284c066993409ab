"""What the driver gives each worker, and what the worker of rank 0 reports back."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from bip3d.config.schema import Settings
from bip3d.evaluation.scores import Scores
from bip3d.training.checkpoints import Checkpoint
from data_shards.shards.dataset import ShardDataset

Resources = Mapping[str, float]  # of one node: "CPU" and "GPU"


@dataclass
class Layout:
    """How a step's global batch is divided among workers."""

    device: str
    workers: int
    cpus: float  # reserved for each worker
    micro_batch: int  # samples in one forward pass
    accumulation: int  # forward passes of each worker in one step

    def __str__(self) -> str:
        return f"{self.workers} × {self.device}"

    @property
    def bundle(self) -> dict[str, float]:
        """The Ray resources that each worker reserves."""
        return {"CPU": self.cpus} | ({"GPU": 1} if self.device == "cuda" else {})

    def fits(self, nodes: Sequence[Resources]) -> bool:
        places = (min(node.get(name, 0) // amount for name, amount in self.bundle.items()) for node in nodes)
        return sum(places) >= self.workers


@dataclass
class Job:
    """Everything that a worker needs."""

    settings: Settings
    layout: Layout
    start: Checkpoint
    scored: bool  # whether `start` has been evaluated
    train: ShardDataset
    val: ShardDataset
    dry_run: bool = False  # take one step, and store nothing


@dataclass
class Started:
    step: int
    description: str


@dataclass
class Progressed:
    step: int
    metrics: dict[str, float]  # means since the last logged step; empty if the event only moves the progress bar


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
    """The driver, as the worker of rank 0 sees it."""

    def tell(self, event: Event) -> None: ...

    def store(self, step: int, files: Iterable[tuple[str, bytes]]) -> None: ...

    def wants_stop(self) -> bool: ...
