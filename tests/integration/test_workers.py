"""Real Ray Train and DeepSpeed, on CPU workers.

Each run takes long to start, so a case that needs no Ray belongs in test_ranks.py or test_failures.py.
"""

import json
import re
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import ray
import torch
from mlflow import MlflowClient
from safetensors.torch import load_file

from bip3d.config.loading import load_settings
from bip3d.errors import Bip3dError
from bip3d.training.checkpoints import Checkpoints
from bip3d.training.train import train
from data_shards.rooms.generate import generate_room
from tests.helpers import tiny_dinov2, write_scans


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    """Three scans in `data`. One has no objects and no depth."""
    root = tmp_path_factory.mktemp("workers")
    scans = [generate_room("train", number) for number in range(3)]
    frames = [replace(frame, depth=None, visible=[]) for frame in scans[0].frames[:2]]
    scans[0] = replace(scans[0], frames=frames, boxes=np.zeros((0, 9)), labels=[])
    write_scans(scans, root / "data")
    return root


@pytest.fixture(scope="module")
def run(root, cluster):
    def run(name, *overrides):
        data = f"data.train={root / 'data'}", f"data.val={root / 'data'}", "data.views=3", "data.eval_views=3"
        length = "train.steps=4", "train.checkpoint_every=2", "train.batch_size=4", "train.device=cpu"
        optimizer = "optimizer.warmup_steps=0", "optimizer.lr=1e-4"
        return Path(train(load_settings(None, [*data, *length, *optimizer, f"output={root / name}", *overrides])))

    return run


@pytest.fixture(scope="module")
def baseline(run):
    return run("baseline", "train.workers=1", "train.zero_stage=0", "train.micro_batch=1")


@pytest.fixture
def halfway(baseline, request):
    return interrupted(baseline, re.sub(r"\W", "_", request.node.name))


def interrupted(output, name):
    """Return a copy of a run, whose newest checkpoint is damaged."""
    copy = shutil.copytree(output, output.with_name(name))
    (copy / "checkpoints/step-00000004/exp_avg.safetensors").write_bytes(b"")
    (copy / "run.json").write_text(json.dumps(json.loads((copy / "run.json").read_text()) | {"finished_at": None}))
    shutil.rmtree(copy / "model")
    return copy


def distance(found, expected, name):
    states = [load_file(output / "checkpoints/step-00000004" / name) for output in (found, expected)]
    first, second = (torch.cat([state[key].flatten() for key in sorted(state)]) for state in states)
    return (first - second).norm() / second.norm()


def assert_same_training(found, expected):
    """Adam's first moment is linear in the gradients, so it shows a wrong scale that the weights would hide."""
    assert distance(found, expected, "model/model.safetensors") < 2e-5
    assert distance(found, expected, "exp_avg.safetensors") < 2e-3
    scores = [
        json.loads((output / "metrics.json").read_text())["0.25"]["overall_recall"] for output in (found, expected)
    ]
    assert scores[0] == pytest.approx(scores[1])


def test_three_workers_go_on_with_one_workers_batches_of_four(baseline, halfway, cli):
    """test_ranks.py has the other stages and batches."""
    code, output, errors = cli("train", "--resume", halfway, "train.workers=3", "train.zero_stage=3")
    assert code == 0, errors
    assert re.search(r"falling back.*step-00000004/exp_avg.*\nResuming from .*step-00000002", output), output
    assert_same_training(halfway, baseline)


def test_one_worker_goes_on_with_two_workers_run(run, baseline, cli):
    copy = interrupted(run("pair", "train.workers=2", "train.zero_stage=2"), "pair-resumed")
    code, output, errors = cli("train", "--resume", copy, "train.workers=1", "train.zero_stage=1")
    assert code == 0, errors
    assert re.search(r"Resuming from .*step-00000002(?s:.*)Workers: 1 × cpu", output)
    assert_same_training(copy, baseline)


def test_a_non_finite_loss_stops_the_run_and_keeps_the_last_checkpoint(run, root):
    with pytest.raises(Bip3dError, match=r"loss is not finite at step 2 \(.*\n.*checkpoint is .*step-00000001"):
        run("diverged", "train.workers=2", "optimizer.lr=1e8", "train.checkpoint_every=1")
    assert Checkpoints(str(root / "diverged")).load_newest()[0].position.step == 1
    assert not (root / "diverged/model").exists()


def test_brt_trains_under_zero_3_until_a_damaged_shard_on_one_rank_stops_it_by_name(run, root):
    damaged = shutil.copytree(root / "data", root / "damaged")
    content = bytearray((damaged / "shard-00001.tar").read_bytes())
    content[600] ^= 1
    (damaged / "shard-00001.tar").write_bytes(content)
    with pytest.raises(Bip3dError, match=r"damaged/shard-00001\.tar is damaged(?s:.*)step-00000004"):
        run("damaged-run", "preset=brt_small", "train.zero_stage=3", "train.workers=2", f"data.val={damaged}")


def test_a_private_ray_keeps_to_loopback_though_it_was_imported_before(cluster):
    assert [node["NodeManagerAddress"] for node in ray.nodes()] == ["127.0.0.1"]


def test_a_run_is_not_changed_or_resumed_by_accident(baseline, halfway, rooms, cli):
    before = {path: path.read_bytes() for path in halfway.rglob("*") if path.is_file()}
    for arguments, message in (
        ([f"output={halfway}"], "to go on with its run, use --resume"),
        (["--resume", halfway, "model.decoder.layers=1"], "was run with model.decoder.layers=3"),
        (["--resume", halfway, "train.batch_size=2"], "was run with train.batch_size=4"),
        (["--resume", halfway, f"data.train={rooms[0]}"], "data.train holds other scans"),
        (["--resume", halfway, "train.steps=1"], "beyond train.steps"),
        (["--resume", halfway / "nothing"], "config.yaml is missing"),
    ):
        code, _, errors = cli("train", *arguments)
        assert (code, message in errors) == (1, True), errors
    assert before == {path: path.read_bytes() for path in halfway.rglob("*") if path.is_file()}
    assert "has finished its 4 steps" in cli("train", "--resume", baseline)[1]


def test_the_wait_for_room_runs_out(run, root, monkeypatch):
    monkeypatch.setenv("RAY_ADDRESS", ray.get_runtime_context().gcs_address)  # A shared cluster may yet grow.
    with pytest.raises(Bip3dError, match=r"wait_minutes=0.02 there is no room for 2 × cuda workers(?s:.*)--resume"):
        run("waiting", "train.device=cuda", "train.workers=2", "train.wait_minutes=0.02")
    waiting = [group for group in ray.util.placement_group_table().values() if group["state"] == "PENDING"]
    assert waiting == []


@pytest.fixture
def both(cluster, root, cli, tmp_path):
    """Return the errors of a dry run and of the run itself. Both must fail, and leave no folder."""

    def both(*words):
        data = f"data.train={root / 'data'}", f"data.val={root / 'data'}", f"mlflow.uri=sqlite:///{root}/mlflow.db"
        results = [cli("train", *data, f"output={tmp_path}/run", *words, *more) for more in (["--dry-run"], [])]
        assert [(code, "Ready to train" in output) for code, output, _ in results] == [(1, False)] * 2
        assert not (tmp_path / "run").exists()
        return [errors[errors.index("error: ") :] for *_, errors in results]

    return both


@pytest.mark.parametrize(("name", "task"), [("gone", "detection"), ("half-detectors", "grounding")])
def test_the_dry_run_and_the_run_agree_that_the_experiment_was_deleted(both, root, name, task):
    client = MlflowClient(f"sqlite:///{root}/mlflow.db")
    client.delete_experiment(client.create_experiment(name))
    planned, real = both(f"mlflow.experiment={name.partition('-')[0]}", f"task={task}")
    assert (planned, "mlflow experiments restore --experiment-id" in real) == (real, True)


def test_the_dry_run_and_the_run_agree_that_a_backbone_does_not_fit(both, root):
    planned, real = both(*tiny_dinov2(root / "misfit"), "model.dinov2.width=32")
    assert (planned, "misfit does not fit" in real) == (real, True)
