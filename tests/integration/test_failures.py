"""What a run does when something fails. The driver, the trainer, DeepSpeed and MLflow are real.

Starting Ray's workers takes most of a short run's time, so here one worker runs in the test's own process.
"""

import json
import re
import shutil
import subprocess
import sys
import tempfile
import threading
from contextlib import nullcontext, suppress
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import torch
import torch.distributed as dist
from mlflow import MlflowClient
from safetensors.torch import load_file

from bip3d.config.loading import load_settings
from bip3d.training import train
from bip3d.training.checkpoints import Checkpoints
from bip3d.training.messages import PausedError, Progressed
from bip3d.training.ray import launch
from bip3d.training.worker import saving
from bip3d.weights.folder import load_model
from data_shards.errors import StorageError
from data_shards.io import storage
from data_shards.rooms.generate import generate_room
from tests.helpers import REPOSITORY, LocalLink, tiny_dinov2, write_scans


@pytest.fixture(scope="module")
def process_group(tmp_path_factory):
    variables = {"DS_ACCELERATOR": "cpu", "GLOO_SOCKET_IFNAME": "lo", "RANK": "0", "LOCAL_RANK": "0", "WORLD_SIZE": "1"}
    with pytest.MonkeyPatch.context() as patch:
        for name, value in variables.items():
            patch.setenv(name, value)
        dist.init_process_group("gloo", (tmp_path_factory.mktemp("group") / "store").as_uri(), rank=0, world_size=1)
        yield
        dist.destroy_process_group()


@pytest.fixture
def worker(process_group, monkeypatch):
    """It lists the steps that it has taken in `steps`, and calls `after[n]` with its trainer after step n."""
    from bip3d.training.worker.trainer import Trainer

    worker = SimpleNamespace(steps=[], after={}, upload=lambda upload: upload())

    def run_job(job, layout, handle):
        def tell(event):
            handle(event)
            if isinstance(event, Progressed) and "loss/total" in event.metrics:
                worker.steps.append(event.step)
                worker.after.get(event.step, id)(worker.trainer)

        link = LocalLink(tell, lambda upload: worker.upload(upload))
        link.note(ratings=job.folder.record.scores)
        while True:
            with suppress(PausedError):
                link.note(pause=False)
                worker.trainer = Trainer(job, torch.device("cpu"), link)
                return worker.trainer.run()

    monkeypatch.setattr(train, "ray_session", nullcontext)
    monkeypatch.setattr(train, "choose_layout", lambda config: None)
    monkeypatch.setattr(launch, "run_job", run_job)
    return worker


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """One scan in `data`, and the MLflow store that the runs share, since creating one takes seconds."""
    write_scans([generate_room("train", 0)], (home := tmp_path_factory.mktemp("failures")) / "data")
    return home


@pytest.fixture
def run(worker, home, cli, request):
    """Train for four steps, with a checkpoint after two. Return the exit code and all that was printed."""

    def run(output, *words):
        data = f"data.train={home}/data", f"data.val={home}/data", "data.views=2", "data.eval_views=2"
        length = "train.steps=4", "train.batch_size=1", "train.checkpoint_every=2", "train.log_every=1"
        store = f"mlflow.uri=sqlite:///{home}/mlflow.db", f"mlflow.experiment={request.node.originalname}"
        code, *texts = cli("train", *data, *length, *store, f"output={output}", *words)
        return code, "".join(texts)

    return run


@pytest.fixture
def logged(home, request):
    """Return the status of this test's newest MLflow run, and one of its curves."""

    def logged(key):
        client = MlflowClient(f"sqlite:///{home}/mlflow.db")
        newest = client.search_runs([client.get_experiment_by_name(request.node.originalname).experiment_id])[0].info
        return newest.status, [point.value for point in client.get_metric_history(newest.run_id, key)]

    return logged


@pytest.fixture
def disk(small_disk):
    return small_disk(40 << 10)


def fill(disk, leaving):
    with (disk / "ballast").open("wb", buffering=0) as file:
        with suppress(OSError):
            while True:
                file.write(bytes(1 << 16))
        file.truncate(file.tell() - int(leaving))


def model_bytes(trainer):
    return sum(tensor.nbytes for tensor in trainer.bundle.network.state_dict().values())


def files_in(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())


@pytest.mark.parametrize("place", ["disk", "s3"])
def test_a_second_driver_is_refused_but_a_dead_one_blocks_nothing(run, worker, cli, tmp_path, request, place):
    url = str(tmp_path / "run") if place == "disk" else request.getfixturevalue("s3") and "s3://runs/owned"
    second = []
    worker.after[3] = lambda trainer: second.append(cli("train", "--resume", url))
    assert run(url)[0] == 0
    assert (second[0][0], "is in use by process" in second[0][2], worker.steps) == (1, True, [1, 2, 3, 4])

    dying = f"import os; from data_shards.io.ownership import owning\nwith owning({url!r}): os._exit(0)"
    subprocess.run([sys.executable, "-c", dying], check=True)
    assert any(name.endswith(storage.CLAIM) for name in storage.listing(url, hidden=True))
    assert cli("train", "--resume", url, "train.steps=5")[0] == 0
    assert worker.steps == [1, 2, 3, 4, 5]


def test_a_driver_that_was_taken_over_writes_nothing_more(run, worker, tmp_path):
    worker.after[3] = lambda trainer: (tmp_path / f"run/2{storage.CLAIM}").write_text("{}")
    code, text = run(tmp_path / "run")
    assert (code, "another process has taken over" in text) == (1, True), text
    assert (Checkpoints(str(tmp_path / "run")).steps(), (tmp_path / "run/model").exists()) == ([2], False)


@pytest.mark.parametrize(("step", "room"), [(1, 2.0), (3, 0.1)], ids=["no checkpoint fits", "after a checkpoint"])
def test_a_full_disk_is_named_and_costs_neither_the_model_nor_a_step(run, worker, disk, cli, step, room):
    """`room` is in models, of which a checkpoint takes three. MLflow's store is on the same disk, as by default."""
    worker.after[step] = lambda trainer: fill(disk, room * model_bytes(trainer))
    code, text = run(disk / "run", "mlflow.uri=null")
    assert (code, "the disk is full" in text, "Traceback" in text) == (0, True, False), text
    assert load_model(disk / "run/model").classes
    assert "0.25" in json.loads((disk / "run/metrics.json").read_text())
    assert not [name for name in files_in(disk / "run") if "exp_avg" in name or name.endswith(storage.DRAFT)]
    assert "has finished its 4 steps" in cli("train", "--resume", disk / "run")[1]
    assert worker.steps == [1, 2, 3, 4]


def test_a_model_that_does_not_fit_goes_to_another_disk(run, worker, disk, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    worker.after[1] = lambda trainer: fill(disk, 0)
    code, text = run(disk / "run", "mlflow.uri=null")
    assert (code, "the disk is full" in text, "Traceback" in text, "--resume" in text) == (1, True, False, False), text
    assert load_model(re.search(r"its model is in (\S+) on", text)[1]).classes
    assert (worker.steps, files_in(disk / "run")) == ([1, 2, 3, 4], ["config.yaml", "run.json"])


def test_a_failed_checkpoint_is_skipped_and_the_final_model_waits_for_the_store(run, worker, tmp_path, monkeypatch):
    failing = ["step-00000002/exp_avg.safetensors", "run/model/model.safetensors"]

    def write_file(url, content, write=storage.write_file):
        if failing and url.endswith(failing[0]):
            raise StorageError(f"cannot write {failing.pop(0)}")
        write(url, content)

    monkeypatch.setattr(storage, "write_file", write_file)
    monkeypatch.setattr(saving, "_PAUSES", (0,))
    code, text = run(tmp_path / "run")
    assert (code, failing, worker.steps) == (0, [], [1, 2, 3, 4]), text
    assert re.search(r"step 2 was not stored: cannot write(?s:.*)trying again", text)
    assert [path.name for path in (tmp_path / "run/checkpoints").iterdir()] == ["step-00000004"]
    assert load_model(tmp_path / "run/model").classes


def test_training_goes_on_during_an_upload_which_keeps_its_own_steps_state(run, worker, tmp_path):
    def late(upload):
        """The first checkpoint is written only after the next step has changed the weights and the moments."""
        worker.upload = lambda upload: threading.Thread(target=upload).start()
        worker.after[3] = lambda trainer: (seen.append(Checkpoints(str(tmp_path / "late")).steps()), upload())

    seen = []
    assert run(tmp_path / "prompt")[0] == 0
    worker.upload = late
    assert (run(tmp_path / "late")[0], seen) == (0, [[]])
    for name in ("model/model.safetensors", "exp_avg.safetensors", "exp_avg_sq.safetensors"):
        for step in (2, 4):
            files = (tmp_path / output / f"checkpoints/step-0000000{step}" / name for output in ("prompt", "late"))
            assert len({path.read_bytes() for path in files}) == 1


def test_workers_save_before_they_leave_and_stay_if_they_cannot(run, worker, tmp_path, monkeypatch):
    def write_file(url, content, write=storage.write_file):
        if "step-00000001" in url:
            raise StorageError("the store is down")
        write(url, content)

    monkeypatch.setattr(storage, "write_file", write_file)
    worker.after = dict.fromkeys((1, 3), lambda trainer: trainer.link.note(pause=True))
    code, text = run(tmp_path / "run")
    assert (code, worker.steps, re.findall(r"Resuming from .*(.)", text)) == (0, [1, 2, 3, 4], ["3"]), text


def test_grounding_validates_on_a_subset_until_the_last_step(run, model, logged, cli, home, tmp_path):
    words = "task=grounding", f"init.model={model}", "train.evaluate_every=2", "data.val_subset=3"
    code, text = run(tmp_path / "run", *words)
    total = len(generate_room("train", 0).descriptions["vg"])
    assert (code, f"(3 of {total} descriptions)" in text) == (0, True), text
    assert logged("val_subset/0.25/prompts/overall")[1] == [3]
    assert logged("val/0.25/prompts/overall")[1] == [total]


@pytest.mark.parametrize("stage", [0, 1, 2])
def test_every_parameter_starts_at_a_multiple_of_16_bytes(run, worker, tmp_path, stage):
    assert run(tmp_path / "run", f"train.zero_stage={stage}", "train.steps=1")[0] == 0
    parameters = list(worker.trainer.bundle.network.parameters())
    assert any(parameter.nbytes % 16 for parameter in parameters)
    assert [parameter.shape for parameter in parameters if parameter.data_ptr() % 16] == []


@pytest.mark.parametrize("stage", [1, 2])
def test_an_update_with_an_infinite_gradient_is_skipped_and_counted(run, worker, logged, tmp_path, stage):
    weights, hooks = {}, []

    def note(trainer):
        network = trainer.bundle.network
        weights[trainer.position.step] = torch.cat([p.detach().flatten() for p in network.parameters()])
        if trainer.position.step == 1:
            hooks.append(network.decoder.norm.weight.register_hook(lambda gradient: gradient + torch.inf))
        else:
            hooks[0].remove()

    worker.after = dict.fromkeys((1, 2, 3), note)
    assert run(tmp_path / "run", f"train.zero_stage={stage}")[0] == 0
    assert logged("skipped_updates") == ("FINISHED", [0, 1, 0, 0])
    assert (weights[2].equal(weights[1]), weights[3].equal(weights[2])) == (True, False)


@pytest.mark.parametrize("stage", [0, 1, 2])
def test_the_whole_batchs_gradient_is_clipped_and_its_norm_logged(run, logged, tmp_path, stage):
    def gradient(clip_norm):
        """After one step, Adam's first moment is a tenth of the gradient."""
        words = "train.steps=1", "train.batch_size=2", "train.micro_batch=1", f"train.zero_stage={stage}"
        output = tmp_path / str(clip_norm)
        assert run(output, *words, f"optimizer.clip_norm={clip_norm}")[0] == 0
        moments = load_file(output / "checkpoints/step-00000001/exp_avg.safetensors")
        return 10 * torch.cat([moments[name].flatten() for name in sorted(moments)]).double()

    free, clipped = gradient(0), gradient(0.5)
    assert free.norm() > 1
    assert logged("gradient_norm")[1] == pytest.approx([free.norm().item()], rel=1e-3)
    assert (clipped - 0.5 * free / free.norm()).norm() < 1e-3


def test_boxes_outside_the_heights_are_counted_before_training(run, worker, tmp_path):
    scan = generate_room("train", 0)
    for name, raised in (("all", len(scan.boxes)), ("upstairs", 2)):
        boxes = scan.boxes.copy()
        boxes[:raised, 2] += 3.5
        write_scans([replace(scan, boxes=boxes)], tmp_path / name)
    count = f"of {len(scan.boxes)} training boxes lie outside data.heights"

    code, text = run(tmp_path / "refused", f"data.train={tmp_path}/all")
    assert (code, f"error: {len(scan.boxes)} {count}" in text) == (1, True), text
    assert (worker.steps, (tmp_path / "refused").exists()) == ([], False)
    advice = re.search(r"(data.heights=\S+) takes all", text)[1]
    code, text = run(tmp_path / "advised", f"data.train={tmp_path}/all", advice, "train.steps=1")
    assert (code, count in text) == (0, False), text
    code, text = run(tmp_path / "warned", f"data.train={tmp_path}/upstairs", "train.steps=1")
    assert (code, f"warning: 2 {count}" in text) == (0, True), text


def test_the_guides_fine_tuning_learns_new_classes_with_odd_names(run, model, tmp_path):
    recipe = re.search(r"```yaml\n(.*?)```", (REPOSITORY / "docs/fine-tuning.md").read_text(), re.DOTALL)[1]
    (path := tmp_path / "fine_tune.yaml").write_text(recipe)
    assert load_settings(path) == load_settings(REPOSITORY / "jobs/fine_tune.yaml")
    scan, names = generate_room("train", 1), ["a?b", "a*b", "chair, folding", "灯"]
    data = write_scans([replace(scan, labels=[*names, *scan.labels[4:]])], tmp_path / "data")

    words = "--config", path, f"init.model={model}", f"data.train={data}", f"data.val={data}"
    code, text = run(tmp_path / "run", *words)
    assert (code, "new_classes" in text, "MLflow lacks" in text) == (0, True, False), text
    before, after = load_model(model), load_model(tmp_path / "run/model")
    assert (after.classes[: len(before.classes)], set(after.new_classes)) == (before.classes, set(names))
    assert (after.preset, after.network.decoder.anchors.equal(before.network.decoder.anchors)) == ("small", True)
    assert 0 < (after.network.decoder.norm.weight - before.network.decoder.norm.weight).abs().max() < 1e-3


def test_a_refused_change_leaves_a_run_on_generated_rooms_as_it_was(run, cli, tmp_path):
    rooms = "data.train=null", "data.val=null", "data.train_rooms=1", "data.val_rooms=1"
    assert run(tmp_path / "run", *rooms, "train.steps=2")[0] == 0
    before = Path(tmp_path, "run/config.yaml").read_text()
    assert "beyond train.steps" in cli("train", "--resume", tmp_path / "run", "train.steps=1")[2]
    assert Path(tmp_path, "run/config.yaml").read_text() == before


def test_a_student_of_model_labels_says_so_and_resumes_exactly(run, worker, home, cli, tmp_path, request):
    def die(trainer):
        worker.after.clear()
        raise PausedError

    scan = generate_room("train", 0)
    scan = replace(scan, scores=np.resize([0.9, 0.5, 0.05], len(scan.boxes)), labelled_by="a teacher")
    data = write_scans([scan], tmp_path / "data")
    words = *tiny_dinov2(tmp_path / "dinov2"), f"data.train={data}", f"data.val={data}", "train.evaluate_every=2"
    code, text = run(tmp_path / "run", *words)
    assert code == 0, text
    for part in ("training data is model-labelled, by a teacher", "(against model labels)", "truth is model-labelled"):
        assert part in text
    assert json.loads((tmp_path / "run/metrics.json").read_text())["model_labelled_by"] == "a teacher"
    comparison = cli("compare", request.node.originalname, "--uri", f"sqlite:///{home}/mlflow.db")[1]
    assert "Scored against model labels, by a teacher" in comparison

    worker.after[3] = die
    assert run(tmp_path / "restarted", *words)[0] == 0
    assert worker.steps == [1, 2, 3, 4, 1, 2, 3, 3, 4]
    assert len({(tmp_path / name / "model/model.safetensors").read_bytes() for name in ("run", "restarted")}) == 1


def test_an_unfinished_run_of_the_first_release_resumes_to_that_releases_weights(worker, home, cli, tmp_path):
    stored = shutil.copytree(REPOSITORY / "tests/stored/examples", tmp_path / "stored")
    data = f"data.train={stored}/shards", f"data.val={stored}/shards", f"mlflow.uri=sqlite:///{home}/mlflow.db"
    code, output, errors = cli("train", "--resume", stored / "run", *data)
    assert (code, "step-00000002" in output) == (0, True), errors
    found, expected = (load_file(stored / name / "model/model.safetensors") for name in ("run", "study/tiny-seed0"))
    start = load_file(REPOSITORY / "tests/stored/examples/run/checkpoints/step-00000002/model/model.safetensors")
    error, change = (sum((state[name] - expected[name]).abs().sum() for name in expected) for state in (found, start))
    assert error < 0.02 * change


def test_bfloat16_trains_with_loader_processes(run, tmp_path):
    words = "train.steps=2", "optimizer.warmup_steps=0", "optimizer.lr=1e-4"
    assert run(tmp_path / "half", *words, "train.precision=bfloat16", "data.loader_workers=1")[0] == 0
    assert run(tmp_path / "full", *words, "train.precision=float32")[0] == 0
    found, expected = (
        load_file(tmp_path / name / "model/model.safetensors")["decoder.norm.weight"] for name in ("half", "full")
    )
    assert 0 < (found - expected).abs().max() < 1e-3


def test_an_average_is_what_is_validated_and_leaves_the_training_as_it_was(run, cli, home, tmp_path):
    words = "optimizer.warmup_steps=0", "train.evaluate_every=2"
    assert run(tmp_path / "plain", *words)[0] == run(tmp_path / "run", *words, "optimizer.average=0.9")[0] == 0
    plain, trained = (
        load_file(tmp_path / "plain/model/model.safetensors"),
        load_file(tmp_path / "run/checkpoints/step-00000004/trained.safetensors"),
    )
    assert all(plain[name].equal(weight) for name, weight in trained.items())
    scores = cli("evaluate", "--model", tmp_path / "run/model", "--data", home / "data", "--json")[1]
    assert json.loads(scores) == json.loads((tmp_path / "run/metrics.json").read_text())
    assert json.loads(scores) != json.loads((tmp_path / "plain/metrics.json").read_text())
    for output, decay in (("run", 0), ("plain", 0.9)):  # It can be turned off or on.
        assert cli("train", "--resume", tmp_path / output, f"optimizer.average={decay}", "train.steps=5")[0] == 0
    off, on = (
        load_file(tmp_path / "run/model/model.safetensors"),
        load_file(tmp_path / "plain/checkpoints/step-00000005/trained.safetensors"),
    )
    assert all(off[name].equal(weight) for name, weight in on.items())
