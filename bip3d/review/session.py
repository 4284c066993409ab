"""The scans under review, and the changes that people make to their boxes."""

import shlex
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from bip3d.errors import require
from bip3d.redaction import without_credentials
from bip3d.sharding.conversion import open_sources
from bip3d.sharding.corrections import PROPOSED, SUFFIX, Corrections, Entry
from bip3d.sharding.label_files import full_name, match_labels, read_labels
from bip3d.visualization.scenery import scenery
from data_shards.classes import canonical
from data_shards.geometry.boxes import moved_boxes
from data_shards.geometry.regions import regions_of
from data_shards.geometry.views import choose_views
from data_shards.io import storage
from data_shards.io.ownership import owning
from data_shards.options import Options
from data_shards.scan import Scan
from data_shards.sources.parsing import parsing

MAX_BOXES = 20_000  # in one scan
_VIEWS = 60  # of each room


@dataclass
class ReviewedScan:
    read: Callable[[], Scan]
    corrections: Corrections
    world_to_user: np.ndarray | None = None  # known once the scan has been read

    @property
    def doubts(self) -> list[float]:
        """The scores of the boxes that nobody has checked."""
        return [entry.score or 0 for entry in self.corrections.entries if entry.state == PROPOSED]


class Session:
    """`command` turns the corrections in `folder` into shards. The page has boxes in each scan's levelled world."""

    def __init__(self, scans: list[ReviewedScan], folder: Path, command: str) -> None:
        self.scans, self.folder, self.command = scans, folder, command
        self.revision = time.time_ns() // 1000  # It grows with each change, and differs after a restart.
        self._order = sorted(range(len(scans)), key=lambda number: min(scans[number].doubts, default=2))

    def first(self) -> int:
        """Return the least certain scan that has unchecked boxes."""
        return next((number for number in self._order if self.scans[number].doubts), self._order[0])

    def progress(self) -> dict[str, Any]:
        scans = ((number, self.scans[number]) for number in self._order)
        rows = [(n, scan.corrections.scan, len(scan.doubts), len(scan.corrections.entries)) for n, scan in scans]
        return {"revision": self.revision, "scans": rows}

    def scenery(self, number: int) -> dict[str, Any]:
        """Read a scan, which takes seconds. Its other methods need this to have been called."""
        scan = self.scans[number].read()
        self.scans[number].world_to_user = scan.world_to_user
        regions = [replace(r, frames=choose_views(scan.frames, r.frames, _VIEWS)) for r in regions_of(scan)]
        return scenery(scan, regions)

    def items(self, number: int) -> list[dict[str, Any]]:
        scan = self.scans[number]
        entries = scan.corrections.entries
        return [
            {"id": e.id, "label": e.label, "box": box, "score": e.score, "state": e.state, "edit": e.edit}
            for e, box in zip(entries, _levelled(scan, [entry.box for entry in entries]).tolist(), strict=True)
        ]

    def apply(self, number: int, tab: str, changes: Sequence[dict[str, Any]]) -> list[str]:
        """Store a tab's changes. Return the ids of the boxes that another tab had changed first, which stay so.

        A tab numbers its changes, so that one which arrives twice or late does nothing.
        """
        scan, refused = self.scans[number], []
        entries = {entry.id: entry for entry in scan.corrections.entries}
        with parsing("the change"):
            for change in changes:
                old, sequence = entries.get(name := str(change["id"])[:64]), int(change["sequence"])
                last_tab, _, last = old.edit.rpartition(" ") if old else ("", "", "")
                if old and last_tab != tab and old.edit != change.get("edit"):
                    refused.append(name)
                elif last_tab != tab or int(last) < sequence:
                    entries[name] = _changed(scan, old, change | {"id": name}, f"{tab} {sequence}")
        require(len(entries) <= MAX_BOXES, f"a scan may have up to {MAX_BOXES} boxes")
        if (changed := replace(scan.corrections, entries=list(entries.values()))) != scan.corrections:
            changed.write(self.folder)
            scan.corrections, self.revision = changed, self.revision + 1
        return refused


def _levelled(scan: ReviewedScan, boxes: list[list[float]]) -> np.ndarray:
    assert scan.world_to_user is not None
    return moved_boxes(np.reshape(boxes, (-1, 9)), np.linalg.inv(scan.world_to_user))


def _changed(scan: ReviewedScan, old: Entry | None, change: dict[str, Any], edit: str) -> Entry:
    proposal = old.proposal if old else None
    if change["state"] == PROPOSED and proposal:  # After an undo, it is the model's box again.
        return Entry(change["id"], PROPOSED, proposal["label"], proposal["box"], proposal, edit)
    entry = Entry(change["id"], change["state"], canonical(change["label"]), change["box"], proposal, edit)
    assert scan.world_to_user is not None
    # A box that was only accepted or renamed keeps its numbers exactly.
    if old and np.allclose(_levelled(scan, [old.box])[0], entry.box, rtol=0, atol=1e-9):
        return replace(entry, box=old.box)
    return replace(entry, box=moved_boxes(np.array([entry.box]), scan.world_to_user)[0].tolist())


@contextmanager
def open_session(place: str, predictions: Sequence[Path], out: Path, options: Options) -> Iterator[Session]:
    """Begin a review, or go on with the one in `out`. One process at a time may have it open."""
    out = out.expanduser().absolute()
    strangers = [name for name in storage.listing(str(out)) if not name.endswith(SUFFIX) and name[0] != "."]
    require(not strangers, f"{out} holds {', '.join(strangers[:3])}, so it is no review's folder: give a new one")
    sources = {split: opener() for split, opener in open_sources(place, None, options).items()}
    given, scans, unstored = match_labels(sources, read_labels(predictions)), [], []
    for split, source in sources.items():
        proposed = source.provisional | {scan_id: labels.objects for scan_id, labels in given.get(split, {}).items()}
        for scan_id, objects in proposed.items():
            require(len(objects.boxes) <= MAX_BOXES, f"{scan_id} has over {MAX_BOXES} boxes, too many to review")
            with parsing(f"{place}, scan {scan_id},"):
                scans.append(ReviewedScan(source.scans[scan_id], Corrections.begin(full_name(split, scan_id), objects)))
            if scan_id in given.get(split, {}):  # The folder then holds all that `shard` needs.
                unstored.append(scans[-1])
    require(bool(scans), f"{place} has no model's boxes to review: give those that `predict` found with --predictions")

    with owning(str(out)):
        by_name = {scan.corrections.scan: scan for scan in scans}
        for path in out.glob(f"*{SUFFIX}"):
            scan = by_name.get((stored := Corrections.read(path)).scan)
            fits = scan is not None and scan.corrections.source == stored.source
            require(fits, f"{path} corrects other boxes of {stored.scan} than those given now: choose another --out")
            by_name[stored.scan].corrections = stored
        for scan in (scan for scan in unstored if not scan.corrections.path_in(out).exists()):
            scan.corrections.write(out)
        words = without_credentials(storage.absolute(place)), "reviewed", "--labels", str(out)
        yield Session(
            scans,
            out,
            f"bip3d shard {shlex.join(words)}" + "  # and the same camera options" * options.describes_camera,
        )
