import json
import shutil

import cv2
import numpy as np
import pytest

from bip3d.weights.folder import save_model
from data_shards.scan import Description
from data_shards.shards.reader import ShardSet
from tests.data_shards.sources.native import ALIGN, BOXES, FRAMES, IDS, LABELS, SCENE, write_dataset, write_infos
from tests.helpers import Setup, read_all

POSED, SENS = "scannet/posed_images/scene0007_00", "scannet/scans/scene0007_00/scene0007_00.sens"


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    root = tmp_path_factory.mktemp("embodiedscan")
    return root, write_dataset(root)


@pytest.fixture
def root(original, tmp_path):
    return shutil.copytree(original[0], tmp_path / "data")


def cut(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


def shard(cli, *arguments):
    code, output, errors = cli("shard", *arguments)
    assert code == 0, errors
    return output


def assert_true_geometry(scan):
    """Render the room afresh through each stored camera: depth is right to a centimetre, and colour to a pixel."""
    assert (scan.labels, len(scan.frames)) == (LABELS, 4)
    np.testing.assert_allclose(scan.boxes, BOXES, atol=1e-6)
    for frame, shot in zip(scan.frames, FRAMES, strict=True):
        np.testing.assert_allclose(frame.camera_to_world, shot.camera_to_world, atol=1e-5)  # and so upright
        depth = SCENE.render(frame.depth_intrinsics, frame.camera_to_world, *frame.depth.shape)[1]
        assert np.percentile(np.abs(frame.depth / frame.depth_scale - depth), 98) < 0.01
        color = 255 * SCENE.render(frame.intrinsics, frame.camera_to_world, *frame.color.shape[:2])[0].clip(0, 1)
        shifts = [(0, 0), (0, 1), (0, -1), (1, 0), (-1, 0)]
        errors = [np.square(np.roll(frame.color, shift, (0, 1)) - color)[1:-1, 1:-1].mean() for shift in shifts]
        assert np.argmin(errors) == 0
        assert errors[0] < 30


def test_all_sources_give_the_same_geometry_and_descriptions(cli, root, tmp_path):
    output = shard(cli, root, tmp_path / "out")
    scans, shards = read_all(tmp_path / "out/val"), ShardSet(str(tmp_path / "out/val"))
    assert (tuple(scan.id for scan in scans), len(shards.classes), shards.absent) == (IDS, 284, {})
    for scan in scans:
        assert_true_geometry(scan)
        np.testing.assert_allclose(scan.source_to_world, ALIGN)
    assert [frame.visible for frame in scans[0].frames] == [shot.visible for shot in FRAMES]
    for frame in scans[4].frames:  # From depth.
        owners = SCENE.render(frame.intrinsics, frame.camera_to_world, *frame.depth.shape)[3]
        pixels = np.bincount(owners.ravel() + 1, minlength=len(BOXES) + 1)[1:]
        assert set(np.flatnonzero(pixels > 200)) <= set(frame.visible)
        assert len(set(frame.visible) - set(np.flatnonzero(pixels))) <= 1

    assert shards.scan(1).descriptions("vg") == [
        Description(f"The {LABELS[0].upper()} here", 4, [0], LABELS[:1], [[[4, 4 + len(LABELS[0])]]], 2),
        Description("this and that", 5, [0, 1], LABELS[:2], [[[0, 4]], [[9, 13]]]),
        Description("a wall", 6, [len(BOXES)], ["wall"], [[[2, 6]]]),
    ]
    assert scans[1].background[0, 3] == 5
    assert ["matterport3d", "2", "8", str(2 * len(BOXES)), "6", "0"] in map(str.split, output.splitlines())
    for line in ("Dropped 1 (no pose): scannet/scene0007_00/00040.jpg", "Dropped 5 (a description's target"):
        assert line in output
    code, output, errors = cli("verify", tmp_path / "out", "--sheet", tmp_path / "sheet.png")
    assert code == 0, errors
    assert cv2.imread(tmp_path / "sheet.png").shape[0] > 5 * 256


def test_archives_alone_give_a_partial_set_with_partial_scores(cli, root, rooms, tmp_path):
    for name in ("scannet/posed_images", "3rscan/0a1b-2c3d/sequence", "matterport3d", "arkitscenes"):
        shutil.rmtree(root / name)
    for name in ("ScanNet", "3RScan"):
        (root / name.lower()).rename(root / name)
    output = shard(cli, root, tmp_path / "out", "--split", "val")
    assert "Absent scans: 1 of arkitscenes (all), 2 of matterport3d (all)" in output
    scans = read_all(tmp_path / "out")
    assert tuple(scan.id for scan in scans) == IDS[:2]
    for scan in scans:
        assert_true_geometry(scan)
    save_model(Setup(rooms).bundle, str(tmp_path / "model"))
    evaluate = "evaluate", "--model", tmp_path / "model", "--data", tmp_path / "out"
    assert "PARTIAL: 2 of 5 scans" in cli(*evaluate)[1]
    scores = json.loads(cli(*evaluate, "--sources", "ScanNet", "--json")[1])
    assert scores["partial"] == "1 of 5 scans; lacking 1 of 3rscan, 1 of arkitscenes, 2 of matterport3d"


def test_the_test_split_is_predicted_on_but_not_scored_or_trained_on(cli, root, rooms, tmp_path):
    (root / "v2").mkdir()
    for path in root.glob("*test*"):
        path.rename(root / "v2" / path.name)
    out = tmp_path / "out"
    assert "No labels" in shard(cli, root / "v2/embodiedscan_infos_test.pkl", out)
    assert ShardSet(str(out)).scan(0).descriptions("vg") == [Description("one", 0), Description("two", 1)]
    save_model(Setup(rooms).bundle, str(tmp_path / "model"))
    evaluate = "evaluate", "--model", tmp_path / "model", "--data", out
    for options, expected in (((), 1), (("--save", tmp_path / "saved"), 0)):
        code, _, errors = cli(*evaluate, *options)
        assert (code, "cannot be scored" in errors) == (expected, True)
    assert list(json.loads((tmp_path / "saved/predictions.json").read_text())) == [IDS[1]]
    assert "no labels" in cli("train", f"data.train={out}", f"data.val={out}")[2]


@pytest.mark.parametrize("source", ["scannet/posed_images", POSED, "scannet/scans", SENS])
def test_scannet_without_annotations(cli, root, tmp_path, source):
    (root / POSED / "depth_intrinsic.txt").unlink()  # as in MMDetection3D's export
    assert "Dropped 1 (no pose)" in shard(cli, root / source, tmp_path / "out")
    (scan,) = read_all(tmp_path / "out")
    assert (scan.id, len(scan.frames)) == (IDS[0], 4)
    assert np.percentile(np.concatenate([frame.points(8) for frame in scan.frames])[:, 2], 2) == pytest.approx(
        0, abs=0.03
    )
    assert cli("verify", tmp_path / "out", "--sheet", tmp_path / "sheet.png")[0] == 0


def test_one_pass_names_every_damaged_file_and_a_repair_redoes_only_their_scans(cli, original, root, tmp_path):
    damaged = [
        "embodiedscan_val_mini_vg.json",
        "embodiedscan_infos_test.pkl",
        f"{POSED}/00010.jpg",
        f"{POSED}/00020.png",
    ]
    for name in damaged:
        cut(root / name)
    code, _, errors = cli("shard", root, out := tmp_path / "out")
    assert code == 1
    assert all(name in errors for name in damaged)
    assert "is unfinished" in cli("verify", out)[2]
    assert "Dropped 3 (damaged)" in shard(cli, root, tmp_path / "rest", "--split", "val", "--skip-damaged")
    assert ShardSet(str(tmp_path / "rest")).index[0].frames == 2

    for name in damaged:
        shutil.copy(original[0] / name, root / name)
    assert "Resuming: 4 scans" in shard(cli, root, out)
    shard(cli, root, tmp_path / "clean", "--split", "val")
    assert (out / "val/manifest.json").read_text() == (tmp_path / "clean/manifest.json").read_text()
    assert "already exists" in cli("shard", root, out)[2]


@pytest.mark.parametrize(
    ("archive", "folder"), [(SENS, POSED), ("3rscan/0a1b-2c3d/sequence.zip", "3rscan/0a1b-2c3d/sequence")]
)
def test_a_cut_archive_is_named(cli, root, tmp_path, archive, folder):
    shutil.rmtree(root / folder)
    cut(root / archive)
    assert f"{archive} is damaged" in cli("shard", root, tmp_path / "out", "--split", "val")[2]


def test_renumbered_or_resized_frames_are_refused(cli, root, tmp_path):
    shutil.copy(root / POSED / "00020.txt", root / POSED / "00010.txt")
    cv2.imwrite(root / "3rscan/0a1b-2c3d/sequence/frame-000001.color.jpg", np.zeros((270, 480, 3), np.uint8))
    errors = cli("shard", root, tmp_path / "out", "--split", "val")[2]
    assert "00010.txt gives frame 00010 another pose" in errors
    assert "frame-000001.color.jpg is 480×270" in errors


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"img_path": "../secret.jpg"}, "leads out of the dataset"),
        ({"cam2global": 2 * np.eye(4)}, "not a rotation"),
        ({"visible_instance_ids": np.array([100])}, "is said to see"),
        ({"cam2img": np.zeros((4, 4))}, "fx, fy"),
    ],
)
def test_a_bad_record_is_named(cli, original, root, tmp_path, change, message):
    record = original[1][2]
    write_infos(root / "one.pkl", [record | {"images": [record["images"][0] | change]}])
    errors = cli("shard", root / "one.pkl", tmp_path / "out")[2]
    assert f"one.pkl, scan {IDS[2]}" in errors
    assert message in errors


def test_two_versions_side_by_side_are_ambiguous(cli, root, tmp_path):
    for version, split in (("embodiedscan", "val"), ("embodiedscan-v2", "test")):
        (root / version).mkdir()
        shutil.move(root / f"embodiedscan_infos_{split}.pkl", root / version)
    assert "give the folder that you want" in cli("shard", root, tmp_path / "out")[2]
    assert "3rscan" in shard(cli, root / "embodiedscan-v2", tmp_path / "out")
