"""`bip3d label` in this process, and `bip3d shard --labels`. tests/integration/test_labelling_job.py uses Ray."""

import json
import re
import shutil
from dataclasses import replace

import numpy as np
import pytest
from huggingface_hub import try_to_load_from_cache

import bip3d
from benchmarks.capture_files import WRITERS, elsewhere, scan_json
from bip3d.actors import plan_actors
from bip3d.geometry.iou import box_iou
from bip3d.lifting import DEFAULT_DETECTOR
from bip3d.sharding import labelling
from data_shards.geometry.boxes import moved_boxes
from data_shards.geometry.visibility import visible_boxes
from data_shards.shards.format import COLOR, DEPTH
from data_shards.shards.reader import ShardSet
from data_shards.shards.writer import write_shards
from data_shards.sources import find_sources
from tests.helpers import Setup, read_all, total_loss
from tests.tiny_detector import save_tiny_owl


@pytest.fixture(scope="module")
def options(tmp_path_factory):
    detector = save_tiny_owl(tmp_path_factory.mktemp("owl"))
    return "--classes", 'Bed,"chair, folding"', "--views", 4, "--threshold", 0, "--detector", detector


@pytest.fixture(scope="module")
def unlabelled(capture, tmp_path_factory):
    """A folder of splits, with two scans in train and one in val."""
    root = tmp_path_factory.mktemp("unlabelled")
    for name in ("train/a", "train/b", "val/a"):
        shutil.copytree(capture, root / "captures" / name)
    for split, open_source in find_sources(root / "captures").items():
        write_shards(open_source(), str(root / "shards" / split))
    return root / "shards"


def user_boxes(scan):
    return moved_boxes(scan.boxes, scan.world_to_user)


def test_labels_are_the_detectors_boxes_and_the_images_are_copied(cli, unlabelled, options, tmp_path):
    code, output, errors = cli("label", unlabelled, out := tmp_path / "out", *options)
    assert (code, output.count(f"model-labelled, by {options[-1]}")) == (0, 2), errors
    before, after = (ShardSet(str(folder / "val")) for folder in (unlabelled, out))
    assert (before.labelled, after.labelled, after.classes) == (False, True, ["bed", "chair, folding"])
    for old, new in zip(*(shards.scan(0).fetch(range(12)) for shards in (before, after)), strict=True):
        assert (old[COLOR], old[DEPTH]) == (new[COLOR], new[DEPTH])

    (scan,) = read_all(out / "val")
    model, classes = bip3d.load(detector=options[-1]), ["bed", "chair, folding"]
    found = model.detect(bip3d.read_capture(unlabelled / "val"), classes, views=4, threshold=0)
    assert (scan.labels, scan.labelled_by) == ([item.label for item in found], str(options[-1]))
    np.testing.assert_allclose(scan.scores, [item.score for item in found], atol=1e-6)
    np.testing.assert_allclose(
        box_iou(user_boxes(scan), np.array([item.box for item in found])).diagonal(), 1, atol=1e-3
    )
    assert [frame.visible for frame in scan.frames] == [visible_boxes(frame, scan.boxes) for frame in scan.frames]
    assert any(frame.visible for frame in scan.frames)

    code, output, errors = cli("verify", out, "--sheet", tmp_path / "sheet.png")
    assert (code, "model-labelled" in output) == (0, True), errors
    setup = Setup((out / "train", out / "val"))
    assert setup.bundle.classes == classes and total_loss(setup, setup.batch()).isfinite()
    assert "never overwritten" in cli("label", out, tmp_path / "again", *options)[2]
    assert "already exists" in cli("label", unlabelled, out, *options)[2]


def test_a_trained_model_labels_too_and_a_labelled_split_is_left_alone(cli, unlabelled, rooms, model, tmp_path):
    shutil.copytree(unlabelled / "val", tmp_path / "in/train")
    shutil.copytree(rooms[1], tmp_path / "in/val")
    options = "--classes", "bed,chair", "--model", model, "--views", 2, "--threshold", 0
    code, output, errors = cli("label", tmp_path / "in", tmp_path / "out", *options)
    assert (code, "in/val has labels already" in output) == (0, True), errors
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["train"]
    assert len(read_all(tmp_path / "out/train")[0].boxes) > 10
    assert cli("verify", tmp_path / "out", "--sheet", tmp_path / "sheet.png")[0] == 0


def test_an_interrupted_job_resumes_with_the_same_settings_only(cli, unlabelled, options, tmp_path, monkeypatch):
    calls, attach = [], labelling.with_objects

    def counted(scan, objects):
        calls.append(scan.id)
        if len(calls) == 2:
            raise KeyboardInterrupt
        return attach(scan, objects)

    monkeypatch.setattr(labelling, "with_objects", counted)
    command = "label", unlabelled / "train", tmp_path / "out", *options
    assert "neither a folder nor" in cli(*command, "--detector", tmp_path / "slip")[2]  # A slip costs nothing.
    assert cli(*command)[0] == 130
    assert "--views was 4, and is now 5" in cli(*command, "--views", 5)[2]
    assert "--classes was bed,chair, folding, and is now bed" in cli(*command, "--classes", "bed")[2]
    assert "Resuming: 1 scans" in cli(*command, "--device", "cpu")[1]
    assert calls == ["capture/a", "capture/b", "capture/b"]


def test_a_finished_split_is_not_mixed_with_other_settings(cli, unlabelled, options, tmp_path):
    assert cli("label", unlabelled / "val", tmp_path / "val", *options)[0] == 0
    code, _, errors = cli("label", unlabelled, tmp_path, *options, "--threshold", 0.9)
    assert (code, "--threshold was 0.0, and is now 0.9" in errors, (tmp_path / "train").exists()) == (1, True, False)
    assert "Kept" in cli("label", unlabelled, tmp_path, *options)[1]


def test_a_scan_without_depth_is_named_or_dropped(cli, room, capture, options, tmp_path):
    shutil.copytree(capture, tmp_path / "in/deep")
    scan_json(replace(room, frames=[replace(frame, depth=None) for frame in room.frames]), tmp_path / "in/flat")
    assert cli("shard", tmp_path / "in", tmp_path / "shards")[0] == 0
    command = "label", tmp_path / "shards", tmp_path / "out", *options
    assert "capture/flat has no depth" in cli(*command)[2]
    assert cli(*command, "--skip-damaged")[0] == 0
    assert [scan.id for scan in read_all(tmp_path / "out")] == ["capture/deep"]


@pytest.mark.slow
def test_the_default_detector_labels_a_real_sofa(cli, arkit_sample, tmp_path):
    if not isinstance(try_to_load_from_cache(DEFAULT_DETECTOR, "config.json"), str):
        pytest.skip(f"{DEFAULT_DETECTOR} has not been downloaded")
    assert cli("shard", arkit_sample.parent / "hololens", tmp_path / "in")[0] == 0
    assert cli("label", tmp_path / "in", tmp_path / "out", "--classes", "sofa,bathtub", "--views", 10)[0] == 0
    stored = ShardSet(str(tmp_path / "out")).scan(0)
    assert (set(stored.labels), stored.labelled_by) == ({"sofa"}, DEFAULT_DETECTOR)
    assert stored.boxes[0, 2] - stored.boxes[0, 5] / 2 < 0.3
    assert cli("verify", tmp_path / "out", "--sheet", tmp_path / "sheet.png")[0] == 0


def test_actors_fill_the_cluster():
    head, node = {"memory": 8 << 30}, {"CPU": 16, "memory": 13 << 30}
    assert plan_actors([head, node, node], "auto", None, 100) == (8, 4, 0)  # Memory limits their number.
    assert plan_actors([head, node, node], "auto", None, 2) == (2, 8, 0)
    assert plan_actors([node, node | {"GPU": 4}], "auto", None, 100) == (4, 1, 1)
    assert plan_actors([node | {"GPU": 4}], "cpu", 16, 100) == (16, 1, 0)
    assert plan_actors([head], "cuda", 6, 100) == (6, 1, 1)  # An autoscaler will see this demand.


def write_labels(path, scan_id, scan, **more):
    rows = [{"label": label, "box": box, **more} for label, box in zip(scan.labels, scan.boxes.tolist(), strict=True)]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps({scan_id: rows}))
    return path


@pytest.mark.parametrize("write", WRITERS)
def test_a_file_labels_a_capture_of_any_format(cli, room, tmp_path, write):
    far = elsewhere(room)
    camera = write(far, tmp_path / "den").get("intrinsics")
    labels = write_labels(tmp_path / "labels.json", "capture/den", far, score=0.4, labelled_by="owl")
    content = json.loads(labels.read_text())
    content["capture/den"][1] = {"label": "My Thing", "box": far.boxes[1].tolist()}  # A person corrected this one.
    labels.write_text(json.dumps(content))
    extra = ["--intrinsics", *camera] if camera else []
    code, output, errors = cli("shard", tmp_path / "den", tmp_path / "out", "--labels", labels, *extra)
    assert (code, "model-labelled, by owl" in output) == (0, True), errors
    (scan,) = read_all(tmp_path / "out")
    assert (scan.labels[:2], scan.scores[:3].tolist()) == ([room.labels[0], "my thing"], [0.4, 1, 0.4])
    np.testing.assert_allclose(box_iou(user_boxes(scan), far.boxes).diagonal(), 1, atol=1e-3)
    assert set(scan.frames[0].visible) >= set(room.frames[0].visible[:2])
    assert cli("verify", tmp_path / "out", "--sheet", tmp_path / "sheet.png")[0] == 0


def test_what_predict_writes_is_attached_as_it_is(cli, capture, options, tmp_path):
    assert cli("predict", capture, "--out", tmp_path / "found/one", "--no-pictures", *options)[0] == 0
    assert cli("shard", capture, tmp_path / "out", "--labels", tmp_path / "found")[0] == 0
    (scan,), (rows,) = (
        read_all(tmp_path / "out"),
        json.loads((tmp_path / "found/one/predictions.json").read_text()).values(),
    )
    assert (scan.scores.tolist(), scan.labelled_by) == ([row["score"] for row in rows], str(options[-1]))
    assert cli("verify", tmp_path / "out", "--sheet", tmp_path / "sheet.png")[0] == 0


def test_files_must_name_each_unlabelled_scan_once(cli, room, tmp_path):
    small = replace(room, frames=room.frames[:4])
    for name in ("train/site/a", "train/b", "val/b"):
        scan_json(small, tmp_path / "in" / name)
    scan_json(small, tmp_path / "in/val/own", labelled=True)

    def shard(*names):
        files = [write_labels(tmp_path / f"{n}.json", f"capture/{name}", room) for n, name in enumerate(names)]
        return cli("shard", tmp_path / "in", tmp_path / "out", *(word for file in files for word in ("--labels", file)))

    errors = shard("c", "b", "own", "a", "site/a")[2]
    assert "0.json names capture/c, which is not among the scans" in errors
    assert "may be several scans; write capture/train/b or capture/val/b" in errors
    assert "2.json names capture/own, which has labels of its own" in errors
    assert "4.json both label capture/site/a" in errors
    assert not (tmp_path / "out").exists()
    assert "no file of --labels names capture/b" in shard("a", "val/b")[2]
    assert shard("a", "val/b", "train/b")[0] == 0
    for split in ("train", "val"):  # Boxes without scores are people's.
        assert [(scan.labels, scan.labelled_by) for scan in read_all(tmp_path / "out" / split)] == [
            (room.labels, None)
        ] * 2


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda boxes: boxes + np.eye(9)[6] * 90 * (np.arange(len(boxes)) == 1)[:, None], "object 2 .*degrees"),
        (lambda boxes: boxes * np.repeat([1, 100, 1], 3), "object 1 .*sizes are in metres"),
        (lambda boxes: boxes + np.eye(9)[0] * 30, "object 1 .*outside the scan"),
    ],
)
def test_slips_in_a_corrected_file_are_named(cli, room, capture, tmp_path, change, message):
    far = elsewhere(room)
    labels = write_labels(
        tmp_path / "a.json", f"capture/{capture.name}", replace(far, boxes=change(far.boxes)), score=0.5
    )
    assert "by an unnamed model" in cli("shard", capture, tmp_path / "out", "--labels", labels)[1]
    assert re.search(message, cli("verify", tmp_path / "out", "--sheet", tmp_path / "sheet.png")[2])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"score": 85}, "object 1 has a score that is not between 0 and 1"),
        ({"box": [0, 0, 0, 1, 0, 1, 0]}, "object 1 has a size of zero"),
        ({"label": "\x1b[32mchair"}, "object 1 has a control character"),
    ],
)
def test_a_row_that_cannot_be_a_label_is_refused(cli, room, capture, tmp_path, change, message):
    labels = write_labels(tmp_path / "a.json", f"capture/{capture.name}", room, **change)
    assert message in cli("shard", capture, tmp_path / "out", "--labels", labels)[2]
