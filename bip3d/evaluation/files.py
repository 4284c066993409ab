"""The JSON files of predictions and of truth. docs/scores.md describes them."""

import json
import math
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from bip3d.errors import Bip3dError
from bip3d.evaluation.results import Answer, Objects, Results
from data_shards.io.records import gc_paused
from data_shards.scan import joined_names


@gc_paused()
def results_json(results: Results) -> bytes:
    is_detection = results.task == "detection"
    records = _object_records(results.items) if is_detection else _answer_records(results)
    return (json.dumps(records) + "\n").encode()


@gc_paused()
def read_results(path: Path, scored: bool) -> Results:
    """Read a file of predictions, which must be `scored`, or of truth. Detection's is an object, grounding's a list."""
    try:
        content = json.loads(path.read_bytes(), object_pairs_hook=_refuse_repeated_keys)
    except OSError as error:
        raise Bip3dError(f"cannot read {path}: {error.strerror}") from error
    except (ValueError, RecursionError) as error:
        raise Bip3dError(f"{path} is not valid JSON: {error}") from error
    if isinstance(content, dict) and all(isinstance(rows, list) for rows in content.values()):
        scans = {scan: _parse_objects(rows, scored, f"{path}: scan {scan}") for scan, rows in content.items()}
        return Results.of_detection(scans)
    if isinstance(content, list) and content and all(isinstance(row, dict) and "number" in row for row in content):
        return Results.of_grounding(_parse_answers(content, scored, str(path)))
    raise Bip3dError(
        f'{path} should map scan ids to lists: {{"<scan id>": [{{"label": …, "box": […]}}, …]}}, '
        'or for grounding be a list: [{"scan_id": …, "number": …, "text": …, "boxes": […]}, …]'
    )


def _refuse_repeated_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(mapping := dict(pairs)) < len(pairs):
        raise ValueError(f"the key {Counter(key for key, _ in pairs).most_common(1)[0][0]!r} appears twice")
    return mapping


def _object_records(scans: Mapping[str, Objects]) -> dict[str, Any]:
    def rows(objects: Objects) -> list[dict[str, Any]]:
        scores = [math.nan] * len(objects.boxes) if objects.scores is None else objects.scores.tolist()
        origin = {"labelled_by": objects.labelled_by} if objects.labelled_by else {}
        return [
            {"label": label, "box": box} if math.isnan(score) else {"label": label, "score": score, "box": box} | origin
            for label, score, box in zip(objects.labels, scores, objects.boxes.tolist(), strict=True)
        ]

    return {scan: rows(objects) for scan, objects in scans.items()}


def _parse_objects(rows: list[Any], scored: bool, where: str) -> Objects:
    """Read one scan's `[{"label": …, "score": …, "box": [9 numbers]}, …]`."""
    try:
        return _parse_rows(rows, scored)
    except ValueError:
        for number, row in enumerate(rows, start=1):  # Parse row by row only now, to name the bad one.
            try:
                _parse_rows([row], scored)
            except ValueError as error:
                raise Bip3dError(f"{where}, object {number}: {error}") from error
        raise


def _parse_rows(rows: list[Any], scored: bool) -> Objects:
    labels = [row.get("label") if isinstance(row, dict) else None for row in rows]
    if not all(isinstance(label, str) and label.strip() for label in labels):
        raise ValueError('"label" should be a class name')
    given = (row.get("box") for row in rows)  # Seven numbers are a centre, a size and a yaw.
    boxes = _parse_boxes([[*box, 0, 0] if type(box) is list and len(box) == 7 else box for box in given], '"box"')
    has_score = np.array([scored or row.get("score") is not None for row in rows], bool)
    given = (row.get("score") for row, has in zip(rows, has_score, strict=True) if has)
    scores = np.full(len(rows), np.nan)
    scores[has_score] = _parse_numbers(list(given), (), '"score" should be a finite number')
    names = [row.get("labelled_by") for row in rows]
    if not all(name is None or isinstance(name, str) for name in names):
        raise ValueError('"labelled_by" should be the name of a model')
    return Objects(boxes, labels, scores if scored or has_score.any() else None, joined_names(names))  # type: ignore[arg-type]


def _parse_boxes(values: Any, name: str) -> np.ndarray:
    boxes = _parse_numbers(values, (9,), f"{name} should be nine finite numbers: x, y, z, dx, dy, dz and three angles")
    if (boxes[:, 3:6] < 0).any():
        raise ValueError(f"{name} has a negative size")
    return boxes


def _parse_numbers(values: Any, shape: tuple[int, ...], complaint: str) -> np.ndarray:
    """Read a list whose items each have `shape`."""
    try:
        numbers = np.array(values, np.float64).reshape(len(values), *shape)
        if np.isfinite(numbers).all():
            return numbers
    except (OverflowError, TypeError, ValueError):
        pass
    raise ValueError(complaint)


def _answer_records(answers: Iterable[Answer]) -> list[dict[str, Any]]:
    return [
        {"scan_id": answer.scan_id, "number": answer.number, "text": answer.text, "boxes": answer.boxes.tolist()}
        | ({"distractors": answer.distractors} if answer.scores is None else {"scores": answer.scores.tolist()})
        for answer in answers
    ]


def _parse_answers(records: list[dict[str, Any]], scored: bool, where: str) -> list[Answer]:
    answers: dict[tuple[str, int], Answer] = {}
    for place, record in enumerate(records, start=1):
        try:
            answer = _parse_record(record, scored)
            if answers.setdefault(answer.key, answer) is not answer:
                raise ValueError(f"{answer} appears twice")
        except ValueError as error:
            raise Bip3dError(f"{where}, item {place}: {error}") from error
    return list(answers.values())


def _parse_record(record: dict[str, Any], scored: bool) -> Answer:
    for key in ("scan_id", "text"):
        if not isinstance(record.get(key), str):
            raise ValueError(f'"{key}" should be text')
    for key in ("number",) if scored else ("number", "distractors"):
        if type(record.get(key)) is not int or not 0 <= record[key] < 2**31:
            raise ValueError(f'"{key}" should be a whole number from 0')
    boxes = _parse_boxes(record.get("boxes"), 'each of "boxes"')
    answer = Answer(record["scan_id"], record["number"], record["text"], boxes)
    if not scored:
        if not len(boxes):
            raise ValueError('"boxes" should hold at least one target')
        return replace(answer, distractors=record["distractors"])
    scores = _parse_numbers(record.get("scores"), (), '"scores" should be a list of finite numbers')
    if len(scores) != len(boxes):
        raise ValueError(f'it has {len(boxes)} "boxes", but {len(scores)} "scores"')
    return replace(answer, scores=scores)
