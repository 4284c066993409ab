"""Class names: EmbodiedScan's, which every dataset's labels are mapped onto, and the comparison of spellings."""

import json
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from itertools import combinations

EMBODIEDSCAN_SOURCES = ("scannet", "3rscan", "matterport3d", "arkitscenes")
CONTROL = re.compile(r"[\x00-\x1f\x7f]")  # characters that no name or description may hold


@cache
def embodiedscan_classes() -> dict[str, list[str]]:
    """The benchmark's 284 "classes" in label order, and those of its "head", "common" and "tail" groups."""
    return json.loads(files(__package__).joinpath("embodiedscan_classes.json").read_text())


def canonical(label: str) -> str:
    """Normalise a class name's case, spaces and Unicode form, so that its spellings compare equal."""
    return " ".join(unicodedata.normalize("NFKC", label).casefold().split())


def near_twins(names: Iterable[str]) -> list[tuple[str, str]]:
    """Return the pairs that differ by one typo, a plural, or punctuation, and so may be one class."""
    by_variant = defaultdict(set)
    for name in names:
        bare = re.sub(r"[\W_]", "", canonical(name))
        shortened = (bare[:place] + bare[place + 1 :] for place in range(len(bare)) if 4 <= len(bare) <= 60)
        for variant in (bare, bare.removesuffix("es"), *shortened):
            by_variant[variant].add(name)
    pairs = {pair for group in by_variant.values() if len(group) <= 5 for pair in combinations(sorted(group), 2)}
    official = set(embodiedscan_classes()["classes"])
    return sorted(pair for pair in pairs if not official.issuperset(pair))
