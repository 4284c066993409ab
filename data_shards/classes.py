"""EmbodiedScan's class names, which every source's labels are mapped onto."""

import json
import unicodedata
from functools import cache
from importlib.resources import files


@cache
def embodiedscan_classes() -> dict[str, list[str]]:
    """The benchmark's 284 "classes" in label order, and those of its "head", "common" and "tail" groups."""
    return json.loads(files(__package__).joinpath("embodiedscan_classes.json").read_text())


def canonical(label: str) -> str:
    """The form in which two spellings of a class are equal."""
    return " ".join(unicodedata.normalize("NFKC", label).casefold().split())
