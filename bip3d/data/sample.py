"""Builds one training sample: some views of a scan, prompts about them, and the prompts' targets."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from bip3d.data.config import DataConfig, WorldConfig
from bip3d.data.prompts import Spans, target_spans
from bip3d.data.transforms import CameraConfig, WarpedViews, WorldMove, warp_frames
from bip3d.models.config import DEPTH_STEP
from bip3d.models.structures import DenoisingGroups
from data_shards.scan import Description, Scan


@dataclass
class PromptTargets:
    """A prompt, and the targets that it asks for."""

    phrases: list[str]  # class names, or descriptions
    boxes: np.ndarray  # (targets, 9), world frame, metric sizes
    names: list[str]  # each target's class; empty for a wall or the like, which has none
    box_phrases: np.ndarray  # (targets,), the index of each target's phrase
    box_spans: list[Spans]  # the characters of its phrase that name each target; empty for the whole phrase
    scores: np.ndarray  # (targets,), how far each label is trusted; 1 for a person's


@dataclass
class Sample:
    views: WarpedViews
    prompts: list[PromptTargets]  # `data.prompts` of them, all about the same views
    denoising: list[DenoisingGroups]  # the denoising queries of each prompt
    depth_target: np.ndarray  # (views, height / 4, width / 4), metres, before any grid mask
    objects: np.ndarray  # (objects, 9), world frame, metric sizes: all that are in view, prompted or not
    object_scores: np.ndarray  # (objects,)
    ignored: np.ndarray  # (ignore regions, 9): the model-labelled boxes in view that score below `data.ignore_below`
    ignored_names: list[str]


@dataclass
class SampleBuilder:
    classes: list[str]  # the model's, whose indices are the labels of denoising queries
    data: DataConfig
    camera: CameraConfig
    noisy_copies: Callable[..., DenoisingGroups]  # makes the denoising queries, with the loss's settings bound

    def __call__(
        self, scan: Scan, random: Generator, annotated: Sequence[str], descriptions: Sequence[Description] | None = None
    ) -> Sample:
        """Build a grounding sample, or without `descriptions` a detection sample.

        `scan` holds only the sample's frames. `annotated` are the classes that its dataset was labelled for.
        """
        # 1. Warp the frames to the standard camera, and blank parts of the input.
        views = warp_frames(scan.frames, self.camera, random.uniform(-1, 1, len(scan.frames)) * self.data.shift)
        depth_target = views.depth[:, ::DEPTH_STEP, ::DEPTH_STEP].copy()
        if random.random() < self.data.depth_grid_mask:
            grid_mask(views.depth, random)
        if random.random() < self.data.image_grid_mask:
            grid_mask(views.color, random)

        # 2. Write the prompts, and find their targets among the visible objects.
        visible = {number for frame in scan.frames for number in frame.visible}
        low, high = self.data.heights
        scores = np.ones(len(scan.boxes)) if scan.scores is None else scan.scores
        in_view = [number for number in sorted(visible) if low <= scan.boxes[number, 2] <= high]
        kept = [number for number in in_view if scores[number] >= self.data.ignore_below]
        unsure = [number for number in in_view if scores[number] < self.data.ignore_below]
        objects, object_scores, ignored = scan.boxes[kept], scores[kept], scan.boxes[unsure]
        if descriptions is None:
            names = [scan.labels[number] for number in kept]
            prompts = [
                self._detection_prompt(objects, names, object_scores, annotated, random)
                for _ in range(self.data.prompts)
            ]
        else:
            queue = list(descriptions)
            prompts = [self._grounding_prompt(scan, visible, queue, random) for _ in range(self.data.prompts)]
            objects, firsts = np.unique(np.vstack([objects, *(prompt.boxes for prompt in prompts)]), True, axis=0)
            object_scores = np.concatenate([object_scores, *(prompt.scores for prompt in prompts)])[firsts]

        # 3. Mirror, turn and scale the cameras and the boxes together.
        if self.data.world != WorldConfig():
            move = WorldMove.draw(self.data.world, random, described=descriptions is not None)
            views.camera_to_world = move.cameras(views.camera_to_world)
            objects, ignored = move.boxes(objects), move.boxes(ignored)
            prompts = [replace(prompt, boxes=move.boxes(prompt.boxes)) for prompt in prompts]

        # 4. Add noise to the targets, to make the denoising queries.
        denoising = [self._denoising_queries(prompt, random) for prompt in prompts]
        ignored_names = [scan.labels[number] for number in unsure]
        return Sample(views, prompts, denoising, depth_target, objects, object_scores, ignored, ignored_names)

    def _detection_prompt(
        self, boxes: np.ndarray, names: list[str], scores: np.ndarray, annotated: Sequence[str], random: Generator
    ) -> PromptTargets:
        """Only `annotated` classes fill the prompt, because objects of other classes may be present, unlabelled."""
        phrases = class_prompt(names, annotated, self.data.prompt_classes, random)
        box_phrases = np.array([phrases.index(name) for name in names], np.int64)
        return PromptTargets(phrases, boxes, names, box_phrases, [[] for _ in names], scores)

    def _grounding_prompt(
        self, scan: Scan, visible: set[int], queue: list[Description], random: Generator
    ) -> PromptTargets:
        """Take the first descriptions whose targets are visible and distinct. If there is none, take the very first.

        The chosen descriptions move to the end of `queue`, so that the sample's next prompt gets others.
        """
        fewest, most = self.data.prompt_descriptions
        wanted, chosen = random.integers(fewest, most + 1), []
        # Background targets, such as walls, are numbered after the boxes, and always count as visible.
        free = visible | set(range(len(scan.boxes), len(scan.boxes) + len(scan.background)))
        for description in queue:
            if free.issuperset(description.targets):
                free.difference_update(description.targets)
                chosen.append(description)
                if len(chosen) == wanted:
                    break
        chosen = chosen or [queue[0]]
        taken = set(map(id, chosen))
        queue.sort(key=lambda description: id(description) in taken)
        targets = [target for description in chosen for target in description.targets]
        return PromptTargets(
            phrases=[description.text for description in chosen],
            boxes=scan.described_boxes(targets),
            names=[scan.labels[target] if target < len(scan.labels) else "" for target in targets],
            box_phrases=np.arange(len(chosen)).repeat([len(description.targets) for description in chosen]),
            box_spans=[spans for description in chosen for spans in target_spans(description)],
            scores=np.ones(len(targets)),
        )

    def _denoising_queries(self, prompt: PromptTargets, random: Generator) -> DenoisingGroups:
        # A target without a class, such as a wall, gets a random label.
        labels = [
            self.classes.index(name) if name in self.classes else random.integers(len(self.classes))
            for name in prompt.names
        ]
        return self.noisy_copies(prompt.boxes, np.array(labels, np.int64), len(self.classes), random=random)


def class_prompt(present: Sequence[str], classes: Sequence[str], size: int, random: Generator) -> list[str]:
    """Name each present class once, add absent classes until there are `size` names, and shuffle them."""
    phrases = sorted(set(present))
    absent = sorted(set(classes) - set(present))
    phrases += [absent[i] for i in random.permutation(len(absent))[: max(size - len(phrases), 0)]]
    return [phrases[i] for i in random.permutation(len(phrases))]


def grid_mask(images: np.ndarray, random: Generator) -> None:
    """Blank a regular grid of squares, about a quarter of the area, in place. All images get the same grid."""
    height, width = images[0].shape[:2]
    period = random.integers(2, height + 1)
    rows, columns = ((np.arange(size) + random.integers(period)) % period < period // 2 for size in (height, width))
    blank = rows[:, None] & columns
    for image in images:
        image[blank] = 0
