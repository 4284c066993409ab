import json
import os
import subprocess
import sys
from dataclasses import replace

import cv2
import numpy as np
import pytest
import torch

import bip3d
from benchmarks.capture_files import Y_UP, elsewhere, scan_json
from bip3d.data import prompts
from bip3d.errors import Bip3dError
from bip3d.geometry.iou import box_iou
from bip3d.visualization.text import rendered
from bip3d.weights.folder import save_model
from data_shards.geometry.boxes import moved_boxes
from data_shards.geometry.frames import turn_clockwise
from tests.helpers import Setup, write_scans


def boxes_of(found):
    return np.array([item.box for item in found])


def test_boxes_come_back_in_the_callers_frame_however_the_camera_is_held(model, room, capture, tmp_path):
    scan_json(room, tmp_path / "plain")
    scan_json(replace(room, frames=[turn_clockwise(frame) for frame in room.frames]), tmp_path / "sideways")
    loaded = bip3d.load(model)
    far, plain, sideways = (
        boxes_of(loaded.detect(bip3d.read_capture(path), ["chair"], threshold=0)[:5])
        for path in (capture, tmp_path / "plain", tmp_path / "sideways")
    )
    assert box_iou(moved_boxes(plain, Y_UP), far).diagonal().min() > 0.999
    assert box_iou(plain, sideways).max(1).mean() > 0.6  # The search for up samples other pixels.


def test_questions_share_the_backbones_and_duplicates_go(model, capture):
    loaded, scan, calls = bip3d.load(model), bip3d.read_capture(capture), []
    loaded.bundle.network.image_encoder.register_forward_hook(lambda *_: calls.append(1))
    everything = loaded.detect(scan, "Chair, bed,chair,", threshold=0)
    answers = loaded.ground(scan, "chair", top=3, threshold=0)
    assert (len(calls), [answer.label for answer in answers]) == (1, ["chair"] * 3)
    assert {item.label for item in everything} <= {"Chair", "bed"}
    assert (box_iou(boxes_of(everything), boxes_of(everything)) - np.eye(len(everything))).max() <= 0.5
    least = everything[3].score
    assert [item.score for item in loaded.detect(scan, "Chair,bed", threshold=least)] == [
        i.score for i in everything[:4]
    ]
    loaded.detect(bip3d.read_capture(capture))
    assert len(calls) == 2
    with pytest.warns(UserWarning, match="never met piano"):
        loaded.detect(scan, ["piano"])


def test_a_long_class_list_is_split_and_none_is_lost(model, capture, monkeypatch):
    loaded, scan = bip3d.load(model), bip3d.read_capture(capture)
    monkeypatch.setattr(prompts, "_PROMPT_TOKENS", 8)
    assert [len(part) for part in loaded.detector.encoder.split(loaded.classes)] == [3, 4, 3]
    found = loaded.detect(scan, raw=True)
    assert sorted(item.label for item in found) == sorted(loaded.classes * 72)
    assert [item.score for item in found] == sorted((item.score for item in found), reverse=True)
    for classes, message in (([f"a{n}" for n in range(5001)], "limit of 5000"), (["a" * 1001], "limit of 1000")):
        with pytest.raises(Bip3dError, match=message):
            loaded.detect(scan, classes)


@pytest.mark.slow
def test_the_command_writes_boxes_and_pictures_and_loads_no_slow_library(model, capture, tmp_path, cli):
    words = ["predict", str(capture), "--model", str(model), "--out", str(tmp_path), "--threshold", "0", "--similarity"]
    words += ["--classes", "bed,chair", "--text", "bed"]
    slow = {"ray", "deepspeed", "mlflow", "timm", "transformers", "torch._dynamo"}
    code = f"import sys, bip3d.cli; print(bip3d.cli.main({words}), {slow} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).splitlines()[-1] == "0 set()"
    (rows,) = json.loads((tmp_path / "predictions.json").read_text()).values()
    expected = bip3d.load(model).detect(bip3d.read_capture(capture), ["bed", "chair"], threshold=0)
    np.testing.assert_allclose([row["box"] for row in rows[:-1]], boxes_of(expected), atol=1e-4)
    pictures = [*tmp_path.glob("overlays/*.png"), tmp_path / "similarity.png"]
    assert [cv2.imread(path).std() > 10 for path in pictures] == [True] * 7
    assert "already exists" in cli(*words)[2]


def test_a_capture_without_depth_needs_an_rgb_model(model, room, rooms, tmp_path, cli):
    scan_json(elsewhere(replace(room, frames=[replace(frame, depth=None) for frame in room.frames])), tmp_path / "in")
    save_model(Setup(rooms, "model.use_depth=false").bundle, tmp_path / "rgb")
    assert "trained on RGB-D" in cli("predict", tmp_path / "in", "--model", model, "--out", tmp_path / "a")[2]
    assert cli("predict", tmp_path / "in", "--model", model, "--out", tmp_path / "a", "--allow-missing-depth")[0] == 0
    assert cli("predict", tmp_path / "in", "--model", tmp_path / "rgb", "--out", tmp_path / "b", "--raw")[0] == 0


def test_fine_tuning_adds_classes_and_scores_them_apart(model, room, tmp_path, cli):
    renamed = replace(room, labels=["sleeping pod" if name == "bed" else name for name in room.labels])
    shards, before = write_scans([renamed], tmp_path / "shards"), bip3d.load(model).bundle
    after = Setup((shards, shards), f"init.model={model}").bundle
    assert (after.classes, after.new_classes) == ([*before.classes, "sleeping pod"], ["sleeping pod"])
    assert (after.camera, after.network.decoder.anchors.tolist()) == (
        before.camera,
        before.network.decoder.anchors.tolist(),
    )
    save_model(after, tmp_path / "tuned")
    at = json.loads(cli("evaluate", "--model", tmp_path / "tuned", "--data", shards, "--json")[1])["0.25"]
    new = at["per_class_recall"].pop("sleeping pod")
    assert (at["new_classes_recall"], at["old_classes_recall"]) == pytest.approx(
        (new, np.mean([*at["per_class_recall"].values()]))
    )


def test_predict_and_evaluate_write_boxes_in_the_frame_of_the_users_files(model, room, tmp_path, cli):
    scan_json(far := elsewhere(room), tmp_path / "room", labelled=True)
    assert cli("shard", tmp_path / "room", tmp_path / "shards")[0] == 0
    _, on_shards, _ = cli(
        "evaluate", "--model", model, "--data", tmp_path / "shards", "--save", tmp_path / "a", "--json"
    )
    (truth,) = json.loads((tmp_path / "a/truth.json").read_text()).values()
    assert box_iou(np.array([row["box"] for row in truth]), far.boxes).diagonal().min() > 0.999
    words = ["--model", model, "--classes", ",".join(sorted(set(room.labels))), "--raw", "--no-pictures"]
    assert cli("predict", tmp_path / "room", *words, "--out", tmp_path / "b")[0] == 0
    files = ["--predictions", tmp_path / "b/predictions.json", "--truth", tmp_path / "a/truth.json"]
    on_capture = json.loads(cli("evaluate", *files, "--json")[1])["0.25"]
    assert on_capture["overall_recall"] > 0
    for key in ("overall", "overall_recall"):
        assert on_capture[key] == pytest.approx(json.loads(on_shards)["0.25"][key], abs=0.005)


@pytest.mark.parametrize(
    ("released", "raw", "clamped"), [(False, True, False), (True, False, False), (True, True, True)]
)
def test_a_keyboard_keeps_its_size_except_in_the_authors_benchmark_output(model, room, released, raw, clamped):
    loaded, size = bip3d.load(model), torch.tensor([0.44, 0.13, 0.02])
    loaded.detector.released = released
    loaded.bundle.network.decoder.anchors[:, 3:6] = size.log()  # An untrained decoder leaves its anchors as they are.
    sizes = boxes_of(loaded.detect(room, ["chair"], threshold=0, raw=raw))[:, 3:6]
    np.testing.assert_allclose(sizes, np.broadcast_to(size.clamp(min=0.1 * clamped), sizes.shape), atol=1e-5)


def test_odd_class_names_can_be_asked_for_and_stay_themselves(room, tmp_path, cli):
    names = ["chair, folding", "a?b", "a*b", "灯"]
    odd = replace(room, labels=[names[number % 4] for number in range(len(room.labels))])
    shards = write_scans([odd], tmp_path / "shards")
    save_model(Setup((shards, shards)).bundle, tmp_path / "model")
    for number, classes in enumerate([",".join(names), '"chair, folding", a?b, a*b, 灯']):
        words = ["--model", tmp_path / "model", "--classes", classes, "--raw", "--no-pictures"]
        out = tmp_path / str(number)
        assert cli("predict", shards, *words, "--out", out)[0] == 0
        (rows,) = json.loads((out / "predictions.json").read_text()).values()
        assert {row["label"] for row in rows} == set(names)
    assert len({rendered(text, 12).tobytes() for text in ("灯", "桌", "?")}) == 3


@pytest.mark.slow
def test_a_full_disk_leaves_no_partial_output_to_block_the_retry(model, capture, rooms, small_disk, cli):
    disk = small_disk(20_000)
    (disk / "filler").write_bytes(bytes(19_950 * 1024))
    commands = (
        ["predict", capture, "--model", model, "--out", disk / "a"],
        ["evaluate", "--model", model, "--data", rooms[1], "--save", disk / "b"],
    )
    for command in commands:
        code, printed, error = cli(*command)
        assert (code, "is full" in error, os.listdir(disk)) == (1, True, ["filler"])  # noqa: PTH208
    assert "AP@0.25" in printed
    (disk / "filler").unlink()
    assert [cli(*command)[0] for command in commands] == [0, 0]
