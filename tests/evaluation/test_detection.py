import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bip3d.errors import Bip3dError
from bip3d.evaluation.files import read_results


def cube(x=0.0, size=(1, 1, 1), label="chair", **score):
    return {"label": label, "box": [x, 0, 0, *size, 0, 0, 0], **score}


def test_a_hit_must_exceed_the_threshold(score):
    scores = score({"a": [cube(size=(1, 1, 0.5), score=1)]}, {"a": [cube()]})
    assert (scores["0.25"]["overall"], scores["0.50"]["overall"]) == (1, 0)


def test_a_prediction_has_no_second_choice(score):
    scores = score({"a": [cube(score=0.9), cube(0.1, score=0.8)]}, {"a": [cube(), cube(0.3)]})["0.25"]
    assert (scores["overall"], scores["overall_recall"]) == (0.5, 0.5)


def test_a_thin_prediction_is_thickened(score):
    scores = score({"a": [cube(size=(1, 1, 0), score=1)]}, {"a": [cube(size=(1, 1, 0.02))]})
    assert scores["0.50"]["overall"] == 1


def test_an_empty_scan_holds_false_positives_and_an_absent_one_misses(evaluate):
    predictions = {"s/empty": [cube(score=0.9)], "s/a": [cube(score=0.5)]}
    _, output, errors = evaluate(predictions, {"s/empty": [], "s/a": [cube()], "small/b": [cube()]}, "--json")
    scores = json.loads(output)["0.25"]
    assert (scores["overall"], scores["s"], scores["source small"]) == (0.25, 0.5, 0)
    assert "small" not in scores
    assert "'small/b'" in errors


def test_truth_without_any_object(evaluate, score):
    assert score({"a": [cube(score=1)]}, {"a": []})["0.25"]["overall"] == 0
    assert "no true boxes" in evaluate({}, {})[1]


def test_files_as_people_save_them(evaluate):
    predictions, truth = {"a": [cube(score=0.5), cube(5, score=0.7)]}, {"a": [cube()]}
    expected = evaluate(predictions, truth)
    assert "0.500" in expected[1]
    for encoding in ("utf-8-sig", "utf-16"):
        text = json.dumps(predictions, indent=2).replace("\n", "\r\n").replace("chair", " Chair")
        assert evaluate(text.encode(encoding), truth) == expected


@pytest.mark.parametrize(
    ("predictions", "message"),
    [
        (b'{"a": [', "p.json is not valid JSON"),
        (b'{"a": [], "a": []}', "'a' appears twice"),
        ([], "p.json should map scan ids"),
        ({"a": [cube(score=1), cube()]}, 'p.json: scan a, object 2: "score"'),
        ({"a": [cube(np.nan, score=1)]}, "nine finite numbers"),
        ({"a": [cube(size=(1, 1), score=1)]}, "nine finite numbers"),
        ({"a": [cube(size=(1, -1, 1), score=1)]}, "negative size"),
        ({"a": [cube(label=3, score=1)]}, "class name"),
        ({"b": []}, "not in the truth, such as 'b'"),
    ],
)
def test_bad_predictions_are_explained(evaluate, predictions, message):
    code, _, errors = evaluate(predictions, {"a": [cube()]})
    assert code == 1
    assert message in errors


anything = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=9) | st.dictionaries(st.sampled_from(["label", "box", "score"]), inner),
)


@given(st.sampled_from(["label", "box", "score"]), anything)
def test_any_value_is_read_or_refused_by_file_name(tmp_path, key, value):
    path = tmp_path / "odd.json"
    path.write_text(json.dumps({"a": [cube(score=1) | {key: value}]}))
    try:
        objects = read_results(path, scored=True).items["a"]
    except Bip3dError as error:
        assert "odd.json" in str(error)
    else:
        assert (objects.boxes.shape, objects.scores.shape) == ((1, 9), (1,))
