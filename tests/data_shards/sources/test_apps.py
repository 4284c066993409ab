"""Phone apps' exports and research layouts, as folders and as zips."""

import json
import pickle
import random
import zipfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import cv2
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import bip3d
from benchmarks.capture_files import WRITERS, elsewhere
from data_shards.errors import DataError
from data_shards.scan import pinhole
from data_shards.shards.reader import ShardSet
from data_shards.sources import archives
from data_shards.sources.captures.video import video_frames
from data_shards.sources.discovery import discover
from data_shards.sources.trajectories import keyframes
from tests.data_shards.sources import apps
from tests.helpers import assert_frames

PHONES = apps.stray, apps.early_stray, apps.record3d, apps.record3d_exr, apps.polycam, apps.nerfcapture
LAYOUTS = apps.scannet, apps.three_d_match, apps.embodiedscan_demo


@pytest.fixture(scope="module")
def frames(room):
    """The world has y up, and a corner of each depth map was not measured."""
    frames = [replace(frame, depth=frame.depth.copy()) for frame in elsewhere(room).frames]
    for frame in frames:
        frame.depth[:9, :9] = 0
    return frames


@pytest.mark.parametrize("write", PHONES + LAYOUTS)
def test_each_format_gives_the_same_frames_as_a_folder_and_as_a_zip(write, frames, tmp_path):
    write(frames, tmp_path / "room")
    packed = ("room.r3d", "") if write is apps.record3d else ("room.zip", "room/")
    for place in (tmp_path / "room", apps.zipped(tmp_path / "room", tmp_path / packed[0], packed[1])):
        scan = bip3d.read_capture(place)
        assert_frames(scan, frames, color=4 if "stray" in write.__name__ else 0)
        assert scan.source_to_world[2, 1] > 0.999
    assert scan.id == "capture/room"
    assert len(discover(tmp_path).recordings) == 1, "an archive that was unpacked beside it counts once"


@pytest.mark.parametrize("write", WRITERS)
def test_the_other_formats_are_read_from_a_zip(write, room, tmp_path):
    options = write(room, tmp_path / "room")
    assert_frames(bip3d.read_capture(apps.zipped(tmp_path / "room", tmp_path / "room.zip"), **options), room.frames)


def seen_with(frame, size, color, depth):
    def warp(image, old, new):
        return cv2.warpAffine(image, (new @ np.linalg.inv(old))[:2], size, flags=cv2.INTER_NEAREST)

    images = {"color": warp(frame.color, frame.intrinsics, color)}
    images["depth"] = warp(frame.depth, frame.depth_intrinsics, depth)
    return replace(frame, intrinsics=color, depth_intrinsics=depth, **images)


def test_layouts_without_intrinsics_have_their_datasets_camera(room, tmp_path):
    kinect = [seen_with(f, (640, 480), pinhole(525, 525, 320, 240), pinhole(585, 585, 320, 240)) for f in room.frames]
    apps.seven_scenes(kinect[:4], tmp_path / "chess")
    with pytest.warns(UserWarning, match="taken to be the Kinect of 7-Scenes"):
        assert_frames(bip3d.read_capture(tmp_path / "chess", camera_height=1.5), kinect[:4])
    rendered = [seen_with(frame, (1200, 680), *[pinhole(600, 600, 599.5, 339.5)] * 2) for frame in room.frames[:3]]
    apps.replica(rendered, tmp_path / "office0")
    assert_frames(bip3d.read_capture(tmp_path / "office0", camera_height=1.5), rendered)


def test_shard_takes_a_folder_of_exports_and_names_a_broken_archive(frames, cli, tmp_path):
    (captures := tmp_path / "captures").mkdir()
    for write, name in ((apps.stray, "a.zip"), (apps.record3d, "b.r3d")):
        write(frames, tmp_path / name)
        apps.zipped(tmp_path / name, captures / name)
    (captures / "c.zip").write_bytes((captures / "a.zip").read_bytes()[:-99])
    code, output, errors = cli("shard", captures, tmp_path / "shards")
    assert (code, "c.zip is cut short" in output + errors) == (0, True), output + errors
    shards = ShardSet(str(tmp_path / "shards"))
    assert [(entry.id, entry.frames) for entry in shards.index] == [(f"capture/{n}", len(frames)) for n in "ab"]


def test_a_video_gives_any_frame_to_any_thread_or_process(tmp_path):
    apps.write_video(tmp_path / "rgb.mp4", [np.full((64, 64, 3), 6 * number, np.uint8) for number in range(40)])
    video, order = pickle.loads(pickle.dumps(video_frames(tmp_path / "rgb.mp4"))), list(range(40))
    order += random.Random(0).choices(order, k=60)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda number: round(video[number].read().mean() / 6), order)) == order


def test_strays_video_may_lack_its_first_frame_but_no_more(frames, tmp_path):
    apps.stray(frames, tmp_path)
    apps.write_video(tmp_path / "rgb.mp4", [frame.color for frame in frames[1:]], first=0)
    assert_frames(bip3d.read_capture(tmp_path), frames[1:], color=4)
    apps.write_video(tmp_path / "rgb.mp4", [frame.color for frame in frames[:5]])
    with pytest.raises(DataError, match=rf"rgb\.mp4 has 5 frames, but odometry\.csv lists {len(frames)}"):
        bip3d.read_capture(tmp_path)


def test_a_spreadsheets_error_cell_hides_no_row_of_strays_poses(frames, tmp_path):
    apps.stray(frames, tmp_path)
    (path := tmp_path / "odometry.csv").write_text(path.read_text().replace("9000.0,", "#N/A,"))
    with pytest.raises(DataError, match=r"odometry\.csv is damaged.*#N/A"):
        bip3d.read_capture(tmp_path)


def test_depth_that_nerfcapture_saved_on_the_phone_is_not_used(frames, tmp_path):
    apps.nerfcapture(frames, tmp_path, streamed=False)
    with pytest.warns(UserWarning, match="has lost its range"):
        assert bip3d.read_capture(tmp_path, camera_height=1.5).frames[0].depth is None


@pytest.mark.parametrize(
    ("write", "pattern"),
    [
        (apps.stray, "rgb.mp4"),
        (apps.stray, "odometry.csv"),
        (apps.record3d, "metadata"),
        (apps.record3d, "rgbd/3.depth"),
        (apps.record3d_exr, "depth/3.exr"),
        (apps.polycam, "keyframes/corrected_cameras/*.json"),
        (apps.polycam, "keyframes/confidence/*.png"),
        (apps.scannet, "pose/3.txt"),
        (apps.embodiedscan_demo, "poses.txt"),
    ],
)
def test_a_file_that_is_cut_short_is_named(write, pattern, frames, tmp_path):
    write(frames, tmp_path)
    content = (path := min(tmp_path.glob(pattern))).read_bytes()
    path.write_bytes(content[: -60 if path.suffix in (".csv", ".txt") else len(content) // 2])
    with pytest.raises(DataError, match=path.name):
        list(bip3d.read_capture(tmp_path).frames)


def test_oversized_archives_are_refused_unread(frames, tmp_path, monkeypatch):
    apps.record3d(frames, tmp_path / "room")
    (tmp_path / "room/metadata").write_bytes(bytes(1 << 20))
    monkeypatch.setattr(archives, "MAX_MEMBER_BYTES", 1 << 19)
    with pytest.raises(DataError, match=r"bomb\.r3d/metadata would unpack to 1 MB"):
        bip3d.read_capture(apps.zipped(tmp_path / "room", tmp_path / "bomb.r3d"))
    monkeypatch.setattr(archives, "MAX_MEMBERS", 10)
    with pytest.raises(DataError, match=r"many\.r3d holds \d+ files, over the limit of 10"):
        bip3d.read_capture(apps.zipped(tmp_path / "room", tmp_path / "many.r3d"))


def test_a_video_is_thinned_to_the_frames_that_add_a_view():
    times, poses = np.arange(600) / 60, np.tile(np.eye(4), (600, 1, 1))
    poses[:200, 0, 3] = np.arange(-200, 0) * 0.011  # It walks, stands, and then turns.
    poses[400:, :3, :3] = Rotation.from_euler("y", np.arange(200)[:, None] * 0.6, degrees=True).as_matrix()
    steps = np.diff(keyframes(times, poses))
    assert (set(steps[:39]), steps.max() in (60, 61), set(steps[-20:])) == ({5}, True, {9})


def test_the_real_3dmatch_frames_are_read_and_agree(arkit_sample):
    scan = bip3d.read_capture(arkit_sample.with_name("3dmatch"), camera_height=1.4)
    assert (len(scan.frames), round(scan.frames[0].intrinsics[0, 0])) == (5, 570)


def test_record3ds_real_metadata_gives_its_camera_and_no_up(arkit_sample, tmp_path):
    real = arkit_sample.with_name("record3d") / "data.r3d"
    with pytest.raises(DataError, match="49 listed images are absent"):
        bip3d.read_capture(real)
    metadata = json.loads(zipfile.ZipFile(real).read("metadata"))
    apps.save(tmp_path / "metadata", metadata)
    for number in (0, 48):
        apps.save(tmp_path / f"rgbd/{number}.jpg", np.zeros((960, 720, 3), np.uint8))
    apps.save(tmp_path / "rgbd/0.depth", apps.imagecodecs.lzfse_encode(np.ones((256, 192), "<f4").tobytes()))
    capture = discover(tmp_path).recordings[0].parse()
    first = capture.frames[0].read(capture.depth_scale)
    assert (capture.up, first.depth.shape) == (None, (256, 192))
    np.testing.assert_allclose(first.intrinsics, pinhole(726.636, 726.636, 360.828, 483.342), atol=1e-3)
    np.testing.assert_allclose(first.camera_to_world, np.diag([1, -1, -1, 1]), atol=1e-5)
    np.testing.assert_allclose(capture.frames[1].pose[:3, 3], metadata["poses"][48][4:])
