"""The boxes that answer a description, true or predicted, and their JSON form."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from bip3d.errors import Bip3dError
from bip3d.evaluation.objects import parse_boxes, parse_numbers

KEPT_BOXES = 20  # of each description, as a submission needs


@dataclass
class Answer:
    scan_id: str
    number: int  # the description's position in the file that it came from
    text: str
    boxes: np.ndarray  # (n, 9), world frame
    scores: np.ndarray | None = None  # (n,); truth has none
    distractors: int = 0  # in the truth: other objects of the target's class

    def __str__(self) -> str:
        return f"description {self.number} of {self.scan_id}"

    @property
    def key(self) -> tuple[str, int]:
        return self.scan_id, self.number

    def ranked(self) -> Self:
        assert self.scores is not None
        order = np.argsort(-self.scores, kind="stable")
        return replace(self, boxes=self.boxes[order], scores=self.scores[order])


def answer_records(answers: Iterable[Answer]) -> list[dict[str, Any]]:
    return [
        {"scan_id": answer.scan_id, "number": answer.number, "text": answer.text, "boxes": answer.boxes.tolist()}
        | ({"distractors": answer.distractors} if answer.scores is None else {"scores": answer.scores.tolist()})
        for answer in answers
    ]


def parse_answers(records: list[dict[str, Any]], scored: bool, where: str) -> list[Answer]:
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
    boxes = parse_boxes(record.get("boxes"), 'each of "boxes"')
    answer = Answer(record["scan_id"], record["number"], record["text"], boxes)
    if not scored:
        if not len(boxes):
            raise ValueError('"boxes" should hold at least one target')
        return replace(answer, distractors=record["distractors"])
    scores = parse_numbers(record.get("scores"), (), '"scores" should be a list of finite numbers')
    if len(scores) != len(boxes):
        raise ValueError(f'it has {len(boxes)} "boxes", but {len(scores)} "scores"')
    return replace(answer, scores=scores)
