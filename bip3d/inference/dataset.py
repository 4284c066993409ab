"""Running a detector on every scan of a set of shards."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np
from tqdm import tqdm

from bip3d.errors import require
from bip3d.evaluation.results import KEPT_BOXES, Answer, Objects, Results
from bip3d.inference.base import BaseDetector
from bip3d.inference.regions import RegionMerger, region_frames
from data_shards.classes import canonical
from data_shards.io.prefetch import prefetch
from data_shards.scan import Description, Region, Scan, spread
from data_shards.shards.dataset import ShardDataset
from data_shards.shards.reader import StoredScan


@dataclass
class EvaluationSet:
    """Shards, and what to ask of each scan: the classes of its set, or else its descriptions."""

    shards: ShardDataset
    descriptions: str | None = None  # the name of a set of descriptions, such as "vg"
    views: int | None = None  # of each room, spread evenly; None stands for the detector's own number
    classes: Sequence[str] | None = None  # Only these are asked for and scored; None stands for those of each set.
    share: float = 1.0  # of each scan's descriptions, spread evenly

    @property
    def numbers(self) -> list[int]:
        """The scans that have anything to ask."""
        if self.descriptions is None:
            return list(range(len(self.shards)))
        return [number for number, count in enumerate(self.shards.description_counts(self.descriptions)) if count]

    def asked(self, count: int) -> list[int]:
        """Return which of a scan's `count` descriptions are asked."""
        return list(spread(count, math.ceil(count * self.share)))

    def predict(self, detector: BaseDetector, numbers: Iterable[int]) -> Iterator[tuple[Scan, Results, Results]]:
        """Yield each scan with some of its frames, its predictions and its truth, all in its levelled world."""

        def read(job: tuple[StoredScan, Region]) -> tuple[StoredScan, Region, Scan]:
            stored, region = job
            views = spread(len(region.frames), self.views or detector.eval_views)
            return stored, region, stored.read([region.frames[view] for view in views])

        scans = prefetch(self.shards.scan, numbers, 2)
        rooms = prefetch(read, ((stored, region) for stored in scans for region in stored.regions), 2)
        for stored, parts in groupby(rooms, key=lambda room: room[0]):
            descriptions = stored.descriptions(self.descriptions) if self.descriptions else []
            descriptions = [descriptions[number] for number in self.asked(len(descriptions))]
            classes = self.classes or stored.classes or detector.classes
            require(bool(classes or self.descriptions), f"{self.shards.name} names no classes: give `classes=`")
            merger = RegionMerger(len(descriptions) if self.descriptions else 1)
            seen = set[int]()
            for _, region, scan in parts:
                seen.update(number for frame in scan.frames for number in frame.visible)
                frames = region_frames(region, scan.frames)
                encoded = detector.encode(replace(scan, frames=frames))
                if self.descriptions is None:
                    found = [detector.detect_raw(encoded, classes)]
                else:
                    answers = detector.ground_raw(encoded, descriptions)
                    found = [Objects(item.boxes, [""] * len(item.boxes), item.scores) for item in answers]
                merger.add(region, frames, found)
            if self.descriptions is None:
                truth = _true_objects(scan, seen, self.classes)
                yield scan, Results.of_detection({scan.id: merger.merged()[0]}), Results.of_detection({scan.id: truth})
            else:
                yield scan, *_grounding_results(scan, descriptions, merger.merged())


def _true_objects(scan: Scan, seen: set[int], classes: Sequence[str] | None) -> Objects:
    """If the caller chose the `classes`, objects of other classes are not scored."""
    truth = Objects(scan.boxes, scan.labels, scan.scores, scan.labelled_by, np.isin(range(len(scan.boxes)), list(seen)))
    if classes is None:
        return truth
    asked = set(map(canonical, classes))
    return truth[np.flatnonzero([canonical(label) in asked for label in scan.labels])]


def _grounding_results(scan: Scan, descriptions: list[Description], found: list[Objects]) -> tuple[Results, Results]:
    predictions, truth = [], []
    for item, objects in zip(descriptions, found, strict=True):
        assert objects.scores is not None
        boxes, scores = objects.boxes[:KEPT_BOXES], objects.scores[:KEPT_BOXES]
        predictions.append(Answer(scan.id, item.number, item.text, boxes, scores))
        targets = scan.described_boxes(item.targets)
        truth.append(Answer(scan.id, item.number, item.text, targets, distractors=item.distractors))
    return Results.of_grounding(predictions), Results.of_grounding(truth)


def predict_shards(detector: BaseDetector, evaluation_set: EvaluationSet) -> tuple[Results, Results]:
    """Return the predictions and the truth of a whole set, with each scan's boxes in the frame of its own files."""
    evaluation_set.shards.require_distinct()
    numbers, predictions, truth = evaluation_set.numbers, [], []
    title = f"{'Grounding' if evaluation_set.descriptions else 'Detecting'} ({detector.title})"
    scans = evaluation_set.predict(detector, numbers)
    for scan, found, true in tqdm(scans, title, len(numbers), unit="scan", mininterval=1):
        predictions.append(found.moved(scan.world_to_user))
        truth.append(true.moved(scan.world_to_user))
    return Results.concatenate(predictions), Results.concatenate(truth)
