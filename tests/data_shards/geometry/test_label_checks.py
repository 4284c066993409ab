"""Wrong labels are named by scan and object, and correct ones pass."""

import json
import re
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from benchmarks.buildings import building
from benchmarks.capture_files import elsewhere, scan_json
from data_shards.geometry.boxes import box_rotations, moved_boxes
from data_shards.geometry.label_checks import find_label_problems
from data_shards.rooms.generate import generate_room
from data_shards.scan import Frame, Scan, pinhole
from tests.helpers import read_all

FAULTS = {
    "degrees": (lambda box: box * np.repeat([1, 180 / np.pi], [6, 3]), "degrees"),
    "centimetres": (lambda box: box * np.repeat([1, 100, 1], 3), "sizes are in metres"),
    "kilometres": (lambda box: box * np.repeat([1, 0.001, 1], 3), "sizes are in metres"),
    "yaw last": (lambda box: box[..., [0, 1, 2, 3, 4, 5, 8, 7, 6]], "the yaw is the first"),
    "yaw second": (lambda box: box[..., [0, 1, 2, 3, 4, 5, 7, 6, 8]], "the yaw is the first"),
    "far away": (lambda box: box + 30 * np.eye(9)[0], "outside the scan"),
    "under the floor": (lambda box: box - 2.5 * np.eye(9)[2], "under the floor"),
}


@pytest.fixture(scope="module")
def turned(room):
    """The room in a z-up world that is not aligned with its walls, as a user's is."""
    move = np.eye(4)
    move[:3, :3], move[:3, 3] = Rotation.from_euler("z", 0.7).as_matrix(), [4, -2, 1]
    return elsewhere(room, move)


@pytest.fixture
def check(cli, tmp_path):
    """Shard and verify a scan or a folder. Return the output of both, and the errors of `verify`."""

    def run(source):
        if isinstance(source, Scan):
            scan_json(source, tmp_path / "den", labelled=True)
        code, written, errors = cli("shard", tmp_path / "den" if isinstance(source, Scan) else source, tmp_path / "out")
        assert code == 0, errors
        code, output, errors = cli("verify", tmp_path / "out", "--sheet", tmp_path / "sheet.png")
        assert (code == 0) == ("No problem found" in output)
        return written, output, errors if code else ""

    return run


@pytest.mark.parametrize("fault", FAULTS)
def test_one_wrong_box_is_named_and_no_other(turned, check, fault):
    (change, message), boxes = FAULTS[fault], turned.boxes.copy()
    boxes[1] = change(boxes[1])
    written, _, errors = check(replace(turned, boxes=boxes))
    for text in (written, errors):
        assert re.findall(r"capture/den, object (\d+)", text) == ["2"]
        assert re.search(rf"object 2 \({turned.labels[1]}\): .*{message}", text)


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_of_all_boxes_is_named(turned, check, fault):
    change, message = FAULTS[fault]
    assert check(replace(turned, boxes=change(turned.boxes)))[2].count(message) >= len(turned.boxes) / 2


def test_boxes_that_are_placed_by_their_bottom_are_named(turned, check):
    boxes = turned.boxes - np.eye(9)[2] * turned.boxes[:, 5:6] / 2
    assert "give the middle of the box" in check(replace(turned, boxes=boxes))[2]


def test_duplicates_are_named_however_they_are_written(room):
    swapped = room.boxes[0, [0, 1, 2, 4, 3, 5, 6, 7, 8]] + np.eye(9)[6] * np.pi / 2
    boxes, labels = np.vstack([room.boxes, room.boxes[1], swapped]), [*room.labels, "other", room.labels[0]]
    problems = find_label_problems(replace(room, boxes=boxes, labels=labels), room.frames)
    assert [re.search(r"duplicate of object (\d+)", problem)[1] for problem in problems] == ["2", "1"]
    by_model = replace(room, boxes=boxes, labels=labels, scores=np.full(len(boxes), 0.5), labelled_by="owl")
    assert find_label_problems(by_model, room.frames) == problems[1:]  # A model may give one box two classes.


def test_generated_rooms_pass():
    for room in (generate_room("train", number) for number in range(12)):
        assert find_label_problems(room, room.frames) == []


def test_a_building_passes(check):
    assert check(building([generate_room("val", number) for number in range(8)], storeys=2))[2] == ""


@pytest.mark.parametrize("name", ["sunrgbd", "arkitscenes"])
def test_real_labels_pass_clearly(arkit_sample, check, name):
    _, output, errors = check(arkit_sample.parent / name)
    assert (errors, "boxes with depth 100%" in output) == ("", True)


def photographed(boxes, labels):
    """Return a scan whose depth shows exactly these boxes, from a camera that turns near the origin."""
    camera, frames, axes = pinhole(90, 90, 63.5, 47.5), [], box_rotations(boxes)
    rows, columns = np.indices((96, 128)).reshape(2, -1)
    for angle in np.arange(16) * np.pi / 4:
        pose, pitch = np.eye(4), 1.8 + 0.5 * (angle > 6)
        pose[:3, :3] = Rotation.from_euler("xz", [-pitch, angle]).as_matrix()
        pose[:3, 3] = 0.15 * np.cos(angle), 0.15 * np.sin(angle), 1.5
        rays = np.c_[columns, rows, np.ones_like(rows)] @ np.linalg.inv(camera).T @ pose[:3, :3].T
        start, steps = (pose[:3, 3] - boxes[:, None, :3]) @ axes, rays @ axes + 1e-12
        ends = np.sort([(side * boxes[:, None, 3:6] / 2 - start) / steps for side in (-1, 1)], axis=0)
        near, far = ends[0].max(-1), ends[1].min(-1)
        depth = np.where((near < far) & (near > 0), near, np.inf).min(0).reshape(96, 128)
        depth = np.where(np.isfinite(depth), 1000 * depth, 0).astype(np.uint16)
        frames.append(Frame(np.full((96, 128, 3), 128, np.uint8), camera, pose, depth, camera, 1000))
    return Scan("den", frames, boxes, labels)


def test_tiny_flat_and_leaning_objects_pass(check):
    objects = {
        "floor": [0, 0, -0.02, 5, 5, 0.04, 0, 0, 0],
        "wall": [2, 0, 1.2, 2.4, 5, 0.1, 0, 0, np.pi / 2],
        "rug": [-0.8, 0.6, 0.005, 1.4, 0.9, 0.01, 0.3, 0, 0],
        "desk": [0.2, -1.4, 0.37, 1.2, 0.6, 0.74, 0.1, 0, 0],
        "keyboard": [0.2, -1.3, 0.75, 0.44, 0.13, 0.02, 0.2, 0, 0],
        "eraser": [0.6, -1.3, 0.745, 0.03, 0.02, 0.01, 1, 0, 0],
        "switch": [1.94, 0.4, 1.1, 0.02, 0.08, 0.08, 0, 0, 0],
        "ladder": [1.6, 1.2, 0.9, 0.08, 0.5, 1.9, 0, 0, 0.35],
        "mirror": [1.75, -0.4, 0.6, 0.03, 0.5, 1.25, 0, 0, 0.25],
    }
    assert check(photographed(np.array([*objects.values()], float), list(objects)))[2] == ""


@pytest.mark.parametrize("has_depth", [True, False])
def test_embodiedscans_real_boxes_pass(arkit_sample, check, has_depth):
    if not (path := arkit_sample.parents[1] / "reference/embodiedscan_boxes.json").exists():
        pytest.skip("no boxes of EmbodiedScan lie beside the real captures")
    objects = json.loads(path.read_text())
    scan = photographed(np.array([item["box"] for item in objects]), [item["label"] for item in objects])
    assert check(scan if has_depth else replace(scan, frames=[replace(f, depth=None) for f in scan.frames]))[2] == ""


def test_classes_are_counted_and_near_twins_pointed_out(room, check):
    labels = ["chair", "chair", "chiar", "book shelf", "bookshelf", "a?b", "a*b", "灯"][: len(room.boxes)]
    for text in check(replace(room, boxes=room.boxes[: len(labels)], labels=labels))[:2]:
        assert "Classes: chair (2), chiar (1)" in text
        assert "Near twins, perhaps one class: 'chair' (2) and 'chiar' (1)" in text
        assert "'book shelf' (1) and 'bookshelf' (1)" in text


def test_odd_class_names_stay_themselves(room, check, tmp_path):
    labels = ["chair, folding", "a?b", "a*b", "灯"]
    check(replace(room, boxes=room.boxes[:4], labels=labels))
    assert read_all(tmp_path / "out")[0].labels == labels


def test_seven_numbers_are_a_centre_a_size_and_a_yaw(turned, check, tmp_path):
    upright = np.flatnonzero(np.abs(turned.boxes[:, 7:]).max(1) < 1e-9)
    scan = replace(turned, boxes=turned.boxes[upright, :7], labels=[turned.labels[number] for number in upright])
    assert check(scan)[2] == ""
    (stored,) = read_all(tmp_path / "out")
    np.testing.assert_allclose(moved_boxes(stored.boxes, stored.world_to_user), turned.boxes[upright], atol=1e-6)
