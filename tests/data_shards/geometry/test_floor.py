"""The floor of captures that are spoiled as real sensors and rooms spoil them."""

import tracemalloc
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

import bip3d
from benchmarks.capture_files import Y_UP, elsewhere, scan_json
from data_shards.geometry.levelling import World, level_frames
from data_shards.geometry.visibility import geometry_of
from data_shards.options import Options
from data_shards.rooms.generate import generate_room
from data_shards.scan import poses_of, spread
from data_shards.sources.parsing import valid_depth
from tests.spoiling import speckled, with_pit, with_reflections, with_window, without_floor

SPOILERS = {
    "saturated pixels": speckled,
    "stray pixels": partial(speckled, value=20_000, share=0.05),
    "a pit": with_pit,
    "a sunken square": partial(with_pit, drop=0.3),
    "a stairwell": partial(with_pit, drop=2.6),
    "reflections": with_reflections,
    "an upstairs window": with_window,
    "a garden window": partial(with_window, ground=-0.5),
}


@pytest.fixture(scope="module", params=["generated", "arkitscenes", "hololens", "tum_fr1_desk", "sunrgbd"])
def frames(request):
    """Levelled frames, with depth maps small enough to spoil quickly."""
    if request.param == "generated":
        return generate_room("val", 3).frames
    scan = bip3d.read_capture(request.getfixturevalue("arkit_sample").parent / request.param)
    frames = [geometry_of(scan.frames[number]) for number in spread(len(scan.frames), 24)]
    step = max(frames[0].depth.shape) // 128
    shrink = np.diag([1 / step, 1 / step, 1])
    return [replace(f, depth=f.depth[::step, ::step], depth_intrinsics=shrink @ f.depth_intrinsics) for f in frames]


def level(frames, **options):
    frames = [replace(frame, depth=valid_depth(frame.depth, frame.depth_scale)) for frame in frames]
    return level_frames(frames, "room", Options(**options), World.ANY, frames)


@pytest.mark.parametrize("fault", SPOILERS)
def test_the_floor_stays_within_5_cm(frames, fault):
    found = level(SPOILERS[fault](frames))
    assert (abs(found.move[2, 3]) < 0.05, found.move[2, 2] > np.cos(np.radians(2))) == (True, True)
    # A few frames show so little floor that a pit covers it all.
    assert found.notes == [] or (len(frames) < 10 and "may be a pit" in found.notes[0])


def test_a_pit_that_fills_the_view_gives_the_right_floor_or_a_note(frames):
    found = level(with_pit(frames, drop=0.5, side=2))
    assert abs(found.move[2, 3]) < 0.05 or "may be a pit" in found.notes[0]


def test_an_unseen_floor_is_guessed_and_named_or_else_given(frames):
    found = level(spoiled := without_floor(frames))
    assert "no floor was seen" in found.notes[0]
    assert abs(found.move[2, 3]) < 0.35
    found = level(spoiled, camera_height=1.23)
    assert (np.median((found.move @ poses_of(frames))[:, 2, 3]), found.notes) == (pytest.approx(1.23), [])


def test_the_real_floors_are_where_they_are_known_to_be(arkit_sample):
    assert bip3d.read_capture(arkit_sample.parent / "hololens").world_to_user[1, 3] == pytest.approx(-1.55, abs=0.05)
    for name in ("arkitscenes", "sunrgbd"):
        boxes = bip3d.read_capture(arkit_sample.parent / name).boxes
        assert np.median(boxes[:, 2] - boxes[:, 5] / 2) == pytest.approx(0, abs=0.05)


@pytest.mark.parametrize(("code", "scale"), [(65535, 1000), (65535, 5000), (65504, 1000), (32767, 1000)])
def test_codes_for_missing_depth_read_as_zeros(room, tmp_path, code, scale):
    frames = [replace(frame, depth=frame.depth * (scale // 1000), depth_scale=scale) for frame in room.frames]
    for value in (0, code):
        scan_json(elsewhere(replace(room, frames=speckled(frames, value))), tmp_path / str(value), scale)
    plain, coded = (bip3d.read_capture(tmp_path / str(value)) for value in (0, code))
    np.testing.assert_array_equal(coded.source_to_world, plain.source_to_world)
    np.testing.assert_array_equal(coded.frames[5].depth, plain.frames[5].depth)


def test_the_user_is_told_of_an_unseen_floor(cli, room, tmp_path):
    scan_json(elsewhere(replace(room, frames=without_floor(room.frames))), tmp_path / "in")
    with pytest.warns(UserWarning, match="no floor was seen.*camera_height="):
        bip3d.read_capture(tmp_path / "in")
    assert "give --camera-height METRES" in cli("shard", tmp_path / "in", tmp_path / "out")[1]
    scan = bip3d.read_capture(tmp_path / "in", camera_height=np.median(poses_of(room.frames)[:, 2, 3]))
    assert abs((scan.source_to_world @ Y_UP)[2, 3]) < 0.05


def test_memory_does_not_grow_with_a_stray_points_distance(room):
    def peak(metres):
        frames = [replace(frame, depth=frame.depth.astype(np.float32)) for frame in room.frames]
        for frame in frames:
            frame.depth[::40, ::40] = metres * frame.depth_scale
        tracemalloc.start()  # `valid_depth` is left out, since it would remove these points.
        found = level_frames(frames, "room", Options(), World.ANY, frames)
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert abs(found.move[2, 3]) < 0.05
        return size

    assert peak(1e7) < 1.2 * peak(5)
