"""Defaults and limits of prediction. The command line imports this before anything slow."""

import csv
from collections.abc import Sequence

from bip3d.errors import require
from data_shards.classes import canonical

DETECTION_THRESHOLD, GROUNDING_THRESHOLD = 0.3, 0.1
LIFTED_THRESHOLD, LIFTED_VIEWS = 0.3, 48  # used when there is no model
PRECISIONS = ("auto", "float32", "bfloat16")
MAX_VIEWS, MAX_PHRASES, MAX_CHARACTERS = 200, 5000, 1000


def check_phrases(phrases: Sequence[str]) -> None:
    require(len(phrases) > 0, "there is no class name to look for")
    require(len(phrases) <= MAX_PHRASES, f"there are {len(phrases)} phrases, over the limit of {MAX_PHRASES}")
    for phrase in phrases:
        require(bool(phrase.strip()), "a description is empty")
        require(len(phrase) <= MAX_CHARACTERS, f"{phrase[:40]!r}… is over the limit of {MAX_CHARACTERS} characters")


def split_classes(text: str, known: Sequence[str] = ()) -> list[str]:
    """Split a list of names at its commas, except inside double quotes or inside a name that is `known`."""
    require(
        len(text) <= csv.field_size_limit(), f"the class list is over the limit of {csv.field_size_limit()} characters"
    )
    parts = [part.strip() for row in csv.reader(text.splitlines(), skipinitialspace=True) for part in row]
    wholes = {tuple(map(canonical, name.split(","))): name for name in known if "," in name}
    longest, plain = max(map(len, wholes), default=1), set(map(canonical, known))
    names, start = [], 0
    while start < len(parts):
        runs = (tuple(map(canonical, parts[start : start + length])) for length in range(longest, 1, -1))
        run = next((run for run in runs if run in wholes), None)
        if run is not None:
            require(not plain.issuperset(run), f"{wholes[run]!r} may be one class or several: put it in double quotes")
        names.append(parts[start] if run is None else wholes[run])
        start += 1 if run is None else len(run)
    return [name for name in names if name]
