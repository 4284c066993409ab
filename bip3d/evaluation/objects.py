"""Labelled boxes, true or predicted, and their JSON form."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from bip3d.errors import Bip3dError

KEPT_PAIRS = 1000  # of query and class, in the benchmark's output for a scan


@dataclass
class Objects:
    """One scan's objects."""

    boxes: np.ndarray  # (n, 9), world frame
    labels: Sequence[str]
    scores: np.ndarray | None = None  # (n,); truth has none


def object_records(scans: Mapping[str, Objects]) -> dict[str, Any]:
    def rows(objects: Objects) -> list[dict[str, Any]]:
        scores = (
            [{}] * len(objects.boxes) if objects.scores is None else [{"score": s} for s in objects.scores.tolist()]
        )
        columns = zip(objects.labels, scores, objects.boxes.tolist(), strict=True)
        return [{"label": label, **score, "box": box} for label, score, box in columns]

    return {scan: rows(objects) for scan, objects in scans.items()}


def parse_objects(rows: list[Any], scored: bool, where: str) -> Objects:
    """Read one scan's `[{"label": …, "score": …, "box": [9 numbers]}, …]`."""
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
    given = (row.get("box") for row in rows)  # Seven numbers are a centre, a size and a yaw.
    boxes = parse_boxes([[*box, 0, 0] if type(box) is list and len(box) == 7 else box for box in given], '"box"')
    scores = (
        parse_numbers([row.get("score") for row in rows], (), '"score" should be a finite number') if scored else None
    )
    return Objects(boxes, labels, scores)  # type: ignore[arg-type]


def parse_boxes(values: Any, name: str) -> np.ndarray:
    boxes = parse_numbers(values, (9,), f"{name} should be nine finite numbers: x, y, z, dx, dy, dz and three angles")
    if (boxes[:, 3:6] < 0).any():
        raise ValueError(f"{name} has a negative size")
    return boxes


def parse_numbers(values: Any, shape: tuple[int, ...], complaint: str) -> np.ndarray:
    """Read a list whose items each have `shape`."""
    try:
        numbers = np.array(values, np.float64).reshape(len(values), *shape)
        if np.isfinite(numbers).all():
            return numbers
    except (OverflowError, TypeError, ValueError):
        pass
    raise ValueError(complaint)
