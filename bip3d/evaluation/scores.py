"""What the scores of both tasks share."""

from collections.abc import Collection, Mapping
from typing import Any

from data_shards.scan import source_of

Scores = dict[str, dict[str, Any]]  # threshold → subset → fraction; a few keys hold a mapping instead

THRESHOLDS = (0.25, 0.5)
HEADLINES = {"detection": {"AP": "overall"}, "grounding": {"top-1": "top1", "top-10": "overall"}}  # name → key


def source_subset(scan: str, taken: Collection[str]) -> str:
    """Name the subset of a scan's source, apart from the keys that are `taken`."""
    source = source_of(scan)
    stem = source.removesuffix("_recall").removesuffix("_top1").removesuffix("_chance")
    return f"source {source}" if stem in taken else source


def headline(scores: Mapping[str, Mapping[str, Any]]) -> dict[str, float]:
    """Return the few figures that stand for all, by their printed names. The first one ranks checkpoints."""
    kinds = HEADLINES["grounding" if "prompts" in next(iter(scores.values())) else "detection"]
    return {f"{name}@{threshold}": at[key] for threshold, at in scores.items() for name, key in kinds.items()}
