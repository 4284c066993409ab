"""The summary of a set of shards that `shard` and `verify` print."""

import textwrap
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from bip3d.tables import text_table
from data_shards.classes import near_twins
from data_shards.scan import source_of
from data_shards.shards.format import DROPPED
from data_shards.shards.reader import ShardSet

_NAMED = 3  # examples that are named for each reason of dropping
_LISTED = 20  # items that a list shows


def contents_table(shards: ShardSet) -> str:
    sets = list(shards.description_totals)
    columns = ["scans", "frames", "boxes", *([f"descriptions ({name})" for name in sets] or ["descriptions"])]
    rows: dict[str, Counter] = defaultdict(Counter)
    for entry in shards.index:
        counts = [1, entry.frames, entry.boxes, *(entry.descriptions.get(name, 0) for name in sets)]
        rows[source_of(entry.id)].update(dict(zip(columns, counts, strict=False)))
    if len(rows) > 1:
        rows["all"] = sum(rows.values(), Counter())
    table = [["source", *columns], *([source, *(str(row[name]) for name in columns)] for source, row in rows.items())]
    lines = [text_table(table, "<>")]
    if not shards.labelled:
        lines.append("No labels: it can be predicted on, but not trained on or scored. `bip3d label` adds some.")
    if shards.labelled_by:
        lines.append(f"The boxes are model-labelled, by {shards.labelled_by}.")
    if shards.absent:
        parts = [
            f"{count} of {source}" + ("" if source in rows else " (all)") for source, count in shards.absent.items()
        ]
        lines.append(f"Absent scans: {', '.join(parts)}. Scores on this set are marked as partial.")
    return "\n".join(lines)


def dropped_lines(dropped: Mapping[str, str]) -> list[str]:
    by_reason = defaultdict(list)
    for name, why in dropped.items():
        by_reason[why].append(name)
    return [
        f"Dropped {len(names)} ({why}): {', '.join(names[:_NAMED])}" + f", … see {DROPPED}" * (len(names) > _NAMED)
        for why, names in by_reason.items()
    ]


def class_lines(shards: ShardSet) -> list[str]:
    """Count the boxes of each class, and point out names that may be misspellings of each other."""
    unreadable = shards.file_problems()
    numbers = (number for number, entry in enumerate(shards.index) if entry.boxes and entry.shard not in unreadable)
    counts = Counter(label for stored in shards.scans(numbers) for label in stored.labels)
    unfound = [name for name in shards.classes if shards.labelled_by and name not in counts]
    lacking = [textwrap.fill(f"No box of: {', '.join(unfound)}", 110, subsequent_indent="  ")] if unfound else []
    if not counts:
        return lacking
    # No-break spaces keep a name and its count on one line.
    names = ", ".join(f"{name} ({count})".replace(" ", "\xa0") for name, count in counts.most_common())
    wrapped = textwrap.fill(f"Classes: {names}", 110, subsequent_indent="  ", break_on_hyphens=False)
    twins = (
        f"Near twins, perhaps one class: {a!r} ({counts[a]}) and {b!r} ({counts[b]})" for a, b in near_twins(counts)
    )
    return [wrapped.replace("\xa0", " "), *lacking, *twins]


def listed(title: str, items: Sequence[str]) -> list[str]:
    rest = [f"  … and {len(items) - _LISTED} more"] * (len(items) > _LISTED)
    return [f"{title} ({len(items)}):", *(f"  {item}" for item in items[:_LISTED]), *rest] if items else []
