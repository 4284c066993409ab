"""A 2D detector whose boxes are lifted with depth, behind the same interface as a trained network."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import torch
from tqdm import tqdm

from bip3d.errors import require
from bip3d.evaluation.results import Answer, Objects
from bip3d.inference.base import BaseDetector, has_depth
from bip3d.inference.limits import LIFTED_THRESHOLD, LIFTED_VIEWS
from bip3d.lifting.detector import Detector2D
from bip3d.lifting.lift import lift
from data_shards.geometry.frames import shrunk, upright
from data_shards.scan import Description, Frame, Scan


@dataclass
class EncodedFrames:
    frames: list[Frame]  # upright, and each with depth
    features: list[Any]  # for each frame; about 1 MB with the default detector


class LiftedDetector(BaseDetector):
    """`name` is the Hugging Face name or the folder of a zero-shot object detector of transformers."""

    def __init__(self, name: str, device: torch.device, precision: str = "auto") -> None:
        self.name, self.title, self.task = name, f"{name} on {device}", "detection"
        self.classes, self.eval_views, self.thresholds = [], LIFTED_VIEWS, {"detection": LIFTED_THRESHOLD}
        self._detector = Detector2D(name, device, precision)
        self._bar = tqdm(disable=True)

    def prepare(self, frame: Frame) -> Frame:
        return upright(shrunk(frame))

    def require_depth(self, frames: Sequence[Frame], name: str) -> None:
        require(
            any(map(has_depth, frames)),
            f"{name} has no depth, which is needed to lift 2D boxes into 3D. Record it with a depth camera, or give "
            "`model=` with a model that was trained on colour alone (model.use_depth=false)",
        )

    def check_prompt(self, phrases: Sequence[str], task: str) -> None:
        if task == "grounding":
            self.trained("a description")
        self._detector.encode_classes(phrases)

    def encode(self, scan: Scan) -> EncodedFrames:
        """A view without depth cannot be lifted, so it is not encoded."""
        if all(frame.depth is None for frame in scan.frames):
            self.require_depth(scan.frames, scan.id)
        frames, features = [upright(frame) for frame in scan.frames if has_depth(frame)], []
        self._bar.update(len(scan.frames) - len(frames))
        for frame in frames:
            features.append(self._detector.encode_image(frame.color))
            self._bar.update()
        return EncodedFrames(frames, features)

    def detect_raw(self, scan: EncodedFrames, classes: Sequence[str], benchmark: bool = True) -> Objects:
        views = zip(scan.frames, scan.features, strict=True)
        detections = [self._detector.detect(frame.color, features, classes) for frame, features in views]
        found = lift(scan.frames, detections, len(classes))
        return Objects(found.boxes, [classes[number] for number in found.classes], found.scores)

    def ground_raw(self, scan: Any, descriptions: Sequence[Description], benchmark: bool = True) -> list[Answer]:
        return self.trained("a description").ground_raw(scan, descriptions, benchmark)

    @contextmanager
    def progress(self, views: Sequence[int], prompts: int) -> Iterator[None]:
        with tqdm(desc=f"Detecting ({self.title})", total=sum(views), unit="view") as self._bar:
            yield
