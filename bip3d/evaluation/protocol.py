"""What the scoring protocols of detection and grounding share."""

from collections.abc import Collection
from typing import Any

from data_shards.scan import source_of

THRESHOLDS = (0.25, 0.5)  # A hit's IoU must exceed these.


class Scores(dict[str, dict[str, Any]]):
    """Maps each IoU threshold, such as "0.25", to the fractions by subset. A few keys hold a mapping instead."""

    def __init__(self, task: str) -> None:
        super().__init__()
        self.task = task
        self.labelled_by: str | None = None  # the models that made the truth, unless people did


def source_subset(scan: str, taken: Collection[str]) -> str:
    """Name the subset of a scan's source dataset, avoiding the keys that other subsets have `taken`."""
    source = source_of(scan)
    stem = source.removesuffix("_recall").removesuffix("_top1").removesuffix("_chance")
    return f"source {source}" if stem in taken else source
