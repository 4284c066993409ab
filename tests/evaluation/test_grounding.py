import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bip3d.errors import Bip3dError
from bip3d.evaluation.files import read_results
from bip3d.geometry.iou import box_iou
from bip3d.geometry.suppression import suppress
from tests.helpers import boxes


def cubes(*places):
    return [[x, 0, 0, 1, 1, 1, 0, 0, 0] for x in places]


def true(number=0, places=(0,), text="the chair", scan_id="scannet/a", distractors=0):
    return {"scan_id": scan_id, "number": number, "text": text, "boxes": cubes(*places), "distractors": distractors}


def found(truth, *places):
    """The best first, but listed last."""
    scores = [1 / rank for rank in range(1, len(places) + 1)]
    return truth | {"boxes": cubes(*places)[::-1], "scores": scores[::-1]}


@pytest.mark.parametrize(("rank", "official", "top1"), [(1, 1, 1), (7, 1, 0), (10, 1, 0), (11, 0, 0)])
def test_the_official_rate_takes_ten_boxes_and_top1_one(score, rank, official, top1):
    places = [0 if place == rank else 5 for place in range(1, 21)]
    for at in score([found(true(), *places)], [true()]).values():
        assert (at["overall"], at["top1"]) == (official, top1)


def test_a_hit_exceeds_the_threshold_with_any_target(score):
    truth = [true(places=(9, 0))]
    assert [at["top1"] for at in score([found(truth[0], 1 / 3)], truth).values()] == [1, 0]  # an IoU of just 0.5


def test_subsets(score, evaluate):
    truth = [
        true(0),
        true(1, text="the chair left of the bed", distractors=3),
        true(2, text="the leftover chair", distractors=4, scan_id="3rscan/b"),
        true(3, distractors=1),
    ]
    predictions = [found(truth[2], 5, 0), found(truth[0], 0), found(truth[1], 0)]
    at = score(predictions, truth)["0.25"]
    expected = {
        **{"easy": (2 / 3, 2 / 3), "hard": (1, 0), "view_dependent": (1, 1), "view_independent": (2 / 3, 1 / 3)},
        **{"unique": (1, 1), "multiple": (2 / 3, 1 / 3), "scannet": (2 / 3, 2 / 3), "3rscan": (1, 0)},
    }
    for name, rates in expected.items():
        assert (at[name], at[f"{name}_top1"]) == pytest.approx(rates), name
    assert (at["overall"], at["top1"], at["prompts"]["multiple"]) == (0.75, 0.5, 3)
    assert at["multiple_chance"] == pytest.approx((1 / 4 + 1 / 5 + 1 / 2) / 3)
    _, table, errors = evaluate(predictions, truth)
    assert ["hard", "1.000", "0.000", "1.000", "0.000", "0.200", "1"] in map(str.split, table.splitlines())
    assert "1 descriptions, such as 'description 3 of scannet/a'" in errors


@pytest.mark.parametrize(
    ("predictions", "message"),
    [
        ([found(true(), 0)] * 2, "p.json, item 2: description 0 of scannet/a appears twice"),
        ([found(true(1), 0)], "is not in the truth"),
        ([found(true(text="the bed"), 0)], "'the bed' in the predictions, but 'the chair' in the truth"),
        ([true()], '"scores" should be'),
        ([found(true(), 0) | {"scores": [1, 2]}], '1 "boxes", but 2 "scores"'),
        ({"scannet/a": []}, "predictions are for detection, but the truth is for grounding"),
    ],
)
def test_bad_predictions_are_explained(evaluate, predictions, message):
    code, _, errors = evaluate(predictions, [true()])
    assert (code, message in errors) == (1, True), errors


values = st.recursive(st.none() | st.booleans() | st.floats() | st.integers() | st.text(max_size=3), st.lists)


@given(st.sampled_from(["scan_id", "number", "text", "boxes", "scores"]), values)
def test_any_value_is_read_or_refused_by_file_name(tmp_path, key, value):
    (path := tmp_path / "odd.json").write_text(json.dumps([found(true(), 0) | {key: value}]))
    try:
        (answer,) = read_results(path, scored=True)
    except Bip3dError as error:
        assert "odd.json" in str(error)
    else:
        assert (answer.boxes.shape, answer.scores.shape) == ((1, 9), (1,))


@given(st.lists(st.tuples(boxes, st.floats(0, 1), st.integers(0, 1)), max_size=12), st.floats(0, 0.6))
def test_suppression_drops_just_what_a_better_kept_box_overlaps(rows, threshold):
    found = np.array([row[0] for row in rows]).reshape(-1, 9)
    scores, groups = (np.array([row[column] for row in rows]) for column in (1, 2))
    clash, expected = (box_iou(found, found) > threshold) & (groups[:, None] == groups), []
    for number in np.argsort(-scores, kind="stable"):
        expected += [] if clash[expected, number].any() else [number]
    assert suppress(found, scores, threshold, groups).tolist() == expected


@pytest.fixture
def merge(cli, tmp_path):
    def run(*members):
        paths = [tmp_path / f"{number}.json" for number in range(len(members))]
        for path, member in zip(paths, members, strict=True):
            path.write_text(json.dumps(member))
        code, _, errors = cli("ensemble", *paths, "--out", tmp_path / "merged.json")
        return errors if code else json.loads((tmp_path / "merged.json").read_text())

    return run


def test_an_ensemble_suppresses_above_an_iou_of_0_4(merge):
    first, second = found(true(), 0, 9), found(true(), 0.42, 0.44) | {"scores": [0.7, 0.8]}  # IoUs of 0.41 and 0.39
    assert "1.json lacks description 1 of" in merge([first, found(true(1), 0)], [second])
    (answer,) = merge([first], [second])
    assert ([box[0] for box in answer["boxes"]], answer["scores"]) == ([0, 0.44, 9], [1, 0.7, 0.5])
    assert "already exists" in merge([first], [second])


def test_an_ensemble_of_detections_keeps_classes_apart(merge):
    def rows(*pairs):
        return {"a": [{"label": label, "score": score, "box": cubes(0)[0]} for label, score in pairs], "empty": []}

    assert merge(rows(("chair", 0.5), ("bed", 0.2)), rows(("Chair", 0.9))) == rows(("Chair", 0.9), ("bed", 0.2))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("odd", [{}, {"text": 'a}, {"b'}, {"more": [{}, {}]}, {"text": "\udc80"}])
def test_a_long_file_is_read_in_parts_wherever_they_are_cut(tmp_path, monkeypatch, odd, encoding):
    monkeypatch.setattr("bip3d.evaluation.files._PART_BYTES", 1)
    rows = [found(true(number), number, 9) | (odd if number == 2 else {}) for number in range(5)]
    (path := tmp_path / "p.json").write_text(json.dumps(rows), encoding)
    answers = [(item.text, item.boxes.tolist(), item.scores.tolist()) for item in read_results(path, scored=True)]
    assert answers == [(row["text"], row["boxes"], row["scores"]) for row in rows]
    for spoilt, message in (
        (json.dumps([*rows, rows[0] | {"number": -1}]), 'item 6: "number" should be'),
        (json.dumps([*rows, rows[0]]), "item 6: description 0 of scannet/a appears twice"),
        (json.dumps(rows).replace('"number": 1', '"number": 1, "number": 1'), "'number' appears twice"),
        (json.dumps(rows)[:-1], "is not valid JSON"),
    ):
        path.write_text(spoilt, encoding)
        with pytest.raises(Bip3dError, match=message):
            read_results(path, scored=True)
