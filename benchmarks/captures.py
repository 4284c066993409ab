"""Generated rooms as users' captures: y-up, and far from the origin.

`formats MODEL` counts what the model finds in each capture format, at the default settings.
`new-classes FOLDER` writes labelled captures with two classes that the demo has never seen, for fine-tuning.
`rugs FOLDER` writes ones with rugs instead, and `find-rugs MODEL` counts those that a model finds in the same rooms.
"""

import argparse
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np

import bip3d
from benchmarks.capture_files import WRITERS, elsewhere, scan_json
from bip3d.geometry.iou import box_iou
from bip3d.inference.prompts import Detection
from data_shards.rooms.furniture import ALL, FURNITURE, Kind, Part
from data_shards.rooms.generate import generate_room
from data_shards.scan import Scan

ROOMS = 20
NEW_CLASSES = {
    "fridge": Kind(
        (0.6, 0.6, 1.6),
        (0.8, 0.7, 1.9),
        lambda _: [Part(ALL, (0.08, 1), ALL, 0), *(Part(ALL, (0, 0.08), z, 1) for z in ((0, 0.6), (0.63, 1)))],
        "wall",
    ),
    "round table": Kind(
        (0.9, 0.9, 0.35),
        (1.2, 1.2, 0.45),
        lambda _: [Part(ALL, ALL, (0.75, 1), 0, True), Part((0.3, 0.7), (0.3, 0.7), (0, 0.75), 1, True)],
        "floor",
    ),
}
RUGS = {"rug": Kind((0.8, 0.6, 0.02), (1.6, 1.0, 0.02), lambda _: [Part(ALL, ALL, ALL, 0)], "floor")}


def hits(found: Sequence[Detection], room: Scan) -> int:
    """Count the objects that a box of their class overlaps by more than 0.25."""
    overlaps = box_iou(np.reshape([item.box for item in found], (-1, 9)), room.boxes) > 0.25
    return int((overlaps & np.equal.outer(np.array([item.label for item in found], str), room.labels)).any(0).sum())


def formats(folder: str) -> None:
    model, totals = bip3d.load(folder), dict[str, Counter]()
    for number in range(ROOMS):
        room = generate_room("val", number)
        cases = {"as generated": (room, room)}
        with tempfile.TemporaryDirectory() as scratch:
            for write in WRITERS:
                options = write(far := elsewhere(room), place := Path(scratch, write.__name__))
                cases[write.__name__] = bip3d.read_capture(place, **options), far
            for name, (scan, truth) in cases.items():
                found = model.detect(scan)
                totals.setdefault(name, Counter()).update(
                    hits=hits(found, truth), boxes=len(found), true=len(room.boxes)
                )
    for name, total in totals.items():
        print(f"{name:14}found {total['hits']} of {total['true']} objects, with {total['boxes']} boxes")


def rooms_with(kinds: dict[str, Kind], split: str) -> Iterator[Scan]:
    FURNITURE.update(kinds)
    rooms = (generate_room(split, number) for number in range(10_000, 20_000))
    return islice((room for room in rooms if kinds.keys() <= {*room.labels}), ROOMS)


def write_captures(kinds: dict[str, Kind], folder: str) -> None:
    for split in ("train", "val"):
        for number, room in enumerate(rooms_with(kinds, split)):
            scan_json(elsewhere(room), Path(folder, split, f"room{number}"), labelled=True)


def find_rugs(folder: str) -> None:
    """Compare footprints, since on a 2 cm rug a centimetre of error in height would decide the overlap."""

    def raised(boxes: np.ndarray) -> np.ndarray:
        return boxes + np.eye(9)[5] * (0.5 - boxes[..., 5:6])

    model, total = bip3d.load(folder), Counter[str]()
    for room in rooms_with(RUGS, "val"):
        found = [replace(item, box=raised(item.box)) for item in model.detect(room) if item.label == "rug"]
        total.update(
            hits=hits(found, replace(room, boxes=raised(room.boxes))), boxes=len(found), true=room.labels.count("rug")
        )
    print(f"found {total['hits']} of {total['true']} rugs, with {total['boxes']} boxes")


def main() -> None:
    writers = {"new-classes": partial(write_captures, NEW_CLASSES), "rugs": partial(write_captures, RUGS)}
    commands: dict[str, Callable[[str], None]] = {"formats": formats, "find-rugs": find_rugs, **writers}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=commands)
    parser.add_argument("folder")
    options = parser.parse_args()
    commands[options.what](options.folder)


if __name__ == "__main__":
    main()
