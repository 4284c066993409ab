"""The boxes of a set of scans, true or predicted, for detection or for grounding."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from data_shards.geometry.boxes import moved_boxes

KEPT_PAIRS = 1000  # The benchmark takes this many query–class pairs from each scan.
KEPT_BOXES = 20  # The benchmark takes this many boxes for each description.


@dataclass
class Objects:
    """The objects of one scan."""

    boxes: np.ndarray  # (n, 9), world frame, metres and radians
    labels: Sequence[str]
    scores: np.ndarray | None = None  # (n,); a box that a person labelled has none, or NaN among others that do
    labelled_by: str | None = None  # the model or detector that made the boxes, if that is known
    visible: np.ndarray | None = None  # (n,), whether any scored view shows each true box; None if that is not known

    def __getitem__(self, positions: np.ndarray) -> "Objects":
        scores, visible = (None if values is None else values[positions] for values in (self.scores, self.visible))
        labels = [self.labels[at] for at in positions]
        return replace(self, boxes=self.boxes[positions], labels=labels, scores=scores, visible=visible)

    @classmethod
    def concatenate(cls, parts: Sequence["Objects"]) -> "Objects":
        """Pool one or more lists of predictions."""
        scores = np.concatenate([part.scores for part in parts])  # type: ignore[misc, arg-type]
        return cls(np.vstack([part.boxes for part in parts]), [name for part in parts for name in part.labels], scores)


@dataclass
class Answer:
    """The boxes that one description refers to."""

    scan_id: str
    number: int  # the description's position in the file that it came from
    text: str
    boxes: np.ndarray  # (n, 9), world frame, metres and radians
    scores: np.ndarray | None = None  # (n,); true boxes have none
    distractors: int = 0  # In the truth, this counts the other objects of the target's class.

    def __str__(self) -> str:
        return f"description {self.number} of {self.scan_id}"

    @property
    def key(self) -> tuple[str, int]:
        return self.scan_id, self.number

    def ranking(self) -> np.ndarray:
        """Return the indices of the boxes, best first."""
        assert self.scores is not None
        return (-self.scores).argsort(kind="stable")


@dataclass
class Results:
    """For detection, `items` maps each scan's id to its `Objects`. For grounding, it maps each `Answer`'s key to it."""

    task: str
    items: dict[Any, Any]

    @classmethod
    def of_detection(cls, scans: Mapping[str, Objects]) -> Self:
        return cls("detection", dict(scans))

    @classmethod
    def of_grounding(cls, answers: Iterable[Answer]) -> Self:
        return cls("grounding", {answer.key: answer for answer in answers})

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        """Join the results of one or more scans, which are for the same task."""
        return cls(parts[0].task, {key: item for part in parts for key, item in part.items.items()})

    def __len__(self) -> int:
        return len(self.items)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.items.values())

    def moved(self, move: np.ndarray) -> Self:
        """Apply a rigid (4, 4) transform to every box."""
        items = {key: replace(item, boxes=moved_boxes(item.boxes, move)) for key, item in self.items.items()}
        return replace(self, items=items)

    def missing_from(self, other: Self) -> list[str]:
        """Name the scans or descriptions that are here, but not in `other`."""
        missing = (key for key in self.items if key not in other.items)
        return [key if self.task == "detection" else str(self.items[key]) for key in missing]
