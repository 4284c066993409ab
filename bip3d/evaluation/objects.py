"""Labelled boxes, true or predicted, and their JSON form."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from bip3d.errors import Bip3dError


@dataclass
class Objects:
    """One scan's objects."""

    boxes: np.ndarray  # (n, 9), world frame
    labels: Sequence[str]
    scores: np.ndarray | None = None  # (n,); truth has none


def write_objects(scans: Mapping[str, Objects], path: Path) -> None:
    def rows(objects: Objects) -> list[dict[str, Any]]:
        scores = (
            [{}] * len(objects.boxes) if objects.scores is None else [{"score": s} for s in objects.scores.tolist()]
        )
        columns = zip(objects.labels, scores, objects.boxes.tolist(), strict=True)
        return [{"label": label, **score, "box": box} for label, score, box in columns]

    path.write_text(json.dumps({scan: rows(objects) for scan, objects in scans.items()}) + "\n")


def read_objects(path: Path, scored: bool) -> dict[str, Objects]:
    """Read `{"<scan id>": [{"label": …, "score": …, "box": [9 numbers]}, …]}`."""
    try:
        content = json.loads(path.read_bytes(), object_pairs_hook=_without_repeats)
    except OSError as error:
        raise Bip3dError(f"cannot read {path}: {error.strerror}") from error
    except (ValueError, RecursionError) as error:
        raise Bip3dError(f"{path} is not valid JSON: {error}") from error
    if not isinstance(content, dict) or not all(isinstance(rows, list) for rows in content.values()):
        raise Bip3dError(f'{path} should map scan ids to lists: {{"<scan id>": [{{"label": …, "box": […]}}, …]}}')
    return {scan: _parse_scan(rows, scored, f"{path}: scan {scan}") for scan, rows in content.items()}


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(mapping := dict(pairs)) < len(pairs):
        raise ValueError(f"the key {Counter(key for key, _ in pairs).most_common(1)[0][0]!r} appears twice")
    return mapping


def _parse_scan(rows: list[Any], scored: bool, where: str) -> Objects:
    try:
        return _parse_rows(rows, scored)
    except ValueError:
        for number, row in enumerate(rows, start=1):  # Only a bad file pays for finding the row.
            try:
                _parse_rows([row], scored)
            except ValueError as error:
                raise Bip3dError(f"{where}, object {number}: {error}") from error
        raise


def _parse_rows(rows: list[Any], scored: bool) -> Objects:
    labels = [row.get("label") if isinstance(row, dict) else None for row in rows]
    if not all(isinstance(label, str) and label.strip() for label in labels):
        raise ValueError('"label" should be a class name')
    boxes = _numbers(rows, "box", (9,), "nine finite numbers: x, y, z, dx, dy, dz and three angles")
    if (boxes[:, 3:6] < 0).any():
        raise ValueError('"box" has a negative size')
    return Objects(boxes, labels, _numbers(rows, "score", (), "a finite number") if scored else None)  # type: ignore[arg-type]


def _numbers(rows: list[dict[str, Any]], key: str, shape: tuple[int, ...], expected: str) -> np.ndarray:
    try:
        values = np.array([row[key] for row in rows], np.float64).reshape(len(rows), *shape)
        if np.isfinite(values).all():
            return values
    except (KeyError, OverflowError, TypeError, ValueError):
        pass
    raise ValueError(f'"{key}" should be {expected}')
