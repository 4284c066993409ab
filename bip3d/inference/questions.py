"""Users' questions and their answers, for scans and scenes alike."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from bip3d.data.prompts import unknown_words
from bip3d.errors import require
from bip3d.evaluation.objects import Objects
from bip3d.geometry.suppression import suppress
from bip3d.inference.detector import Detector, Encoded
from bip3d.inference.limits import MAX_VIEWS, check_phrases, split_classes
from data_shards.classes import canonical
from data_shards.geometry.boxes import moved_boxes
from data_shards.geometry.frames import STORED_FOCAL, shrunk, upright
from data_shards.scan import Description, Frame

_SAME_CLASS_IOU, _ANY_CLASS_IOU = 0.25, 0.5  # above which the weaker of two boxes is a duplicate


@dataclass
class Detection:
    label: str  # the caller's own class name or description
    score: float
    box: np.ndarray  # (9,): centre, edge lengths and ZXY angles, in the frame of the capture's poses

    def as_json(self) -> dict[str, Any]:
        return {"label": self.label, "score": self.score, "box": self.box.tolist()}


@dataclass
class Placement:
    encoded: Encoded
    world_to_user: np.ndarray  # (4, 4), from the aligned world to the frame of the caller's files


@dataclass
class Predictor:
    """A question is checked before its `place` is called, which may take long."""

    detector: Detector
    allow_missing_depth: bool

    def detect(
        self, place: Callable[[], Placement], classes: Sequence[str] | str | None, threshold: float, raw: bool
    ) -> list[Detection]:
        own = self.detector.bundle.classes
        given = own if classes is None else split_classes(classes, own) if isinstance(classes, str) else list(classes)
        spellings = {canonical(name): name.strip() for name in reversed(given)}  # The first one counts.
        names = [spellings[key] for key in dict.fromkeys(map(canonical, given)) if key]
        self._check(names)
        found = self.detector.detect_raw((placed := place()).encoded, names, benchmark=raw)
        return _detections(placed, found, slice(None) if raw else _distinct(found, threshold))

    def ground(
        self, place: Callable[[], Placement], text: str, top: int, threshold: float, raw: bool
    ) -> list[Detection]:
        require(isinstance(text, str), "ground takes one description; ask again for another")
        require(top > 0, f"top must be at least 1, not {top}")
        self._check([text])
        if self.detector.bundle.task != "grounding":
            warnings.warn(
                "this model was trained on class names only, and so ignores most of a description", stacklevel=3
            )
        (answer,) = self.detector.ground_raw((placed := place()).encoded, [Description(text, 0)], benchmark=raw)
        found = Objects(answer.boxes, [text] * len(answer.boxes), answer.scores)
        return _detections(placed, found, slice(None) if raw else _distinct(found, threshold)[:top])

    def view_count(self, views: int | None) -> int:
        count = self.detector.bundle.eval_views if views is None else views
        require(0 < count <= MAX_VIEWS, f"the number of views must be between 1 and {MAX_VIEWS}, not {count}")
        return count

    def require_depth(self, frames: Sequence[Frame], name: str) -> None:
        has_depth = any(frame.depth is not None and frame.depth.any() for frame in frames)
        require(
            has_depth or not self.detector.bundle.network.config.use_depth or self.allow_missing_depth,
            f"{name} has no depth, but this model was trained on RGB-D and would misplace its boxes. Use one "
            "trained with model.use_depth=false, or insist with `allow_missing_depth=True`",
        )

    def prepared(self, frame: Frame) -> Frame:
        """As in shards, so that large photographs do not alias; but never below the model's own resolution."""
        focal = self.detector.bundle.camera.focal
        return upright(frame if focal and max(focal) > STORED_FOCAL else shrunk(frame))

    def _check(self, phrases: Sequence[str]) -> None:
        check_phrases(phrases)
        self.detector.encoder.split(phrases)  # It refuses a phrase that the model cannot read.
        if unknown := unknown_words(self.detector.bundle.tokenizer, phrases):
            message = f"this model's vocabulary lacks some words: it never met {', '.join(unknown[:5])}"
            warnings.warn(message, stacklevel=4)


def _distinct(found: Objects, threshold: float) -> np.ndarray:
    """Return the positions of the boxes that score enough and repeat no better one."""
    require(0 <= threshold <= 1, f"the threshold must be between 0 and 1, not {threshold}")
    assert found.scores is not None
    kept, groups = np.flatnonzero(found.scores >= threshold), np.unique(found.labels, return_inverse=True)[1]
    kept = kept[suppress(found.boxes[kept], found.scores[kept], _SAME_CLASS_IOU, groups[kept])]
    return kept[suppress(found.boxes[kept], found.scores[kept], _ANY_CLASS_IOU)]


def _detections(placed: Placement, found: Objects, kept: np.ndarray | slice) -> list[Detection]:
    assert found.scores is not None
    boxes = moved_boxes(found.boxes.astype(np.float64), placed.world_to_user)
    return [Detection(found.labels[i], float(found.scores[i]), boxes[i]) for i in np.arange(len(boxes))[kept]]
