"""Sentences about a room's objects. Each is true of exactly one object, by a clear margin."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np
from numpy.random import Generator

from data_shards.rooms.furniture import FURNITURE
from data_shards.rooms.plan import Item, Room
from data_shards.scan import Description

MARGIN = 0.5  # metres, by which every other object of the class fails a relation
_CORRIDOR = 0.6  # metres to either side of the line between two objects
_OF_A_KIND = 2  # sentences at most, for one object and one relation

# {0} is the target's class, and the others are the anchors'.
_WORDINGS = {
    "only": ("the {0}", "find the {0}", "select the {0} in this room"),
    "nearest": ("the {0} nearest to the {1}", "find the {0} that is closest to the {1}"),
    "farthest": ("the {0} farthest from the {1}", "find the {0} that is farthest away from the {1}"),
    "between": ("the {0} between the {1} and the {2}", "find the {0} that stands between the {1} and the {2}"),
    "on": ("the {0} on the {1}", "find the {0} that is on top of the {1}"),
    "left": ("the {0} left of the {1} when facing it", "facing the {1}, find the {0} to the left of it"),
    "right": ("the {0} right of the {1} when facing it", "facing the {1}, find the {0} to the right of it"),
}

_Fact = tuple[int, str, tuple[str, ...]]  # a position among the objects of a class, a relation, and its anchors


def describe(room: Room, random: Generator) -> list[Description]:
    labels = [item.label for item in room.items]
    anchors = [item for item in room.items if labels.count(item.label) == 1]
    descriptions: list[Description] = []
    for label in dict.fromkeys(labels):
        numbers = [number for number, other in enumerate(labels) if other == label]
        peers = [room.items[number] for number in numbers]
        facts: list[_Fact] = [(0, "only", ())] if len(peers) == 1 else list(_facts(peers, anchors))
        used: list[tuple[int, str]] = []
        for peer, relation, names in (facts[i] for i in random.permutation(len(facts))):
            if used.count((peer, relation)) < _OF_A_KIND:
                used.append((peer, relation))
                wording = _WORDINGS[relation][random.integers(len(_WORDINGS[relation]))]
                start = len(wording.partition("{0}")[0].format(label, *names))
                text, spans = wording.format(label, *names), [[[start, start + len(label)]]]
                descriptions.append(
                    Description(text, len(descriptions), [numbers[peer]], [label], spans, len(peers) - 1)
                )
    return descriptions


def _facts(peers: Sequence[Item], anchors: Sequence[Item]) -> Iterator[_Fact]:
    """Yield the relations that single out one of `peers`. Distances are between centres, on the floor plan."""
    places = np.array([peer.box[:2] for peer in peers])

    def single(holds: np.ndarray, fails: np.ndarray, relation: str, *names: str) -> Iterator[_Fact]:
        if holds.sum() == 1 and (holds | fails).all():
            yield int(holds.argmax()), relation, names

    for anchor in anchors:
        offsets = places - anchor.box[:2]
        distances = np.linalg.norm(offsets, axis=1)
        for relation, gaps in (("nearest", distances - distances.min()), ("farthest", distances.max() - distances)):
            yield from single(gaps == 0, gaps > MARGIN, relation, anchor.label)
        if FURNITURE[anchor.label].place == "wall":  # Seen from its front, its x axis points right.
            across = offsets @ [np.cos(anchor.box[6]), np.sin(anchor.box[6])]
            for relation, side in (("left", -across), ("right", across)):
                yield from single(side > MARGIN, side < 0, relation, anchor.label)

    for first, second in combinations(anchors, 2):
        line, offsets = second.box[:2] - first.box[:2], places - first.box[:2]
        length = float(np.linalg.norm(line))
        if length > 2 * MARGIN:
            along, aside = offsets @ line / length, np.abs(offsets @ [line[1], -line[0]]) / length
            inside = np.minimum(along, length - along)
            holds, fails = (inside > MARGIN) & (aside < _CORRIDOR), (inside < 0) | (aside > _CORRIDOR + MARGIN)
            yield from single(holds, fails, "between", first.label, second.label)

    supports = np.array([peer.support for peer in peers])
    for support in dict.fromkeys(supports.tolist()):
        yield from single(supports == support, supports != support, "on", support)
