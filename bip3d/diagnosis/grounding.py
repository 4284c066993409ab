"""The tables and worst cases of a grounding's error report. It judges the best box of each description."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from bip3d.diagnosis.causes import NEAR
from bip3d.diagnosis.structures import WORST, Analysis, Case, Section
from bip3d.evaluation.protocol import THRESHOLDS
from bip3d.evaluation.results import Answer, Objects
from bip3d.geometry.iou import box_iou
from data_shards.classes import canonical
from data_shards.scan import source_of

_CONFUSIONS = 20  # pairs of classes, at most
_SAME_BOX = 0.99  # A target is the scan's object with which it has this IoU.


def analyse_grounding(
    predictions: Sequence[Answer], truth: Sequence[Answer], objects_of: Callable[[str], Objects] | None
) -> Analysis:
    """Without `objects_of`, which gives all true boxes of a scan, it is unknown where a wrong box lies."""
    answers = {answer.key: answer for answer in predictions if len(answer.boxes)}
    boxes, confidence = np.zeros((len(truth), 9)), np.full(len(truth), -np.inf)
    by_scan = defaultdict(list)
    for row, true in enumerate(truth):
        if answer := answers.get(true.key):
            best = answer.ranking()[0]
            boxes[row], confidence[row] = answer.boxes[best], answer.scores[best]  # type: ignore[index]
            by_scan[true.scan_id].append(row)

    # `overlaps` are with the target. `others` say what the box lies on, if that overlaps it more than the target does.
    overlaps, others, confused = np.zeros(len(truth)), np.full(len(truth), "no answer", object), Counter[str]()
    for scan, rows in by_scan.items():
        targets, counts = np.vstack([truth[row].boxes for row in rows]), [len(truth[row].boxes) for row in rows]
        distinct, which = np.unique(targets, axis=0, return_inverse=True)  # Many descriptions share a target.
        owners, firsts = np.arange(len(rows)).repeat(counts), np.cumsum(counts) - counts
        overlaps[rows] = np.maximum.reduceat(box_iou(boxes[rows], distinct)[owners, which], firsts)
        others[rows] = np.where(overlaps[rows] > NEAR, "poor box", "background" if objects_of else "elsewhere")
        if objects_of and len((objects := objects_of(scan)).boxes):
            labels = np.array([canonical(label) for label in objects.labels], object)
            same, found = box_iou(distinct, objects.boxes)[which[firsts]], box_iou(boxes[rows], objects.boxes)
            wanted = np.where(same.max(1) > _SAME_BOX, labels[same.argmax(1)], "background")  # such as a wall
            for row, name, taken, iou in zip(rows, wanted, labels[found.argmax(1)], found.max(1), strict=True):
                if iou > max(overlaps[row] + 1e-4, NEAR):
                    others[row] = "wrong instance" if taken == name else "wrong class"
                    confused[f"{name} taken for {taken}"] += int(taken != name and overlaps[row] <= THRESHOLDS[0])

    causes = {f"IoU {threshold:.2f}": np.where(overlaps > threshold, "hit", others) for threshold in THRESHOLDS}
    (at, loose), sources = next(iter(causes.items())), np.array([source_of(true.scan_id) for true in truth], str)
    kinds = ["hit", "poor box", *(("wrong instance", "wrong class", "background") if objects_of else ["elsewhere"])]
    kinds.append("no answer")

    def shares(columns: dict[str, np.ndarray]) -> dict[str, dict[str, Any]]:
        rows = {kind: {name: float((own == kind).mean()) for name, own in columns.items()} for kind in kinds}
        return rows if columns and truth else {}

    by_source = {source: loose[sources == source] for source in sorted(set(sources.tolist()) - {""})}
    pairs = {pair: {"descriptions": count} for pair, count in (+confused).most_common(_CONFUSIONS)}
    sections = [
        Section("causes", "The best box of each description", "Shares of the descriptions.", shares(causes)),
        Section("causes_by_source", "By source dataset", f"The same, at {at}.", shares(by_source)),
        Section("confusions", "Confused classes", "The target's class, and that of the object under the box.", pairs),
    ]
    order = np.argsort(-confidence, kind="stable")
    cases = [
        Case(truth[row].scan_id, f"{kind}, {confidence[row]:.2f}: {truth[row].text}", boxes[[row]], truth[row].boxes)
        for kind in kinds[1:-1]
        for row in order[loose[order] == kind][:WORST]
    ]
    return Analysis(sections, cases)
