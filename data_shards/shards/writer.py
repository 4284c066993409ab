"""Writes a source as a set of shards: plans them, skips those that an earlier run finished, and seals the set."""

import hashlib
import json
import math
import os
import pickle
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any

from tqdm import tqdm

from data_shards.errors import DataError, raise_problems
from data_shards.io import storage
from data_shards.io.ownership import owning
from data_shards.io.prefetch import prefetch
from data_shards.scan import Source, joined_names, source_of
from data_shards.shards.format import (
    DROPPED,
    FORMAT,
    INDEX,
    MANIFEST,
    PLAIN_VERSION,
    SOURCE,
    UNFINISHED,
    VERSION,
    manifest_checksum,
    to_json,
)
from data_shards.shards.tars import RECEIPTS, Receipt, ShardTask, write_shard

Runner = Callable[[Sequence[ShardTask]], Iterable[Receipt]]  # calls `write_shard` on each, in any order

_MAX_SCANS = 16  # scans in a shard, which is about 0.7 GB of ScanNet
_MIN_SHARDS = 32  # small sets are cut this finely, so that they are written in parallel too
_MAX_THREADS = 16  # more threads would only wait for the GIL


def on_threads(tasks: Sequence[ShardTask]) -> Iterator[Receipt]:
    cores = min(os.cpu_count() or 1, _MAX_THREADS)
    return prefetch(write_shard, [replace(task, threads=math.ceil(cores / len(tasks))) for task in tasks], cores)


@dataclass
class Written:
    dropped: dict[str, str]  # name → why
    notes: list[str]  # what had to be guessed


def write_shards(
    source: Source,
    url: str,
    run: Runner = on_threads,
    skip_damaged: bool = False,
    description: str = "Sharding",
    replace_finished: bool = False,
) -> Written:
    """Write to a new folder, or resume in one that the same source left unfinished."""
    folder = storage.absolute(url)
    if not source.scans:
        absent = [f"{count} scans of {name} are absent" for name, count in _by_source(source.absent).items()]
        reasons = [*source.problems, *absent, *islice(map(": ".join, source.dropped.items()), 5)]
        raise DataError("\n".join([f"{source.name} has no scans to write", *reasons]))
    with owning(folder) as claim:
        _begin(folder, source, replace_finished)
        tasks = _plan(source, folder)
        receipts = _write_tasks(tasks, folder, run, description)
        damaged = list(dict.fromkeys(source.problems + [problem for item in receipts for problem in item.problems]))
        if not skip_damaged or not any(receipt.index for receipt in receipts):
            advice = "Run this again once they are repaired, or with --skip-damaged to leave them out."
            raise_problems([*source.refused.values(), *damaged], f"{url} is unfinished. {advice}")
        dropped = dict.fromkeys(source.absent, "its files are absent") | source.dropped | source.refused
        dropped |= dict.fromkeys(damaged, "damaged") | {k: why for item in receipts for k, why in item.dropped.items()}
        claim.confirm()
        storage.write_file(f"{folder}/{SOURCE}", to_json(_origin(source) | {"digest": _digest(source, tasks)}))
        seal(source, folder, [receipt for receipt in receipts if receipt.index], dropped)
    return Written(dropped, [note for receipt in receipts for note in receipt.notes])


def is_current(source: Source, url: str) -> bool:
    """Whether a finished set holds `source` as it is now. Raise if it came from another source, or other settings."""
    folder = storage.absolute(url)
    stored = _read_origin(f"{folder}/{SOURCE}") if SOURCE in storage.listing(folder) else {}
    if stored.get("source") != source.name:
        raise DataError(f"{url} is finished, but is not known to come from {source.name}: remove it to write it anew")
    _require_same_settings(stored, source, url)
    return stored.get("digest") == _digest(source, _plan(source, folder))


def _origin(source: Source) -> dict[str, Any]:
    return {"source": source.name, "settings": source.settings}


def _read_origin(url: str) -> dict[str, Any]:
    try:
        return dict(json.loads(storage.read_file(url)))
    except (TypeError, ValueError) as error:
        raise DataError(f"{url} is damaged: {error}") from error


def _require_same_settings(stored: dict[str, Any], source: Source, url: str) -> None:
    def shown(value: object) -> str:
        return "not given" if value is None else str(value)

    before = stored.get("settings", {})
    changes = [
        f"{name} was {shown(before.get(name))}, and is now {shown(value)}"
        for name, value in source.settings.items()
        if before.get(name) != value
    ]
    if changes:
        raise DataError(
            f"{url} was begun with other settings: {'; '.join(changes)}. Repeat those, or choose another place"
        )


def _digest(source: Source, tasks: Sequence[ShardTask]) -> str:
    facts = [task.stamp for task in tasks], source.labelled, source.absent, source.problems, source.description_totals
    return hashlib.sha256(to_json([*facts, sorted(source.classes)])).hexdigest()


def _write_tasks(tasks: Sequence[ShardTask], folder: str, run: Runner, description: str) -> list[Receipt]:
    """Return the receipts of all tasks, in order, whether they ran now or in an earlier run."""
    receipts = _finished(tasks, folder)
    sizes = {task.name: len(task.scans) for task in tasks}
    done = sum(sizes[name] for name in receipts)
    with tqdm(desc=description, total=sum(sizes.values()), initial=done, unit="scan", mininterval=1) as bar:
        if done:
            bar.write(f"Resuming: {done} scans were written before")
        for receipt in run([task for task in tasks if task.name not in receipts]):
            receipts[receipt.name] = receipt
            bar.update(sizes[receipt.name])
    return [receipts[task.name] for task in tasks]


def is_finished(url: str) -> bool:
    names = storage.listing(storage.absolute(url))
    return MANIFEST in names and UNFINISHED not in names


def _begin(folder: str, source: Source, replace_finished: bool) -> None:
    names, marker = storage.listing(folder), f"{folder}/{UNFINISHED}"
    if names.keys() - {UNFINISHED} and not replace_finished:
        if UNFINISHED not in names:
            raise DataError(f"{folder} already exists and is not empty; choose another place, or remove it")
        if (stored := _read_origin(marker)).get("source") != source.name:
            raise DataError(f"{folder} holds unfinished shards of another source; choose another place, or remove it")
        if storage.listing(f"{folder}/{RECEIPTS}"):  # Until a shard is finished, a slip in an option can be corrected.
            _require_same_settings(stored, source, folder)
    storage.write_file(marker, to_json(_origin(source)))
    storage.remove(f"{folder}/{MANIFEST}")  # The set must not open while it is being written.
    storage.make_folder(f"{folder}/{RECEIPTS}")


def _plan(source: Source, folder: str) -> list[ShardTask]:
    """Divide the scans into shards. The plan does not depend on the number of cores, so any machine can resume it."""
    refused = source.refused
    scans, tasks = [item for item in source.scans.items() if item[0] not in refused], []
    size = min(math.ceil(len(scans) / _MIN_SHARDS), _MAX_SCANS) or 1
    for number, first in enumerate(range(0, len(scans), size)):
        members = dict(scans[first : first + size])
        files = [_file_state(path) for name in members for path in source.files.get(name, ())]
        stamp = hashlib.sha256(pickle.dumps((first, members)) + to_json(files)).hexdigest()
        tasks.append(ShardTask(folder, f"shard-{number:05d}.tar", first, members, stamp))
    return tasks


def _file_state(path: Path) -> list[tuple[int, int]]:
    """Return the size and the time of change of a file, or of everything in a folder. Pixels are not read."""
    try:
        states = [item.stat() for item in (sorted(path.iterdir()) if path.is_dir() else [path])]
    except OSError:  # The scan's reader will report the file.
        return []
    return [(state.st_size, state.st_mtime_ns) for state in states]


def _finished(tasks: Sequence[ShardTask], folder: str) -> dict[str, Receipt]:
    sizes, stored = storage.listing(folder), storage.listing(f"{folder}/{RECEIPTS}")

    def valid(task: ShardTask) -> Receipt | None:
        try:
            receipt = Receipt(**json.loads(storage.read_file(task.receipt_url)))
            fits = (receipt.stamp, receipt.bytes) == (task.stamp, sizes.get(task.name))
            if fits and not receipt.problems:
                return receipt
        except (TypeError, ValueError):  # The receipt was cut short.
            pass
        storage.remove(task.receipt_url)  # Otherwise it would mark a half-rewritten tar as finished.
        return None

    candidates = [task for task in tasks if f"{task.name}.json" in stored]
    return {receipt.name: receipt for receipt in prefetch(valid, candidates, 16) if receipt}


def _by_source(ids: Iterable[str]) -> dict[str, int]:
    return dict(sorted(Counter(map(source_of, ids)).items()))


def seal(source: Source, folder: str, receipts: Sequence[Receipt], dropped: dict[str, str]) -> None:
    """Write the index, and then the manifest, which marks the set as finished."""
    entries = [entry | {"shard": number} for number, receipt in enumerate(receipts) for entry in receipt.index]
    if not entries:
        raise DataError(f"no scan of {source.name} has a usable frame")
    index, labelled_by = to_json(entries), joined_names(receipt.labelled_by for receipt in receipts)
    manifest = {
        "format": FORMAT,
        "version": VERSION if labelled_by else PLAIN_VERSION,
        "classes": sorted({*source.classes, *(label for receipt in receipts for label in receipt.labels)}),
        "labelled": source.labelled,
        "labelled_by": labelled_by,
        "absent": _by_source([*source.absent, *source.scans.keys() - {entry["id"] for entry in entries}]),
        "description_totals": source.description_totals,
        "label_problems": [problem for receipt in receipts for problem in receipt.label_problems],
        "region_counts": [count for receipt in receipts for count in receipt.region_counts],
        "index_crc32": zlib.crc32(index),
        "shards": [{"name": receipt.name, "bytes": receipt.bytes, "crc32": receipt.crc32} for receipt in receipts],
    }
    for name in storage.listing(folder).keys() - {receipt.name for receipt in receipts}:
        if name.startswith("shard-") and name.endswith(".tar"):  # It is empty, or left from an earlier plan.
            storage.remove(f"{folder}/{name}")
    storage.write_file(f"{folder}/{INDEX}", index)
    storage.write_file(f"{folder}/{DROPPED}", json.dumps(dropped, indent=0).encode())
    manifest["crc32"] = manifest_checksum(manifest)
    storage.write_file(f"{folder}/{MANIFEST}", to_json(manifest))
    for name in (UNFINISHED, RECEIPTS):
        storage.remove(f"{folder}/{name}")
