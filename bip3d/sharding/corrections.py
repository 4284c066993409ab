"""The folder in which `bip3d review` keeps people's corrections, with one file for each scan. See docs/formats.md."""

import hashlib
import json
import math
import re
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from bip3d.evaluation.results import Objects
from data_shards.classes import CONTROL
from data_shards.io import storage
from data_shards.io.records import parse_versioned
from data_shards.sources.parsing import parsing

FORMAT, VERSION, SUFFIX = "bip3d-review", 1, ".review.json"
PROPOSED, CHECKED, DELETED = STATES = "proposed", "checked", "deleted"
_MAX_LABEL, _MAX_METRES = 1000, 1e8


@dataclass
class Entry:
    """One box, in the frame of the user's files."""

    id: str
    state: str
    label: str
    box: list[float]
    proposal: dict[str, Any] | None  # the model's own "label", "score" and "box"; None if a person made the box
    edit: str = ""  # names the last change, as "<tab> <number>"

    def __post_init__(self) -> None:
        if self.state not in STATES or (self.state == PROPOSED and not self.proposal):
            raise ValueError(f"a box cannot have the state {self.state!r}")
        if not self.label.strip() or len(self.label) > _MAX_LABEL or CONTROL.search(self.label):
            raise ValueError(f"{self.label[:40]!r} is no class name")
        self.box = [float(number) for number in self.box]
        if len(self.box) != 9 or not all(abs(number) < _MAX_METRES for number in self.box) or min(self.box[3:6]) <= 0:
            raise ValueError("a box should be nine finite numbers, with three positive sizes")
        if self.proposal is not None and not 0 <= self.proposal["score"] <= 1:
            raise ValueError("a score should lie between 0 and 1")

    @property
    def score(self) -> float | None:
        return None if self.proposal is None else self.proposal["score"]


@dataclass
class Corrections:
    scan: str
    labelled_by: str | None  # the model that made the proposals
    source: str  # a digest of the boxes that the review began with
    entries: list[Entry]

    @classmethod
    def begin(cls, scan: str, objects: Objects) -> Self:
        """A box without a score is a person's already."""
        scores = [math.nan] * len(objects.boxes) if objects.scores is None else objects.scores.tolist()
        rows, entries = list(zip(objects.labels, objects.boxes.tolist(), scores, strict=True)), []
        for number, (label, box, score) in enumerate(rows):
            proposal = None if math.isnan(score) else {"label": label, "score": score, "box": box}
            entries.append(Entry(str(number), PROPOSED if proposal else CHECKED, label, box, proposal))
        return cls(scan, objects.labelled_by, hashlib.sha256(json.dumps(rows).encode()).hexdigest(), entries)

    @classmethod
    def read(cls, path: Path) -> Self:
        with parsing(path):
            content = parse_versioned(path.read_bytes(), str(path), FORMAT, VERSION)
            entries = [Entry(**entry) for entry in content["entries"]]
            return cls(str(content["scan"]), content["labelled_by"], content["source"], entries)

    def path_in(self, folder: Path) -> Path:
        readable, digest = re.sub(r"\W+", "-", self.scan, flags=re.ASCII)[-80:], hashlib.sha256(self.scan.encode())
        return folder / f"{readable}-{digest.hexdigest()[:12]}{SUFFIX}"

    def write(self, folder: Path) -> None:
        content = {"format": FORMAT, "version": VERSION} | asdict(self)
        storage.write_file(str(self.path_in(folder)), json.dumps(content).encode())

    def objects(self) -> Objects:
        """Return the labels to train on. A checked box has no score, and a scan of only such boxes is people's."""
        kept = [entry for entry in self.entries if entry.state != DELETED]
        boxes, labels = np.reshape([entry.box for entry in kept], (-1, 9)), [entry.label for entry in kept]
        scores = np.array([entry.score if entry.state == PROPOSED else math.nan for entry in kept], float)
        is_checked = bool(self.entries) and np.isnan(scores).all()
        return Objects(boxes, labels) if is_checked else Objects(boxes, labels, scores, self.labelled_by)
