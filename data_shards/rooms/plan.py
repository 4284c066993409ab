"""Furnishing a room at random, with nothing inside anything else."""

from dataclasses import dataclass, field

import numpy as np
from numpy.random import Generator

from data_shards.geometry.boxes import box_rotations
from data_shards.rooms.furniture import FURNITURE, Part

_ATTEMPTS = 12
_GAP = 0.05  # metres between footprints


@dataclass
class Item:
    label: str
    box: np.ndarray  # (9,), world frame
    parts: list[Part]
    edges: np.ndarray  # (3, 3), whose columns are the box's half edges in the world
    support: str  # what it stands on: the floor, or a class


@dataclass
class Room:
    size: np.ndarray  # (3,), metres; the room is centred on the z axis, with its floor at z = 0
    items: list[Item] = field(default_factory=list)


def furnish(random: Generator) -> Room:
    room = Room(random.uniform((4.0, 4.0, 2.4), (6.0, 6.0, 3.0)))
    standing = [label for label, kind in FURNITURE.items() if kind.place != "top"]
    wanted = [*random.choice([*standing, "chair", "table"], random.integers(5, 10))]
    wanted += [*random.choice(["box", "monitor"], random.integers(1, 4))]
    for label in sorted(map(str, wanted), key=list(FURNITURE).index):  # The largest first.
        for _ in range(_ATTEMPTS):
            item = _propose(label, room, random)
            if item is not None and _fits(item, room):
                room.items.append(item)
                break
    return room


def _propose(label: str, room: Room, random: Generator) -> Item | None:
    kind = FURNITURE[label]
    size, half = random.uniform(kind.smallest, kind.largest), room.size[:2] / 2
    xy, heading, base, under = random.uniform(-half, half), random.uniform(-np.pi, np.pi), 0.0, "floor"
    if kind.place == "wall":
        wall = int(random.integers(4))  # The item's back, +y, faces +y, −x, −y or +x.
        axis, side = 1 - wall % 2, (1, -1, -1, 1)[wall]
        xy[axis] = side * (half[axis] - size[1] / 2 - random.uniform(0.05, 0.3))
        heading = (wall * np.pi / 2 + random.normal(0, 0.06) + np.pi) % (2 * np.pi) - np.pi
    elif kind.place == "top":
        supports = [(item.box, item.label) for item in room.items if FURNITURE[item.label].has_top]
        if supports and (label == "monitor" or random.random() < 0.5):
            support, under = supports[random.integers(len(supports))]
            xy = support[:2] + random.uniform(-0.2, 0.2, 2) * support[3:5].min()
            heading, base = support[6] + random.normal(0, 0.3), support[2] + support[5] / 2
        elif label == "monitor":
            return None
    tilt = random.uniform(-0.7, 0.7, 2) * (random.random() < kind.tilt_chance)
    box = np.array([*xy, 0, *size, heading, *tilt])
    edges = box_rotations(box[None])[0] * size / 2
    box[2] = base + np.abs(edges[2]).sum()  # Its lowest corner rests on the base.
    return Item(label, box, kind.build(random), edges, under)


def _fits(item: Item, room: Room) -> bool:
    inside = np.abs(item.box[:2]) + np.abs(item.edges[:2]).sum(1) <= room.size[:2] / 2
    return bool(inside.all()) and all(_apart(item, other) for other in room.items)


def _apart(first: Item, second: Item) -> bool:
    """Look for a separating direction: up, or along or across either item's heading."""
    headings = np.add.outer([first.box[6], second.box[6]], [0, np.pi / 2]).ravel()
    directions = np.array([[0, 0, 1], *np.stack([np.cos(headings), np.sin(headings), 0 * headings], -1)])
    reach = np.abs(directions @ np.hstack([first.edges, second.edges])).sum(1)
    gaps = np.abs(directions @ (first.box[:3] - second.box[:3])) - reach
    return bool(gaps[0] > -1e-9 or (gaps[1:] > _GAP).any())
