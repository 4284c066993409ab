import json
import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

import bip3d
from benchmarks.buildings import building
from benchmarks.capture_files import scan_json
from bip3d.errors import Bip3dError
from bip3d.geometry.iou import box_iou
from bip3d.lifting.detector import Detector2D
from data_shards.rooms.generate import generate_room
from tests.helpers import write_scans
from tests.tiny_detector import save_tiny_owl


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    return save_tiny_owl(tmp_path_factory.mktemp("detector"))


def test_the_command_and_python_give_the_same_boxes_and_name_the_detector(tiny, capture, tmp_path, cli):
    words = ["--detector", tiny, "--classes", "bed,chair", "--views", 4, "--threshold", 0, "--out", tmp_path]
    code, _, progress = cli("predict", capture, *words)
    (rows,) = json.loads((tmp_path / "predictions.json").read_text()).values()
    expected = bip3d.load(detector=tiny).detect(bip3d.read_capture(capture), "bed,chair", views=4, threshold=0)
    assert (code, "4/4" in progress, len(rows) > 0) == (0, True, True)
    assert rows == [item.as_json() | {"labelled_by": str(tiny)} for item in expected]
    assert (len(list(tmp_path.glob("overlays/*.png"))), (tmp_path / "scene.html").is_file()) == (4, True)


def test_each_view_is_encoded_once_however_many_classes_are_asked_for(tiny, room, monkeypatch):
    calls, encode = [], Detector2D.encode_image
    monkeypatch.setattr(Detector2D, "encode_image", lambda *given: calls.append(1) or encode(*given))
    model = bip3d.load(detector=tiny)
    model.detect(room, ["bed"], views=5)
    assert model.detect(room, [f"thing {number}" for number in range(300)], views=5, raw=False, threshold=0)
    assert len(calls) == 5


def test_what_needs_a_model_or_depth_says_so(tiny, room, capture, tmp_path, cli):
    scan_json(replace(room, frames=[replace(frame, depth=None) for frame in room.frames]), tmp_path / "rgb")
    assert cli("shard", tmp_path / "rgb", tmp_path / "shards")[0] == 0
    out = ["--detector", tiny, "--out", tmp_path / "out"]
    for words, message in (
        (["predict", tmp_path / "rgb", "--classes", "bed", *out], "has no depth, which is needed to lift"),
        (["predict", capture, *out], "say what to look for, as in --classes"),
        (["predict", capture, "--text", "the bed", *out], "--text needs a trained model"),
        (["evaluate", "--data", tmp_path / "shards", "--detector", tiny, "--save", tmp_path / "out"], "--classes"),
    ):
        code, _, error = cli(*words)
        assert (code, message in error, (tmp_path / "out").exists()) == (1, True, False), error
    model = bip3d.load(detector=tiny)
    for call in (lambda: model.ground(room, "the bed"), lambda: model.scene("z")):
        with pytest.raises(Bip3dError, match="needs a trained model"):
            call()
    with pytest.raises(Bip3dError, match="not both"):
        bip3d.load("model", detector=tiny)


@pytest.mark.slow
def test_a_detector_that_cannot_be_fetched_says_how_to_get_it(capture, tmp_path):
    command = [sys.executable, "-m", "bip3d", "predict", capture, "--classes", "bed", "--out", tmp_path / "out"]
    offline = {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path)}
    (tmp_path / "google").mkdir()  # This folder must not turn the default's name into a local path.
    done = subprocess.run(command, cwd=tmp_path, env=os.environ | offline, capture_output=True, text=True, check=False)
    assert done.returncode == 1
    assert "hf download google/owlvit-base-patch32 --local-dir FOLDER" in done.stderr
    assert "--detector" in done.stderr
    assert "Traceback" not in done.stderr


def test_evaluate_scores_only_the_classes_asked_for_and_says_when_a_model_made_the_truth(tiny, room, tmp_path, cli):
    marked = replace(room, scores=np.full(len(room.boxes), 0.5), labelled_by="a/teacher")
    words = ["evaluate", "--data", write_scans([marked], tmp_path / "shards"), "--detector", tiny, "--views", 3]
    _, table, _ = cli(*words, "--save", tmp_path / "saved")
    files = ["--predictions", tmp_path / "saved/predictions.json", "--truth", tmp_path / "saved/truth.json"]
    assert "model-labelled, by a/teacher" in table
    assert cli("evaluate", *files)[1] == table
    scores = json.loads(cli(*words, "--classes", room.labels[0].upper(), "--json")[1])
    assert (list(scores["0.25"]["per_class"]), scores["model_labelled_by"]) == (room.labels[:1], "a/teacher")


def test_evaluate_takes_a_building_room_by_room(tiny, tmp_path, cli):
    scan_json(building([generate_room("val", n) for n in range(2)], storeys=2), tmp_path / "in", labelled=True)
    assert cli("shard", tmp_path / "in", tmp_path / "shards")[0] == 0
    assert cli("evaluate", "--data", tmp_path / "shards", "--detector", tiny, "--views", 2, "--save", tmp_path)[0] == 0
    (rows,) = json.loads((tmp_path / "predictions.json").read_text()).values()
    assert {row["box"][2] > 3 for row in rows} == {False, True}


@pytest.mark.slow
def test_the_default_detector_finds_small_things_on_a_real_desk_and_no_absent_class(arkit_sample):
    scan = bip3d.read_capture(arkit_sample.parent / "tum_fr1_desk")
    model = bip3d.load()
    found = model.detect(scan, ["monitor", "keyboard", "mouse", "book", "bed", "toilet", "bicycle"], views=4)
    assert {item.label for item in found} == {"monitor", "keyboard", "mouse", "book"}
    sizes = {item.label: item.box[3:6].max() for item in reversed(found)}
    assert 0.05 < sizes["mouse"] < 0.18
    assert 0.35 < sizes["monitor"] < 0.6


@pytest.mark.slow
def test_the_default_detector_finds_the_appliances_of_a_real_kitchen(arkit_sample):
    scan = bip3d.read_capture(arkit_sample / "Training/40777060")
    truth = dict(zip(scan.labels, scan.boxes, strict=True))
    near_the_stove = replace(scan, frames=[scan.frames[number] for number in (9, 10, 15, 16, 21, 22, 62, 64)])
    found = bip3d.load().detect(replace(near_the_stove, source_to_world=np.eye(4)), "refrigerator,oven,dishwasher")
    for name in ("refrigerator", "oven", "dishwasher"):
        best = next(item.box for item in found if item.label == name)
        assert box_iou(best[None], truth[name][None]).item() > 0.25


@pytest.mark.slow
def test_the_default_detector_fits_a_real_sofa_tightly_and_finds_the_backpack_on_it(arkit_sample):
    scan = bip3d.read_capture(arkit_sample.parent / "hololens")
    near_the_sofa = replace(scan, frames=[scan.frames[number] for number in (4, 5, 24, 26, 28, 29, 42, 44)])
    found = bip3d.load().detect(near_the_sofa, "sofa,backpack,bed")
    assert sorted(item.label for item in found) == ["backpack", "sofa"]
    sofa = next(item.box for item in found if item.label == "sofa")
    np.testing.assert_allclose(np.sort(sofa[3:6]), (0.8, 1.0, 2.05), rtol=0.25)
