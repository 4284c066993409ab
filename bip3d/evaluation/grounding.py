"""Hit rates of visual grounding. docs/scores.md states the protocol."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from bip3d.errors import Bip3dError
from bip3d.evaluation.protocol import THRESHOLDS, Scores, source_subset
from bip3d.evaluation.results import Answer
from bip3d.geometry.iou import paired_iou

RANKS = 10  # The official score accepts a hit among this many best boxes.
_HARD = 3  # A prompt with more distractors than this is hard.
_VIEW_WORDS = {"front", "behind", "back", "left", "right", "facing", "leftmost", "rightmost", "looking", "across"}
_TAKEN_NAMES = (
    *("overall", "easy", "hard", "view_dependent", "view_independent", "unique", "multiple"),
    *("top1", "chance", "prompts"),
)


def score_grounding(predictions: Sequence[Answer], truth: Sequence[Answer]) -> Scores:
    """Score every prompt of `truth`. One that `predictions` lacks is a miss. An empty subset is left out."""
    first, best = _overlaps(predictions, truth)
    distractors = np.array([answer.distractors for answer in truth], np.int64)
    targets = np.array([len(answer.boxes) for answer in truth], np.int64)
    dependent = np.array([not _VIEW_WORDS.isdisjoint(answer.text.split()) for answer in truth], bool)
    source_of_scan = {scan: source_subset(scan, _TAKEN_NAMES) for scan in {answer.scan_id for answer in truth}}
    sources = np.array([source_of_scan[answer.scan_id] for answer in truth], str)
    subsets = {
        "overall": np.ones(len(truth), bool),
        "easy": distractors <= _HARD,
        "hard": distractors > _HARD,
        "view_dependent": dependent,
        "view_independent": ~dependent,
        "unique": distractors == 0,
        "multiple": distractors > 0,
    } | {source: sources == source for source in sorted(set(source_of_scan.values()) - {""})}
    subsets = {name: inside for name, inside in subsets.items() if inside.any()}
    chance = targets / np.maximum(targets + distractors, 1)  # for a random pick among the named class's true boxes

    scores = Scores("grounding")
    for threshold in THRESHOLDS:
        rates: dict[str, Any] = {"overall": 0.0, "top1": 0.0}
        for name, inside in subsets.items():
            rates[name] = float((best[inside] > threshold).mean())
            rates[subset_key(name, "top1")] = float((first[inside] > threshold).mean())
            rates[subset_key(name, "chance")] = float(chance[inside].mean())
        rates["prompts"] = {name: int(inside.sum()) for name, inside in subsets.items()}
        scores[f"{threshold:.2f}"] = rates
    return scores


def subset_key(subset: str, kind: str) -> str:
    return kind if subset == "overall" else f"{subset}_{kind}"


def _overlaps(predictions: Sequence[Answer], truth: Sequence[Answer]) -> tuple[np.ndarray, np.ndarray]:
    """For each prompt, return the highest IoU with any target of its best box, and that of its ten best boxes.

    Once a box exceeds every threshold, the prompt's later boxes cannot change a score and are not measured.
    """
    places = {answer.key: place for place, answer in enumerate(truth)}
    ranked = [np.zeros((0, 9))] * len(truth)
    for answer in predictions:
        if (place := places.get(answer.key)) is None:
            raise Bip3dError(f"{answer} is predicted, but is not in the truth")
        if answer.text != (text := truth[place].text):
            raise Bip3dError(f"{answer} is {answer.text!r} in the predictions, but {text!r} in the truth")
        ranked[place] = answer.boxes.take(answer.ranking()[:RANKS], 0)
    true = [answer.boxes for answer in truth]
    counts, targets = (np.array([len(boxes) for boxes in side], np.int64) for side in (ranked, true))
    found_boxes, true_boxes = (np.concatenate([np.zeros((0, 9)), *side]) for side in (ranked, true))
    prompts = np.arange(len(truth)).repeat(targets)  # of each true box
    starts, first, best = counts.cumsum() - counts, np.zeros(len(truth)), np.zeros(len(truth))
    for rank in range(RANKS):
        open_targets = np.flatnonzero(((rank < counts) & (best <= max(THRESHOLDS)))[prompts])
        owners, pairs = prompts[open_targets], np.arange(len(open_targets))
        np.maximum.at(
            best, owners, paired_iou(found_boxes[starts[owners] + rank], true_boxes[open_targets], pairs, pairs)
        )
        if rank == 0:
            first = best.copy()
    return first, best
