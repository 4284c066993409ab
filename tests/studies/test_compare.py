import csv
import dataclasses

import cv2
import pytest

from bip3d.config.loading import load_settings
from bip3d.training.tracking import Tracker


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    return tmp_path_factory.mktemp("store")


@pytest.fixture
def log(store, request, monkeypatch):
    """Log a finished run to this test's own experiment."""
    monkeypatch.delenv("MLFLOW_TRACKING_URI", raising=False)
    monkeypatch.setenv("BIP3D_RUNS", str(store))

    def run(score, *words, name="run", val="aaaa", code="1"):
        settings = load_settings(None, [f"mlflow.experiment={request.node.name}", *words])
        tracker = Tracker(settings.mlflow, f"{store}/{name}", None, None)
        with tracker.running():
            facts = {"data_fingerprint": {"train": "ffff", "val": val}, "code_version": code}
            tracker.log_settings(dataclasses.asdict(settings) | facts)
            for step, seconds in ((1, 30), (10, 10)):
                tracker.log_metrics({"time/step_seconds": seconds}, step)
            if score is not None:
                tracker.log_metrics({"val": {at: {"overall": score, "tail": 0} for at in ("0.25", "0.50")}}, 10)

    return run


@pytest.fixture
def compare(cli, request):
    return lambda *options: cli("compare", request.node.name, *options)[1]


def test_settings_that_presets_imply_get_no_columns(log, compare):
    log(0.4, name="a")
    log(0.8, "preset=brt_small", "optimizer.lr=0.01", name="b")
    assert compare().split()[:4] == ["variant", "preset", "optimizer.lr", "seeds"]


def test_seeds_are_averaged_and_only_differences_shown(log, compare, tmp_path):
    log(0.9, "seed=0", name="base")
    log(0.4, "seed=0", "train.workers=2", name="again")
    log(0.6, "seed=1", "data.prefetch=9")
    log(0.1, "loss.box=l1", name="l1", code="2")
    log(None, "loss.box=chamfer", name="lost")
    text = compare("--out", tmp_path)
    assert [" ".join(line.split()) for line in text.splitlines()[:3]] == [
        "variant loss.box seeds AP@0.25 AP@0.50 minutes",
        "base wasserstein 2 0.500 ± 0.141 0.500 ± 0.141 2.0",
        "l1 l1 1 0.100 0.100 2.0",
    ]
    for remark in ("(hash aaaa), 6 views", "Different versions of the code: 1, 2", "1 older runs", "failed: lost"):
        assert remark in text
    assert "NOT COMPARABLE" not in text
    assert "| l1 | l1 | 1 | 0.100 | 0.100 | 2.0 |" in (tmp_path / "comparison.md").read_text()
    rows = list(csv.DictReader((tmp_path / "comparison.csv").open()))
    assert [(row["AP@0.25 mean"], row["AP@0.25 sd"][:4]) for row in rows] == [("0.5", "0.14"), ("0.1", "")]
    assert cv2.imread(tmp_path / "comparison.png").std() > 10
    assert compare("--metrics", "0.25/tail").split()[3] == "0.25/tail"


def test_a_difference_within_the_spread_is_named(log, compare):
    for loss, scores in {"wasserstein": (0.50, 0.52), "chamfer": (0.48, 0.50), "l1": (0.30, 0.32)}.items():
        for seed, score in enumerate(scores):
            log(score, f"loss.box={loss}", f"seed={seed}", name=loss)
    assert "AP@0.25: wasserstein is best, but its lead over chamfer is within the spread" in compare()


def test_other_data_and_other_views_are_flagged_and_never_averaged(log, compare):
    log(0.5, "data.train=t", "data.val=full")
    log(0.5, "data.train=t", "data.val=moved", "seed=1")
    log(0.7, "data.train=t", "data.val=mini", "data.eval_views=3", "seed=2", val="bbbb")
    for form in ("text", "markdown", "csv"):
        output = compare("--format", form)
        for part in ("scored on different data", "different numbers of views", "full", "mini", "aaaa", "bbbb"):
            assert part in output
    assert [line.split()[:5] for line in compare().splitlines()[:3]] == [
        ["variant", "split", "hash", "views", "seeds"],
        ["run", "full", "aaaa", "6", "2"],
        ["run", "mini", "bbbb", "3", "1"],
    ]


def test_names_stay_text(log, compare, tmp_path):
    log(0.5, name=r"=1+1|<b>$\nope$")
    assert "\n'=1+1|<b>" in compare("--format", "csv", "--out", tmp_path)
    assert r"| =1+1\|\<b\>\$\\nope\$ |" in compare("--format", "markdown")


def test_what_is_missing_is_named(log, cli, tmp_path, request):
    log(0.5)
    assert request.node.name in cli("compare", "typo")[2]
    assert "no run has the score nope" in cli("compare", request.node.name, "--metrics", "nope")[2]
    assert "no MLflow store" in cli("compare", "x", "--uri", f"sqlite:///{tmp_path}/mlflow.db")[2]
    assert not list(tmp_path.iterdir())


def test_an_earlier_report_is_not_overwritten(log, cli, tmp_path, request):
    log(0.5)
    (tmp_path / "comparison.csv").write_text("earlier")
    code, _, errors = cli("compare", request.node.name, "--out", tmp_path)
    assert (code, "comparison.csv already exists" in errors) == (1, True)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"comparison.csv": "earlier"}
