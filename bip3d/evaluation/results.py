"""The boxes of a whole set, for either task: their JSON file, and their scores."""

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from bip3d.errors import Bip3dError
from bip3d.evaluation.answers import Answer, answer_records, parse_answers
from bip3d.evaluation.detection import score_detections
from bip3d.evaluation.grounding import score_grounding
from bip3d.evaluation.objects import Objects, object_records, parse_objects
from bip3d.evaluation.scores import Scores
from data_shards.io.records import gc_paused

Results = dict[str, Objects] | list[Answer]  # detection's by scan, or grounding's


def task_of(results: Results) -> str:
    return "detection" if isinstance(results, dict) else "grounding"


def score(predictions: Results, truth: Results, new_classes: Sequence[str] = ()) -> Scores:
    if isinstance(predictions, dict) and isinstance(truth, dict):
        return score_detections(predictions, truth, new_classes)
    if isinstance(predictions, list) and isinstance(truth, list):
        return score_grounding(predictions, truth)
    raise Bip3dError(f"the predictions are for {task_of(predictions)}, but the truth is for {task_of(truth)}")


def unanswered(predictions: Results, truth: Results) -> list[str]:
    """Name the scans or descriptions of `truth` that `predictions` lacks."""
    present = set(map(str, predictions))
    return [name for name in map(str, truth) if name not in present]


@gc_paused()
def results_json(results: Results) -> bytes:
    records = object_records(results) if isinstance(results, dict) else answer_records(results)
    return (json.dumps(records) + "\n").encode()


@gc_paused()
def read_results(path: Path, scored: bool) -> Results:
    try:
        content = json.loads(path.read_bytes(), object_pairs_hook=_without_repeats)
    except OSError as error:
        raise Bip3dError(f"cannot read {path}: {error.strerror}") from error
    except (ValueError, RecursionError) as error:
        raise Bip3dError(f"{path} is not valid JSON: {error}") from error
    if isinstance(content, dict) and all(isinstance(rows, list) for rows in content.values()):
        return {scan: parse_objects(rows, scored, f"{path}: scan {scan}") for scan, rows in content.items()}
    if isinstance(content, list) and content and all(isinstance(row, dict) and "number" in row for row in content):
        return parse_answers(content, scored, str(path))
    raise Bip3dError(
        f'{path} should map scan ids to lists: {{"<scan id>": [{{"label": …, "box": […]}}, …]}}, '
        'or for grounding be a list: [{"scan_id": …, "number": …, "text": …, "boxes": […]}, …]'
    )


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(mapping := dict(pairs)) < len(pairs):
        raise ValueError(f"the key {Counter(key for key, _ in pairs).most_common(1)[0][0]!r} appears twice")
    return mapping
