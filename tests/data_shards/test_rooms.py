import re

import numpy as np
import pytest

from bip3d.geometry.iou import box_iou
from data_shards.geometry.boxes import points_in_boxes
from data_shards.geometry.visibility import visible_boxes
from data_shards.rooms.generate import generate_room


@pytest.fixture(scope="module")
def scans():
    return [generate_room("train", number) for number in range(25)]


def test_rooms_repeat_and_the_splits_differ(scans):
    np.testing.assert_array_equal(generate_room("train", 3).frames[5].color, scans[3].frames[5].color)
    assert not set(generate_room("val", 0).boxes[:, 3]) & {size for scan in scans for size in scan.boxes[:, 3]}


def test_rooms_are_varied(scans):
    boxes = np.concatenate([scan.boxes for scan in scans])
    tilted = boxes[:, 7:].any(1)
    assert len({label for scan in scans for label in scan.labels}) == 10
    assert 0.03 < tilted.mean() < 0.3
    assert (boxes[~tilted, 2] - boxes[~tilted, 5] / 2 > 0.4).mean() > 0.05  # standing on something
    assert len({scan.frames[0].color.shape for scan in scans}) == 4
    assert all(0 < (frame.depth == 0).mean() < 0.3 for scan in scans for frame in scan.frames)
    assert 0.3 < np.mean([len(frame.visible) / len(scan.boxes) for scan in scans for frame in scan.frames]) < 0.8


def test_nothing_stands_inside_anything_else(scans):
    for scan in scans:
        np.testing.assert_allclose(box_iou(scan.boxes, scan.boxes), np.eye(len(scan.boxes)), atol=1e-6)


def test_depth_poses_and_boxes_agree(scans):
    for scan in scans[:8]:
        points = np.concatenate([frame.points(2) for frame in scan.frames])
        assert np.percentile(points[:, 2], 2) == pytest.approx(0, abs=0.03)
        for frame in scan.frames:
            assert (points_in_boxes(frame.points(1), scan.boxes[frame.visible], 0.05) > 0).all()
    found = [len(set(f.visible) & set(visible_boxes(f, scan.boxes))) for scan in scans for f in scan.frames]
    assert sum(found) > 0.95 * sum(len(f.visible) for scan in scans for f in scan.frames)


def referents(scan, text):
    """Read a sentence afresh, from the boxes alone, and return the objects that it is true of."""
    names = [word for word in re.findall(r"\w+", text) if word in scan.labels]
    target, *anchors = names[::-1] if text.startswith("facing") else names
    peers = [number for number, label in enumerate(scan.labels) if label == target]
    places, anchor = scan.boxes[peers, :2], [scan.boxes[scan.labels.index(name)] for name in anchors]
    if " on " in text:
        holds = [False] * len(peers)
        if anchors:
            supports = scan.boxes[[label == anchors[0] for label in scan.labels]]
            holds = [(np.linalg.norm(supports[:, :2] - place, axis=1) < 0.35).any() for place in places]
        holds = np.array(holds) & (scan.boxes[peers, 2] > 0.5) if anchors else scan.boxes[peers, 2] < 0.5
    elif not anchors:
        holds = np.ones(len(peers), bool)
    elif "between" in text:
        line = anchor[1][:2] - anchor[0][:2]
        share = (places - anchor[0][:2]) @ line / (line @ line)
        aside = np.linalg.norm(places - anchor[0][:2] - share[:, None] * line, axis=1)
        holds = (share > 0) & (share < 1) & (aside < 1)
    elif "facing" in text:
        gaze = np.array([-np.sin(anchor[0][6]), np.cos(anchor[0][6])])
        assert gaze @ anchor[0][:2] > 0  # One looks at it from inside the room.
        holds = ((places - anchor[0][:2]) @ [-gaze[1], gaze[0]] > 0) == ("left" in text)
    else:
        distances = np.linalg.norm(places - anchor[0][:2], axis=1)
        holds = distances == (distances.max() if "farthest" in text else distances.min())
    assert " on " in text or all(scan.labels.count(name) == 1 for name in anchors)
    return np.array(peers)[holds].tolist(), len(peers) - 1


def test_each_description_is_true_of_exactly_its_target(scans):
    pairs = [(scan, description) for scan in scans for description in scan.descriptions["vg"]]
    for scan, description in pairs:
        assert referents(scan, description.text) == (description.targets, description.distractors), description.text
        ((span,),) = description.spans
        assert description.text[slice(*span)] == scan.labels[description.targets[0]]
    for relation in ("nearest", "farthest", "between", " on ", "left", "right"):
        assert any(relation in description.text for _, description in pairs)
