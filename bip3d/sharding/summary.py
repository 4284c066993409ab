"""What a set of shards holds and lacks, as text."""

from collections import Counter, defaultdict
from collections.abc import Mapping

from data_shards.layout import DROPPED
from data_shards.reader import ShardSet
from data_shards.scan import source_of

_NAMED = 3  # of those dropped for one reason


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
    first, *widths = (max(map(len, cells)) for cells in zip(*table, strict=True))
    lines = ["   ".join([source.ljust(first), *map(str.rjust, cells, widths)]) for source, *cells in table]
    if not shards.labelled:
        lines.append("No labels: it can be predicted on, but not trained on or scored.")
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
