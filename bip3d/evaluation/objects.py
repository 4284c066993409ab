"""The objects of one scan."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np


@dataclass
class Objects:
    """The objects of one scan."""

    boxes: np.ndarray  # (n, 9), world frame, metres and radians
    labels: Sequence[str]
    scores: np.ndarray | None = None  # (n,); true objects have none

    def __getitem__(self, positions: np.ndarray) -> "Objects":
        scores = None if self.scores is None else self.scores[positions]
        return Objects(self.boxes[positions], [self.labels[position] for position in positions], scores)

    @classmethod
    def concatenate(cls, parts: Sequence["Objects"]) -> "Objects":
        """Pool one or more lists of predictions."""
        scores = np.concatenate([part.scores for part in parts])  # type: ignore[misc, arg-type]
        return cls(np.vstack([part.boxes for part in parts]), [name for part in parts for name in part.labels], scores)
