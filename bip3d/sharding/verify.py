"""`bip3d verify`: checking the bytes, geometry and labels of shards, and drawing a contact sheet."""

import statistics
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import combinations, count
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from bip3d.redaction import without_credentials
from bip3d.sharding.summary import class_lines, contents_table
from bip3d.visualization.overlays import comparison_sheet, draw_truth, to_png
from data_shards.classes import near_twins
from data_shards.errors import DataError, raise_problems
from data_shards.geometry.consistency import LOWEST_AGREEMENT, check_images, depth_agreement
from data_shards.geometry.label_checks import FRAMES, box_agreement, find_label_problems
from data_shards.geometry.levelling import misalignment
from data_shards.geometry.visibility import moved, sample_points
from data_shards.io import storage
from data_shards.io.prefetch import prefetch
from data_shards.io.publishing import publish_file, require_free
from data_shards.scan import Region, Scan, source_of, spread
from data_shards.shards.reader import ShardSet, StoredScan, find_sets

_BLOCK = 8 << 20  # bytes that are read at a time
_THREADS = 8
_SHEET_SCANS, _SHEET_VIEWS, _SHEET_HEIGHT = 3, 5, 256  # scans of each source, views of each scan, and pixels
_LOWEST = {"depth": LOWEST_AGREEMENT, "boxes": 0.65}  # the least agreement that passes
_MEANINGS = {
    "depth": "depth disagrees with poses ({:.0%} of points agree): check the depth unit, and the poses' direction",
    "boxes": "boxes disagree with depth ({:.0%} of those in view hold any): check their frame and unit",
}


@dataclass
class _Findings:
    problems: list[str] = field(default_factory=list)
    agreement: dict[str, float | None] = field(default_factory=dict)
    pictures: list[np.ndarray] = field(default_factory=list)


def verify(url: str, sheet: Path | None, scans: int, quick: bool) -> None:
    """Print what was found, and raise one error that names every problem."""
    if sheet is not None:
        require_free(sheet.parent, [sheet.name])
    sets: list[ShardSet] = []
    problems: list[str] = []
    rows: dict[str, list[np.ndarray]] = {}
    for place in find_sets(url):
        try:
            shards = ShardSet(place)
        except DataError as error:
            problems.append(str(error))
            continue
        print(without_credentials(f"{place}\n{contents_table(shards)}"), flush=True)
        sets.append(shards)
        if quick:
            problems += shards.file_problems().values()
        else:
            checks = tqdm(_check_files(shards), "Checksums", len(shards.shards), unit="shard", mininterval=1, delay=1)
            problems += (damaged := [problem for found in checks for problem in found])
            print(f"Checksums and counts of {len(shards.shards)} shards: {'FAILED' if damaged else 'right'}")
        try:
            print(*class_lines(shards), sep="\n")
        except DataError as error:
            problems.append(str(error))
        problems += [*(shards.label_problems or ()), *_check_geometry(shards, scans, rows)]
        print()
    for line in _across_splits(sets):
        print(line)
    if rows:
        names = (Path("contact-sheet.png" if number == 1 else f"contact-sheet-{number}.png") for number in count(1))
        sheet = sheet or next(name for name in names if not name.exists())
        publish_file(sheet, to_png(comparison_sheet(rows)))
        print(f"Contact sheet: {sheet}")
    raise_problems(list(dict.fromkeys(problems)))
    print("No problem found.")


def _check_files(shards: ShardSet) -> Iterator[list[str]]:
    """Read every byte, and yield each shard's differences from the manifest and the index."""
    scans, known = defaultdict(list), shards.file_problems()
    for number, entry in enumerate(shards.index):
        scans[entry.shard].append(number)

    def check(place: int) -> list[str]:
        url = f"{shards.url}/{shards.shards[place].name}"
        if place in known:
            return [known[place]]
        try:
            if storage.retried(url, _checksum) != shards.shards[place].crc32:
                return [f"{url} is damaged: it fails its checksum"]
            return [problem for number in scans[place] for problem in _check_counts(shards, number)]
        except DataError as error:
            return [str(error)]

    return prefetch(check, range(len(shards.shards)), _THREADS)


def _checksum(fs: Any, path: str) -> int:
    value = 0
    with fs.open(path, "rb", block_size=_BLOCK, cache_type="none") as file:
        while block := file.read(_BLOCK):
            value = zlib.crc32(block, value)
    return value


def _check_counts(shards: ShardSet, number: int) -> list[str]:
    entry, stored = shards.index[number], shards.scan(number)
    texts = Counter({name: len(stored.descriptions(name)) for name in stored.description_spans})
    found = len(stored.frames), len(stored.boxes), len(stored.labels), texts
    if found == (entry.frames, entry.boxes, entry.boxes, Counter(entry.descriptions)):
        return []
    return [f"{stored.shard} holds other numbers of frames, boxes or descriptions for {entry.id} than the index says"]


def _across_splits(sets: list[ShardSet]) -> Iterator[str]:
    """Point out scans that two splits share, and classes that they spell differently. Both distort scores."""
    for first, second in combinations(sets, 2):
        names = " and ".join(shards.url.rpartition("/")[2] for shards in (first, second))
        # Equal names alone mean little: captures are often numbered within each split.
        ours, theirs = ({(entry.id, entry.record.crc32) for entry in shards.index} for shards in (first, second))
        if shared := sorted(name for name, _ in ours & theirs):
            yield f"Note: {names} share {len(shared)} scans, such as {shared[0]}"
        known = {*near_twins(first.classes), *near_twins(second.classes)}
        for pair in near_twins({*first.classes, *second.classes}):
            if pair not in known:
                yield f"Near twins in {names}, perhaps one class: {pair[0]!r} and {pair[1]!r}"


def _check_geometry(shards: ShardSet, scans: int, rows: dict[str, list[np.ndarray]]) -> list[str]:
    """Check up to `scans` scans of each source. Add pictures of a few to `rows`, and of more if they fail."""
    by_source, problems, unreadable = defaultdict(list), [], shards.file_problems()
    for number, entry in enumerate(shards.index):
        if entry.shard not in unreadable:
            by_source[source_of(entry.id)].append(number)
    for source, numbers in by_source.items():
        chosen = [numbers[place] for place in spread(len(numbers), scans)]
        values: dict[str, list[float]] = defaultdict(list)
        shown = 0
        for number, found in zip(chosen, prefetch(lambda number: _examine(shards, number), chosen, 4), strict=True):
            problems += found.problems
            for name, value in found.agreement.items():
                values[name] += [] if value is None else [value]
            if found.pictures and shown < _SHEET_SCANS * (2 if found.problems else 1):
                rows[shards.index[number].id], shown = found.pictures, shown + 1
        parts = [
            f"{text} {statistics.median(values[name]):.0%} (lowest {min(values[name]):.0%})"
            if values[name]
            else f"{text}: cannot tell"
            for name, text in (("depth", "depth agrees with poses"), ("boxes", "boxes with depth"))
        ]
        print(f"Geometry of {len(chosen)} of {len(numbers)} {source} scans: {', '.join(parts)}")
    return problems


def _examine(shards: ShardSet, number: int) -> _Findings:
    try:
        stored = shards.scan(number)
        region = max(stored.regions, key=lambda region: len(region.frames))
        scan = _read_region(stored, region)
    except DataError as error:
        return _Findings([str(error)])
    agreement = {"depth": depth_agreement(scan.frames), "boxes": box_agreement(scan)}
    low = {name: value for name, value in agreement.items() if value is not None and value < _LOWEST[name]}
    if scan.labelled_by:  # A model's boxes may be poor, which is no fault of the shards.
        low.pop("boxes", None)
    pictures = [draw_truth(scan, scan.frames[view], _SHEET_HEIGHT) for view in spread(len(scan.frames), _SHEET_VIEWS)]
    problems = [f"{scan.id}: {_MEANINGS[name].format(value)}" for name, value in low.items()]
    if all(frame.depth is None for frame in scan.frames):
        try:
            check_images(scan.frames, scan.id)
        except DataError as error:
            problems.append(str(error))
    # EmbodiedScan's alignment defines the benchmark, so it is not questioned.
    frames = moved(scan, region.move).frames
    if not problems and not scan.annotated_in_world and (fault := misalignment(frames)):
        problems.append(f"{scan.id} is not levelled: {fault}. Write its shards again")
    if shards.label_problems is None:  # The first release did not check labels while writing.
        problems += find_label_problems(scan, scan.frames)
    return _Findings(problems, agreement, pictures)


def _read_region(stored: StoredScan, region: Region) -> Scan:
    """Read a sample of a region's frames. In a building, keep only its own boxes, since walls hide the others."""
    scan = stored.read([region.frames[place] for place in spread(len(region.frames), FRAMES)])
    points = np.concatenate([sample_points(frame) for frame in scan.frames])
    if len(stored.regions) == 1 or not len(points):
        return scan
    low, high = np.percentile(points @ region.move[:3, :3].T, [2, 98], axis=0)
    centres = scan.boxes[:, :3] @ region.move[:3, :3].T
    own = np.flatnonzero(((centres > low) & (centres < high)).all(1)).tolist()
    frames = [replace(frame, visible=[own.index(box) for box in frame.visible if box in own]) for frame in scan.frames]
    return replace(scan, frames=frames, boxes=scan.boxes[own], labels=[scan.labels[box] for box in own], scores=None)
