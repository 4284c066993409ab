"""A generated room's frame in MMDetection3D's layout."""

import cv2
import numpy as np
import pytest
from scipy.io import savemat

from data_shards.geometry.boxes import moved_boxes
from data_shards.rooms.generate import generate_room
from tests.helpers import read_all


@pytest.fixture
def dataset(tmp_path):
    room, root = generate_room("val", 0), tmp_path / "sunrgbd" / "sunrgbd_trainval"
    frame, kept = room.frames[0], [n for n, box in enumerate(room.boxes) if not box[7:].any()]
    boxes = room.boxes[kept] - np.r_[frame.camera_to_world[:3, 3], np.zeros(6)]
    for folder in ("image", "depth", "calib", "label"):
        (root / folder).mkdir(parents=True)
    cv2.imwrite(root / "image/000007.jpg", frame.color[..., ::-1])
    points = frame.points(1) - frame.camera_to_world[:3, 3]
    savemat(root / "depth/000007.mat", {"instance": np.hstack([points, 0 * points]).astype(np.float32)})
    # Their projection is K · [[1, 0, 0], [0, 0, −1], [0, 1, 0]] · Rtᵀ, in pixels that count from 1.
    tilt = frame.camera_to_world[:3, :3] @ np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]])
    matrices = tilt, frame.intrinsics + np.outer([1, 1, 0], [0, 0, 1])
    np.savetxt(root / "calib/000007.txt", [matrix.flatten("F") for matrix in matrices])
    rows = [[0, 0, 9, 9, *b[:3], b[4] / 2, b[3] / 2, b[5] / 2, np.cos(b[6]), np.sin(b[6])] for b in boxes]
    lines = [f"night_stand {' '.join(map(str, row))}" for row in rows]
    (root / "label/000007.txt").write_bytes("\r\n".join([*lines, "", f"lamp{' 1' * 12}"]).encode())
    (root / "val_data_idx.txt").write_text("7\n")
    return root, frame, boxes


def test_depth_cameras_and_boxes_come_back(dataset, cli, tmp_path):
    root, frame, boxes = dataset
    assert cli("shard", root.parent, tmp_path / "shards")[0] == 0
    (scan,) = read_all(tmp_path / "shards/val")
    assert (scan.id, scan.labels) == ("sunrgbd/000007", ["night_stand"] * len(boxes))
    assert np.array_equal(scan.frames[0].depth, frame.depth)
    np.testing.assert_allclose(scan.frames[0].intrinsics, frame.intrinsics, atol=1e-6)
    np.testing.assert_allclose(scan.frames[0].camera_to_world[2], frame.camera_to_world[2], atol=0.1)
    np.testing.assert_allclose(moved_boxes(scan.boxes, np.linalg.inv(scan.source_to_world)), boxes, atol=1e-6)


@pytest.mark.parametrize("name", ["depth/000007.mat", "calib/000007.txt", "label/000007.txt"])
@pytest.mark.parametrize("length", [40, 150])
def test_a_cut_file_is_named(dataset, cli, tmp_path, name, length):
    path = dataset[0] / name
    path.write_bytes(path.read_bytes()[: length if "label" not in name else length // 3])
    code, _, errors = cli("shard", dataset[0], tmp_path / "shards")
    assert (code, f"{name} is damaged" in errors) == (1, True), errors
