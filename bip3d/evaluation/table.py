"""Scores as text."""

import json

from bip3d.evaluation.detection import Scores


def score_json(scores: Scores, partial: str | None = None) -> str:
    """`partial` says what the scored data lacks, if it is only part of a split."""
    return json.dumps(scores | ({"partial": partial} if partial else {}), indent=2)


def score_table(scores: Scores, partial: str | None = None) -> str:
    """One row for each subset, then one for each class; AP and recall at each threshold."""
    first = next(iter(scores.values()))
    if not first["per_class"]:
        return "There are no true boxes to find, so all scores are 0."
    subsets = [name for name in first if f"{name}_recall" in first and name != "per_class"]
    width = max(map(len, [*subsets, *first["per_class"]]))

    def row(name: str, cells: list[str]) -> str:
        return name.ljust(width) + "".join(cell.rjust(13) for cell in cells)

    lines = [row("", [f"{kind}@{threshold}" for threshold in scores for kind in ("AP", "recall")])]
    for name in subsets:
        lines.append(row(name, [f"{at[key]:.3f}" for at in scores.values() for key in (name, f"{name}_recall")]))
    lines.append("")
    for name in first["per_class"]:
        keys = ("per_class", "per_class_recall")
        lines.append(row(name, [f"{at[key][name]:.3f}" for at in scores.values() for key in keys]))
    if partial:
        lines += ["", f"PARTIAL: {partial}. These scores are not comparable with those of the whole split."]
    return "\n".join(lines)
