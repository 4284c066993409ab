import json
import shutil

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from bip3d.geometry.iou import box_iou
from data_shards.classes import embodiedscan_classes
from data_shards.geometry.boxes import box_rotations
from data_shards.geometry.frames import turn_clockwise
from data_shards.rooms.generate import generate_room
from data_shards.shards.reader import ShardSet
from data_shards.sources.arkitscenes import CLASSES
from data_shards.sources.trajectories import if_tracked, poses_at
from tests.helpers import pixel_of

OFFSET = np.array([3.0, -2.0, -1.5])  # of the written world; ARKit's origin is where the recording began


@pytest.fixture(scope="module")
def room():
    return generate_room("val", 1)


@pytest.fixture
def native(room, tmp_path):
    """The room in ARKitScenes' layout. Its last half lies sideways, and its times pass 100 s."""
    frames = tmp_path / "source" / "Training" / "42" / "42_frames"
    lines = []
    for name in ("lowres_wide", "lowres_depth", "lowres_wide_intrinsics"):
        (frames / name).mkdir(parents=True)
    for number, frame in enumerate(room.frames):
        frame, time = turn_clockwise(frame) if number > 5 else frame, 95.1236 + number
        cv2.imwrite(frames / f"lowres_wide/42_{time:.3f}.png", frame.color[..., ::-1])
        cv2.imwrite(frames / f"lowres_depth/42_{time:.3f}.png", frame.depth)
        camera = [*frame.depth.shape[::-1], *frame.intrinsics[[0, 1, 0, 1], [0, 1, 2, 2]]]
        (frames / f"lowres_wide_intrinsics/42_{time - 0.001:.3f}.pincam").write_text(" ".join(map(str, camera)))
        inverse = Rotation.from_matrix(frame.camera_to_world[:3, :3].T)
        lines.append([time, *inverse.as_rotvec(), *-inverse.apply(frame.camera_to_world[:3, 3] + OFFSET)])
    np.savetxt(frames / "lowres_wide.traj", lines)
    objects = []
    for label, box, axes in zip(room.labels, room.boxes, box_rotations(room.boxes), strict=True):
        obb = {"centroid": [*box[:3] + OFFSET], "axesLengths": [*box[3:6]], "normalizedAxes": [*axes.T.ravel()]}
        objects.append({"label": label, "segments": {"obbAligned": obb}})
    (frames.parent / "42_3dod_annotation.json").write_text(json.dumps({"skipped": False, "data": objects}))
    return frames.parent


def shard(cli, source, out):
    code, output, errors = cli("shard", source, out)
    assert code == 0, errors
    stored = ShardSet(str(out)).scan(0)
    return stored.read(range(len(stored.frames))), output


@pytest.mark.parametrize("up", range(4))
def test_the_geometry_comes_back_upright_and_on_the_floor(cli, room, native, tmp_path, up):
    scan, _ = shard(cli, [native, *native.parents][up], tmp_path / "out")
    assert (scan.id, scan.labels) == ("arkitscenes/Training/42", room.labels)
    move = scan.source_to_world[:3, 3] + OFFSET
    assert np.abs(move).max() < 0.1
    np.testing.assert_allclose(box_iou(scan.boxes - np.pad(move, (0, 6)), room.boxes).diagonal(), 1, atol=1e-5)
    for frame, original in zip(scan.frames, room.frames, strict=True):
        np.testing.assert_array_equal(frame.depth, original.depth)
        np.testing.assert_allclose(frame.points(8) - move, original.points(8), atol=1e-6)
        assert len(set(frame.visible) ^ set(original.visible)) <= 2


def test_frames_without_a_pose_or_intrinsics_are_dropped_and_named(cli, native, tmp_path):
    trajectory = native / "42_frames/lowres_wide.traj"
    lines = trajectory.read_text().splitlines()
    lines[1] = "96.1236" + " -inf" * 6
    trajectory.write_text("\ufeff" + "\r\n\r\n".join(lines[:0:-1]))
    (native / "42_frames/lowres_wide_intrinsics/42_97.123.pincam").unlink()
    (native / "42_frames/lowres_depth/42_98.124.png").unlink()
    scan, output = shard(cli, native, tmp_path / "out")
    assert [frame.depth is None for frame in scan.frames] == [True] + [False] * 8
    assert "Dropped 2 (no pose)" in output
    assert all(name in output for name in ("42_95.124.png", "42_96.124.png", "42_97.124.png"))


@pytest.mark.parametrize(
    "name",
    [
        *("42_3dod_annotation.json", "42_frames/lowres_wide.traj", "42_frames/lowres_wide/42_99.124.png"),
        *("42_frames/lowres_depth/42_99.124.png", "42_frames/lowres_wide_intrinsics/42_99.123.pincam"),
    ],
)
def test_a_cut_file_is_named(cli, native, tmp_path, name):
    content = (native / name).read_bytes()
    (native / name).write_bytes(content[: len(content) * 3 // 8])
    code, _, errors = cli("shard", native, tmp_path / "out")
    assert code == 1
    assert name in errors
    assert not (tmp_path / "out/manifest.json").exists()


def test_a_skipped_scan_is_dropped_but_one_without_objects_is_kept(cli, native, tmp_path):
    skipped = shutil.copytree(native, native.with_name("43"))
    (skipped / "42_3dod_annotation.json").write_text('{"skipped": true, "data": []}')
    (native / "42_3dod_annotation.json").write_text('{"skipped": false, "data": []}')
    scan, output = shard(cli, native.parent, tmp_path / "out")
    assert scan.boxes.shape == (0, 9)
    assert "Dropped 1 (its labellers skipped it)" in output


def test_class_names_become_the_benchmarks(cli, native, tmp_path):
    annotation = json.loads((path := native / "42_3dod_annotation.json").read_text())
    for item, label in zip(annotation["data"], ("sofa", "tv_monitor", "washer"), strict=False):
        item["label"] = label
    path.write_text(json.dumps(annotation))
    assert shard(cli, native, tmp_path / "out")[0].labels[:3] == ["couch", "tv", "washing machine"]
    assert len(set(CLASSES) & set(embodiedscan_classes()["classes"])) == 17


def test_an_unknown_folder_is_refused(cli, tmp_path):
    code, _, errors = cli("shard", tmp_path, tmp_path / "out")
    assert code == 1
    assert "holds no dataset" in errors


@given(st.floats(-0.5, 4.5))
def test_poses_are_interpolated_except_across_a_gap(time):
    def true_pose(at):
        pose = np.eye(4)
        pose[:3, :3], pose[:3, 3] = Rotation.from_rotvec([0, 0, 2 * at]).as_matrix(), [at, 0, 0]
        return pose

    times = np.concatenate([np.arange(11), np.arange(30, 41)]) / 10 + 0.012
    pose = if_tracked(poses_at(np.array([time]), times, np.array([true_pose(at) for at in times]))[0])
    if 0.007 <= time <= 1.017 or 3.007 <= time <= 4.017:
        np.testing.assert_allclose(pose, true_pose(time), atol=0.011)
    else:
        assert pose is None


def test_the_real_scan(cli, arkit_sample, tmp_path):
    scan, _ = shard(cli, arkit_sample, tmp_path / "out")
    assert (len(scan.frames), len(scan.boxes)) == (66, 33)
    assert all(frame.color.shape == (256, 192, 3) and frame.camera_to_world[2, 1] < 0 for frame in scan.frames)
    assert {number for frame in scan.frames for number in frame.visible} == set(range(33))
    assert np.median(scan.boxes[:, 2] - scan.boxes[:, 5] / 2) == pytest.approx(0, abs=0.05)

    errors = []
    for frame, following in zip(scan.frames, scan.frames[1:], strict=False):
        for point in frame.points(16):
            column, row = pixel_of(point, following.intrinsics, following.camera_to_world).round().astype(int)
            depth = (np.linalg.inv(following.camera_to_world) @ [*point, 1])[2]
            if depth > 0 and 0 <= column < 192 and 0 <= row < 256:
                errors.append(abs(following.depth[row, column] / 1000 - depth))
    assert np.median(errors) < 0.04
