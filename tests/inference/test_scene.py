import gc
import weakref
from dataclasses import replace

import numpy as np
import pytest

import bip3d
from benchmarks.capture_files import Y_UP
from bip3d.errors import Bip3dError
from bip3d.inference.detector import on_device
from bip3d.inference.model import Model
from data_shards.errors import DataError
from data_shards.geometry.frames import turn_clockwise
from data_shards.geometry.views import most_redundant
from tests.helpers import Setup, stirred
from tests.spoiling import biased


@pytest.fixture(scope="module")
def late(rooms):
    return Model(on_device(stirred(Setup(rooms, "preset=small_seeded", "task=grounding", "model.fusion=late")).bundle))


def arrays(frame, move=None):
    pose = frame.camera_to_world if move is None else move @ frame.camera_to_world
    given = {"color": frame.color, "pose": pose, "intrinsics": frame.intrinsics, "depth": frame.depth}
    return given | {"depth_scale": frame.depth_scale, "depth_intrinsics": frame.depth_intrinsics}


def assert_same(found, expected):
    assert [item.label for item in found[:10]] == [item.label for item in expected[:10]] != []
    for field in ("box", "score"):
        np.testing.assert_allclose(*([getattr(item, field) for item in x[:10]] for x in (found, expected)), atol=1e-3)


@pytest.mark.parametrize("words", ["small model.fusion=late", "small_seeded model.fusion=late", "small", "brt_small"])
def test_frames_one_by_one_give_the_boxes_of_all_at_once(rooms, room, words):
    model = Model(on_device(stirred(Setup(rooms, *f"preset={words}".split())).bundle))
    scene, frames = model.scene("z", aligned=True), [room.frames[0], turn_clockwise(room.frames[3]), room.frames[7]]
    for count, frame in enumerate(frames, start=1):
        assert scene.add(frame)
        assert_same(scene.detect(threshold=0), model.detect(replace(room, frames=frames[:count]), threshold=0))


def test_a_robots_arrays_give_the_boxes_of_its_capture(late, capture):
    scan, scene, calls = bip3d.read_capture(capture, up="y"), late.scene("y", views=50), []
    expected = late.detect(scan, threshold=0, views=50), late.ground(scan, "the bed", top=3, threshold=0, views=50)
    with late.bundle.network.image_encoder.register_forward_hook(lambda _, inputs, __: calls.append(len(inputs[0]))):
        for frame in scan.frames:
            given = arrays(frame, np.linalg.inv(scan.source_to_world))
            metres = np.where(frame.depth > 0, frame.depth / frame.depth_scale, np.nan)
            scene.add(bip3d.make_frame(**given | {"depth": metres, "depth_scale": None}))
            metres[:] = 1  # A driver reuses its buffers.
        assert_same(scene.detect(threshold=0), expected[0])
        assert_same(scene.ground("the bed", top=3, threshold=0), expected[1])
    assert calls == [1] * len(scan.frames)


def test_a_full_scene_lets_go_of_views_and_skips_repeats(late, room):
    scene, held = late.scene("z", views=3), weakref.WeakSet()
    with late.bundle.network.depth_encoder.register_forward_hook(lambda _, __, tokens: held.add(tokens)):
        kept = [scene.add(frame) for frame in [room.frames[0]] * 5 + list(room.frames[1:])]
    gc.collect()
    assert kept[:6] == [True, True, True, False, False, True]
    assert len(held) == len(scene) == 3
    scene.clear()
    assert len(held) == len(scene) == 0


def test_the_views_of_a_slow_camera_spread_along_its_path(room):
    kept = []
    for x in np.arange(0, 10, 0.01):
        pose = np.eye(4)
        pose[0, 3] = x
        kept.append(replace(room.frames[0], camera_to_world=pose))
        if len(kept) > 10:
            del kept[most_redundant(kept)]
    assert np.diff([*(frame.camera_to_world[0, 3] for frame in kept), 10]).max() < 2


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"depth_scale": None}, "needs depth_scale"),
        ({"depth_scale": -1}, "positive number"),
        ({"color": np.zeros((4, 4, 3))}, "uint8 RGB"),
        ({"color": np.zeros((4, 4, 3), np.uint8)}, "color is 4×4, but its intrinsics"),
        ({"depth": np.zeros((0, 4))}, "empty"),
        ({"depth": np.zeros((4, 4, 3))}, "depth should be"),
        ({"pose": np.full((4, 4), np.nan)}, "tracking is lost"),
        ({"pose": Y_UP.T}, "transposed"),
        ({"intrinsics": [1, 2, 3]}, "3 numbers"),
    ],
)
def test_a_bad_frame_is_explained(room, change, message):
    with pytest.raises(DataError, match=message):
        bip3d.make_frame(**arrays(room.frames[0]) | change)


def test_a_scene_refuses_what_a_capture_would(late, room):
    with pytest.raises(DataError, match="up must be one of"):
        late.scene("sky")
    scene = late.scene("z", views=12)
    with pytest.raises(Bip3dError, match="has no frames"):
        scene.detect()
    scene.add(replace(room.frames[0], depth=None))
    with pytest.raises(Bip3dError, match="has no depth"):
        scene.detect()
    for frame in room.frames:
        scene.add(replace(frame, camera_to_world=np.linalg.inv(frame.camera_to_world)))
    with pytest.raises(DataError, match="poses seem inverted") as error:
        scene.detect()
    assert "--" not in str(error.value)


@pytest.mark.parametrize("place", [0, 2])
def test_a_frame_with_biased_depth_is_dropped_and_every_question_is_answered(late, room, place):
    frames, scene, clean = list(room.frames), late.scene("z", views=12), late.scene("z", views=12)
    frames[place] = biased(frames[place], -0.4)
    with pytest.warns(UserWarning, match="dropped") as caught:
        for frame in frames:
            scene.add(frame)
            assert scene.detect(["chair"], threshold=0)
    assert not any("--" in str(warning.message) for warning in caught)
    for frame in frames[:place] + frames[place + 1 :]:
        clean.add(frame)
    assert len(scene) == len(clean)
    assert_same(scene.detect(threshold=0), clean.detect(threshold=0))
