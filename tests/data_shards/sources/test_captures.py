import json
import shutil
from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import bip3d
from benchmarks import capture_files as writers
from benchmarks.capture_files import WRITERS, Y_UP, elsewhere
from data_shards.errors import DataError
from data_shards.shards.reader import ShardSet
from data_shards.sources.captures import records
from data_shards.sources.captures import scan_json as parser


def assert_same(scan, expected, depth_slack=0.0):
    assert len(scan.frames) == len(expected.frames)
    for frame, true in zip(scan.frames, expected.frames, strict=True):
        np.testing.assert_array_equal(frame.color, true.color)
        np.testing.assert_allclose(frame.depth / frame.depth_scale, true.depth / true.depth_scale, atol=depth_slack)
        np.testing.assert_allclose(frame.intrinsics, true.intrinsics)
        np.testing.assert_allclose(frame.camera_to_world, true.camera_to_world, atol=1e-6)


@pytest.mark.parametrize("write", WRITERS)
def test_every_format_gives_the_same_scan(write, room, capture, tmp_path):
    scan = bip3d.read_capture(tmp_path, **write(elsewhere(room), tmp_path))
    assert_same(scan, bip3d.read_capture(capture), 1e-9)
    np.testing.assert_allclose(
        scan.source_to_world @ Y_UP @ room.frames[3].camera_to_world, scan.frames[3].camera_to_world, atol=1e-6
    )


@pytest.fixture
def edit(capture, tmp_path):
    """Read a copy of the capture, with its scan.json changed."""
    folder, content = shutil.copytree(capture, tmp_path / "copy"), json.loads((capture / "scan.json").read_text())

    def run(change, encode=lambda content: json.dumps(content).encode(), **options):
        copy = json.loads(json.dumps(content))
        change(copy)
        (folder / "scan.json").write_bytes(encode(copy))
        return bip3d.read_capture(folder, **options)

    run.folder = folder
    return run


def test_scan_json_as_people_write_it(edit, capture):
    def by_hand(content):
        content |= {"Intrinsics": content["frames"][0]["intrinsics"], "note": "kitchen", "objects": None}
        for frame in content["frames"]:
            frame |= {"color": frame["color"].replace("/", "\\"), "time": 3}
            frame["camera_to_world"] = np.ravel(frame["camera_to_world"][:3]).tolist()
            del frame["intrinsics"]

    for encoding in ("utf-8-sig", "utf-16"):
        scan = edit(by_hand, lambda content, e=encoding: json.dumps(content, indent=1).replace("\n", "\r\n").encode(e))
        assert_same(scan, bip3d.read_capture(capture))


def test_accents_read_alike_in_either_unicode_form(edit, room):
    objects = [{"label": "Cafe\u0301  table", "box": room.boxes[0].tolist()}]
    scan = edit(lambda content: content.update(objects=objects, descriptions=[{"text": "cafe\u0301", "target": 0}]))
    assert (scan.labels, scan.descriptions["vg"][0].text) == (["café table"], "café")


def first_frame(**changes):
    return lambda content: content["frames"][0].update(changes)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda content: content.pop("depth_scale"), 'no "depth_scale"'),
        (lambda content: content.update(alinged=True), "did you mean 'aligned'"),
        (lambda content: content.update(aligned="false"), "should be true or false"),
        (lambda content: content.update(frames=[]), "no frame with a pose"),
        (lambda content: content.update(objects=[{"label": "a", "box": [1] * 8}]), r"scan\.json, object 1.*nine"),
        (lambda content: content.update(descriptions=[{"text": "a", "target": 0}]), "description 1.*position"),
        (first_frame(intrinsics=None), "no intrinsics for 0.png: give `intrinsics=`"),
        (first_frame(camera_to_world=Y_UP.T.tolist()), r"scan\.json, frame 1.*transposed"),
        (first_frame(camera_to_world=(2 * np.eye(4)).tolist()), "not a rotation"),
    ],
)
def test_a_bad_scan_json_is_explained(edit, change, message):
    with pytest.raises(DataError, match=message):
        edit(change)


def test_options_stand_in_and_lost_poses_are_named(edit, room):
    def bare(content):
        del content["depth_scale"]
        content["frames"] = [frame | {"intrinsics": None} for frame in content["frames"]]
        content["frames"][4]["camera_to_world"] = np.full((4, 4), -np.inf).tolist()

    scan = edit(bare, intrinsics=room.frames[0].intrinsics[[0, 1, 0, 1], [0, 1, 2, 2]], depth_scale=1000)
    assert (len(scan.frames), scan.dropped) == (11, {"4.png": "no pose"})


def test_a_wrong_unit_is_refused_unless_the_check_is_waived(capture):
    with pytest.raises(DataError, match="try a depth scale of 1000"):
        bip3d.read_capture(capture, depth_scale=5000)
    assert bip3d.read_capture(capture, depth_scale=5000, check=False).frames[0].depth_scale == 5000


def test_limits(edit, monkeypatch):
    Image.new("1", (9000, 8000)).save(edit.folder / "huge.png")
    with pytest.raises(DataError, match=r"huge\.png is over the limit of 64 megapixels"):
        edit(first_frame(color="huge.png")).frames[0]
    monkeypatch.setattr(records, "MAX_FRAMES", 5)
    with pytest.raises(DataError, match="12 frames, over the limit of 5"):
        edit(lambda _: None)


values = st.recursive(st.none() | st.booleans() | st.floats() | st.integers() | st.text(max_size=3), st.lists)


@given(st.sampled_from(["frames", "objects", "depth_scale", "color", "intrinsics", "camera_to_world"]), values)
def test_any_value_is_read_or_refused_by_file_name(tmp_path, key, value):
    frame = {"color": "a.png", "intrinsics": [1, 1, 1, 1], "camera_to_world": np.eye(4).tolist()}
    content = {"frames": [frame | {key: value}]} if key in frame else {"frames": [frame], key: value}
    (path := tmp_path / "scan.json").write_text(json.dumps(content))
    try:
        capture = parser.read(path)
    except DataError as error:
        assert "scan.json" in str(error)
    else:
        assert all(record.pose is None or np.isfinite(record.pose).all() for record in capture.frames)


def test_open3d_refuses_to_pair_unequal_lists(room, tmp_path):
    writers.open3d(room, tmp_path)
    (tmp_path / "depth/3.png").unlink()
    with pytest.raises(DataError, match="12 colour images, 11 depth maps and 12 poses"):
        bip3d.read_capture(tmp_path)


def test_nerfstudio_images_are_undistorted(room, tmp_path):
    frame = room.frames[0]
    pixels = np.indices(frame.depth.shape, np.float32)[::-1].transpose(1, 2, 0).reshape(-1, 1, 2)
    straight = cv2.undistortPoints(pixels, frame.intrinsics, np.array([0.2, 0, 0.01, 0]), P=frame.intrinsics)
    bent = cv2.remap(frame.depth, straight.reshape(*frame.depth.shape, 2), None, cv2.INTER_NEAREST)
    writers.nerfstudio(replace(room, frames=[replace(frame, depth=bent)]), tmp_path)
    content = json.loads((path := tmp_path / "transforms.json").read_text())
    path.write_text(json.dumps(content | {"k1": 0.2, "p1": 0.01}))
    inner = np.s_[10:-10, 10:-10]
    assert (
        (bip3d.read_capture(path).frames[0].depth == frame.depth)[inner].mean()
        > 0.75
        > (bent == frame.depth)[inner].mean()
    )


def edit_transforms(folder, change):
    content = json.loads((path := folder / "transforms.json").read_text())
    change(content)
    path.write_text(json.dumps(content))
    return bip3d.read_capture(folder)


@pytest.mark.filterwarnings("ignore:.*no floor was seen")
@pytest.mark.parametrize("factor", [4 / 3, 1.05, 0.5, 4])
def test_images_of_another_size_than_stated_are_scaled_or_refused(room, tmp_path, factor):
    writers.nerfstudio(room, tmp_path)
    height, width, _ = room.frames[0].color.shape

    def restate(content):
        content |= {key: content[key] * factor for key in ("fl_x", "fl_y", "cx", "cy")}
        content |= {"w": width * factor, "h": height * factor}
        content["frames"] = [frame | {"depth_file_path": None} for frame in content["frames"]]

    np.testing.assert_allclose(
        edit_transforms(tmp_path, restate).frames[0].intrinsics, room.frames[0].intrinsics, 0.005
    )
    with pytest.raises(DataError, match=f"is {width}×{height}, but its intrinsics describe"):
        edit_transforms(tmp_path, lambda content: content.update(h=content["h"] * 1.2))


def test_instant_ngps_depth_is_multiplied_by_its_scale(room, capture, tmp_path):
    writers.nerfstudio(elsewhere(room), tmp_path)

    def rename(content):
        for frame in content["frames"]:
            frame |= {"depth_path": frame.pop("depth_file_path"), "file_path": frame["file_path"].removesuffix(".png")}

    with pytest.warns(UserWarning) as notes:
        assert edit_transforms(tmp_path, rename).frames[0].depth is None
    assert 'no "integer_depth_scale" gives their unit' in str(notes[0].message)
    scan = edit_transforms(tmp_path, lambda content: content.update(integer_depth_scale=0.001))
    assert_same(scan, bip3d.read_capture(capture), 1e-9)


@pytest.mark.parametrize("key", [{"is_fisheye": True}, {"camera_model": "OPENCV_FISHEYE"}])
def test_a_fisheye_is_undistorted_as_one(room, tmp_path, key):
    frame = room.frames[0]
    pixels = np.indices(frame.depth.shape, np.float32)[::-1].transpose(1, 2, 0).reshape(-1, 1, 2).copy()
    straight = cv2.fisheye.undistortPoints(pixels, frame.intrinsics, np.array([0.05, 0.01, 0, 0]), P=frame.intrinsics)
    bent = cv2.remap(frame.depth, straight.reshape(*frame.depth.shape, 2), None, cv2.INTER_NEAREST)
    writers.nerfstudio(replace(room, frames=[replace(frame, depth=bent)]), tmp_path)
    depth = edit_transforms(tmp_path, lambda content: content.update(key, k1=0.05, k2=0.01)).frames[0].depth
    assert (depth == frame.depth)[10:-10, 10:-10].mean() > 0.7 > 2 * (bent == frame.depth)[10:-10, 10:-10].mean()


@pytest.mark.parametrize("form", ["{}", "frame_{}", "{:.3f}", "{:07.2f}"])
def test_images_that_are_named_by_time_pair_in_time_order(room, capture, tmp_path, form):
    writers.open3d(elsewhere(room), tmp_path)
    for path in list(tmp_path.glob("*/*.png")):
        path.rename(path.with_name(form.format(8.5 + int(path.stem) / 4) + ".png"))
    assert_same(bip3d.read_capture(tmp_path), bip3d.read_capture(capture), 1e-9)


def test_labelled_captures_become_shards(cli, room, tmp_path):
    loud = replace(room, labels=[f" {name.upper()}" for name in room.labels])
    texts = [{"text": "these two", "target": [0, 1]}]
    for split in ("train", "val"):
        writers.scan_json(elsewhere(loud), tmp_path / "in" / split / "kitchen", labelled=True, descriptions=texts)
    assert cli("shard", tmp_path / "in", tmp_path / "out")[0] == 0
    assert cli("verify", tmp_path / "out", "--sheet", tmp_path / "sheet.png")[0] == 0
    stored = ShardSet(str(tmp_path / "out/val")).scan(0)
    assert (stored.id, stored.labels, stored.descriptions("vg")[0].targets) == ("capture/kitchen", room.labels, [0, 1])
    np.testing.assert_allclose(stored.boxes[:, 2:6], room.boxes[:, 2:6], atol=0.05)
    assert set(stored.read([0]).frames[0].visible) >= set(room.frames[0].visible[:2])
    np.testing.assert_allclose(bip3d.read_capture(tmp_path / "out/val").source_to_world, stored.source_to_world)

    writers.scan_json(room, tmp_path / "in/train/hall")
    assert "hall has none" in cli("shard", tmp_path / "in", tmp_path / "again")[2]
    with pytest.raises(DataError, match="holds 2 scans; choose one with `scan=`"):
        bip3d.read_capture(tmp_path / "in/train")
