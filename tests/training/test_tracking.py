from mlflow import MlflowClient

from bip3d.config.schema import TrackingConfig
from bip3d.training.tracking import Tracker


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
