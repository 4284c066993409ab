"""Score a building against its rooms taken one by one: `python -m benchmarks.buildings [--model M] [ROOMS...]`.

The rooms are labelled captures, or else generated ones. They are laid out wall to wall, over several storeys.
"""

import argparse
import resource
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

import bip3d
from bip3d.evaluation.detection import score_detections
from bip3d.evaluation.results import Objects
from bip3d.inference.model import Model
from data_shards.geometry.visibility import moved, sample_points
from data_shards.rooms.generate import generate_room
from data_shards.scan import LazyFrames, Scan, poses_of

_WALL, _STOREY = 0.12, 3.2  # metres


def building(rooms: Sequence[Scan], storeys: int = 1, repeats: int = 1) -> Scan:
    """Lay levelled rooms out in rows. Each frame appears `repeats` times, as in a video of a slow walk."""
    per_storey = -(-len(rooms) // storeys)
    across, placed, corner, row_depth = int(np.ceil(np.sqrt(per_storey))), [], np.zeros(3), 0.0
    for number, room in enumerate(rooms):
        points = np.vstack([sample_points(frame) for frame in room.frames])
        low, high = np.percentile(points[:, :2], [0.5, 99.5], axis=0)
        if number % per_storey == 0:
            corner, row_depth = np.array([0, 0, _STOREY * (number // per_storey)]), 0.0
        elif number % per_storey % across == 0:
            corner, row_depth = np.array([0, corner[1] + row_depth + _WALL, corner[2]]), 0.0
        move = np.eye(4)
        move[:3, 3] = corner - (*low, 0)
        placed.append(moved(room, move))
        corner[0] += high[0] - low[0] + _WALL
        row_depth = max(row_depth, high[1] - low[1])

    def read(room: Scan, number: int) -> object:
        return replace(room.frames[number], visible=())

    readers = [partial(read, room, n) for room in placed for n in range(len(room.frames)) for _ in range(repeats)]
    poses = np.concatenate([poses_of(room.frames) for room in placed]).repeat(repeats, 0)
    boxes, labels = np.vstack([room.boxes for room in placed]), [label for room in placed for label in room.labels]
    return Scan("building", LazyFrames(readers, poses), boxes, labels)  # type: ignore[arg-type]


def average_precision(model: Model, scans: Sequence[Scan], classes: Sequence[str]) -> tuple[float, float]:
    """Return AP at IoU 0.25 and 0.50 of `model.detect`, with no threshold."""
    found, truth = {}, {}
    for scan in (replace(scan, source_to_world=np.eye(4)) for scan in scans):
        items = model.detect(scan, classes, threshold=0)
        boxes, scores = np.reshape([item.box for item in items], (-1, 9)), np.array([item.score for item in items])
        found[scan.id] = Objects(boxes, [item.label for item in items], scores)
        truth[scan.id] = Objects(scan.boxes, scan.labels)
    table = score_detections(found, truth)
    return table["0.25"]["overall"], table["0.50"]["overall"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rooms", nargs="*", help="labelled captures; default: 16 generated rooms")
    parser.add_argument("--model", help="default: the lifted 2D detector")
    parser.add_argument("--storeys", type=int, default=2)
    parser.add_argument("--frames", type=int, default=10_000, help="frames are repeated up to about this number")
    options = parser.parse_args()
    rooms = [bip3d.read_capture(path) for path in options.rooms] or [generate_room("val", n) for n in range(16)]
    model, classes = bip3d.load(options.model), sorted({label for room in rooms for label in room.labels})
    whole = building(rooms, options.storeys, max(options.frames // sum(len(room.frames) for room in rooms), 1))
    for name, scans in (
        (f"{len(rooms)} rooms, one by one", rooms),
        (f"One building of {len(whole.frames)} frames", [whole]),
    ):
        began = time.perf_counter()
        loose, strict = average_precision(model, scans, classes)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
        print(f"{name}: AP {loose:.3f} / {strict:.3f} in {time.perf_counter() - began:.0f} s, peak {peak:.1f} GB")


if __name__ == "__main__":
    main()
