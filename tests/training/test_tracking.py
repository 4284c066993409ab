from pathlib import Path

import mlflow
import pandas
import pytest
from hypothesis import given
from hypothesis import strategies as st
from mlflow import MlflowClient
from mlflow.utils.validation import _validate_metric_name

import bip3d
from bip3d.config.schema import TrackingConfig
from bip3d.training.mlflow_model import log_model
from bip3d.training.tracking import Tracker, metric_name


def curve(tracker):
    return [
        (point.step, point.value)
        for point in MlflowClient(tracker.uri).get_metric_history(tracker.run_id, "loss/total")
    ]


def test_a_resumed_run_keeps_one_curve_from_any_directory_and_through_an_outage(tmp_path, monkeypatch):
    monkeypatch.delenv("MLFLOW_TRACKING_URI", raising=False)
    monkeypatch.chdir(tmp_path)
    first = Tracker(TrackingConfig(), "s3://bucket/run", None, None)
    for step in (1, 2):
        first.log_metrics({"loss/total": 1.0}, step)
    monkeypatch.chdir(tmp_path / "runs")
    second = Tracker(TrackingConfig(), "s3://bucket/run", first.run_id, first.folder)
    with second.running(), monkeypatch.context() as outage:
        outage.setattr(MlflowClient, "log_batch", None)
        for step in (2, 3, 4):
            second.log_metrics({"loss/total": 2.0}, step)
        assert len(curve(first)) == 2
    assert sorted(curve(first)) == [(1, 1), (2, 1), (3, 2), (4, 2)]
    assert Tracker(TrackingConfig(), "s3://bucket/run", "0" * 32, first.folder).run_id not in (first.run_id, "0" * 32)


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("tracking")


@pytest.fixture
def tracker(home):
    return Tracker(TrackingConfig(f"sqlite:///{home}/mlflow.db"), f"{home}/run", None, None)


def test_a_refused_artifact_is_named_and_holds_up_nothing(tracker, capsys):
    client = MlflowClient(tracker.uri)
    with tracker.running():
        tracker.log_file("config.yaml", b"seed: 0")
        folder = Path(client.get_run(tracker.run_id).info.artifact_uri.removeprefix("file://"))
        (folder / "pictures").write_text("a file where the folder should go")
        tracker.log_file("pictures/step-1.png", b"")
        tracker.log_metrics({"val": {"0.25": {"overall": 0.5}}}, 1)
        tracker.log_file("metrics.json", b"{}")
    run = client.get_run(tracker.run_id)
    assert (run.info.status, run.data.metrics) == ("FINISHED", {"val/0.25/overall": 0.5})
    assert (folder / "metrics.json").exists()
    assert "warning: MLflow lacks pictures/step-1.png: " in capsys.readouterr().err


def test_odd_class_names_get_keys_of_their_own(tracker):
    names = ["a?b", "a*b", "a_b", "chair, folding", "灯", "..", "a/", "a//b", "x" * 300, "x" * 301]
    tracker.log_metrics({"val": {"classes": {name: float(number) for number, name in enumerate(names)}}}, 1)
    metrics = MlflowClient(tracker.uri).get_run(tracker.run_id).data.metrics
    assert [metrics[metric_name(f"val/classes/{name}")] for name in names] == list(range(len(names)))
    assert {"val/classes/a_b", "val/classes/灯"} <= metrics.keys()


@given(st.lists(st.text("a1./ ?*\n灯é:") | st.text(), min_size=2, max_size=20, unique=True))
def test_mlflow_accepts_the_key_of_any_class(names):
    keys = {metric_name(f"val/0.25/classes/{name}") for name in names}
    assert len(keys) == len(names)
    for key in keys:
        _validate_metric_name(key)


def test_a_model_logged_to_mlflow_predicts_as_its_folder_does(model, capture, home, monkeypatch):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{home}/mlflow.db")
    monkeypatch.setattr("bip3d.inference.network.DETECTION_THRESHOLD", 0)
    with mlflow.start_run(experiment_id=mlflow.create_experiment("models", (home / "models").as_uri())):
        loaded = mlflow.pyfunc.load_model(log_model(model, "small"))
    expected = [found.as_json() for found in bip3d.load(model).detect(bip3d.read_capture(capture), ["bed"])]
    assert expected and loaded.predict({"capture": str(capture), "classes": ["bed"]}) == [expected]
    assert loaded.predict(pandas.DataFrame({"capture": [str(capture)], "classes": "bed", "text": None})) == [expected]
    assert not list(home.rglob("*.pkl"))
