"""Lifting is tested with perfect 2D boxes here, so that its own errors show."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from bip3d.geometry.iou import box_iou
from bip3d.inference.limits import LIFTED_THRESHOLD
from bip3d.lifting.lift import lift
from bip3d.lifting.structures import Boxes2D
from data_shards.geometry.boxes import box_rotations
from data_shards.geometry.visibility import moved
from data_shards.rooms.generate import generate_room
from data_shards.scan import resized_intrinsics


def inside(points, box):
    local = (points - box[:3]) @ box_rotations(box[None])[0]
    return (np.abs(local) < box[3:6] / 2 + 0.02).all(1) & (local[:, 2] > 0.03 - box[5] / 2)


def perfect_detections(scan, score=0.3):
    """Each object is a class of its own. The last column is a background class."""
    detections = []
    for frame in scan.frames:
        points = frame.points(1)
        projected = frame.to_camera(points) @ frame.intrinsics.T
        pixels, boxes, scores = projected[:, :2] / projected[:, 2:], [], []
        for number, box in enumerate(scan.boxes):
            if len(own := pixels[inside(points, box)]) > 40:
                boxes.append(np.r_[own.min(0) - 0.5, own.max(0) + 0.5])
                scores.append(score * np.eye(len(scan.boxes) + 1)[number] + 0.001)
        detections.append(Boxes2D(np.reshape(boxes, (-1, 4)), np.reshape(scores, (-1, len(scan.boxes) + 1))))
    return detections


def overlaps(scan, found):
    """Return the IoU of each true box with the best-scored box of its class."""
    table = box_iou(scan.boxes, found.boxes)
    return np.array([[*row[found.classes == number], 0][0] for number, row in enumerate(table)])


@pytest.fixture(scope="module")
def detections(room):
    return perfect_detections(room)


@pytest.mark.parametrize("number", range(3))
def test_perfect_2d_boxes_give_the_objects_once_each(number):
    scan = generate_room("val", number)
    found = lift(scan.frames, perfect_detections(scan), len(scan.boxes))
    assert (overlaps(scan, found) > 0.25).mean() >= 0.85
    assert np.median(overlaps(scan, found)) > 0.55
    assert np.bincount(found.classes[found.scores >= LIFTED_THRESHOLD]).max() == 1
    assert (np.diff(found.scores) <= 0).all()


@settings(max_examples=5)
@given(st.floats(-np.pi, np.pi), st.floats(-20, 20), st.floats(-20, 20))
def test_turning_and_shifting_the_room_changes_little(room, detections, yaw, x, y):
    move = np.eye(4)
    move[:3, :3], move[:2, 3] = Rotation.from_euler("z", yaw).as_matrix(), (x, y)
    there = moved(room, move)
    before, after = (overlaps(scan, lift(scan.frames, detections, len(room.boxes))) for scan in (room, there))
    assert np.abs(before - after).mean() < 0.06


def test_a_background_class_takes_its_own_objects(room, detections):
    rivals = [Boxes2D(found.boxes, found.scores.copy()) for found in detections]
    for found in rivals:
        is_first = found.scores[:, 0] > 0.1
        found.scores[is_first, 0], found.scores[is_first, -1] = 0.15, 0.4
    kept = [
        set(found.classes[found.scores >= LIFTED_THRESHOLD])
        for found in (lift(room.frames, given, len(room.boxes)) for given in (detections, rivals))
    ]
    assert kept[0] - kept[1] == {0}


def test_a_detection_that_other_views_deny_scores_low(room, detections):
    first = next(view for view, found in enumerate(detections) if (found.scores[:, 0] > 0.1).any())
    kept = [(found.scores[:, 0] < 0.1) | (view == first) for view, found in enumerate(detections)]
    once = [Boxes2D(found.boxes[rows], found.scores[rows]) for found, rows in zip(detections, kept, strict=True)]
    always, lucky = (lift(room.frames, given, len(room.boxes)) for given in (detections, once))
    assert lucky.scores[lucky.classes == 0].max() < 0.5 * always.scores[always.classes == 0].max()


def test_a_black_object_that_gives_little_depth_is_not_taken_for_the_floor_behind_it(room, detections):
    largest, frames = int(room.boxes[:, 3:6].prod(1).argmax()), []
    for frame in room.frames:
        points, depth = frame.points(1), frame.depth.copy()
        dark = inside(points, room.boxes[largest]) & (np.floor(points / 0.2).sum(1) % 4 > 0)
        depth[depth > 0] *= ~dark
        frames.append(replace(frame, depth=depth))
    assert overlaps(room, lift(frames, detections, len(room.boxes)))[largest] > 0.5


def test_depth_of_other_sizes_and_stray_values_give_the_same_objects(room, detections):
    frames, random = [], np.random.default_rng(0)
    for view, frame in enumerate(room.frames):
        shape = [size * (1 + view % 2 * 5) for size in frame.depth.shape]
        depth = cv2.resize(frame.depth, shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT).astype(np.float32)
        depth[random.random(shape) < 0.01] = random.choice([0, 1e12, np.inf, np.nan])
        intrinsics = resized_intrinsics(frame.depth_intrinsics, frame.depth.shape, shape)
        frames.append(replace(frame, depth=depth, depth_intrinsics=intrinsics))
    assert np.median(overlaps(room, lift(frames, detections, len(room.boxes)))) > 0.55


def test_nothing_to_lift_gives_no_boxes(room, detections):
    blank = [replace(frame, depth=0 * frame.depth) for frame in room.frames]
    weak = [Boxes2D(found.boxes, 0 * found.scores) for found in detections]
    for frames, given_boxes in (([], []), (room.frames, weak), (blank, detections)):
        assert lift(frames, given_boxes, len(room.boxes)).boxes.shape == (0, 9)


def test_one_view_is_enough(room, detections):
    view = max(range(len(detections)), key=lambda view: len(detections[view].boxes))
    found = lift(room.frames[view : view + 1], detections[view : view + 1], len(room.boxes))
    assert (overlaps(room, found) > 0.25).any()
    assert found.scores.max() > LIFTED_THRESHOLD
