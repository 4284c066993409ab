"""Generated rooms: a benchmark that needs no download. A room is a pure function of its split and number."""

from functools import partial

import numpy as np

from data_shards.rooms.cameras import photograph
from data_shards.rooms.furniture import FURNITURE
from data_shards.rooms.plan import furnish
from data_shards.scan import Scan, Source

SPLITS = ("train", "val")
FRAMES = 12  # of each room


def generate_room(split: str, number: int) -> Scan:
    random = np.random.default_rng([SPLITS.index(split), number])
    room = furnish(random)
    boxes, labels = np.array([item.box for item in room.items]), [item.label for item in room.items]
    return Scan(f"rooms/{split}/{number:05d}", photograph(room, FRAMES, random), boxes, labels)


def generated_rooms(split: str, count: int) -> Source:
    return Source(sorted(FURNITURE), [partial(generate_room, split, number) for number in range(count)])
