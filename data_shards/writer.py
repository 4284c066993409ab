"""Writes a source as a set of shards: plans them, skips those that an earlier try finished, and seals the set."""

import hashlib
import json
import math
import os
import pickle
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

from tqdm import tqdm

from data_shards import layout, storage
from data_shards.ahead import ahead
from data_shards.errors import DataError, raise_problems
from data_shards.scan import Source, source_of
from data_shards.tars import RECEIPTS, Receipt, ShardTask, write_shard

Runner = Callable[[Sequence[ShardTask]], Iterable[Receipt]]  # calls `write_shard` on each, in any order

_MAX_SCANS = 16  # in a shard: about 0.7 GB of ScanNet
_MIN_SHARDS = 32  # where there are that many scans, so that small sets are written in parallel too
_MAX_THREADS = 16  # beyond this, Python's lock is the limit


def on_threads(tasks: Sequence[ShardTask]) -> Iterator[Receipt]:
    cores = min(os.cpu_count() or 1, _MAX_THREADS)
    return ahead(write_shard, [replace(task, threads=math.ceil(cores / len(tasks))) for task in tasks], cores)


def write_shards(
    source: Source, url: str, run: Runner = on_threads, skip_damaged: bool = False, description: str = "Sharding"
) -> dict[str, str]:
    """Write to a new folder, or go on in one that the same source left unfinished. Return what was dropped, and why."""
    folder = storage.absolute(url)
    if not source.scans:
        absent = [f"{count} scans of {name} are absent" for name, count in _by_source(source.absent).items()]
        reasons = [*source.problems, *absent, *islice(map(": ".join, source.dropped.items()), 5)]
        raise DataError("\n".join([f"{source.name} has no scans to write", *reasons]))
    _claim(folder, source.name)
    tasks = _plan(source, folder)
    receipts = _finished(tasks, folder)
    sizes = {task.name: len(task.scans) for task in tasks}
    done = sum(sizes[name] for name in receipts)
    with tqdm(desc=description, total=len(source.scans), initial=done, unit="scan", mininterval=1) as bar:
        if done:
            bar.write(f"Resuming: {done} scans were written before")
        for receipt in run([task for task in tasks if task.name not in receipts]):
            receipts[receipt.name] = receipt
            bar.update(sizes[receipt.name])

    ordered = [receipts[task.name] for task in tasks]
    problems = list(dict.fromkeys(source.problems + [problem for receipt in ordered for problem in receipt.problems]))
    if not skip_damaged or not any(receipt.index for receipt in ordered):
        advice = (
            f"{url} is unfinished. Run this again once they are repaired, or with --skip-damaged to leave them out."
        )
        raise_problems(problems, advice)
    dropped = dict.fromkeys(source.absent, "its files are absent") | source.dropped | dict.fromkeys(problems, "damaged")
    dropped |= {name: why for receipt in ordered for name, why in receipt.dropped.items()}
    seal(source, folder, [receipt for receipt in ordered if receipt.index], dropped)
    return dropped


def is_finished(url: str) -> bool:
    names = storage.listing(storage.absolute(url))
    return layout.MANIFEST in names and layout.UNFINISHED not in names


def _claim(folder: str, name: str) -> None:
    names, marker = storage.listing(folder), f"{folder}/{layout.UNFINISHED}"
    if set(names) <= {layout.UNFINISHED}:
        storage.make_folder(folder)
        storage.write_file(marker, layout.to_json({"source": name}))
    elif layout.UNFINISHED not in names:
        raise DataError(f"{folder} already exists and is not empty; choose another place, or remove it")
    elif storage.read_file(marker) != layout.to_json({"source": name}):
        raise DataError(f"{folder} holds unfinished shards of another source; choose another place, or remove it")
    storage.remove(f"{folder}/{layout.MANIFEST}")  # A kill may have cut it.
    storage.make_folder(f"{folder}/{RECEIPTS}")


def _plan(source: Source, folder: str) -> list[ShardTask]:
    """The plan does not depend on the machine, so that any other can go on with it."""
    scans, tasks = list(source.scans.items()), []
    size = min(math.ceil(len(scans) / _MIN_SHARDS), _MAX_SCANS)
    for number, first in enumerate(range(0, len(scans), size)):
        share = dict(scans[first : first + size])
        stamp = hashlib.sha256(pickle.dumps((first, share))).hexdigest()
        tasks.append(ShardTask(folder, f"shard-{number:05d}.tar", first, share, stamp))
    return tasks


def _finished(tasks: Sequence[ShardTask], folder: str) -> dict[str, Receipt]:
    sizes, stored = storage.listing(folder), storage.listing(f"{folder}/{RECEIPTS}")

    def valid(task: ShardTask) -> Receipt | None:
        try:
            receipt = Receipt(**json.loads(storage.read_file(task.receipt_url)))
            fits = (receipt.stamp, receipt.bytes) == (task.stamp, sizes.get(task.name))
            if fits and not receipt.problems:
                return receipt
        except (TypeError, ValueError):  # A kill cut it.
            pass
        storage.remove(task.receipt_url)  # It must not vouch for a tar that is being written again.
        return None

    candidates = [task for task in tasks if f"{task.name}.json" in stored]
    return {receipt.name: receipt for receipt in ahead(valid, candidates, 16) if receipt}


def _by_source(ids: Iterable[str]) -> dict[str, int]:
    return dict(sorted(Counter(map(source_of, ids)).items()))


def seal(source: Source, folder: str, receipts: Sequence[Receipt], dropped: dict[str, str]) -> None:
    """Write the index, and then the manifest that makes the set whole."""
    entries = [entry | {"shard": number} for number, receipt in enumerate(receipts) for entry in receipt.index]
    if not entries:
        raise DataError(f"no scan of {source.name} has a usable frame")
    index = layout.to_json(entries)
    manifest = {
        "format": layout.FORMAT,
        "version": layout.VERSION,
        "classes": sorted({*source.classes, *(label for receipt in receipts for label in receipt.labels)}),
        "labelled": source.labelled,
        "absent": _by_source([*source.absent, *source.scans.keys() - {entry["id"] for entry in entries}]),
        "description_totals": source.description_totals,
        "index_crc32": zlib.crc32(index),
        "shards": [{"name": receipt.name, "bytes": receipt.bytes, "crc32": receipt.crc32} for receipt in receipts],
    }
    for name in storage.listing(folder).keys() - {receipt.name for receipt in receipts}:
        if name.startswith("shard-") and name.endswith(".tar"):  # Empty, or of an earlier plan.
            storage.remove(f"{folder}/{name}")
    storage.write_file(f"{folder}/{layout.INDEX}", index)
    storage.write_file(f"{folder}/{layout.DROPPED}", json.dumps(dropped, indent=0).encode())
    manifest["crc32"] = layout.manifest_checksum(manifest)
    storage.write_file(f"{folder}/{layout.MANIFEST}", layout.to_json(manifest))
    for name in (layout.UNFINISHED, RECEIPTS):
        storage.remove(f"{folder}/{name}")
