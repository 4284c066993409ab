"""Merging several models' predictions: pool their boxes, and suppress those that overlap a better one."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from bip3d.errors import require
from bip3d.evaluation.results import KEPT_BOXES, KEPT_PAIRS, Answer, Objects, Results
from bip3d.geometry.suppression import suppress
from data_shards.classes import canonical

ENSEMBLE_IOU = 0.4


def ensemble(members: Mapping[str, Results], threshold: float = ENSEMBLE_IOU) -> Results:
    """Merge results that cover the same scans or descriptions. Their keys name them in errors."""
    (name, first), *others = members.items()
    for other, results in others:
        require(results.task == first.task, f"{name} is for {first.task}, but {other} is not")
        for lacking, missing in ((other, first.missing_from(results)), (name, results.missing_from(first))):
            require(not missing, f"{name} and {other} cover different data: {lacking} lacks {''.join(missing[:1])}")
    if not others:
        return first
    merge = _merge_objects if first.task == "detection" else _merge_answers
    merged = {key: merge([member.items[key] for member in members.values()], threshold) for key in first.items}
    return Results(first.task, merged)


def _merge_objects(parts: Sequence[Objects], threshold: float) -> Objects:
    """Only boxes of the same class suppress each other."""
    pooled = Objects.concatenate(parts)
    assert pooled.scores is not None
    groups = np.unique([canonical(label) for label in pooled.labels], return_inverse=True)[1]
    return pooled[suppress(pooled.boxes, pooled.scores, threshold, groups)[:KEPT_PAIRS]]


def _merge_answers(parts: Sequence[Answer], threshold: float) -> Answer:
    texts = list(dict.fromkeys(part.text for part in parts))
    require(len(texts) == 1, f"the members disagree on the text of {parts[0]}: {texts}")
    boxes, scores = np.vstack([part.boxes for part in parts]), np.hstack([part.scores for part in parts])  # type: ignore[misc]
    kept = suppress(boxes, scores, threshold)[:KEPT_BOXES]
    return replace(parts[0], boxes=boxes[kept], scores=scores[kept])
