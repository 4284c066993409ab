"""What users ask of a scan or a scene, and the boxes that they get back."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from bip3d.errors import require
from bip3d.evaluation.results import Objects
from bip3d.geometry.suppression import suppress
from bip3d.inference.base import BaseDetector
from bip3d.inference.limits import check_phrases, split_classes
from data_shards.classes import canonical
from data_shards.geometry.boxes import moved_boxes
from data_shards.scan import Description

# The weaker of two boxes is a duplicate if their IoU exceeds the first within a class, or the second across classes.
_SAME_CLASS_IOU, _ANY_CLASS_IOU = 0.25, 0.5


@dataclass
class Detection:
    label: str  # the caller's own class name or description
    score: float
    box: np.ndarray  # (9,): centre, edge lengths and ZXY angles, in the frame of the caller's files

    def as_json(self) -> dict[str, Any]:
        return {"label": self.label, "score": self.score, "box": self.box.tolist()}


@dataclass
class Prompt:
    """Class names or one description. It is checked when it is made, before any slow encoding starts."""

    detector: BaseDetector
    task: str
    phrases: list[str]
    threshold: float | None  # None stands for the detector's default.
    raw: bool  # If true, the benchmark's output is returned, with nothing removed.
    top: int | None = None  # the most boxes to return

    def __post_init__(self) -> None:
        threshold = self.threshold
        require(threshold is None or 0 <= threshold <= 1, f"the threshold must be between 0 and 1, not {threshold}")
        check_phrases(self.phrases)

    def run(self, encoded: Any) -> Objects:
        """Return the detector's output for one encoded room, in that room's frame."""
        if self.task == "detection":
            return self.detector.detect_raw(encoded, self.phrases, benchmark=self.raw)
        (answer,) = self.detector.ground_raw(encoded, [Description(self.phrases[0], 0)], benchmark=self.raw)
        return Objects(answer.boxes, self.phrases * len(answer.boxes), answer.scores)

    def detections(self, found: Objects, world_to_user: np.ndarray) -> list[Detection]:
        """Drop the weak boxes and the duplicates, and move the rest into the caller's frame."""
        if not self.raw:
            threshold = self.detector.thresholds[self.task] if self.threshold is None else self.threshold
            found = found[distinct(found, threshold)[: self.top]]
        assert found.scores is not None
        boxes = moved_boxes(found.boxes.astype(np.float64), world_to_user)
        return list(map(Detection, found.labels, found.scores.tolist(), boxes))


def class_prompt(
    detector: BaseDetector, classes: Sequence[str] | str | None, threshold: float | None, raw: bool
) -> Prompt:
    """`classes` may be one string with commas. A name that is repeated keeps its first spelling."""
    require(classes is not None or bool(detector.classes), "say what to look for with `classes=`")
    given = split_classes(classes, detector.classes) if isinstance(classes, str) else classes
    spellings: dict[str, str] = {}
    for name in detector.classes if given is None else given:
        spellings.setdefault(canonical(name), name.strip())
    prompt = Prompt(detector, "detection", [name for key, name in spellings.items() if key], threshold, raw)
    detector.check_prompt(prompt.phrases, prompt.task)
    return prompt


def description_prompt(detector: BaseDetector, text: str, top: int, threshold: float | None, raw: bool) -> Prompt:
    require(isinstance(text, str), "ground takes one description; ask again for another")
    require(top > 0, f"top must be at least 1, not {top}")
    prompt = Prompt(detector, "grounding", [text], threshold, raw, top)
    detector.check_prompt(prompt.phrases, prompt.task)
    return prompt


def distinct(found: Objects, threshold: float) -> np.ndarray:
    """Return the positions, best first, of the boxes that reach the threshold and repeat no better box."""
    assert found.scores is not None
    kept, groups = np.flatnonzero(found.scores >= threshold), np.unique(found.labels, return_inverse=True)[1]
    kept = kept[suppress(found.boxes[kept], found.scores[kept], _SAME_CLASS_IOU, groups[kept])]
    return kept[suppress(found.boxes[kept], found.scores[kept], _ANY_CLASS_IOU)]
