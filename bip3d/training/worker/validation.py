"""Validation during training. The ranks divide the scans, and the first rank scores them and draws a picture."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import torch.distributed as dist

from bip3d.config.schema import Settings
from bip3d.diagnosis.report import error_report
from bip3d.evaluation.results import Answer, Objects, Results
from bip3d.evaluation.scores import Scores, headline, score
from bip3d.evaluation.table import caveats
from bip3d.inference.dataset import EvaluationSet
from bip3d.inference.detector import Detector
from bip3d.training.messages import Evaluated
from bip3d.visualization.overlays import comparison_sheet, draw_boxes, draw_predictions, draw_truth
from data_shards.scan import Scan, spread
from data_shards.shards.dataset import ShardDataset

_PICTURE_VIEWS, _PICTURE_HEIGHT, _PICTURE_DESCRIPTIONS = 4, 384, 3


def validate(
    detector: Detector, shards: ShardDataset, settings: Settings, step: int, after_scan: Callable[[], None]
) -> Evaluated | None:
    """Every rank must call this, and only the first gets the result.

    Before the last step, grounding asks a fixed subset of the descriptions. Every step's rating comes from that subset,
    so that the ratings can be compared.
    """
    whole = subset = EvaluationSet(shards, settings.scored_descriptions)
    if whole.descriptions is not None and settings.data.val_subset is not None:
        total = sum(shards.description_counts(whole.descriptions))
        subset = replace(whole, share=min(settings.data.val_subset / total, 1))
    asked = whole if step == settings.train.steps else subset
    if (gathered := _predict(detector, asked, after_scan)) is None:
        return None
    scans, picture = gathered
    scores = rated = _score(scans, detector)
    if asked.share > subset.share:
        rated = _score([(_part(found, subset), _part(true, subset)) for found, true in scans], detector)
    caveat = f"{sum(len(true) for _, true in scans)} of {total} descriptions" if asked.share < 1 else None
    report = {}
    if step == settings.train.steps:
        predictions, truth = map(Results.concatenate, zip(*scans, strict=True))
        report = error_report(predictions, truth, shards, caveats(scores, shards.partial)).files
    return Evaluated(step, scores, picture, next(iter(headline(rated).values())), caveat, report)


def _predict(
    detector: Detector, asked: EvaluationSet, after_scan: Callable[[], None]
) -> tuple[list[tuple[Results, Results]], np.ndarray] | None:
    """Give the first rank each scan's predictions and truth, and a picture of the first scan."""
    rank, world_size = dist.get_rank(), dist.get_world_size()
    numbers, results, picture = asked.numbers[rank::world_size], {}, None
    for number, (scan, found, true) in zip(numbers, asked.predict(detector, numbers), strict=True):
        results[number] = found.moved(scan.world_to_user), true.moved(scan.world_to_user)
        if rank == 0 and picture is None:
            picture = _picture(scan, found, true)
        after_scan()
    shares: list = [None] * world_size
    dist.gather_object(results, shares if rank == 0 else None)
    if picture is None:
        return None
    results = {number: pair for share in shares for number, pair in share.items()}
    return [results[number] for number in sorted(results)], picture


def _score(scans: list[tuple[Results, Results]], detector: Detector) -> Scores:
    predictions, truth = map(Results.concatenate, zip(*scans, strict=True))
    return score(predictions, truth, detector.bundle.new_classes)


def _part(scan: Results, subset: EvaluationSet) -> Results:
    answers = list(scan)
    return Results.of_grounding(answers[number] for number in subset.asked(len(answers)))


def _picture(scan: Scan, found: Results, true: Results) -> np.ndarray:
    if found.task == "detection":
        return _detections(scan, found.items[scan.id])
    return _answers(scan, list(found), list(true))


def _answers(scan: Scan, found: list[Answer], true: list[Answer]) -> np.ndarray:
    """Show a few descriptions, each with its best box and its targets."""
    frames, rows = [scan.frames[number] for number in spread(len(scan.frames), _PICTURE_VIEWS)], {}
    for number in spread(len(found), _PICTURE_DESCRIPTIONS):
        boxes = np.vstack([true[number].boxes, found[number].boxes[:1]])
        labels = ["true"] * (len(boxes) - 1) + ["answer"]
        pictures = [draw_boxes(frame, boxes, labels, [""] * len(boxes), _PICTURE_HEIGHT) for frame in frames]
        rows[f"{scan.id}: {found[number].text}"] = pictures
    return comparison_sheet(rows)


def _detections(scan: Scan, found: Objects) -> np.ndarray:
    """Show as many of the best predictions as there are true boxes, with the true boxes in a row below."""
    assert found.scores is not None
    count = len(scan.boxes) or 5
    predicted, true = [], []
    for frame in (scan.frames[number] for number in spread(len(scan.frames), _PICTURE_VIEWS)):
        predicted.append(
            draw_predictions(frame, found.boxes[:count], found.labels, found.scores.tolist(), _PICTURE_HEIGHT)
        )
        true.append(draw_truth(scan, frame, _PICTURE_HEIGHT))
    return comparison_sheet({f"{scan.id}: the {count} best predictions": predicted, "true boxes": true})
