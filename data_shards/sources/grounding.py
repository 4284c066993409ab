"""EmbodiedScan's grounding files: sentences, and the objects that they point at."""

import json
import re
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from data_shards.scan import Description
from data_shards.sources.parsing import parsing

SETS = ("vg", "mini_vg", "vg_all")


def read_grounding(path: Path) -> tuple[dict[str, bytes], int]:
    """Return each scan's records, packed because there are up to a million, and their total."""
    by_scan = defaultdict(list)
    with parsing(path):
        records = json.loads(path.read_bytes())
        if not isinstance(records, list):
            raise ValueError("it should be a list of records")
    for number, record in enumerate(records):
        with parsing(f"{path}, record {number + 1},"):
            by_scan[str(record["scan_id"])].append(_parse(record, number))
    return {scan: json.dumps(rows).encode() for scan, rows in by_scan.items()}, len(records)


def _parse(record: dict[str, Any], number: int) -> list[Any]:
    """Return the fields of a `Description`, whose targets are still the file's ids."""
    text, given = record["text"], record.get("target_id")
    if not isinstance(text, str):
        raise ValueError('"text" should be a string')
    if given is None:
        return [text, number]
    ids = [int(item) for item in (given if isinstance(given, list) else [given])]
    names = record.get("target", "")
    names = [str(name) for name in names] if isinstance(names, list) else [str(names)] * len(ids)
    positive = record.get("tokens_positive") or []
    if isinstance(positive, dict):
        spans = [positive.get(str(item), []) for item in ids]
    elif isinstance(given, list):
        spans = [[span] for span in positive] if len(positive) == len(ids) else [[] for _ in ids]
    else:
        spans = [positive]
    spans = [[[int(a), int(b)] for a, b in ranges if 0 <= int(a) < int(b) <= len(text)] for ranges in spans]
    for ranges, name in zip(spans, names, strict=False):
        if not ranges and name and (match := re.search(rf"(?<!\w){re.escape(name)}", text, re.IGNORECASE)):
            ranges.append(list(match.span()))
    return [text, number, ids, names, spans, len(record.get("distractor_ids") or ())]


def resolve(packed: bytes, positions: Mapping[int, int] | None) -> tuple[list[Description], dict[int, str]]:
    """Replace ids by `positions`, which an unlabelled scan lacks. Also return the numbers left out, and why."""
    kept, dropped = [], {}
    for description in (Description(*row) for row in json.loads(packed)):
        if positions is None:  # A submission needs every sentence.
            kept.append(Description(description.text, description.number))
        elif not description.text.strip():
            dropped[description.number] = "a description is empty"
        elif not description.targets or not all(target in positions for target in description.targets):
            dropped[description.number] = "a description's target is not exactly one object"
        else:
            description.targets = [positions[target] for target in description.targets]
            kept.append(description)
    return kept, dropped
