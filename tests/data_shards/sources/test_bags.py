import warnings
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy.spatial.transform import Rotation

import bip3d
from benchmarks.bag_files import recording, rvl
from data_shards.errors import DataError
from data_shards.shards.reader import ShardSet
from data_shards.sources.ros import images
from data_shards.sources.ros.bag import open_bag
from data_shards.sources.ros.tf import Tree
from tests.helpers import assert_frames

OPTICAL = np.array([[0, 0, 1, 0], [-1, 0, 0, 0], [0, -1, 0, 0], [0, 0, 0, 1.0]])  # the optical frame in a body's


def rigid(angles, place):
    pose = np.eye(4)
    pose[:3, :3], pose[:3, 3] = Rotation.from_rotvec(angles).as_matrix(), place
    return pose


MOUNT, DRIFT = rigid([0, 0.3, 0.1], [0.2, 0, 0.9]) @ OPTICAL, rigid([0, 0, 0.7], [3, -2, 0])


def robot(bag, frames, start=0, topic=None, child="base_link", mount=MOUNT):
    """No pose is recorded at an image's own stamp. Those before and after it interpolate to the true one."""
    if not start and child:
        bag.tf(0, "/base_link", "optical", mount, "/tf_static")
    for number, frame in enumerate(frames, start):
        body = frame.camera_to_world @ np.linalg.inv(mount)
        for offset in (-0.01, 0.03):
            time, pose = 1 + number + offset, body.copy()
            pose[:3, :3] = Rotation.from_rotvec([0, 0, offset]).as_matrix() @ pose[:3, :3]
            pose[0, 3] += offset
            if topic:
                bag.pose(topic, time, "map", pose, child if "odom" in topic else None)
            else:
                bag.tf(time, "map", "/odom", DRIFT)
                bag.tf(time, "odom", "base_link", np.linalg.inv(DRIFT) @ pose)


def camera(bag, frames, start=0, color="bgr8", depth="16UC1", name="/camera", frame_id="optical"):
    """Colour comes at twice the rate of depth."""
    topics = f"{name}/color", f"{name}/aligned_depth_to_color"
    for topic in topics if not start else ():
        bag.info(f"{topic}/camera_info", frame_id, frames[0].intrinsics, frames[0].color.shape)
    for time, frame in enumerate(frames, 1 + start):
        for late, pixels in ((0, frame.color), (0.02, 0 * frame.color)):
            bag.image(f"{topics[0]}/image_raw" + "/compressed" * (";" in color), time + late, frame_id, pixels, color)
        topic = f"{topics[1]}/image_raw" + "/compressedDepth" * (";" in depth)
        bag.image(topic, time, frame_id, frame.depth / frame.depth_scale, depth)


@pytest.mark.parametrize(
    ("storage", "color", "depth"),
    [
        ("bag", "bgr8", "16UC1"),
        ("mcap", "rgb8", "32FC1"),
        ("sqlite3", "rgb8; png compressed bgr8", "16UC1; compressedDepth"),
        ("mcap", "rgb8; jpeg compressed bgr8", "16UC1; compressedDepth rvl"),
    ],
)
def test_each_container_and_encoding_gives_the_same_frames(room, tmp_path, storage, color, depth):
    with recording(path := tmp_path / ("room.bag" if storage == "bag" else "room"), storage) as bag:
        robot(bag, room.frames)
        camera(bag, room.frames, color=color, depth=depth)
    for place in (path, tmp_path, *path.glob("room.*")):
        scan = bip3d.read_capture(place)
        assert_frames(scan, room.frames, color=4 * ("jpeg" in color))
        assert (scan.id, scan.ros.frame_id, scan.ros.storage, scan.ros.lead) == ("capture/room", "map", storage, -8e9)
    in_odom = [replace(frame, camera_to_world=np.linalg.inv(DRIFT) @ frame.camera_to_world) for frame in room.frames]
    assert_frames(bip3d.read_capture(path, world_frame="/odom"), in_odom, color=4)


def test_inverse_depth_is_decoded_to_its_precision(room, tmp_path):
    with recording(tmp_path / "room.bag", "bag") as bag:
        robot(bag, room.frames)
        camera(bag, room.frames, depth="32FC1; compressedDepth png")
    found, true = bip3d.read_capture(tmp_path).frames[0], room.frames[0]
    np.testing.assert_allclose(found.depth / found.depth_scale, true.depth / true.depth_scale, atol=3e-3)


@pytest.mark.parametrize(
    ("topic", "child", "mount", "note"),
    [
        ("/odom", "base_link", MOUNT, None),
        ("/pose", "base_link", MOUNT, "to place base_link"),
        ("/pose", None, OPTICAL, "with x forward"),
        ("/pose", "base_link", np.eye(4), None),
        ("/pose", None, np.eye(4), "optical frame"),
    ],
)
def test_poses_come_from_a_topic_whatever_it_places(room, tmp_path, topic, child, mount, note):
    with recording(tmp_path / "room", "mcap") as bag:
        robot(bag, room.frames, topic=topic, child=child, mount=mount)
        camera(bag, room.frames)
        bag.pose("/goal_pose", 1, "map", DRIFT)
    with warnings.catch_warnings(record=True) as notes:
        assert_frames(bip3d.read_capture(tmp_path), room.frames)
    assert note is None or note in str(notes[0].message)


@pytest.mark.parametrize("link", ["tf", "extrinsics", None])
def test_unaligned_depth_is_moved_into_the_colour_camera(room, tmp_path, link):
    """The colour camera stands 5 cm from the depth camera, and is turned. Depth is taken 10 ms later."""
    depth_to_color = rigid([0.02, -0.03, 0.04], [0.05, 0, 0.01])
    with recording(tmp_path / "room.bag", "bag") as bag:
        robot(bag, [replace(f, camera_to_world=f.camera_to_world @ np.linalg.inv(depth_to_color)) for f in room.frames])
        for kind in ("color", "depth"):
            bag.info(f"/camera/{kind}/camera_info", "", room.frames[0].intrinsics, room.frames[0].color.shape)
        for time, frame in enumerate(room.frames, 1):
            bag.image("/camera/color/image_raw", time - 0.008, "optical", frame.color, "rgb8")
            bag.image("/camera/depth/image_rect_raw", time, "infrared", frame.depth / frame.depth_scale, "16UC1")
        if link == "tf":
            bag.tf(0, "optical", "infrared", depth_to_color, "/tf_static")
        elif link:
            parts = bag.header(0, ""), depth_to_color[:3, :3].T.ravel(), depth_to_color[:3, 3].copy()
            bag.write("/camera/extrinsics/depth_to_color", 0, bag.make("realsense2_camera/Extrinsics", *parts))
    if link is None:
        with pytest.raises(DataError, match="is not aligned, and no tf links infrared to optical"):
            bip3d.read_capture(tmp_path)
        return
    scan = bip3d.read_capture(tmp_path)
    for frame, true in list(zip(scan.frames, room.frames, strict=True))[::4]:
        points = true.to_camera(replace(frame, camera_to_world=scan.world_to_user @ frame.camera_to_world).points(3))
        columns, rows = (points @ true.intrinsics[:2].T / points[:, 2:]).round().astype(int).T
        measured = true.depth[rows.clip(0, true.depth.shape[0] - 1), columns.clip(0, true.depth.shape[1] - 1)]
        assert np.median(np.abs(measured / true.depth_scale - points[:, 2])) < 0.002
        assert (frame.depth > 0).mean() > 0.8 * (true.depth > 0).mean()


def test_all_cameras_are_used_unless_some_are_named(room, tmp_path):
    front, back, other = room.frames[:6], room.frames[6:12], rigid([0, 0, 3], [-0.2, 0, 0.5]) @ OPTICAL
    with recording(tmp_path / "room", "sqlite3") as bag:
        robot(bag, front)
        robot(bag, back, 6, mount=other)
        bag.tf(0, "base_link", "rear", other, "/tf_static")
        camera(bag, front, name="/a")
        camera(bag, back, 6, name="/b", frame_id="rear")
        bag.info("/b/color/camera_info", "rear", back[0].intrinsics, back[0].color.shape)
        bag.image("/tracker/debug", 1, "optical", front[0].color, "rgb8")
    assert_frames(bip3d.read_capture(tmp_path), [*front, *back])
    assert_frames(bip3d.read_capture(tmp_path, topics="b/color/image_raw", camera_height=1.5), back)
    with pytest.raises(DataError, match=r"no message on /c; it has /a/aligned"):
        bip3d.read_capture(tmp_path, topics=["/c"])


def test_several_pose_topics_are_named_with_the_option_that_chooses(room, cli, tmp_path):
    with recording(path := tmp_path / "room.bag", "bag") as bag:
        robot(bag, room.frames, topic="/slam/odom")
        robot(bag, room.frames[::-1], topic="/wheels/odom")
        camera(bag, room.frames)
    assert "/slam/odom and /wheels/odom: choose one with --topics" in cli("shard", path, tmp_path / "refused")[2]
    assert "depth and poses disagree" in cli("shard", path, tmp_path / "wrong", "--topics", "/wheels/odom")[2]
    assert cli("shard", path, tmp_path / "shards", "--topics", "/slam/odom")[0] == 0
    assert ShardSet(str(tmp_path / "shards")).index[0].frames == len(room.frames)


def test_a_split_bag_is_one_recording_and_only_asked_frames_are_decoded(room, tmp_path, monkeypatch):
    for part, start in enumerate((0, 6)):
        with recording(tmp_path / f"room_2027-01-10-08-00-0{start}_{part}.bag", "bag") as bag:
            robot(bag, room.frames[start : start + 6], start)
            camera(bag, room.frames[start : start + 6], start)
    scan, decoded = bip3d.read_capture(tmp_path), []
    assert_frames(scan, room.frames[:12])
    monkeypatch.setattr(images, "_rows", lambda *given, rows=images._rows: decoded.append(1) or rows(*given))
    scan.frames[7]
    assert len(decoded) == 2


@pytest.mark.parametrize("storage", ["bag", "mcap", "sqlite3"])
@pytest.mark.parametrize("share", [0, 0.3, 0.99])
def test_a_bag_that_is_cut_short_is_named(room, tmp_path, storage, share):
    with recording(path := tmp_path / ("room.bag" if storage == "bag" else "room"), storage) as bag:
        robot(bag, room.frames[:3])
        camera(bag, room.frames[:3])
    content = (file := next(path.glob("room.*"), path)).read_bytes()
    file.write_bytes(content[: int(share * len(content))])
    with pytest.raises(DataError, match=rf"{path} is cut short or damaged"):
        list(bip3d.read_capture(path).frames)


def test_clocks_that_disagree_are_named(room, tmp_path):
    with recording(tmp_path / "room.bag", "bag") as bag:
        robot(bag, room.frames, 500)
        bag.tf(0, "base_link", "optical", MOUNT, "/tf_static")
        camera(bag, room.frames)
    with pytest.raises(DataError, match="no pose in map at the stamps of /camera/color/image_raw: do their clocks"):
        bip3d.read_capture(tmp_path)


@given(arrays(np.uint16, array_shapes(min_dims=2, max_dims=2, max_side=9), elements=st.sampled_from([0, 7, 8, 65535])))
def test_rvl_gives_back_any_depth(depth):
    np.testing.assert_array_equal(images.decode_rvl(rvl(depth), ""), depth)


def test_camera_info_applies_its_region_binning_and_projection(tmp_path):
    with recording(tmp_path / "room", "mcap") as bag:
        bag.info("/info", "", np.array([[500, 0, 320], [0, 510, 240], [0, 0, 1.0]]), (480, 640), [0.1, 0, 0, 0, 0])
    info = open_bag((tmp_path / "room",)).first("/info")
    info.p, info.binning_x, info.binning_y = info.p * 0.5, 2, 2
    info.roi.x_offset, info.roi.y_offset, info.roi.width, info.roi.height = 20, 40, 600, 400
    raw, rectified = images.camera_of(info, False), images.camera_of(info, True)
    assert (raw.intrinsics[:2].tolist(), raw.size, raw.distortion[0]) == (
        [[250, 0, 150], [0, 255, 100]],
        (300, 200),
        0.1,
    )
    assert (rectified.intrinsics[0].tolist(), rectified.distortion) == ([125, 0, 70], ())


def test_real_raw_and_compressed_messages_hold_the_same_pixels(arkit_sample):
    found = {"depth": [], "color": [], "grey": []}
    for path in sorted(arkit_sample.with_name("ros1_images").glob("*.bag")):
        for topic in (bag := open_bag((path,))).types:
            kind = images.kind_of(topic, message := bag.first(topic))
            found[kind].append((images.depth_pixels if kind == "depth" else images.color_pixels)(message, topic))
    assert [(depth.shape, depth.max()) for depth in found["depth"]] == [((240, 424), 4820)] * 3
    assert all(np.array_equal(depth, found["depth"][0]) for depth in found["depth"])
    pairs = [(a, b) for n, a in enumerate(found["color"]) for b in found["color"][:n] if a.shape == b.shape]
    assert pairs and all(np.abs(a.astype(int) - b).mean() < 6 for a, b in pairs)


def test_a_real_robots_tf_tree_is_one_tree_in_both_spellings(arkit_sample):
    bag, tree, frames = open_bag((arkit_sample.with_name("ros1_tf") / "watercan.bag",)), Tree(), set()
    for topic, time, raw in bag.messages(["/tf"]):
        for transform in bag.decode(topic, raw).transforms:
            tree.add(transform, (time - bag.start) / 1e9, static=False)
            frames.add(transform.child_frame_id.lstrip("/"))
    middle = np.array([(bag.end - bag.start) / 2e9])
    pose = tree.poses("left_camera_optical_frame", "map", middle)[0]
    assert {tree.chain(frame)[-1] for frame in frames} == {"map"}
    stereo = tree.poses("right_camera_optical_frame", "left_camera_optical_frame", middle)[0]
    np.testing.assert_allclose(stereo, rigid([0, 0, 0], [0.07, 0, 0]), atol=1e-3)
    assert (1.2 < pose[2, 3] < 1.8, abs(pose[2, 0]) < 0.05, pose[2, 2] < 0) == (True,) * 3  # level, and looking down
