"""A model on a set of shards."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from tqdm import tqdm

from bip3d.evaluation.answers import Answer
from bip3d.evaluation.objects import Objects
from bip3d.evaluation.results import Results
from bip3d.inference.detector import Detector
from bip3d.inference.devices import pick_device, pick_dtype
from bip3d.weights.folder import ModelBundle
from bip3d_kernels import backend_name
from data_shards.geometry.boxes import moved_boxes
from data_shards.io.prefetch import prefetch
from data_shards.scan import Description, Scan, spread
from data_shards.shards.dataset import ShardDataset


@dataclass
class EvaluationSet:
    """What to ask of each scan: the classes of its set, or else each of its `descriptions` of that name."""

    shards: ShardDataset
    descriptions: str | None = None
    views: int | None = None  # spread evenly; None: as many as the model was validated with

    @property
    def numbers(self) -> list[int]:
        """The scans that have anything to ask."""
        if self.descriptions is None:
            return list(range(len(self.shards)))
        return [number for number, count in enumerate(self.shards.description_counts(self.descriptions)) if count]

    def predict(self, detector: Detector, numbers: Iterable[int]) -> Iterator[tuple[Scan, Results, Results]]:
        """Yield each scan, its predictions and its truth. Its frames are read and encoded once."""

        def read(number: int) -> tuple[Scan, list[str], list[Description]]:
            stored = self.shards.scan(number)
            scan = stored.read(spread(len(stored.frames), self.views or detector.bundle.eval_views))
            classes = stored.classes or detector.bundle.classes
            return scan, classes, stored.descriptions(self.descriptions) if self.descriptions else []

        for scan, classes, descriptions in prefetch(read, numbers, 2):
            encoded = detector.encode(scan)
            if self.descriptions is None:
                yield (
                    scan,
                    {scan.id: detector.detect_raw(encoded, classes)},
                    {scan.id: Objects(scan.boxes, scan.labels)},
                )
            else:
                truth = [
                    Answer(scan.id, item.number, item.text, scan.described_boxes(item.targets), None, item.distractors)
                    for item in descriptions
                ]
                yield scan, detector.ground_raw(encoded, descriptions), truth


def joined(parts: Sequence[Results]) -> Results:
    """Join the results of one or more scans."""
    if isinstance(parts[0], dict):
        return {scan: objects for part in parts for scan, objects in dict(part).items()}  # type: ignore[arg-type]
    return [answer for part in parts for answer in part]  # type: ignore[misc]


def predict_shards(bundle: ModelBundle, evaluation_set: EvaluationSet, device_name: str) -> tuple[Results, Results]:
    """Return the predictions and the truth of a whole set, with each scan's boxes in the frame of its own files."""
    evaluation_set.shards.require_distinct()
    device, numbers = pick_device(device_name), evaluation_set.numbers
    bundle.network.to(device)
    scans = evaluation_set.predict(Detector(bundle, pick_dtype("auto", device)), numbers)
    title = f"{'Grounding' if evaluation_set.descriptions else 'Detecting'} ({backend_name(device)} kernels)"
    pairs = [
        (_moved(found, scan.world_to_user), _moved(true, scan.world_to_user))
        for scan, found, true in tqdm(scans, title, len(numbers), unit="scan", mininterval=1)
    ]
    return joined([found for found, _ in pairs]), joined([true for _, true in pairs])


def _moved(results: Results, move: np.ndarray) -> Results:
    if isinstance(results, dict):
        return {scan: replace(item, boxes=moved_boxes(item.boxes, move)) for scan, item in results.items()}
    return [replace(answer, boxes=moved_boxes(answer.boxes, move)) for answer in results]
