"""What the driver gives the workers, and what they report back.

Ray's own processes import this module too, so it imports neither PyTorch nor the models.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Protocol

from bip3d.errors import Bip3dError

if TYPE_CHECKING:
    import numpy as np

    from bip3d.config.schema import Settings
    from bip3d.evaluation.scores import Scores
    from bip3d.training.run_folder import RunFolder
    from data_shards.shards.dataset import ShardDataset

Resources = Mapping[str, float]  # of one node: "CPU" and "GPU"


@dataclass
class Layout:
    """The workers that a run asks Ray for."""

    device: str
    least: int
    most: int
    cpus: float  # reserved for each worker

    def __str__(self) -> str:
        return f"{self.least}{f' to {self.most}' * (self.most > self.least)} × {self.device}"

    @property
    def bundle(self) -> dict[str, float]:
        """The Ray resources that each worker reserves."""
        return {"CPU": self.cpus} | ({"GPU": 1} if self.device == "cuda" else {})

    def room(self, nodes: Iterable[Resources]) -> int:
        """Return how many workers fit on the nodes, up to the most."""
        places = (min(node.get(name, 0) // amount for name, amount in self.bundle.items()) for node in nodes)
        return min(int(sum(places)), self.most)


@dataclass
class Job:
    """Everything that a worker needs. It holds no weights: rank 0 reads or builds those itself."""

    settings: Settings
    folder: RunFolder
    train: ShardDataset
    val: ShardDataset
    dry_run: bool = False  # take one step, and store nothing


@dataclass
class Notice:
    text: str


@dataclass
class Started:
    step: int
    description: str


@dataclass
class Progressed:
    step: int
    metrics: dict[str, float]  # means since the last logged step; empty if the event only moves the progress bar


@dataclass
class Evaluated:
    step: int
    scores: Scores
    picture: np.ndarray  # uint8 RGB
    rating: float  # ranks the run's checkpoints
    subset: str | None  # describes what was asked, unless that was everything
    report: dict[str, bytes]  # the files of the error report, which only the last step has


@dataclass
class Trained:
    """The last step was taken, and its model is stored."""

    extensible: bool  # whether its checkpoint is stored too


Event = Notice | Started | Progressed | Evaluated | Trained


@dataclass
class Notes:
    """What the driver, Ray Train's controller and the workers share. It outlives every restart of the workers."""

    stop: bool = False  # The driver got a termination notice, or has failed.
    pause: bool = False  # The workers are about to be replaced.
    ratings: dict[str, float] = field(default_factory=dict)  # of the evaluated steps
    last_attempt: bool = False  # The model is stored without its checkpoint, so a restart would only train it again.


class Link(Protocol):
    """The rest of the run, as a worker sees it. Every rank calls `report`, and only rank 0 the other methods."""

    def tell(self, event: Event) -> None:
        """Send an event to the driver, without waiting."""

    def notes(self) -> Notes: ...

    def note(self, **changes: Any) -> None: ...

    def is_set(self, flag: str) -> bool:
        """Return the note `stop` or `pause`, without waiting."""

    def report(self, step: int, upload: Callable[[], bool] | None) -> None:
        """Report a checkpoint. Rank 0's `upload` runs in the background, and returns whether it was stored."""


class PausedError(Exception):
    """The workers have left on request. This is no failure, but Ray Train takes a plain return for the run's end."""


class InitialModelError(Bip3dError):
    """The model that a new run starts from cannot be built."""


class UnstoredModelError(Bip3dError):
    """Training has finished, but the run's folder cannot take the model."""
