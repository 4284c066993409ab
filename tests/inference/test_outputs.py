"""The boxes as a ROS bag and as glTF, read back by other libraries' readers."""

import io
import json

import numpy as np
import pytest
import trimesh
from rosbags.highlevel import AnyReader
from scipy.spatial.transform import Rotation

import bip3d
from benchmarks.bag_files import DELAY, recording
from bip3d.visualization.gltf import boxes_glb
from data_shards.geometry.boxes import moved_boxes
from tests.data_shards.sources.test_bags import camera, robot
from tests.helpers import read_all


@pytest.mark.parametrize("storage", ["bag", "mcap", "sqlite3"])
def test_a_bags_boxes_play_beside_it_in_its_frame_and_time(storage, room, model, cli, tmp_path):
    suffix = ".bag" * (storage == "bag")
    with recording(path := tmp_path / f"room{suffix}", storage) as bag:
        robot(bag, room.frames)
        camera(bag, room.frames)
    words = "--classes", "bed,chair", "--threshold", 0, "--views", 2, "--no-pictures"
    assert cli("predict", path, "--model", model, "--out", tmp_path / "out", *words)[0] == 0
    rows = json.loads((tmp_path / "out/predictions.json").read_text())["capture/room"]
    with AnyReader([path]) as own, AnyReader([tmp_path / f"out/detections{suffix}"]) as ours:
        assert (ours.start_time, ours.end_time) == (own.start_time, own.end_time)
        last = {link.topic: (time, ours.deserialize(raw, link.msgtype)) for link, time, raw in ours.messages()}
        digest = ours.topics["/bip3d/markers"].connections[0].digest
    assert storage != "bag" or digest == "d155b9ce5188fbaf89745847fd5882d7"
    (time, array), (_, markers) = last["/bip3d/detections"], last["/bip3d/markers"]
    stamp = array.header.stamp
    assert (array.header.frame_id, time - stamp.sec * 10**9 - stamp.nanosec) == ("map", DELAY * 10**9)
    for row, found, text in zip(rows, array.detections, markers.markers[1::2], strict=True):
        (result,), place, size, turn = (
            found.results,
            found.bbox.center.position,
            found.bbox.size,
            found.bbox.center.orientation,
        )
        name = ["bed", "chair"][result.id] if suffix else result.hypothesis.class_id
        assert (name, (result if suffix else result.hypothesis).score) == (row["label"], row["score"])
        assert [place.x, place.y, place.z, size.x, size.y, size.z] == row["box"][:6]
        assert Rotation.from_quat([turn.x, turn.y, turn.z, turn.w]).approx_equal(
            Rotation.from_euler("ZXY", row["box"][6:])
        )
        assert (text.text, text.pose.position.x) == (f"{name} {row['score']:.2f}", place.x)


def test_gltf_has_a_named_node_around_each_box():
    boxes = np.array([[1200, -35, 870, 2, 1, 0.5, np.pi / 2, np.pi / 2, 0], [0, 0, 1, 1, 1, 1, 0, 0, 0]])
    scene = trimesh.load(io.BytesIO(boxes_glb(boxes, ['"灯"', "bed"], [0.9, 0.5])), "glb")
    move, name = scene.graph['"灯" 0.90 #0']
    mesh = scene.geometry[name].copy().apply_transform(move)
    np.testing.assert_allclose(mesh.bounds, boxes[0, :3] + np.outer([-0.5, 0.5], [0.5, 2, 1]), atol=0.01)
    assert (len(scene.geometry), mesh.volume > 0) == (2, True)
    assert trimesh.load(io.BytesIO(boxes_glb(np.zeros((0, 9)), [], [])), "glb").is_empty


def test_label_takes_a_bag_without_sharding_it_first(room, model, cli, tmp_path):
    with recording(path := tmp_path / "room.bag", "bag") as bag:
        robot(bag, room.frames)
        camera(bag, room.frames)
    words = "--model", model, "--classes", "bed", "--threshold", 0, "--world-frame", "odom"
    assert cli("label", path, tmp_path / "labelled", *words)[0] == 0
    (scan,) = read_all(tmp_path / "labelled")
    found = bip3d.load(model).detect(bip3d.read_capture(path, world_frame="odom"), ["bed"], threshold=0)
    np.testing.assert_allclose(moved_boxes(scan.boxes, scan.world_to_user)[:, :6], [item.box[:6] for item in found])
    assert (scan.labelled_by, any(frame.visible for frame in scan.frames)) == (str(model), True)
