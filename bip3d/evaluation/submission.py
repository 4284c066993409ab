"""A submission to EmbodiedScan's grounding leaderboard."""

import pickle
from collections.abc import Mapping, Sequence

import numpy as np

from bip3d.errors import require
from bip3d.evaluation.answers import KEPT_BOXES, Answer
from data_shards.io.prefetch import prefetch
from data_shards.shards.dataset import ShardDataset

Question = tuple[str, str]  # a scan's id, and a description's text


def questions_in_order(shards: ShardDataset, name: str) -> list[Question]:
    """Return the set `name` as the leaderboard's file lists it. The shards must hold all of that file."""
    found = sum(shards.description_counts(name))
    total = shards.sets[0].description_totals.get(name)
    require(total is not None, f"{shards.name} was not made from one of EmbodiedScan's grounding files")
    lacking = f" ({shards.partial})" if shards.partial else ""
    require(found == total, f"a submission answers all {total} descriptions, but {shards.name} holds {found}{lacking}")
    scans = prefetch(lambda number: shards.scan(number).descriptions(name), range(len(shards)), 8)
    questions = {
        item.number: (entry.id, item.text) for entry, items in zip(shards.index, scans, strict=True) for item in items
    }
    return [questions[number] for number in range(found)]


def submission(answers: Sequence[Answer], questions: Sequence[Question], details: Mapping[str, object]) -> bytes:
    """Return the pickle. It holds only plain lists, so the server needs no particular NumPy."""
    by_number = {answer.number: answer for answer in answers}
    require(
        len(answers) == len(questions), f"there are {len(questions)} descriptions, but predictions for {len(answers)}"
    )
    results = []
    for number, question in enumerate(questions):
        require(number in by_number, f"description {number}, of {question[0]}, has no prediction")
        answer = by_number[number].ranked()
        given = answer.scan_id, answer.text
        require(given == question, f"description {number} is {question} in the data, but {given} in the predictions")
        require(len(answer.boxes) > 0 and answer.scores is not None, f"{answer} has no box")
        assert answer.scores is not None
        # Too few boxes are made up with copies of the last, at a score that cannot displace any other.
        ranks = np.arange(KEPT_BOXES)
        kept = ranks.clip(max=len(answer.boxes) - 1)
        results.append(
            {"bboxes_3d": answer.boxes[kept].tolist(), "scores_3d": (answer.scores[kept] - (ranks > kept)).tolist()}
        )
    return pickle.dumps({**details, "results": results}, protocol=4)
