"""Defaults and limits of prediction, in a module that is quick to import."""

from collections.abc import Sequence

from bip3d.fields import require

DETECTION_THRESHOLD, GROUNDING_THRESHOLD = 0.3, 0.1
MAX_VIEWS, MAX_PHRASES, MAX_CHARACTERS = 200, 5000, 1000


def check_phrases(phrases: Sequence[str]) -> None:
    require(len(phrases) > 0, "there is no class name to look for")
    require(len(phrases) <= MAX_PHRASES, f"there are {len(phrases)} phrases, over the limit of {MAX_PHRASES}")
    for phrase in phrases:
        require(bool(phrase.strip()), "a description is empty")
        require(len(phrase) <= MAX_CHARACTERS, f"{phrase[:40]!r}… is over the limit of {MAX_CHARACTERS} characters")
