"""Three real ranks against one, at every ZeRO stage. They start once for all cases, and without Ray."""

import gc
import json
import os
import sys
from dataclasses import replace
from importlib import import_module
from itertools import product

import numpy as np
import pytest
import torch
import torch.distributed as dist
from safetensors.torch import load_file

from benchmarks.traffic import counting
from bip3d.config.loading import load_settings
from bip3d.data.datasets import open_data
from bip3d.training.checkpoints import load_checkpoint
from bip3d.training.messages import Job, PausedError, Progressed
from bip3d.training.run_folder import RunFolder
from data_shards.rooms.generate import generate_room
from tests.helpers import LocalLink, tiny_dinov2, write_scans

LEAN = "train.offload=true", "train.activation_checkpointing=true"
AVERAGING = "optimizer.average=0.9"  # for all cases with a batch of 4
ALONE = {f"alone-{batch}": (f"train.batch_size={batch}", "train.zero_stage=0") for batch in (2, 4, 7)}
CASES = {
    **{
        f"zero{stage}-{batch}": (f"train.batch_size={batch}", f"train.zero_stage={stage}")
        for stage, batch in product(range(4), (2, 4))
    },
    **{f"lean{stage}-4": ("train.batch_size=4", f"train.zero_stage={stage}", *LEAN) for stage in (1, 2, 3)},
    "pairs-7": ("train.batch_size=7", "train.zero_stage=2", "train.micro_batch=2"),
}
HALF = {
    f"half{stage}-2": ("train.batch_size=2", f"train.zero_stage={stage}", "train.precision=bfloat16")
    for stage in (1, 3)
}
ORTHOGONAL = "train.batch_size=4", "optimizer.orthogonal=0.3"
ALONE["alone-orthogonal"] = *ORTHOGONAL, "train.zero_stage=0"
CASES["zero2-orthogonal"] = *ORTHOGONAL, "train.zero_stage=2"
# These three are also validated.
OTHERS = {
    "overflow-2": ("train.batch_size=2", "train.zero_stage=2", "train.precision=float16"),
    "late": ("train.batch_size=3", "train.zero_stage=3", "preset=small", "model.fusion=late", "data.prompts=2"),
    "frozen": ("train.batch_size=3", "train.zero_stage=3"),
}


def launch(_, root, others):
    """The ranks are forked from here, so that they need not each import the trainer."""
    os.environ.update(DS_ACCELERATOR="cpu", GLOO_SOCKET_IFNAME="lo", OMP_NUM_THREADS="1")
    torch.set_num_threads(1)
    sys.modules["mlflow"] = None  # DeepSpeed would import it.
    for name in (
        "bip3d.training.worker.trainer",
        "torch._dynamo",
        "numba",
        "transformers.models.dinov2.modeling_dinov2",
    ):
        import_module(name)
    gc.freeze()
    for ranks, cases in ((1, ALONE), (3, CASES | others | HALF)):
        torch.multiprocessing.start_processes(work, (ranks, root, cases), ranks, start_method="fork")


def work(rank, ranks, root, cases):
    """Train each case for two steps, with a restart between them, and note the bytes that the second one sends."""
    os.environ.update(LOCAL_RANK=str(rank), RANK=str(rank), WORLD_SIZE=str(ranks))
    dist.init_process_group("gloo", (root / f"store-{ranks}").as_uri(), rank=rank, world_size=ranks)
    from deepspeed.runtime.zero import partition_parameters

    from bip3d.training.worker.trainer import Trainer

    def handle(event):
        if isinstance(event, Progressed) and "loss/total" in event.metrics:
            link.note(pause=event.step == 1)
            (root / name / "sent.json").write_text(json.dumps(sent))
            (root / name / f"loss-{event.step}.json").write_text(json.dumps(event.metrics["loss/total"]))

    common = f"data.train={root}/data", f"data.val={root}/data", "data.views=2", "train.steps=2", "train.micro_batch=1"
    common += (
        "optimizer.warmup_steps=0",
        "optimizer.lr=1e-4",
        "model.decoder.layers=1",
        "camera.width=64",
        "camera.height=64",
        "data.eval_views=2",
    )
    linear, evaluate = torch.nn.functional.linear, Trainer._evaluate
    Trainer._evaluate = lambda trainer: name in OTHERS and evaluate(trainer)
    with counting() as sent:
        for name, words in cases.items():
            if name in HALF:  # ZeRO-3's own `linear` rounds before it adds the bias, which would hide a rounded weight.
                torch.nn.functional.linear = partition_parameters.zero3_linear_wrap = linear
            words += (AVERAGING,) * ("train.batch_size=4" in words)
            settings = load_settings(None, [*common, *words, f"output={root / name}"])
            folder, link = RunFolder(settings), LocalLink(handle)
            folder.confirm_ownership = lambda: None
            dist.barrier()
            (root / name).mkdir(exist_ok=True)
            job = Job(settings, folder, *open_data(settings.data, settings.task))
            with pytest.raises(PausedError):
                Trainer(job, torch.device("cpu"), link).run()
            link.note(pause=False)
            trainer = Trainer(job, torch.device("cpu"), link)
            if name == "overflow-2":
                trainer.position.loss_scale = 2.0**18
            sent.clear()
            trainer.run()


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    """One of the three scans has no objects and no depth."""
    root = tmp_path_factory.mktemp("ranks")
    scans = [generate_room("train", number) for number in range(3)]
    frames = [replace(frame, depth=None, visible=[]) for frame in scans[0].frames[:2]]
    write_scans([replace(scans[0], frames=frames, boxes=np.zeros((0, 9)), labels=[]), *scans[1:]], root / "data")
    torch.multiprocessing.spawn(launch, (root, OTHERS | {"frozen": OTHERS["frozen"] + tiny_dinov2(root / "dinov2")}))
    return root


def distance(root, case, name):
    outputs = case, f"alone-{case.rpartition('-')[2]}"
    states = [load_file(root / output / "checkpoints/step-00000002" / name) for output in outputs]
    found, expected = (torch.cat([state[key].flatten() for key in sorted(state)]) for state in states)
    return (found - expected).norm() / expected.norm()


@pytest.mark.parametrize("case", CASES)
def test_three_ranks_train_as_one_on_any_batch(root, case):
    """Adam's moments follow the gradients, so they show a wrong scale that the weights would hide."""
    assert distance(root, case, "model/model.safetensors") < 2e-5
    assert distance(root, case, "exp_avg.safetensors") < 2e-3
    assert distance(root, case, "exp_avg_sq.safetensors") < 2e-3


def test_a_step_sends_each_gradient_and_weight_once_and_most_gradients_in_bfloat16(root):
    ring = (
        sum(
            tensor.nbytes
            for tensor in load_file(root / "alone-2/checkpoints/step-00000002/exp_avg.safetensors").values()
        )
        * 2
        / 3
    )
    sent = {case: json.loads((root / case / "sent.json").read_text()) for case in CASES | HALF}
    for case, reductions in (("zero1-2", 1), ("zero1-4", 1), ("zero2-2", 1), ("zero2-4", 2)):
        assert sum(sent[case].values()) == pytest.approx((reductions + 1) * ring, rel=0.01)
    assert 0.5 * ring < sent["half1-2"]["reduce"] < 0.6 * ring
    assert distance(root, "half1-2", "exp_avg.safetensors") < 0.5


def test_zero_3_rounds_no_weight_that_autocast_would_not(root):
    """Both take the first step's loss from the same weights, but ZeRO-3 has gathered some of them in bfloat16."""
    losses = [json.loads((root / case / "loss-1.json").read_text()) for case in HALF]
    assert losses[0] == pytest.approx(losses[1], rel=1e-6)


def test_float16_backs_off_from_an_overflow_and_loses_no_step(root):
    assert load_checkpoint(str(root / "overflow-2/checkpoints/step-00000002")).position.loss_scale < 2**18
    assert 0 < distance(root, "overflow-2", "exp_avg.safetensors") < 0.05


def test_anchors_and_late_fusion_train_under_zero_3(root):
    moments = load_file(root / "late/checkpoints/step-00000002/exp_avg.safetensors")
    assert all(moments[name].any() for name in ("decoder.query.weight", "feature_enhancer.level_embed.weight"))


def test_a_frozen_backbone_stays_as_it_was_under_zero_3(root):
    before, after = (load_file(root / f"frozen/checkpoints/step-0000000{n}/model/model.safetensors") for n in (1, 2))
    changed = [name for name in after if not after[name].equal(before[name])]
    assert "image_encoder.projection.weight" in changed
    assert [name for name in changed if ".vit." in name] == []


@pytest.mark.parametrize("case", [case for case, words in CASES.items() if "train.batch_size=4" in words])
def test_the_model_is_the_average_of_the_trained_weights_across_a_restart(root, case):
    before, after = (load_checkpoint(str(root / case / f"checkpoints/step-0000000{step}")) for step in (1, 2))
    model, trained = load_file(root / case / "model/model.safetensors"), dict(after.bundle.network.named_parameters())
    for name, weight in trained.items():
        torch.testing.assert_close(
            model[name], before.moments["average"][name].lerp(weight, 9 / 11), rtol=1e-6, atol=1e-7
        )
    assert not model["decoder.norm.weight"].equal(trained["decoder.norm.weight"])
    assert distance(root, case, "trained.safetensors") < 2e-5
