"""The ten classes, each built from blocks and cylinders that fill its box.

A part's extent is given in shares of the box, from 0 to 1: x runs across, y from front to back, z up.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from typing import Literal, NamedTuple

from numpy.random import Generator

Extent = tuple[float, float]
ALL = (0.0, 1.0)


class Part(NamedTuple):
    x: Extent
    y: Extent
    z: Extent
    material: int  # which of the object's three random materials
    round: bool = False  # an upright cylinder


@dataclass(frozen=True)
class Kind:
    smallest: tuple[float, float, float]  # metres
    largest: tuple[float, float, float]
    build: Callable[[Generator], list[Part]]
    place: Literal["wall", "floor", "top"]  # against a wall, anywhere, or on other furniture
    tilt_chance: float = 0.0
    has_top: bool = False  # other things may stand on it


def _middle(width: float) -> Extent:
    return 0.5 - width / 2, 0.5 + width / 2


def _legs(width: float, height: float) -> list[Part]:
    return [Part(x, y, (0, height), 1) for x, y in product([(0.0, width), (1 - width, 1.0)], repeat=2)]


def _bed(random: Generator) -> list[Part]:
    top = random.uniform(0.5, 0.65)
    frame = [Part(ALL, ALL, (0, top / 2), 1), Part(ALL, (0.95, 1), ALL, 1)]
    pillows = [Part(x, (0.75, 0.93), (top, top + 0.12), 2) for x in ((0.08, 0.46), (0.54, 0.92))]
    return [*frame, Part((0.02, 0.98), (0.02, 0.95), (top / 2, top), 0), *pillows]


def _couch(random: Generator) -> list[Part]:
    arm, height = random.uniform(0.07, 0.13), random.uniform(0.62, 0.8)
    arms = [Part(x, ALL, (0, height), 0) for x in ((0, arm), (1 - arm, 1))]
    cushions = [Part(x, (0, 0.75), (0.32, 0.5), 2) for x in ((arm, 0.49), (0.51, 1 - arm))]
    return [Part(ALL, (0.03, 1), (0, 0.32), 0), Part(ALL, (0.75, 1), ALL, 0), *arms, *cushions]


def _table(random: Generator) -> list[Part]:
    under = random.uniform(0.88, 0.94)
    if random.random() < 0.3:
        stand = [Part(_middle(w), _middle(w), (0, z), 1, round=True) for w, z in ((0.15, under), (0.55, 0.06))]
        return [Part(ALL, ALL, (under, 1), 0, round=True), *stand]
    return [Part(ALL, ALL, (under, 1), 0), *_legs(random.uniform(0.06, 0.1), under)]


def _chair(random: Generator) -> list[Part]:
    seat, back = random.uniform(0.42, 0.5), random.uniform(0.5, 0.7)
    posts = [Part(x, (0.88, 1), (seat, 1), 1) for x in ((0, 0.12), (0.88, 1))]
    return [Part(ALL, ALL, (seat, seat + 0.08), 0), Part(ALL, (0.86, 0.99), (back, 1), 0), *posts, *_legs(0.12, seat)]


def _cabinet(random: Generator) -> list[Part]:
    count = int(random.integers(2, 5))
    parts = [Part(ALL, (0.07, 1), ALL, 0)]
    for low, high in ((drawer / count + 0.03, (drawer + 1) / count - 0.03) for drawer in range(count)):
        handle = ((low + high) / 2 - 0.015, (low + high) / 2 + 0.015)
        parts += [Part((0.04, 0.96), (0.04, 0.07), (low, high), 1), Part(_middle(0.25), (0, 0.04), handle, 2)]
    return parts


def _shelf(random: Generator) -> list[Part]:
    count = int(random.integers(3, 6))
    parts = [Part((0, 0.04), ALL, ALL, 0), Part((0.96, 1), ALL, ALL, 0), Part(ALL, (0.94, 1), ALL, 0)]
    parts += [Part(ALL, ALL, (0.98 * board / count, 0.98 * board / count + 0.02), 0) for board in range(count + 1)]
    for board in range(count):
        left, bottom = random.uniform(0.05, 0.5), 0.98 * board / count + 0.02
        books = (left, left + random.uniform(0.15, 0.45)), (0.2, 0.9), (bottom, bottom + 0.65 / count)
        parts.append(Part(*books, 1 + board % 2))
    return parts


def _lamp(random: Generator) -> list[Part]:
    shade = random.uniform(0.68, 0.8)
    stand = [Part(_middle(w), _middle(w), (0, z), 1, round=True) for w, z in ((0.14, shade), (0.8, 0.04))]
    return [Part(ALL, ALL, (shade, 1), 0, round=True), *stand]


def _bin(random: Generator) -> list[Part]:
    is_round = bool(random.random() < 0.7)
    body = Part(_middle(0.9), _middle(0.9), (0, 0.85), 0, is_round)
    return [body, Part(ALL, ALL, (0.85, 0.94), 1, is_round), Part(_middle(0.25), _middle(0.25), (0.94, 1), 2, True)]


def _monitor(random: Generator) -> list[Part]:
    bottom = random.uniform(0.15, 0.28)
    stand = [Part(_middle(0.45), ALL, (0, 0.05), 1), Part(_middle(0.12), (0.5, 0.7), (0, 0.5), 1)]
    return [Part(ALL, (0.3, 0.5), (bottom, 1), 1), Part(_middle(0.92), (0.28, 0.3), (bottom + 0.05, 0.95), 0), *stand]


def _box(random: Generator) -> list[Part]:
    lid = random.uniform(0.7, 0.85)
    tape = Part(_middle(0.15), ALL, (0.5, 1), 2)
    return [Part(_middle(0.95), _middle(0.95), (0, lid), 0), Part(ALL, _middle(0.99), (lid, 0.99), 1), tape]


FURNITURE = {
    "bed": Kind((1.0, 1.9, 0.8), (1.7, 2.1, 1.1), _bed, "wall"),
    "couch": Kind((1.4, 0.8, 0.75), (2.2, 1.0, 0.95), _couch, "wall"),
    "shelf": Kind((0.7, 0.3, 1.3), (1.3, 0.45, 2.0), _shelf, "wall"),
    "cabinet": Kind((0.6, 0.42, 0.6), (1.4, 0.65, 1.2), _cabinet, "wall", has_top=True),
    "table": Kind((0.8, 0.7, 0.55), (1.6, 1.0, 0.8), _table, "floor", has_top=True),
    "chair": Kind((0.45, 0.45, 0.8), (0.62, 0.62, 1.05), _chair, "floor", tilt_chance=0.15),
    "lamp": Kind((0.38, 0.38, 1.2), (0.55, 0.55, 1.8), _lamp, "floor"),
    "bin": Kind((0.32, 0.32, 0.45), (0.48, 0.48, 0.75), _bin, "floor", tilt_chance=0.15),
    "box": Kind((0.35, 0.3, 0.25), (0.65, 0.5, 0.45), _box, "top", tilt_chance=0.3),
    "monitor": Kind((0.55, 0.2, 0.42), (0.95, 0.3, 0.65), _monitor, "top"),
}
