"""IoU and detection scores against the official protocol's."""

import json

import numpy as np
import pytest

from bip3d.evaluation.detection import score_detections
from bip3d.evaluation.results import Objects
from bip3d.geometry.iou import paired_iou
from data_shards.classes import embodiedscan_classes
from tests.reference.weights import DATA


def test_iou():
    pairs, index = np.load(DATA / "iou_pairs.npz"), np.arange(1000)
    for first, second in (("first", "second"), ("second", "first")):
        np.testing.assert_allclose(
            paired_iou(pairs[first], pairs[second], index, index), pairs["iou"], rtol=0, atol=1e-5
        )


def test_detection_scores():
    case, names = np.load(DATA / "detection_case.npz"), np.array(embodiedscan_classes()["classes"])
    truth, predictions = {}, {}
    for number, scan in enumerate(case["scan_ids"].tolist()):
        true, found = case["true_scan"] == number, case["pred_scan"] == number
        truth[scan] = Objects(case["true_boxes"][true], names[case["true_labels"][true]])
        labels = names[case["pred_labels"][found]]
        predictions[scan] = Objects(case["pred_boxes"][found], labels, case["pred_scores"][found])
    scores = score_detections(predictions, truth)
    for threshold, expected in json.loads((DATA / "detection_expected.json").read_text()).items():
        for key, value in expected.items():
            assert scores[threshold][key] == pytest.approx(value, abs=1e-6), (threshold, key)


def test_the_groups_divide_the_284_classes():
    lists = embodiedscan_classes()
    assert [len(lists[key]) for key in ("classes", "head", "common", "tail")] == [284, 90, 94, 100]
    assert sorted(lists["head"] + lists["common"] + lists["tail"]) == sorted(lists["classes"])
