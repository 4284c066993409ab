"""Arranges furniture in a room: first along the walls, then on the open floor, and last on top of other furniture."""

from dataclasses import dataclass, field

import cv2
import numpy as np
from numpy.random import Generator

from benchmarks.furnished.catalogue import Model, load_mesh
from data_shards.geometry.boxes import box_rotations

_TRIES = 40
_SUPPORTS = ("cabinet", "desk", "nightstand", "table")


@dataclass
class Kind:
    """The classes that a kind of room holds, by where they stand."""

    area: float  # square metres, on average
    at_walls: tuple[str, ...]
    on_floor: tuple[str, ...]
    on_furniture: tuple[str, ...]


KINDS = {
    "bathroom": Kind(
        14, ("bathtub", "toilet", "washing machine", "cabinet", "trash can", "plant"), ("stool",), ("vase", "bottle")
    ),
    "bedroom": Kind(
        22,
        ("bed", "wardrobe", "desk", "nightstand", "nightstand", "plant"),
        ("chair", "backpack"),
        ("laptop", "lamp", "mug"),
    ),
    "kitchen": Kind(
        21,
        ("refrigerator", "stove", "cabinet", "cabinet", "trash can"),
        ("table", "chair", "chair", "stool"),
        ("microwave", "bottle", "mug"),
    ),
    "living-room": Kind(
        24,
        ("sofa", "sofa", "bookcase", "cabinet", "plant"),
        ("table", "chair"),
        ("television", "lamp", "vase", "bottle"),
    ),
    "office": Kind(
        22,
        ("desk", "desk", "bookcase", "cabinet", "plant", "trash can"),
        ("chair", "chair", "backpack"),
        ("television", "laptop", "lamp", "mug"),
    ),
}


@dataclass
class Piece:
    label: str
    model: Model
    box: np.ndarray  # (9,), in the room's frame, whose origin is the middle of the floor

    @property
    def rotation(self) -> np.ndarray:
        return box_rotations(self.box[None])[0]

    @property
    def footprint(self) -> tuple:
        """The box seen from above, as one of OpenCV's rotated rectangles."""
        return tuple(self.box[:2]), tuple(self.box[3:5]), np.degrees(self.box[6])

    def triangles(self) -> np.ndarray:
        return load_mesh(self.model).triangles @ self.rotation.T + self.box[:3]


@dataclass
class Room:
    size: np.ndarray  # width, depth and height, in metres
    pieces: list[Piece] = field(default_factory=list)

    def has_space_for(self, piece: Piece) -> bool:
        bottom, top = piece.box[2] - piece.box[5] / 2, piece.box[2] + piece.box[5] / 2
        level = (other for other in self.pieces if other.box[2] + other.box[5] / 2 > bottom + 1e-6)
        return bool(
            top < self.size[2]
            and (np.abs(cv2.boxPoints(piece.footprint)) < self.size[:2] / 2).all()
            and not any(cv2.rotatedRectangleIntersection(piece.footprint, other.footprint)[0] for other in level)
        )


Place = tuple[np.ndarray, float]  # the middle of a piece's underside, and its yaw


def furnished_room(kind: Kind, catalogue: dict[str, list[Model]], random: Generator) -> Room:
    """A piece for which no place is found is left out."""
    side, stretch = np.sqrt(kind.area * random.uniform(0.85, 1.15)), random.uniform(1, 1.15)
    room = Room(np.array([side * stretch, side / stretch, random.uniform(2.5, 2.9)]))
    for labels, choose in ((kind.at_walls, _at_wall), (kind.on_floor, _on_floor), (kind.on_furniture, _on_furniture)):
        for label in filter(catalogue.__contains__, labels):
            for _ in range(_TRIES):
                model = catalogue[label][random.integers(len(catalogue[label]))]
                if (place := choose(room, label, np.array(model.size), random)) is None:
                    continue
                centre, yaw = place[0] + (0, 0, model.size[2] / 2), (place[1] + np.pi) % (2 * np.pi) - np.pi
                if room.has_space_for(piece := Piece(label, model, np.array([*centre, *model.size, yaw, 0, 0]))):
                    room.pieces.append(piece)
                    break
    return room


def _at_wall(room: Room, label: str, size: np.ndarray, random: Generator) -> Place | None:
    wall = int(random.integers(4))
    yaw, (length, distance) = wall * np.pi / 2, np.roll(room.size[:2], wall) / 2
    along, back = np.array([np.cos(yaw), np.sin(yaw), 0]), np.array([-np.sin(yaw), np.cos(yaw), 0])
    gap = random.uniform(0.02, 0.12)
    return random.uniform(-1, 1) * (length - size[0] / 2) * along + (distance - size[1] / 2 - gap) * back, yaw


def _on_floor(room: Room, label: str, size: np.ndarray, random: Generator) -> Place | None:
    tables = [piece for piece in room.pieces if piece.label in ("desk", "table")]
    if label != "chair" or not tables:
        return np.append(random.uniform(-0.5, 0.5, 2) * room.size[:2], 0), random.uniform(-np.pi, np.pi)
    table = tables[random.integers(len(tables))]
    side = -1 if table.label == "desk" else random.choice((-1, 1))
    away = (table.box[4] + size[1]) / 2 + random.uniform(0.05, 0.35)
    offset = table.rotation @ (random.uniform(-0.35, 0.35) * table.box[3], side * away, -table.box[2])
    return table.box[:3] + offset, table.box[6] + np.pi * (side < 0) + random.normal(0, 0.3)


def _on_furniture(room: Room, label: str, size: np.ndarray, random: Generator) -> Place | None:
    supports = [piece for piece in room.pieces if piece.label in _SUPPORTS and piece.box[5] < 1.2]
    if not supports:
        return None
    support = supports[random.integers(len(supports))]
    spot = random.uniform(-0.45, 0.45, 2) * np.maximum(support.box[3:5] - size[:2], 0)
    corners = spot + 0.3 * size[:2] * [(1, 1), (1, -1), (-1, 1), (-1, -1)]
    if not _is_on_top(support.model, corners):
        return None
    offset = support.rotation @ (*spot, support.box[5] / 2)
    return support.box[:3] + offset, support.box[6] + random.normal(0, 0.25)


def _is_on_top(model: Model, points: np.ndarray) -> bool:
    """Whether the model's surface lies within 2 cm of its box's top, at all these (n, 2) points of its own frame."""
    triangles = load_mesh(model).triangles
    top = triangles[triangles[..., 2].min(1) > model.size[2] / 2 - 0.02, :, :2]
    edges, to_points = np.roll(top, -1, 1) - top, points[:, None, None] - top
    sides = edges[..., 0] * to_points[..., 1] - edges[..., 1] * to_points[..., 0]  # (points, triangles, 3)
    return bool(((sides > 0).all(-1) | (sides < 0).all(-1)).any(-1).all())
