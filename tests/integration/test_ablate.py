"""One real study, with the Ray that it starts itself. Its grounding run has both phases."""

import json
import subprocess
import sys

import pytest
from mlflow import MlflowClient

from bip3d.config.loading import flatten

STUDY = """
settings: {train.steps: 2, train.batch_size: 1, data.train_rooms: 2, data.val_rooms: 2}
variants:
  grounds: {task: grounding, data.detection_share: 0.5}
  breaks: {data.train: nowhere, data.val: nowhere}
  detects: {}
"""


def test_a_study_outlasts_a_failure_and_skips_what_finished(guard_log, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "trial.yaml").write_text(STUDY)
    command = [sys.executable, "-m", "bip3d", "ablate", "trial.yaml"]
    first = subprocess.run(command, capture_output=True, text=True, check=False)
    assert first.returncode == 1
    for line in ("grounds-seed0: finished", "detects-seed0: finished", "breaks-seed0: FAILED: ", "different tasks"):
        assert line in first.stdout, first.stdout + first.stderr
    assert guard_log.read_text() == ""

    (tmp_path / "trial.yaml").write_text(STUDY.replace("  breaks", "#"))
    code, output, _ = cli("ablate", "trial.yaml")
    assert (code, "2 have finished" in output, "started" in output) == (0, True, False)
    assert "was run with another optimizer.lr" in cli("ablate", "trial.yaml", "optimizer.lr=1")[2]

    client = MlflowClient(f"sqlite:///{tmp_path}/runs/mlflow.db")
    runs = {run.info.run_name: run for run in client.search_runs(client.get_experiment_by_name("trial").experiment_id)}
    parent = runs.pop("trial").info
    assert (parent.status, len(client.list_artifacts(parent.run_id)), len(runs)) == ("FINISHED", 3, 2)
    for run in runs.values():
        assert run.data.tags["mlflow.parentRunId"] == parent.run_id
        assert {"code_version", "data_fingerprint.val"} <= run.data.params.keys()

    folder = tmp_path / "runs/trial"
    expected = flatten(json.loads((folder / "grounds-seed0/metrics.json").read_text()))
    assert (folder / "grounds-seed0/detector/model/model.json").exists()
    model = "--model", folder / "grounds-seed0/model", "--data", *folder.glob("rooms/val*"), "--device", "cpu"
    assert flatten(json.loads(cli("evaluate", *model, "--json", "--save", "saved")[1])) == pytest.approx(expected)
    files = "--predictions", "saved/predictions.json", "--truth", "saved/truth.json"
    assert flatten(json.loads(cli("evaluate", *files, "--json")[1])) == pytest.approx(expected)
    assert "AP@0.25" in cli("evaluate", *model, "--task", "detection")[1]
