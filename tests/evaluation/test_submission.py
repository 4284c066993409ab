import json
import pickle

import numpy as np
import pytest

from bip3d.cli import main
from bip3d.weights.folder import save_model
from tests.data_shards.sources.native import IDS, write_dataset, write_infos
from tests.helpers import Setup

QUESTIONS = [(IDS[1], "the chair"), (IDS[0], "the bed"), (IDS[1], ""), (IDS[0], "a lamp")]
DETAILS = {"method": "m", "team": "t", "e-mail": "e", "institution": "i", "country": "c"}


@pytest.fixture(scope="module")
def root(tmp_path_factory, rooms):
    """An unlabelled split whose file goes back and forth between two scans, and two models."""
    root = tmp_path_factory.mktemp("submission")
    records = [record | {"instances": []} for record in write_dataset(root)[:2]]
    write_infos(root / "embodiedscan_infos_test.pkl", records)
    (root / "embodiedscan_test_vg.json").write_text(json.dumps([{"scan_id": s, "text": t} for s, t in QUESTIONS]))
    assert main(["shard", str(root), str(root / "test"), "--split", "test"]) == 0
    for seed in (0, 1):
        save_model(Setup(rooms, "task=grounding", f"seed={seed}").bundle, root / f"model{seed}")
    assert main(["evaluate", "--model", f"{root}/model0", "--data", f"{root}/test", "--save", f"{root}/saved"]) == 0
    return root


@pytest.fixture
def submit(cli, root, tmp_path):
    def run(*options, data=root / "test"):
        (out := tmp_path / "submission.pkl").unlink(missing_ok=True)
        details = [word for key, value in DETAILS.items() for word in (f"--{key}", value)]
        code, output, errors = cli("submit", "--data", data, "--out", out, *details, "--authors", "a", "b", *options)
        assert out.exists() == (code == 0) == ("cannot be scored" in output)
        return errors if code else pickle.loads(out.read_bytes())

    return run


def test_a_submission_follows_the_files_order(submit, root):
    content = submit("--model", root / "model0")
    assert content == submit("--predictions", root / "saved/predictions.json")
    results = content.pop("results")
    assert content == DETAILS | {"authors": ["a", "b"]}
    saved = sorted(json.loads((root / "saved/predictions.json").read_text()), key=lambda row: row["number"])
    assert [(row["scan_id"], row["text"]) for row in saved] == QUESTIONS
    assert results == [{"bboxes_3d": row["boxes"], "scores_3d": row["scores"]} for row in saved]
    merged = submit("--model", root / "model0", root / "model1")["results"]
    assert merged != results
    for item in results + merged:
        assert (np.shape(item["bboxes_3d"]), np.shape(item["scores_3d"])) == ((20, 9), (20,))


def test_count_order_and_shape_are_checked(submit, root, rooms, tmp_path):
    rows, path = json.loads((root / "saved/predictions.json").read_text()), tmp_path / "p.json"
    swapped = [rows[0] | {"number": rows[1]["number"]}, rows[1] | {"number": rows[0]["number"]}, *rows[2:]]
    for content, message in (
        (rows[1:], "there are 4 descriptions, but predictions for 3"),
        (swapped, "in the data, but"),
        ([rows[0] | {"boxes": [], "scores": []}, *rows[1:]], "has no box"),
        ([rows[0] | {"boxes": [[0] * 7] * 20}, *rows[1:]], "nine finite numbers"),
        ({}, "holds detections"),
    ):
        path.write_text(json.dumps(content))
        assert message in submit("--predictions", path)
    assert "not made from one of EmbodiedScan's" in submit("--predictions", path, data=rooms[1])
    path.write_text(json.dumps([row | {"boxes": row["boxes"][:2], "scores": [0.9, 0.5]} for row in rows]))
    assert submit("--predictions", path)["results"][0]["scores_3d"] == [0.9, 0.5] + [-0.5] * 18
