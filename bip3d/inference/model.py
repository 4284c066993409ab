"""The Python API: a loaded model that is asked about scans."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from bip3d.data.prompts import unknown_words
from bip3d.evaluation.objects import Objects
from bip3d.fields import require
from bip3d.geometry.suppression import suppress
from bip3d.inference.detector import Detector, Encoded
from bip3d.inference.devices import pick_device, pick_dtype
from bip3d.inference.limits import DETECTION_THRESHOLD, GROUNDING_THRESHOLD, MAX_VIEWS, check_phrases
from bip3d.weights.folder import ModelBundle
from data_shards.ahead import ahead
from data_shards.boxes import moved_boxes
from data_shards.classes import canonical
from data_shards.frames import STORED_FOCAL, shrunk, upright
from data_shards.scan import Description, Frame, Scan, spread
from data_shards.views import well_spread

_SAME_CLASS_IOU, _ANY_CLASS_IOU = 0.25, 0.5  # above which the weaker of two boxes is a duplicate


@dataclass
class Detection:
    label: str  # the caller's own class name or description
    score: float
    box: np.ndarray  # (9,): centre, edge lengths and ZXY angles, in the frame of the capture's poses

    def as_json(self) -> dict[str, Any]:
        return {"label": self.label, "score": self.score, "box": self.box.tolist()}


@dataclass
class Look:
    """The chosen views of a scan, which have been through the backbones."""

    of: Sequence[Frame]  # all of the scan's frames
    choice: tuple[int, int, bool]  # their number, the views asked for, and whether those are the benchmark's
    numbers: list[int]
    frames: list[Frame]  # upright, in the aligned world
    encoded: Encoded


class Model:
    """It remembers the last scan that it saw, so further questions skip the reading and the backbones."""

    def __init__(self, bundle: ModelBundle, device: str = "auto", allow_missing_depth: bool = False) -> None:
        place = pick_device(device)
        bundle.network.to(place).eval()
        self.detector, self.allow_missing_depth = Detector(bundle, pick_dtype("auto", place)), allow_missing_depth
        self.bundle = bundle
        self._last: Look | None = None

    @property
    def classes(self) -> list[str]:
        """Those that it was trained on."""
        return list(self.bundle.classes)

    def detect(
        self,
        scan: Scan,
        classes: Sequence[str] | str | None = None,
        *,
        views: int | None = None,
        threshold: float = DETECTION_THRESHOLD,
        raw: bool = False,
    ) -> list[Detection]:
        """Find objects of `classes`, best first. `raw` gives the benchmark's output instead, from its views."""
        given = self.classes if classes is None else classes.split(",") if isinstance(classes, str) else list(classes)
        spellings = {canonical(name): name.strip() for name in reversed(given)}  # The first one counts.
        names = [spellings[key] for key in dict.fromkeys(map(canonical, given)) if key]
        self._check(names)
        found = self.detector.detect_raw(self.look(scan, views, raw).encoded, names)
        return _detections(scan, found, slice(None) if raw else _distinct(found, threshold))

    def ground(
        self,
        scan: Scan,
        text: str,
        *,
        top: int = 1,
        views: int | None = None,
        threshold: float = GROUNDING_THRESHOLD,
        raw: bool = False,
    ) -> list[Detection]:
        """Return up to `top` different objects that `text` may mean, best first; with `raw`, the 20 best boxes."""
        require(isinstance(text, str), "ground takes one description; ask again for another")
        require(top > 0, f"top must be at least 1, not {top}")
        self._check([text])
        if self.bundle.task != "grounding":
            warnings.warn(
                "this model was trained on class names only, and so ignores most of a description", stacklevel=2
            )
        (answer,) = self.detector.ground_raw(self.look(scan, views, raw).encoded, [Description(text, 0)])
        found = Objects(answer.boxes, [text] * len(answer.boxes), answer.scores)
        return _detections(scan, found, slice(None) if raw else _distinct(found, threshold)[:top])

    def look(self, scan: Scan, views: int | None = None, raw: bool = False) -> Look:
        count = self.bundle.eval_views if views is None else views
        require(0 < count <= MAX_VIEWS, f"the number of views must be between 1 and {MAX_VIEWS}, not {count}")
        require(len(scan.frames) > 0, f"{scan.id} has no frames")
        choice = len(scan.frames), count, raw
        if self._last is None or self._last.of is not scan.frames or self._last.choice != choice:
            self._last = None  # Free it first.
            numbers = spread(len(scan.frames), count) if raw else well_spread(scan.frames, count)
            frames = list(ahead(lambda number: self._prepared(scan.frames[number]), numbers, 4))
            has_depth = any(frame.depth is not None and frame.depth.any() for frame in frames)
            require(
                has_depth or not self.bundle.network.config.use_depth or self.allow_missing_depth,
                f"{scan.id} has no depth, but this model was trained on RGB-D and would misplace its boxes. Use one "
                "trained with model.use_depth=false, or insist with --allow-missing-depth",
            )
            self._last = Look(scan.frames, choice, numbers, frames, self.detector.encode(replace(scan, frames=frames)))
        return self._last

    def _prepared(self, frame: Frame) -> Frame:
        """As in shards, so that large photographs do not alias; but never below the model's own resolution."""
        focal = self.bundle.camera.focal
        return upright(frame if focal and max(focal) > STORED_FOCAL else shrunk(frame))

    def _check(self, phrases: Sequence[str]) -> None:
        check_phrases(phrases)
        self.detector.encoder.split(phrases)  # It refuses a phrase that the model cannot read.
        if unknown := unknown_words(self.bundle.tokenizer, phrases):
            message = f"this model learned its few words from its training data, and never met {', '.join(unknown[:5])}"
            warnings.warn(message, stacklevel=3)


def _distinct(found: Objects, threshold: float) -> np.ndarray:
    """Return the positions of the boxes that score enough and repeat no better one."""
    require(0 <= threshold <= 1, f"the threshold must be between 0 and 1, not {threshold}")
    assert found.scores is not None
    kept, groups = np.flatnonzero(found.scores >= threshold), np.unique(found.labels, return_inverse=True)[1]
    kept = kept[suppress(found.boxes[kept], found.scores[kept], _SAME_CLASS_IOU, groups[kept])]
    return kept[suppress(found.boxes[kept], found.scores[kept], _ANY_CLASS_IOU)]


def _detections(scan: Scan, found: Objects, kept: np.ndarray | slice) -> list[Detection]:
    assert found.scores is not None
    boxes = moved_boxes(found.boxes.astype(np.float64), np.linalg.inv(scan.source_to_world))
    return [Detection(found.labels[i], float(found.scores[i]), boxes[i]) for i in np.arange(len(boxes))[kept]]
