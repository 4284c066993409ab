"""A submission to EmbodiedScan's grounding leaderboard."""

import pickle
from collections.abc import Mapping, Sequence

import numpy as np

from bip3d.errors import require
from bip3d.evaluation.results import KEPT_BOXES, Answer
from data_shards.io.prefetch import prefetch
from data_shards.shards.dataset import ShardDataset

Prompt = tuple[str, str]  # a scan's id, and a description's text


def prompts_in_order(shards: ShardDataset, name: str) -> list[Prompt]:
    """Return the descriptions of the set `name` in their file's order. The shards must hold every one of them."""
    found = sum(shards.description_counts(name))
    total = shards.sets[0].description_totals.get(name)
    require(total is not None, f"{shards.name} was not made from one of EmbodiedScan's grounding files")
    lacking = f" ({shards.partial})" if shards.partial else ""
    require(found == total, f"a submission answers all {total} descriptions, but {shards.name} holds {found}{lacking}")
    scans = prefetch(lambda number: shards.scan(number).descriptions(name), range(len(shards)), 8)
    prompts = {
        item.number: (entry.id, item.text) for entry, items in zip(shards.index, scans, strict=True) for item in items
    }
    return [prompts[number] for number in range(found)]


def submission(answers: Sequence[Answer], prompts: Sequence[Prompt], details: Mapping[str, object]) -> bytes:
    """Return the submission's pickle. It holds only plain lists, so the server can read it with any NumPy."""
    by_number = {answer.number: answer for answer in answers}
    require(len(answers) == len(prompts), f"there are {len(prompts)} descriptions, but predictions for {len(answers)}")
    results = []
    for number, prompt in enumerate(prompts):
        require(number in by_number, f"description {number}, of {prompt[0]}, has no prediction")
        answer = by_number[number]
        given = answer.scan_id, answer.text
        require(given == prompt, f"description {number} is {prompt} in the data, but {given} in the predictions")
        require(len(answer.boxes) > 0 and answer.scores is not None, f"{answer} has no box")
        assert answer.scores is not None
        # The server needs a fixed number of boxes, so the last is repeated, at a score below all the others.
        ranks = np.arange(KEPT_BOXES)
        kept, repeats = answer.ranking()[ranks.clip(max=len(answer.boxes) - 1)], ranks >= len(answer.boxes)
        results.append(
            {"bboxes_3d": answer.boxes[kept].tolist(), "scores_3d": (answer.scores[kept] - repeats).tolist()}
        )
    return pickle.dumps({**details, "results": results}, protocol=4)
