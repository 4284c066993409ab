"""Captures whose poses are wrong are refused with the cause, and unusual but correct ones are read."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import bip3d
from benchmarks.capture_files import Y_UP, elsewhere, scan_json
from data_shards.errors import DataError
from data_shards.geometry.consistency import check_images
from data_shards.scan import map_frames
from tests.data_shards.sources.native import FRAMES, SCENE
from tests.helpers import read_all, write_scans
from tests.spoiling import biased


def with_poses(scan, change, **more):
    return replace(scan, frames=[replace(f, camera_to_world=change(f.camera_to_world), **more) for f in scan.frames])


def in_centimetres(pose):
    return np.hstack([pose[:, :3], pose[:, 3:] * [[100], [100], [100], [1]]])


POSE_FAULTS = [
    (lambda pose: pose * [1, -1, -1, 1], "axes seem flipped"),
    (np.linalg.inv, "images and poses disagree"),
    (in_centimetres, "pose scale seems wrong"),
    (lambda _: np.eye(4), "the poses do not move"),
]


def test_a_y_up_recording_in_scannets_layout_is_levelled_by_every_command(cli, room, tmp_path):
    (folder := tmp_path / "scene0000_00").mkdir()
    for number, frame in enumerate(elsewhere(room).frames):
        cv2.imwrite(folder / f"{number:05d}.jpg", frame.color)
        cv2.imwrite(folder / f"{number:05d}.png", frame.depth)
        np.savetxt(folder / f"{number:05d}.txt", frame.camera_to_world)
    np.savetxt(folder / "intrinsic.txt", np.pad(frame.intrinsics, (0, 1)))
    assert cli("shard", folder, tmp_path / "out")[0] == 0
    (stored,) = read_all(tmp_path / "out")
    np.testing.assert_allclose(stored.source_to_world, bip3d.read_capture(folder).source_to_world)
    np.testing.assert_allclose((stored.source_to_world @ Y_UP)[2], [0, 0, 1, 0], atol=0.03)


def test_verify_finds_shards_that_lie_on_their_side(cli, room, tmp_path):
    url = write_scans([replace(elsewhere(room), boxes=np.zeros((0, 9)), labels=[], descriptions={})], tmp_path / "out")
    assert "is not levelled: z is not up" in cli("verify", url, "--sheet", tmp_path / "sheet.png")[2]


@pytest.mark.parametrize(
    ("angles", "shift", "message"),
    [
        ((-90, 0, 0), (0, 0, 0), "z is not up"),
        ((180, 0, 0), (0, 0, 0), "z is not up"),
        ((0, 0, 0), (0, 0, -1.4), "the floor is at z = -1.4"),
        ((0, 0, 0), (0, 0, 3), "the floor is at z = (3.0|2.9)"),
        ((0, 0, 0), (60, 0, 0), "m from the origin"),
    ],
)
def test_a_false_claim_of_alignment_is_refused(room, tmp_path, angles, shift, message):
    move = np.eye(4)
    move[:3, :3], move[:3, 3] = Rotation.from_euler("xyz", angles, degrees=True).as_matrix(), shift
    scan_json(elsewhere(room, move), tmp_path, aligned=True)
    with pytest.raises(DataError, match=f"is said to be aligned, but .*{message}"):
        bip3d.read_capture(tmp_path)


def test_a_true_claim_of_alignment_moves_nothing(room, tmp_path):
    scan_json(room, tmp_path, aligned=True)
    np.testing.assert_array_equal(bip3d.read_capture(tmp_path).source_to_world, np.eye(4))


@pytest.mark.parametrize("pose", [np.eye(4), Y_UP])
def test_poses_that_do_not_move_are_refused(room, tmp_path, pose):
    scan_json(with_poses(room, lambda _: pose), tmp_path)
    with pytest.raises(DataError, match="the poses do not move"):
        bip3d.read_capture(tmp_path)


@pytest.mark.parametrize("name", ["hololens", "tum_fr1_desk", "arkitscenes"])
def test_real_images_without_depth_confirm_or_refute_their_poses(arkit_sample, name):
    scan = bip3d.read_capture(arkit_sample.parent / name)
    scan.frames = list(map_frames(lambda frame: replace(frame, depth=None), scan.frames))
    check_images(scan.frames, name)
    for change, message in POSE_FAULTS:
        with pytest.raises(DataError, match=message):
            check_images(with_poses(scan, change).frames, name)


@pytest.mark.parametrize(("change", "message"), [POSE_FAULTS[0], POSE_FAULTS[2]])
def test_a_capture_without_depth_is_checked_when_it_is_read(room, tmp_path, change, message):
    scan_json(with_poses(room, lambda pose: pose, depth=None), tmp_path / "good")
    with pytest.warns(UserWarning, match="no floor was seen"):
        assert len(bip3d.read_capture(tmp_path / "good").frames) == 12
    scan_json(with_poses(room, change, depth=None), tmp_path / "bad")
    with pytest.raises(DataError, match=message):
        bip3d.read_capture(tmp_path / "bad")


def test_a_frame_with_biased_depth_is_dropped_and_named(room, tmp_path):
    scan_json(replace(room, frames=[biased(room.frames[0], -0.4), *room.frames[1:]]), tmp_path)
    scan = bip3d.read_capture(tmp_path)
    assert (len(scan.frames), list(scan.dropped)) == (11, ["0.png"])


def from_tripod(degrees):
    """Turn the camera about the vertical, without moving it."""
    frame, pose = FRAMES[0], FRAMES[0].camera_to_world.copy()
    pose[:3, :3] = Rotation.from_euler("z", degrees, degrees=True).as_matrix() @ pose[:3, :3]
    color, depth, *_ = SCENE.render(frame.intrinsics, pose, *frame.depth.shape)
    color, depth = (255 * color.clip(0, 1)).astype(np.uint8), (1000 * depth).astype(np.uint16)
    return replace(frame, color=color, depth=depth, camera_to_world=pose)


@pytest.mark.filterwarnings("ignore:.*no floor was seen")
@pytest.mark.parametrize("has_depth", [True, False])
@pytest.mark.parametrize("turns", [[0], [0] * 5, range(0, 360, 30), range(0, 40, 5), [0, 120, 240]], ids=str)
def test_one_frame_a_fixed_camera_and_a_tripod_are_read(room, tmp_path, turns, has_depth):
    frames = [frame if has_depth else replace(frame, depth=None) for frame in map(from_tripod, turns)]
    scan_json(elsewhere(replace(room, frames=frames)), tmp_path)
    scan = bip3d.read_capture(tmp_path)
    assert len(scan.frames) == len(frames)
    if has_depth:
        np.testing.assert_allclose((scan.source_to_world @ Y_UP)[2], [0, 0, 1, 0], atol=0.05)


def test_every_real_capture_reads_whole(arkit_sample):
    counts = {"arkitscenes": 66, "hololens": 47, "tum_fr1_desk": 9, "sunrgbd": 1, "open3d_livingroom": 5}
    assert {name: len(bip3d.read_capture(arkit_sample.parent / name).frames) for name in counts} == counts
