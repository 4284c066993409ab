"""Merging several models' predictions: pool their boxes, and suppress those that overlap a better one."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from bip3d.errors import require
from bip3d.evaluation.answers import KEPT_BOXES, Answer
from bip3d.evaluation.objects import KEPT_PAIRS, Objects
from bip3d.evaluation.results import Results, task_of, unanswered
from bip3d.geometry.suppression import suppress
from data_shards.classes import canonical

ENSEMBLE_IOU = 0.4


def ensemble(members: Mapping[str, Results], threshold: float = ENSEMBLE_IOU) -> Results:
    """`members`, by name, must answer the same questions. A single one is returned as it is."""
    (name, first), *others = members.items()
    for other, results in others:
        require(task_of(results) == task_of(first), f"{name} is for {task_of(first)}, but {other} is not")
        for lacker, missing in ((other, unanswered(results, first)), (name, unanswered(first, results))):
            require(not missing, f"{name} and {other} cover different data: {lacker} lacks {''.join(missing[:1])}")
    if not others:
        return first
    if isinstance(first, dict):
        scans = [results for results in members.values() if isinstance(results, dict)]
        return {scan: _merge_objects([member[scan] for member in scans], threshold) for scan in first}
    by_key = [{answer.key: answer for answer in results} for results in members.values() if isinstance(results, list)]
    return [_merge_answers([member[answer.key] for member in by_key], threshold) for answer in first]


def _pooled(parts: Sequence[Objects | Answer]) -> tuple[np.ndarray, np.ndarray]:
    return np.vstack([part.boxes for part in parts]), np.hstack([part.scores for part in parts])  # type: ignore[misc]


def _merge_objects(parts: Sequence[Objects], threshold: float) -> Objects:
    """Only boxes of one class suppress each other."""
    boxes, scores = _pooled(parts)
    labels = [label for part in parts for label in part.labels]
    groups = np.unique([canonical(label) for label in labels], return_inverse=True)[1]
    kept = suppress(boxes, scores, threshold, groups)[:KEPT_PAIRS]
    return Objects(boxes[kept], [labels[number] for number in kept], scores[kept])


def _merge_answers(parts: Sequence[Answer], threshold: float) -> Answer:
    texts = list(dict.fromkeys(part.text for part in parts))
    require(len(texts) == 1, f"the members disagree on the text of {parts[0]}: {texts}")
    boxes, scores = _pooled(parts)
    kept = suppress(boxes, scores, threshold)[:KEPT_BOXES]
    return replace(parts[0], boxes=boxes[kept], scores=scores[kept])
