"""Write furnished rooms as captures: `python -m benchmarks.furnished OUT --first 100 --count 20`.

A room depends only on its seed. Tune on seeds below 100, and report scores on seeds from 100 to 999.
"""

import argparse
import json
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation
from tqdm import tqdm

from benchmarks.furnished.catalogue import LIBRARIES, PARTS, Model, credits_text, part_of, read_catalogue
from benchmarks.furnished.layout import KINDS, furnished_room
from benchmarks.furnished.render import film
from bip3d.errors import exit_code, require
from data_shards.geometry.boxes import moved_boxes
from data_shards.io.images import encode_color, encode_depth
from data_shards.io.publishing import publish


def write_rooms(
    out: Path, seeds: range, views: int = 24, labelled: bool = True, furniture: Path = LIBRARIES, part: str = "all"
) -> None:
    """Write one capture for each seed into `out`, and the furniture's credit beside them."""
    require(
        len(seeds) > 0 and seeds[0] >= 0 and views > 0, "--count and --views must be at least 1, --first at least 0"
    )
    catalogue = part_of(read_catalogue(furniture), part)
    out.mkdir(parents=True, exist_ok=True)
    (out / "CREDITS.txt").write_text(credits_text(model for some in catalogue.values() for model in some), "utf-8")
    for seed in tqdm(seeds, "Rendering", unit="room", mininterval=1):
        kind = list(KINDS)[seed % len(KINDS)]
        publish(out / f"{seed:04}-{kind}", _capture_files(kind, catalogue, seed, views, labelled))


def _capture_files(
    kind: str, catalogue: dict[str, list[Model]], seed: int, views: int, labelled: bool
) -> Iterator[tuple[str, bytes]]:
    random = np.random.default_rng(seed)
    room = furnished_room(KINDS[kind], catalogue, random)
    move = np.eye(4)  # A real capture's frame has z up at best: its origin and its heading are anywhere.
    move[:3, :3] = Rotation.from_euler("z", random.uniform(-np.pi, np.pi)).as_matrix()
    move[:3, 3] = random.uniform(-3, 3, 3)
    frames, seen = [], set[int]()
    for number, frame in enumerate(film(room, views, random)):
        names = {"color": f"{number:03}.jpg", "depth": f"{number:03}.png"}
        assert frame.depth is not None
        yield names["color"], encode_color(frame.color)
        yield names["depth"], encode_depth(frame.depth)
        frames.append(names | {"camera_to_world": (move @ frame.camera_to_world).round(6).tolist()})
        seen.update(frame.visible)
    cameras = {"intrinsics": frame.intrinsics.tolist(), "depth_intrinsics": frame.depth_intrinsics.tolist()}
    objects = [
        {"label": piece.label, "box": moved_boxes(piece.box[None], move)[0].round(4).tolist(), "model": piece.model.id}
        for number, piece in enumerate(room.pieces)
        if number in seen
    ]
    content = {"depth_scale": frame.depth_scale, **cameras, "frames": frames}
    yield "scan.json", json.dumps(content | ({"objects": objects} if labelled else {})).encode()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="the folder that gets one capture for each room")
    parser.add_argument("--first", type=int, default=100, help="the first room's seed")
    parser.add_argument("--count", type=int, default=20)
    parser.add_argument("--views", type=int, default=24)
    parser.add_argument("--unlabelled", action="store_true", help="leave the true boxes out")
    parser.add_argument("--furniture", type=Path, default=LIBRARIES, help="a folder of Sweet Home 3D's .sh3f files")
    parser.add_argument("--part", choices=PARTS, default="all", help="of the models; seen and unseen share none")
    options = parser.parse_args()
    seeds = range(options.first, options.first + options.count)
    write_rooms(options.out, seeds, options.views, not options.unlabelled, options.furniture, options.part)


if __name__ == "__main__":
    sys.exit(exit_code(main))
