"""Real Ray Train and DeepSpeed, on CPU workers."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
import torch
from safetensors.torch import load_file

from bip3d.errors import Bip3dError
from bip3d.training.checkpoints import list_checkpoints, load_checkpoint
from bip3d.training.overrides import load_settings
from bip3d.training.run import train
from data_shards.errors import DataError
from data_shards.rooms import generate_room
from tests.helpers import write_scans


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
        length = "train.steps=4", "train.checkpoint_every=2", "train.batch_size=2", "train.device=cpu"
        optimizer = "optimizer.warmup_steps=0", "optimizer.lr=1e-4"
        return train(load_settings(None, [*data, *length, *optimizer, f"output={root / name}", *overrides]))

    return run


@pytest.fixture(scope="module")
def baseline(run):
    return run("baseline", "train.workers=1", "train.zero_stage=0", "train.micro_batch=1")


def assert_same_training(found, expected):
    """Adam's first moment is linear in the gradients, so it shows a wrong scale that the weights would hide."""
    for name in ("model/model.safetensors", "optimizer.safetensors"):
        first, second = (load_file(list_checkpoints(output)[-1] / name) for output in (found, expected))
        first, second = (torch.cat([state[key].flatten() for key in sorted(first)]) for state in (first, second))
        assert (first - second).norm() < (2e-5 if "model" in name else 2e-3) * second.norm()
    scores = [
        json.loads((output / "metrics.json").read_text())["0.25"]["overall_recall"] for output in (found, expected)
    ]
    assert scores[0] == pytest.approx(scores[1])


@pytest.mark.parametrize("stage", [1, 2, 3])
def test_two_workers_resume_one_workers_run_at_any_stage(run, baseline, stage):
    halfway = list_checkpoints(baseline)[0]
    resumed = run(f"stage{stage}", "train.workers=2", f"train.zero_stage={stage}", f"train.resume={halfway}")
    assert_same_training(resumed, baseline)


def test_bfloat16_trains_with_loader_processes(run, baseline):
    output = run("bfloat16", "train.workers=1", "train.precision=bfloat16", "data.loader_workers=1")
    found, expected = (
        load_file(path / "model/model.safetensors")["decoder.query.weight"] for path in (output, baseline)
    )
    assert 0 < (found - expected).abs().max() < 1e-3


def test_a_non_finite_loss_stops_the_run_and_keeps_the_last_checkpoint(run, root, baseline):
    with pytest.raises(Bip3dError, match=r"loss is not finite at step 2 \(.*\n.*checkpoint is .*step-00000001"):
        run("diverged", "train.workers=2", "optimizer.lr=1e8", "train.checkpoint_every=1")
    assert load_checkpoint(list_checkpoints(root / "diverged")[-1]).step == 1
    assert not (root / "diverged/model").exists()


def test_a_damaged_shard_on_one_rank_stops_the_run_by_name(run, root):
    damaged = shutil.copytree(root / "data", root / "damaged")
    content = bytearray((damaged / "shard-00000.tar").read_bytes())
    content[600] ^= 1
    (damaged / "shard-00000.tar").write_bytes(content)
    with pytest.raises(Bip3dError, match=r"damaged/shard-00000\.tar is damaged(?s:.*)step-00000004"):
        run("damaged-run", "train.workers=2", f"data.val={damaged}")


def test_a_missing_shard_or_a_changed_model_is_refused_before_anything_is_written(run, root, baseline):
    (shutil.copytree(root / "data", root / "missing") / "shard-00000.tar").unlink()
    with pytest.raises(DataError, match=r"shard-00000\.tar is missing"):
        run("refused", f"data.val={root / 'missing'}")
    with pytest.raises(Bip3dError, match=r"has model\.decoder\.layers=\d, not 1"):
        run("refused", f"train.resume={list_checkpoints(baseline)[0]}", "model.decoder.layers=1")
    assert not (root / "refused").exists()
