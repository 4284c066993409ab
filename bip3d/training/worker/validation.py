"""Validation during training. The ranks divide the scans, and the first rank scores them and draws a picture."""

import numpy as np
import torch.distributed as dist

from bip3d.evaluation.results import Answer, Objects, Results
from bip3d.evaluation.scores import Scores, score
from bip3d.inference.dataset import EvaluationSet
from bip3d.inference.detector import Detector
from bip3d.visualization.overlays import comparison_sheet, draw_boxes, draw_predictions, draw_truth
from data_shards.scan import Scan, spread

_PICTURE_VIEWS, _PICTURE_HEIGHT, _PICTURE_DESCRIPTIONS = 4, 384, 3


def validate(detector: Detector, evaluation_set: EvaluationSet) -> tuple[Scores, np.ndarray] | None:
    """Every rank must call this. The first gets the scores and a picture, and the others get None."""
    rank, world_size = dist.get_rank(), dist.get_world_size()
    numbers, results, picture = evaluation_set.numbers[rank::world_size], {}, None
    for number, (scan, found, true) in zip(numbers, evaluation_set.predict(detector, numbers), strict=True):
        results[number] = found, true
        if rank == 0 and picture is None:
            picture = _picture(scan, found, true)
    shares: list = [None] * world_size
    dist.gather_object(results, shares if rank == 0 else None)
    if picture is None:
        return None
    results = {number: pair for share in shares for number, pair in share.items()}
    predictions, truth = (Results.concatenate([results[number][side] for number in sorted(results)]) for side in (0, 1))
    return score(predictions, truth, detector.bundle.new_classes), picture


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
