"""Generated rooms: a benchmark that needs no download. A room is a pure function of its split and number."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from data_shards.rooms import CAMERAS
from data_shards.rooms.cameras import photograph
from data_shards.rooms.descriptions import describe
from data_shards.rooms.furniture import FURNITURE
from data_shards.rooms.plan import furnish
from data_shards.scan import Region, Scan, Source, map_frames

SPLITS = ("train", "val")
FRAMES = 12  # of each room


def _id(split: str, number: int) -> str:
    return f"rooms/{split}/{number:05d}"


def generate_room(split: str, number: int, cameras: Sequence[str] = tuple(CAMERAS)) -> Scan:
    """The room is photographed with one of `cameras`."""
    random = np.random.default_rng([SPLITS.index(split), number])
    room = furnish(random)
    boxes, labels = np.array([item.box for item in room.items]), [item.label for item in room.items]
    frames = photograph(room, FRAMES, random, cameras)
    return Scan(_id(split, number), frames, boxes, labels, descriptions={"vg": describe(room, random)})


def generated_rooms(split: str, count: int, cameras: Sequence[str] = tuple(CAMERAS)) -> Source:
    scans = {_id(split, number): partial(_stated_room, split, number, tuple(cameras)) for number in range(count)}
    return Source(f"rooms/{split}", sorted(FURNITURE), dict(scans))


def _stated_room(split: str, number: int, cameras: Sequence[str]) -> Scan:
    """State that the scan is one room, since finding that out would take a quarter as long as rendering it."""
    scan = generate_room(split, number, cameras)
    frames = map_frames(lambda frame: frame, scan.frames)
    frames.regions = [Region(list(range(FRAMES)), np.eye(4))]
    return replace(scan, frames=frames)
