"""Scores as a table for the terminal, and as JSON."""

import json

from bip3d.evaluation.grounding import subset_key
from bip3d.evaluation.protocol import Scores
from bip3d.tables import text_table


def score_json(scores: Scores, partial: str | None = None) -> str:
    """`partial` says what the scored data lacks, if it is only part of a split."""
    remarks = {"partial": partial, "model_labelled_by": scores.labelled_by}
    return json.dumps(scores | {key: text for key, text in remarks.items() if text}, indent=2)


def score_table(scores: Scores, partial: str | None = None) -> str:
    is_detection, first = scores.task == "detection", next(iter(scores.values()))
    if not first["per_class" if is_detection else "prompts"]:
        return "There are no true boxes to find, so all scores are 0."
    parts = [text_table(_detection_rows(scores) if is_detection else _grounding_rows(scores), "<>")]
    if not is_detection:
        parts.append("chance: the top-1 of a random pick among the true boxes of the named class")
    return "\n\n".join([*parts, *caveats(scores, partial)])


def caveats(scores: Scores, partial: str | None) -> list[str]:
    """Say why the scores cannot be compared with others, if so."""
    parts = []
    if partial:
        parts.append(f"PARTIAL: {partial}. These scores are not comparable with those of the whole split.")
    if scores.labelled_by:
        parts.append(f"The truth is model-labelled, by {scores.labelled_by}. These scores measure agreement with it.")
    return parts


def _detection_rows(scores: Scores) -> list[list[str]]:
    """Each subset and then each class gets a row, with its AP and its recall at each threshold."""
    first = next(iter(scores.values()))
    rows = [["", *(f"{kind}@{threshold}" for threshold in scores for kind in ("AP", "recall"))]]
    for name in (name for name in first if f"{name}_recall" in first and name != "per_class"):
        rows.append([name, *(f"{at[key]:.3f}" for at in scores.values() for key in (name, f"{name}_recall"))])
    rows.append([""])
    for name in first["per_class"]:
        keys = ("per_class", "per_class_recall")
        rows.append([name, *(f"{at[key][name]:.3f}" for at in scores.values() for key in keys)])
    return rows


def _grounding_rows(scores: Scores) -> list[list[str]]:
    first = next(iter(scores.values()))
    rows = [["", *(f"{kind}@{threshold}" for threshold in scores for kind in ("top-10", "top-1")), "chance", "prompts"]]
    for name, count in first["prompts"].items():
        rates = [at[key] for at in scores.values() for key in (name, subset_key(name, "top1"))]
        rows.append([name, *(f"{rate:.3f}" for rate in (*rates, first[subset_key(name, "chance")])), str(count)])
    return rows
