"""Scoring during training: ranks divide the scans, and the first one scores them and draws a picture."""

import numpy as np
import torch.distributed as dist

from bip3d.evaluation.detection import Scores, score_detections
from bip3d.evaluation.objects import Objects
from bip3d.inference.detector import Detector
from bip3d.visualization.overlays import comparison_sheet, draw_boxes, draw_truth
from data_shards.scan import Scan, spread
from data_shards.selection import Selection
from data_shards.survey import visible_boxes

_PICTURE_VIEWS, _PICTURE_HEIGHT = 4, 384


def validate(detector: Detector, shards: Selection) -> tuple[Scores, np.ndarray] | None:
    """All ranks call this; all but the first get None."""
    rank, world_size = dist.get_rank(), dist.get_world_size()
    results, picture = {}, None
    for scan, found in detector.detect_shards(shards, range(rank, len(shards), world_size)):
        results[scan.id] = found, Objects(scan.boxes, scan.labels)
        if rank == 0 and picture is None:
            picture = _picture(scan, found)
    shares: list = [None] * world_size
    dist.gather_object(results, shares if rank == 0 else None)
    if picture is None:
        return None
    results = {scan: pair for share in shares for scan, pair in share.items()}
    predictions, truth = ({entry.id: results[entry.id][side] for entry in shards.index} for side in (0, 1))
    return score_detections(predictions, truth), picture


def _picture(scan: Scan, found: Objects) -> np.ndarray:
    """Show the best predictions, as many as there are true boxes, over those."""
    assert found.scores is not None
    count = len(scan.boxes) or 5
    predicted, true = [], []
    for frame in (scan.frames[number] for number in spread(len(scan.frames), _PICTURE_VIEWS)):
        shown = list(range(len(found.boxes))[:count])
        if frame.depth is not None:  # Leave out what lies behind a wall.
            shown = visible_boxes(frame, found.boxes[:count], margin=0.1)
        labels, notes = [found.labels[i] for i in shown], [f" {found.scores[i]:.2f}" for i in shown]
        predicted.append(draw_boxes(frame, found.boxes[shown], labels, notes, _PICTURE_HEIGHT))
        true.append(draw_truth(scan, frame, _PICTURE_HEIGHT))
    return comparison_sheet({f"{scan.id}: the {count} best predictions": predicted, "true boxes": true})
