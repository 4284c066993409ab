"""The error report, on predictions with planted errors."""

import json
from html.parser import HTMLParser

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bip3d.diagnosis.causes import Cause, Detections, Diagnosis, worst_parts
from bip3d.diagnosis.grounding import analyse_grounding
from bip3d.evaluation.detection import score_detections
from bip3d.evaluation.results import Answer, Objects


def box(x, y=0.0, size=(2, 0.4, 1), yaw=0.0):
    return [x, y, 0, *size, yaw, 0, 0]


def row(label, box, **rest):
    return {"label": label, "box": box, **rest}


@pytest.fixture
def report(cli, tmp_path):
    def run(predictions, truth):
        for name, content in (("p.json", predictions), ("t.json", truth)):
            (tmp_path / name).write_text(json.dumps(content))
        files = "--predictions", tmp_path / "p.json", "--truth", tmp_path / "t.json"
        code, output, errors = cli("evaluate", *files, "--json", "--report", tmp_path / "report")
        assert code == 0, errors
        return json.loads((tmp_path / "report/errors.json").read_text()), json.loads(output)

    return run


# Two sofas, of which the first is found. Each case adds an error that scores higher, or leaves the second sofa out.
PLANTED = {
    "wrong class": ([row("bed", box(10), score=0.9)], {}, 0.5),
    "poor position": ([row("sofa", box(11.5), score=0.9)], {}, 0.25),
    "poor size": ([row("sofa", box(10, size=(0.8, 0.2, 0.8)), score=0.9)], {}, 0.25),
    "poor heading": ([row("sofa", box(10, yaw=1.0), score=0.9)], {}, 0.25),
    "wrong class and poor box": ([row("sofa", box(21.5), score=0.9), row("sofa", box(10), score=0.1)], {}, 2 / 3),
    "duplicate": ([row("sofa", box(0.1), score=0.9), row("sofa", box(10), score=0.1)], {}, 5 / 6),
    "background": ([row("sofa", box(50), score=0.9), row("sofa", box(10), score=0.1)], {}, 2 / 3),
    "missed": ([], {}, 0.5),
    "never visible": ([], {"visible": False}, 0.5),
}


@pytest.mark.parametrize("cause", PLANTED)
def test_a_planted_error_gets_all_of_the_lost_ap(report, cause):
    planted, marks, sofa_ap = PLANTED[cause]
    truth = [row("sofa", box(0)), row("sofa", box(10), **marks), row("table", box(20))]
    found = [row("Sofa", box(0), score=0.5), row("table", box(20), score=0.5), *planted]
    errors, scores = report({"lab/a": found}, {"lab/a": truth})
    lost = {name: cells["IoU 0.25"] for name, cells in errors["lost_ap"].items()}
    assert lost.pop("AP") == pytest.approx(scores["0.25"]["overall"]) == pytest.approx((1 + sofa_ap) / 2)
    assert lost == pytest.approx(dict.fromkeys(PLANTED, 0) | {cause: (1 - sofa_ap) / 2})
    assert errors["lost_ap_by_source"][cause] == pytest.approx({"lab": (1 - sofa_ap) / 2})
    assert errors["confusions"] == (
        {"sofa taken for bed": {"objects": 1, "share": 0.5}} if cause == "wrong class" else {}
    )


@pytest.mark.parametrize(
    ("found", "cause"),
    [
        (box(0, yaw=np.pi / 2), Cause.POOR_HEADING),
        (box(0, size=(0.4, 2, 1), yaw=0.4), Cause.POOR_HEADING),
        (box(1.4, size=(0.4, 2, 1), yaw=np.pi / 2), Cause.POOR_POSITION),  # the true shape, with its axes swapped
        (box(0, size=(0.4, 9, 1), yaw=np.pi / 2), Cause.POOR_SIZE),
        (box(4, size=(10, 0.4, 1)), Cause.POOR_SIZE),  # Five sofas in a row; neither part alone would mend it.
    ],
)
def test_the_order_of_a_boxs_axes_does_not_change_its_cause(found, cause):
    assert worst_parts(np.array([found]), np.array([box(0)]), 0.25).tolist() == [cause]


@given(st.integers(0, 10**6), st.sampled_from([0.25, 0.5]))
def test_the_ap_is_the_protocols_and_no_mending_lowers_it(seed, threshold):
    random = np.random.default_rng(seed)

    def objects(most, classes):
        count = random.integers(most)
        boxes = np.hstack([random.uniform(0, 1, (count, 3)), random.uniform(0.7, 1.5, (count, 6))])
        return Objects(boxes, random.choice(classes, count).tolist(), random.integers(5, size=count) / 5)

    truth = {scan: objects(6, ["a", "b"]) for scan in "xyz"}
    predictions = {scan: objects(20, ["a", "b", "c"]) for scan in "zx"}
    lost = Diagnosis(Detections.of(predictions, truth), threshold).lost_precision()
    assert lost["AP"] == pytest.approx(score_detections(predictions, truth)[f"{threshold:.2f}"]["overall"])
    assert all(-1e-12 <= gain <= 1 + 1e-12 - lost["AP"] for name, gain in lost.items() if name != "AP")


def test_the_suggested_threshold_separates_hits_from_false_boxes(report):
    places = {
        0: 0.9,
        0.1: 0.85,
        50: 0.8,
        10: 0.7,
        20: 0.6,
        60: 0.2,
        70: 0.1,
    }  # 0.1 is a duplicate, and 50 on are false.
    found = [row("sofa", box(x), score=score) for x, score in places.items()]
    truth = [*(row("sofa", box(x)) for x in (0, 10, 20)), row("lamp", box(30, size=(0.1, 0.1, 0.1)))]
    errors, _ = report({"a": found}, {"a": truth})
    expected = {"objects": 3, "threshold": 0.4, "precision": 0.75, "recall": 1, "F1": 6 / 7}
    assert errors["classes"]["sofa"] == pytest.approx(expected)
    assert errors["classes"]["lamp"]["threshold"] is None
    assert errors["objects_by_size"]["missed"] == {"small": 1, "medium": 0}


def test_names_stay_text_and_an_earlier_report_stays(report, cli, tmp_path):
    name, tags = "<script>alert(1)</script>", []
    report({f"{name}/a": [row(name, box(5), score=1)]}, {f"{name}/a": [row(name, box(0))]})
    page, parser = (tmp_path / "report/errors.html").read_text(), HTMLParser()
    parser.handle_starttag = lambda tag, _: tags.append(tag)
    parser.feed(page)
    assert (tags.count("script"), tags.count("img"), tags.count("svg")) == (0, 2, 1)
    files = "--predictions", tmp_path / "p.json", "--truth", tmp_path / "t.json"
    code, _, errors = cli("evaluate", *files, "--report", tmp_path / "report")
    assert code and "already exists" in errors
    assert (tmp_path / "report/errors.html").read_text() == page


@pytest.mark.parametrize("predictions", [{}, {"a": [row("sofa", box(0), score=1)]}])
def test_a_report_without_any_true_box(report, predictions):
    errors, _ = report(predictions, {"a": []})
    assert errors["lost_ap"]["AP"] == {"IoU 0.25": 0, "IoU 0.50": 0}


def test_planted_grounding_errors():
    scene = Objects(np.array([box(0), box(10), box(20)]), ["sofa", "Sofa", "bed"])
    answers = [box(0), box(1), box(1.5), box(10), box(10.5), box(20), box(50)]
    truth = [Answer("lab/a", number, "the sofa", scene.boxes[:1]) for number in range(8)]
    found = [Answer("lab/a", n, "the sofa", np.array([box(0), x]), np.array([0.1, 0.9])) for n, x in enumerate(answers)]

    def counts(objects_of):
        rows = analyse_grounding(found, truth, objects_of).sections[0].rows
        return {name: [8 * share for share in cells.values()] for name, cells in rows.items()}

    common = {"hit": [2, 1], "poor box": [1, 2], "no answer": [1, 1]}
    assert counts(lambda _: scene) == common | {"wrong instance": [2, 2], "wrong class": [1, 1], "background": [1, 1]}
    assert counts(None) == common | {"elsewhere": [4, 4]}
    confusions = analyse_grounding(found, truth, lambda _: scene).sections[2].rows
    assert confusions == {"sofa taken for bed": {"descriptions": 1}}


@pytest.mark.parametrize("task", ["detection", "grounding"])
def test_a_report_on_shards_has_photographs_and_knows_what_was_visible(cli, rooms, model, tmp_path, task):
    options = "--data", rooms[1], "--model", model, "--task", task, "--views", 1, "--save", tmp_path
    code, output, errors = cli("evaluate", *options, "--report", tmp_path)
    assert code == 0, errors
    assert "errors.html" in output
    assert "<img" in (tmp_path / "errors.html").read_text()
    found = json.loads((tmp_path / "errors.json").read_text())
    if task == "grounding":
        assert sum(cells["IoU 0.25"] for cells in found["causes"].values()) == pytest.approx(1)
        return
    assert found["lost_ap"]["never visible"]["IoU 0.25"] > 0
    files = "--predictions", tmp_path / "predictions.json", "--truth", tmp_path / "truth.json"
    cli("evaluate", *files, "--report", tmp_path / "again")
    assert json.loads((tmp_path / "again/errors.json").read_text()) == found
