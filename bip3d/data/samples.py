"""One training sample: random views of a scan, a prompt, and what they show."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from bip3d.data.camera import CameraConfig, Warped, warp_frames
from bip3d.data.config import DataConfig
from bip3d.losses.config import LossConfig
from bip3d.losses.denoising import NoisyCopies, noisy_copies
from bip3d.losses.depth import DEPTH_STEP
from data_shards.scan import Scan


@dataclass
class Sample:
    views: Warped
    phrases: list[str]
    boxes: np.ndarray  # (targets, 9), world frame
    box_phrases: np.ndarray  # (targets,), positions in `phrases`
    depth_target: np.ndarray  # (views, height / 4, width / 4), metres
    noisy: NoisyCopies


@dataclass
class SampleMaker:
    classes: list[str]
    data: DataConfig
    camera: CameraConfig
    loss: LossConfig

    def __call__(self, scan: Scan, random: Generator, annotated: Sequence[str]) -> Sample:
        """`scan` holds just the sample's frames. The prompt names `annotated` classes, as others may lack boxes."""
        views = warp_frames(scan.frames, self.camera, random.uniform(-1, 1, len(scan.frames)) * self.data.shift)
        depth_target = views.depth[:, ::DEPTH_STEP, ::DEPTH_STEP].copy()
        if random.random() < self.data.depth_grid_mask:
            grid_mask(views.depth, random)
        if random.random() < self.data.image_grid_mask:
            grid_mask(views.color, random)

        low, high = self.data.heights
        seen = sorted({number for frame in scan.frames for number in frame.visible})
        kept = [number for number in seen if low <= scan.boxes[number, 2] <= high]
        boxes, names = scan.boxes[kept], [scan.labels[number] for number in kept]
        phrases = class_prompt(names, annotated, self.data.prompt_classes, random)
        box_phrases, labels = (np.array([among.index(n) for n in names], np.int64) for among in (phrases, self.classes))
        noisy = noisy_copies(boxes, labels, len(self.classes), self.loss, random)
        return Sample(views, phrases, boxes, box_phrases, depth_target, noisy)


def class_prompt(present: Sequence[str], classes: Sequence[str], size: int, random: Generator) -> list[str]:
    """Name each present class once, fill up to `size` with others, and shuffle."""
    phrases = sorted(set(present))
    absent = sorted(set(classes) - set(present))
    phrases += [absent[i] for i in random.permutation(len(absent))[: max(size - len(phrases), 0)]]
    return [phrases[i] for i in random.permutation(len(phrases))]


def grid_mask(images: np.ndarray, random: Generator) -> None:
    """Blank the same squares, a quarter of the area, in every image, in place."""
    height, width = images[0].shape[:2]
    period = random.integers(2, height + 1)
    rows, columns = ((np.arange(size) + random.integers(period)) % period < period // 2 for size in (height, width))
    blank = rows[:, None] & columns
    for image in images:
        image[blank] = 0
