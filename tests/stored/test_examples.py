"""Files that an earlier release wrote still open whole. See README.md."""

import json
import shutil
from pathlib import Path

import pytest

import bip3d
from bip3d.config.loading import load_settings, resumed_settings, to_yaml
from bip3d.training.checkpoints import MOMENTS
from bip3d.training.run_folder import RunFolder
from bip3d.weights.folder import load_model
from data_shards.shards.dataset import ShardDataset
from tests.helpers import read_all

EXAMPLES = Path(__file__).with_name("examples")
MODEL = EXAMPLES / "study/tiny-seed0/model"


def test_the_shards_read_whole():
    scans = read_all(EXAMPLES / "shards")
    assert [len(scan.frames) for scan in scans] == [2, 2]
    for scan in scans:
        assert scan.boxes.shape == (len(scan.labels), 9) and scan.labels
        assert all(frame.color.std() > 5 for frame in scan.frames)
        assert all(0.5 < frame.depth.max() / frame.depth_scale < 15 for frame in scan.frames)


def test_the_model_folder_opens_and_repeats_its_scores(cli):
    bundle = load_model(MODEL)
    assert (bundle.preset, bundle.task, bundle.released, bundle.eval_views) == ("small_seeded", "detection", False, 2)
    assert bip3d.load(MODEL, device="cpu")
    found = json.loads(cli("evaluate", "--model", MODEL, "--data", EXAMPLES / "shards", "--device", "cpu", "--json")[1])
    expected = json.loads((MODEL.parent / "metrics.json").read_text())
    for key in ("overall", "overall_recall"):
        assert found["0.25"][key] == pytest.approx(expected["0.25"][key], abs=1e-3)


def test_the_unfinished_run_opens_with_its_record_and_checkpoint():
    folder = RunFolder(resumed_settings(str(EXAMPLES / "run"), []))
    assert (folder.resumed, folder.is_finished, folder.changes) == (True, False, {})
    assert folder.record.fingerprints == [ShardDataset([str(EXAMPLES / "shards")]).fingerprint] * 2
    checkpoint, problems = folder.checkpoints.load_newest()
    assert (checkpoint.position.step, problems) == (2, [])
    shapes = {name: parameter.shape for name, parameter in checkpoint.bundle.network.named_parameters()}
    for kind in MOMENTS:
        assert {name: moment.shape for name, moment in checkpoint.moments[kind].items()} == shapes


def test_the_study_knows_that_its_run_has_finished(cli, tmp_path, monkeypatch):
    monkeypatch.delenv("MLFLOW_TRACKING_URI", raising=False)
    monkeypatch.chdir(shutil.copytree(EXAMPLES, tmp_path / "copy"))
    code, output, errors = cli("ablate", "study.yaml", "output=study")
    assert (code, "1 have finished" in output, "started" in output) == (0, True, False), errors


def test_a_stored_run_gains_no_part_that_its_preset_has_gained_since(tmp_path):
    text = to_yaml(load_settings(None, ["preset=brt_small"]))
    assert "    stretch: true\n" in text
    (tmp_path / "config.yaml").write_text(text.replace("    stretch: true\n", ""))
    settings = resumed_settings(str(tmp_path), [])
    assert (settings.preset, settings.model.brt.stretch) == ("brt_small", False)
