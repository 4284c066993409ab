"""Scores as text."""

import json

from bip3d.evaluation.grounding import subset_key
from bip3d.evaluation.scores import Scores


def score_json(scores: Scores, partial: str | None = None) -> str:
    """`partial` says what the scored data lacks, if it is only part of a split."""
    return json.dumps(scores | ({"partial": partial} if partial else {}), indent=2)


def score_table(scores: Scores, partial: str | None = None) -> str:
    first = next(iter(scores.values()))
    if not first.get("per_class", first.get("prompts")):
        return "There are no true boxes to find, so all scores are 0."
    rows = _detection_rows(scores) if "per_class" in first else _grounding_rows(scores)
    width = max(len(row[0]) for row in rows)
    lines = [(name.ljust(width) + "".join(cell.rjust(13) for cell in cells)).rstrip() for name, *cells in rows]
    if "prompts" in first:
        lines += ["", "chance: the top-1 of a random pick among the true boxes of the named class"]
    if partial:
        lines += ["", f"PARTIAL: {partial}. These scores are not comparable with those of the whole split."]
    return "\n".join(lines)


def _detection_rows(scores: Scores) -> list[list[str]]:
    """One row for each subset, then one for each class; AP and recall at each threshold."""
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
