"""One training sample: views of a scan, a prompt, and what they show."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from bip3d.data.config import DataConfig, WorldConfig
from bip3d.data.prompts import Spans, target_spans
from bip3d.data.transforms import CameraConfig, WarpedViews, WorldMove, warp_frames
from bip3d.models.config import DEPTH_STEP
from bip3d.models.structures import NoisyCopies
from data_shards.scan import Description, Scan


@dataclass
class Question:
    """A prompt, and the objects that answer it."""

    phrases: list[str]
    boxes: np.ndarray  # (targets, 9), world frame
    names: list[str]  # each target's class
    box_phrases: np.ndarray  # (targets,), positions in `phrases`
    box_spans: list[Spans]  # where in its phrase each target is named


@dataclass
class Lesson(Question):
    noisy: NoisyCopies


@dataclass
class Sample(Lesson):
    views: WarpedViews
    depth_target: np.ndarray  # (views, height / 4, width / 4), metres
    objects: np.ndarray  # (objects, 9), world frame: all that the views show, asked for or not
    further: list[Lesson]  # other prompts about the same views


@dataclass
class SampleBuilder:
    classes: list[str]
    data: DataConfig
    camera: CameraConfig
    noisy_copies: Callable[..., NoisyCopies]  # makes the denoising queries, with the loss's settings bound

    def __call__(
        self, scan: Scan, random: Generator, annotated: Sequence[str], descriptions: Sequence[Description] | None = None
    ) -> Sample:
        """`scan` holds just the sample's frames. Without `descriptions`, this is a detection sample."""
        views = warp_frames(scan.frames, self.camera, random.uniform(-1, 1, len(scan.frames)) * self.data.shift)
        depth_target = views.depth[:, ::DEPTH_STEP, ::DEPTH_STEP].copy()
        if random.random() < self.data.depth_grid_mask:
            grid_mask(views.depth, random)
        if random.random() < self.data.image_grid_mask:
            grid_mask(views.color, random)

        seen = {number for frame in scan.frames for number in frame.visible}
        low, high = self.data.heights
        kept = [number for number in sorted(seen) if low <= scan.boxes[number, 2] <= high]
        if descriptions is None:
            questions = [self._detection(scan, kept, annotated, random) for _ in range(self.data.prompts)]
            objects = scan.boxes[kept]
        else:
            waiting = list(descriptions)
            questions = [self._grounding(scan, seen, waiting, random) for _ in range(self.data.prompts)]
            objects = np.unique(np.concatenate([scan.boxes[kept], *(item.boxes for item in questions)]), axis=0)
        if self.data.world != WorldConfig():
            move = WorldMove.draw(self.data.world, random, described=descriptions is not None)
            views.camera_to_world, objects = move.cameras(views.camera_to_world), move.boxes(objects)
            questions = [replace(question, boxes=move.boxes(question.boxes)) for question in questions]
        first, *further = (self._lesson(question, random) for question in questions)
        return Sample(**vars(first), views=views, depth_target=depth_target, objects=objects, further=further)

    def _lesson(self, question: Question, random: Generator) -> Lesson:
        # A wall is no class, and so starts from any label.
        labels = [
            self.classes.index(name) if name in self.classes else random.integers(len(self.classes))
            for name in question.names
        ]
        noisy = self.noisy_copies(question.boxes, np.array(labels, np.int64), len(self.classes), random=random)
        return Lesson(**vars(question), noisy=noisy)

    def _detection(self, scan: Scan, kept: list[int], annotated: Sequence[str], random: Generator) -> Question:
        """The prompt names `annotated` classes, as others may lack boxes."""
        names = [scan.labels[number] for number in kept]
        phrases = class_prompt(names, annotated, self.data.prompt_classes, random)
        box_phrases = np.array([phrases.index(name) for name in names], np.int64)
        return Question(phrases, scan.boxes[kept], names, box_phrases, [[] for _ in kept])

    def _grounding(self, scan: Scan, seen: set[int], descriptions: list[Description], random: Generator) -> Question:
        """Take the first descriptions whose targets are in view and not yet taken; failing that, the very first.

        They move to the end of `descriptions`, so that the next prompt gets others.
        """
        fewest, most = self.data.prompt_descriptions
        wanted, chosen = random.integers(fewest, most + 1), []
        free = seen | set(range(len(scan.boxes), len(scan.boxes) + len(scan.background)))
        for description in descriptions:
            if free.issuperset(description.targets):
                free.difference_update(description.targets)
                chosen.append(description)
                if len(chosen) == wanted:
                    break
        chosen = chosen or [descriptions[0]]
        taken = set(map(id, chosen))
        descriptions.sort(key=lambda description: id(description) in taken)
        targets = [target for description in chosen for target in description.targets]
        return Question(
            phrases=[description.text for description in chosen],
            boxes=scan.described_boxes(targets),
            names=[scan.labels[target] if target < len(scan.labels) else "" for target in targets],
            box_phrases=np.arange(len(chosen)).repeat([len(description.targets) for description in chosen]),
            box_spans=[spans for description in chosen for spans in target_spans(description)],
        )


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
