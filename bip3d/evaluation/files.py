"""The JSON files of predictions and of truth. docs/scores.md describes them."""

import io
import json
import math
import re
import struct
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import accumulate, chain, pairwise, starmap
from pathlib import Path
from typing import Any

import jiter
import numpy as np

from bip3d.errors import Bip3dError
from bip3d.evaluation.results import Answer, Objects, Results
from data_shards.io.records import gc_paused
from data_shards.scan import joined_names

_PART_BYTES = 1 << 18
_BETWEEN_OBJECTS = re.compile(rb"}\s*,(?=\s*{)")


@gc_paused()
def results_json(results: Results) -> bytes:
    is_detection = results.task == "detection"
    records = _object_records(results.items) if is_detection else _answer_records(results)
    return (json.dumps(records) + "\n").encode()


@gc_paused()
def read_results(path: Path, scored: bool) -> Results:
    """Read a file of predictions, which must be `scored`, or of truth. Detection's is an object, grounding's a list."""
    parts = _read_json(path)
    if isinstance(content := next(parts), dict) and all(isinstance(rows, list) for rows in content.values()):
        return Results.of_detection(
            {
                scan: _naming(_parse_objects, rows, scored, f"{path}: scan {scan}, object")
                for scan, rows in content.items()
            }
        )
    answers: dict[tuple[str, int], Answer] = {}
    for part in chain([content], parts):
        if not (isinstance(part, list) and part and all(isinstance(row, dict) and "number" in row for row in part)):
            break
        for answer in _naming(_parse_answers, part, scored, f"{path}, item", first=len(answers) + 1):
            if answers.setdefault(answer.key, answer) is not answer:
                raise Bip3dError(f"{path}, item {len(answers) + 1}: {answer} appears twice")
    else:
        return Results("grounding", answers)
    raise Bip3dError(
        f'{path} should map scan ids to lists: {{"<scan id>": [{{"label": …, "box": […]}}, …]}}, '
        'or for grounding be a list: [{"scan_id": …, "number": …, "text": …, "boxes": […]}, …]'
    )


def _read_json(path: Path) -> Iterator[Any]:
    """Yield the file's value. A long list of objects comes as several short ones, which stay in cache while in use."""
    try:
        content, start = path.read_bytes(), 1
        # A cut inside a string or inside an item gives a part that does not parse. The rest is then read whole.
        with suppress(ValueError):
            while content.startswith(b"[") and (cut := _BETWEEN_OBJECTS.search(content, start + _PART_BYTES)):
                yield jiter.from_json(b"[%b}]" % content[start : cut.start()], catch_duplicate_keys=True)
                start = cut.end()
        try:
            yield jiter.from_json(content[:1] + content[start:] if start > 1 else content, catch_duplicate_keys=True)
        except ValueError:  # Python's parser is four times slower, but it also reads UTF-16, and it words the errors.
            whole = json.loads(content, object_pairs_hook=_refuse_repeated_keys)
            yield whole if start == 1 else json.loads(b"[" + content[start:])
    except OSError as error:
        raise Bip3dError(f"cannot read {path}: {error.strerror}") from error
    except (ValueError, RecursionError) as error:
        raise Bip3dError(f"{path} is not valid JSON: {error}") from error


def _refuse_repeated_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(mapping := dict(pairs)) < len(pairs):
        raise ValueError(f"the key {Counter(key for key, _ in pairs).most_common(1)[0][0]!r} appears twice")
    return mapping


def _object_records(scans: Mapping[str, Objects]) -> dict[str, Any]:
    def rows(objects: Objects) -> list[dict[str, Any]]:
        scores = [math.nan] * len(objects.boxes) if objects.scores is None else objects.scores.tolist()
        origin = {"labelled_by": objects.labelled_by} if objects.labelled_by else {}
        records = [
            {"label": label, "box": box} if math.isnan(score) else {"label": label, "score": score, "box": box} | origin
            for label, score, box in zip(objects.labels, scores, objects.boxes.tolist(), strict=True)
        ]
        for number in () if objects.visible is None else np.flatnonzero(~objects.visible):
            records[number]["visible"] = False
        return records

    return {scan: rows(objects) for scan, objects in scans.items()}


def _naming[T](parse: Callable[[list[Any], bool], T], rows: list[Any], scored: bool, where: str, first: int = 1) -> T:
    """Parse all rows together, which is fast. Only if that fails are they parsed one by one, to name the bad one."""
    try:
        return parse(rows, scored)
    except ValueError:
        for number, row in enumerate(rows, first):
            try:
                parse([row], scored)
            except ValueError as error:
                raise Bip3dError(f"{where} {number}: {error}") from error
        raise


def _parse_objects(rows: list[Any], scored: bool) -> Objects:
    """Read one scan's `[{"label": …, "score": …, "box": [9 numbers]}, …]`."""
    labels = [row.get("label") if isinstance(row, dict) else None for row in rows]
    if not all(isinstance(label, str) and label.strip() for label in labels):
        raise ValueError('"label" should be a class name')
    given = (row.get("box") for row in rows)  # Seven numbers are a centre, a size and a yaw.
    boxes = _parse_boxes([[*box, 0, 0] if type(box) is list and len(box) == 7 else box for box in given], '"box"')
    has_score = np.array([scored or row.get("score") is not None for row in rows], bool)
    given = (row.get("score") for row, has in zip(rows, has_score, strict=True) if has)
    scores = np.full(len(rows), np.nan)
    scores[has_score] = _parse_numbers(zip(given), 1, '"score" should be a finite number')
    names = [row.get("labelled_by") for row in rows]
    if not all(name is None or isinstance(name, str) for name in names):
        raise ValueError('"labelled_by" should be the name of a model')
    visible = None if scored else np.array([row.get("visible") is not False for row in rows], bool)
    return Objects(boxes, labels, scores if scored or has_score.any() else None, joined_names(names), visible)  # type: ignore[arg-type]


def _parse_boxes(rows: Iterable[Any], name: str) -> np.ndarray:
    complaint = f"{name} should be nine finite numbers: x, y, z, dx, dy, dz and three angles"
    boxes = _parse_numbers(rows, 9, complaint).reshape(-1, 9)
    if (boxes[:, 3:6] < 0).any():
        raise ValueError(f"{name} has a negative size")
    return boxes


def _parse_numbers(rows: Iterable[Any], length: int, complaint: str) -> np.ndarray:
    """Read rows of `length` numbers into one flat array. `struct` checks and converts them faster than NumPy."""
    buffer = io.BytesIO()
    try:
        buffer.writelines(starmap(struct.Struct(f"{length}d").pack, rows))
    except (OverflowError, TypeError, struct.error):
        raise ValueError(complaint) from None
    numbers = np.frombuffer(buffer.getbuffer())
    if not np.isfinite(numbers).all():
        raise ValueError(complaint)
    return numbers


def _answer_records(answers: Iterable[Answer]) -> list[dict[str, Any]]:
    return [
        {"scan_id": answer.scan_id, "number": answer.number, "text": answer.text, "boxes": answer.boxes.tolist()}
        | ({"distractors": answer.distractors} if answer.scores is None else {"scores": answer.scores.tolist()})
        for answer in answers
    ]


def _parse_answers(records: list[dict[str, Any]], scored: bool) -> list[Answer]:
    """Read `[{"scan_id": …, "number": …, "text": …, "boxes": […]}, …]`, with "scores" or else "distractors"."""

    def column(key: str, kind: type, complaint: str) -> list[Any]:
        values = [record.get(key) for record in records]
        if set(map(type, values)) != {kind} or (kind is int and not 0 <= min(values) <= max(values) < 2**31):  # type: ignore[type-var, operator]
            raise ValueError(f'"{key}" should be {complaint}')
        return values

    scans, texts = column("scan_id", str, "text"), column("text", str, "text")
    numbers = column("number", int, "a whole number from 0")
    given = column("boxes", list, "a list of boxes, each of nine finite numbers")
    counts = list(map(len, given))
    boxes = _parse_boxes(chain.from_iterable(given), 'each of "boxes"')
    parts = list(starmap(slice, pairwise(accumulate(counts, initial=0))))
    fields = scans, numbers, texts, (boxes[part] for part in parts)
    if not scored:
        if 0 in counts:
            raise ValueError('"boxes" should hold at least one target')
        return list(map(Answer, *fields, [None] * len(parts), column("distractors", int, "a whole number from 0")))
    given = column("scores", list, "a list of finite numbers")
    scores = _parse_numbers(zip(chain.from_iterable(given)), 1, '"scores" should be a list of finite numbers')
    if list(map(len, given)) != counts:
        raise ValueError(f'it has {len(boxes)} "boxes", but {len(scores)} "scores"')
    return list(map(Answer, *fields, (scores[part] for part in parts)))
