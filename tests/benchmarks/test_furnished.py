import json
from itertools import combinations

import numpy as np
import pytest

import bip3d
from bip3d.errors import Bip3dError
from bip3d.studies.definition import load_study
from data_shards.geometry.boxes import points_in_boxes
from tests.helpers import REPOSITORY

pytest.importorskip("trimesh")
pytest.importorskip("embreex")

from benchmarks.furnished.__main__ import write_rooms
from benchmarks.furnished.catalogue import CLASSES, LIBRARIES, part_of, read_catalogue
from benchmarks.furnished.layout import KINDS

needs_furniture = pytest.mark.skipif(not LIBRARIES.is_dir(), reason="Debian's sweethome3d-furniture is not installed")


def test_every_class_stands_in_some_kind_of_room():
    used = {label for kind in KINDS.values() for label in (*kind.at_walls, *kind.on_floor, *kind.on_furniture)}
    assert (used, len(used)) == (CLASSES.keys(), 25)


def test_missing_furniture_names_its_package(tmp_path):
    with pytest.raises(Bip3dError, match="apt-get install sweethome3d-furniture"):
        read_catalogue(tmp_path)


def test_seen_and_unseen_furniture_share_every_class_and_no_model():
    catalogue = {"one": [0], "two": [1, 2], "many": [*range(3, 10)]}
    assert part_of(catalogue, "seen") == {"two": [1], "many": [3, 5, 6, 8, 9]}
    assert part_of(catalogue, "unseen") == {"two": [2], "many": [4, 7]}
    assert part_of(catalogue, "all") == catalogue


def test_the_study_varies_the_model_and_nothing_that_it_is_shown(monkeypatch):
    monkeypatch.setenv("BIP3D_DATA", "shards")
    runs = load_study(str(REPOSITORY / "benchmarks/furnished/central_claim.yaml")).runs.values()
    assert len({(repr(run.model), run.seed) for run in runs}) == len(runs) == 10
    assert len({repr((run.data, run.camera, run.train)) for run in runs}) == 1


@needs_furniture
def test_a_room_follows_from_its_seed_and_its_boxes_hold_what_the_depth_shows(tmp_path):
    for name, labelled in (("first", True), ("again", False)):
        write_rooms(tmp_path / name, range(2, 3), views=8, labelled=labelled)
    first, again = (tmp_path / name / "0002-kitchen" for name in ("first", "again"))
    assert [path.name for path in first.iterdir() if path.read_bytes() != (again / path.name).read_bytes()] == [
        "scan.json"
    ]
    assert "objects" not in json.loads((again / "scan.json").read_text())
    objects = json.loads((first / "scan.json").read_text())["objects"]
    assert all(f"{item['model']}, by " in (tmp_path / "first/CREDITS.txt").read_text("utf-8") for item in objects)

    scan = bip3d.read_capture(first)
    points = np.vstack([frame.points(1) for frame in scan.frames])
    assert len(scan.boxes) >= 8
    assert points_in_boxes(points, scan.boxes, margin=0.02).min() >= 20
    assert (scan.boxes[:, 2] - scan.boxes[:, 5] / 2).min() == pytest.approx(0, abs=0.03)
    for one, other in combinations(scan.boxes, 2):
        assert points_in_boxes(one[None, :3], other[None], margin=0) == 0
