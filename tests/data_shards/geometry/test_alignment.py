from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

import bip3d
from benchmarks.capture_files import elsewhere
from data_shards.errors import DataError
from data_shards.geometry.consistency import check_geometry
from data_shards.geometry.frames import turn_clockwise
from data_shards.geometry.levelling import World, level_frames
from data_shards.geometry.views import well_spread
from data_shards.options import Options
from data_shards.rooms.generate import generate_room
from data_shards.scan import LazyFrames
from tests.helpers import angles


def find_alignment(frames):
    return level_frames(frames, "room", Options(check=False), World.ANY, frames).move


def tilt(move):
    return np.degrees(np.arccos(min(move[2, 2], 1)))


def turned(frame, turns):
    return frame if turns == 0 else turned(turn_clockwise(frame), turns - 1)


@settings(max_examples=12)
@given(st.tuples(angles, angles, angles), st.tuples(*[st.floats(-1e6, 1e6)] * 3))
def test_the_world_frame_does_not_matter(room, turn, shift):
    move = np.eye(4)
    move[:3, :3], move[:3, 3] = Rotation.from_euler("ZXY", turn).as_matrix(), shift
    np.testing.assert_allclose(
        find_alignment(elsewhere(room, move).frames) @ move, find_alignment(room.frames), atol=1e-5
    )


@pytest.mark.parametrize("number", range(8))
def test_up_floor_heading_and_centre_are_found_however_the_camera_is_held(number):
    frames = generate_room("val", number).frames
    frames = [turned(frame, (number + (place > 6 and number > 3)) % 4) for place, frame in enumerate(frames)]
    check_geometry(frames, "room")
    move = find_alignment(frames)
    assert tilt(move) < 1
    assert np.abs(move[0, :2]).max() > np.cos(np.radians(2))
    np.testing.assert_allclose(move[:3, 3], 0, atol=0.1)
    assert abs(move[2, 3]) < 0.05


@pytest.mark.filterwarnings("ignore:.*no floor was seen")
def test_a_given_up_is_kept(capture):
    np.testing.assert_allclose(bip3d.read_capture(capture, up="-x").source_to_world[2, :3], [-1, 0, 0], atol=1e-9)


def test_without_depth_the_cameras_tell(room):
    move = find_alignment([replace(frame, depth=None) for frame in room.frames])
    assert (tilt(move) < 5, np.abs(move[:3, 3]).max() < 0.5) == (True, True)


def with_poses(change):
    return lambda frame: replace(frame, camera_to_world=change(frame.camera_to_world))


def scaled(factor):
    return with_poses(lambda pose: np.hstack([pose[:, :3], pose[:, 3:] * [[factor], [factor], [factor], [1]]]))


FAULTS = [
    (with_poses(np.linalg.inv), "poses seem inverted"),
    (with_poses(lambda pose: pose * [1, -1, -1, 1]), "axes seem flipped, as in OpenGL"),
    (lambda frame: replace(frame, depth_scale=frame.depth_scale / 1000), "depth unit seems wrong"),
    (lambda frame: replace(frame, depth_scale=frame.depth_scale * 5), "depth unit seems wrong: try a depth scale of"),
    (scaled(1000), "pose scale seems wrong"),
    (scaled(0.3), "pose scale seems wrong.* 3.[2-4]"),
]


@pytest.mark.parametrize(("fault", "message"), FAULTS)
def test_disagreement_is_refused_with_its_cause(room, fault, message):
    with pytest.raises(DataError, match=f"kitchen: .*{message}"):
        check_geometry([fault(frame) for frame in elsewhere(room).frames], "kitchen")


def test_real_captures_come_out_level_and_their_faults_are_named(arkit_sample):
    for path in (arkit_sample, arkit_sample.parent / "tum_fr1_desk"):  # The files of both are z-up.
        scan = bip3d.read_capture(path)
        frames = list(scan.frames)[:48]
        assert max(tilt(scan.source_to_world), tilt(find_alignment(frames))) < 4
        points = np.concatenate([frame.points(4) for frame in frames])
        flat = points[np.abs(points[:, 2]) < 0.08]  # the floor
        assert tilt(np.abs(np.linalg.eigh(np.cov(flat.T))[1][:, ::-1])) < 1
        for fault, message in FAULTS[:3]:
            with pytest.raises(DataError, match=message):
                check_geometry([fault(frame) for frame in elsewhere(replace(scan, frames=frames)).frames], "real")


def test_views_are_spread_by_pose_without_reading_any(room):
    poses = np.array([room.frames[number].camera_to_world for number in [0] * 500 + [3, 6, 9]])
    assert well_spread(LazyFrames([None] * len(poses), poses), 4) == [0, 500, 501, 502]


def test_no_single_real_view_overturns_a_stated_up(arkit_sample):
    for frame in bip3d.read_capture(arkit_sample).frames:  # Some look at the ceiling, or at one wall.
        assert level_frames([frame], "view", Options(check=False), World.Z_UP, [frame]).move[2, 2] == 1
