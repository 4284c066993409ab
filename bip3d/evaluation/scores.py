"""Scoring the results of either task."""

from collections.abc import Sequence

from bip3d.errors import require
from bip3d.evaluation.detection import score_detections
from bip3d.evaluation.grounding import score_grounding
from bip3d.evaluation.protocol import Scores
from bip3d.evaluation.results import Results

# The figures that stand for a whole table: for each task, their printed names and their keys.
HEADLINES = {"detection": {"AP": "overall"}, "grounding": {"top-1": "top1", "top-10": "overall"}}


def score(predictions: Results, truth: Results, new_classes: Sequence[str] = ()) -> Scores:
    """`new_classes` are those that fine-tuning added. They are also scored apart from the old ones."""
    task = truth.task
    require(predictions.task == task, f"the predictions are for {predictions.task}, but the truth is for {task}")
    if task == "detection":
        return score_detections(predictions.items, truth.items, new_classes)
    return score_grounding(list(predictions), list(truth))


def headline(scores: Scores) -> dict[str, float]:
    """Return the headline figures by their printed names. The first one ranks a run's checkpoints."""
    kinds = HEADLINES[scores.task]
    return {f"{name}@{threshold}": at[key] for threshold, at in scores.items() for name, key in kinds.items()}
