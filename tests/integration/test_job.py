"""jobs/train_det.py, with the Ray that it starts itself."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from subprocess import PIPE, STDOUT
from types import SimpleNamespace

import cv2
import psutil
import pytest
from mlflow import MlflowClient

from bip3d.config.loading import flatten, load_settings
from bip3d.training.checkpoints import Checkpoints
from tests.helpers import REPOSITORY, start_job

LOCK_DOWN = """
mount -t tmpfs -o size=1m tmpfs /dev/shm
for folder in "$0" "$HOME"; do mount --bind "$folder" "$folder"; mount -o remount,bind,ro "$folder"; done
exec "$@"
"""


@pytest.fixture(scope="module")
def run(guard_log, tmp_path_factory):
    """It runs as in a strict container, if this user may mount."""
    folder, home, scratch = map(tmp_path_factory.mktemp, ("job", "home", "long" * 20))
    caches = ("XDG_CACHE_HOME", "NUMBA_CACHE_DIR")
    environment = {name: value for name, value in os.environ.items() if name not in caches}
    environment |= {"HOME": str(home), "TMPDIR": str(scratch)}

    def call(*command):
        return subprocess.run(command, cwd=folder, env=environment, text=True, stdout=PIPE, stderr=STDOUT, check=False)

    locked = "unshare", "--mount", "sh", "-ec", LOCK_DOWN, REPOSITORY
    locked = () if call(*locked, "true").returncode else locked
    sizes = "data.train_rooms=5", "data.val_rooms=3", "train.steps=12", "train.checkpoint_every=4", "train.log_every=4"
    words = "train.evaluate_every=8", "train.precision=float32", "train.workers=1", "data.loader_workers=1"
    job = call(*locked, sys.executable, REPOSITORY / "jobs/train_det.py", *sizes, *words)
    assert job.returncode == 0, job.stdout
    (output,) = (folder / "runs").glob("2*")
    return SimpleNamespace(text=job.stdout, output=output, scratch=scratch, locked=locked)


def test_it_trains_with_a_read_only_install_and_home_a_small_shm_and_a_long_tmpdir(run):
    if not run.locked:
        pytest.skip("mounting needs root")
    assert ("Traceback" in run.text, (run.output / "model/model.json").exists()) == (False, True), run.text
    assert list(run.scratch.glob("ray/session_2*")), "Ray's files belong in the user's TMPDIR"


def test_it_says_what_it_did_and_where_to_look(run):
    for part in ("generated rooms", "kernels, ZeRO-1", "AP@0.25", "mlflow ui --backend-store-uri sqlite:////"):
        assert part in run.text
    assert "12/12" in run.text
    picture = run.text.partition("Picture: ")[2].splitlines()[0]
    assert cv2.imread(picture).std() > 10
    assert [path.name for path in sorted(run.output.glob("checkpoints/*"))] == ["step-00000008", "step-00000012"]
    assert load_settings(run.output / "config.yaml").train.steps == 12


def test_it_reaches_no_outside_address(run, guard_log):
    assert guard_log.read_text() == ""


def test_mlflow_has_settings_losses_scores_throughput_and_pictures(run):
    client = MlflowClient(f"sqlite:///{run.output.parent / 'mlflow.db'}")
    (logged,) = client.search_runs([client.get_experiment_by_name("bip3d").experiment_id])
    assert (logged.info.status, logged.data.params["train.steps"]) == ("FINISHED", "12")
    assert logged.data.metrics["throughput/samples_per_second"] > 0
    assert (
        logged.data.metrics["val/0.25/overall"]
        == json.loads((run.output / "metrics.json").read_text())["0.25"]["overall"]
    )
    losses = client.get_metric_history(logged.info.run_id, "loss/total")
    assert [loss.step for loss in losses] == [1, 4, 8, 12]
    assert losses[-1].value < losses[0].value
    assert len(client.list_artifacts(logged.info.run_id, "pictures")) == 2
    assert {"errors.html", "errors.json"} <= {file.path for file in client.list_artifacts(logged.info.run_id)}
    assert "train.steps=12" in logged.data.tags["differences"].split()
    assert sorted(entry.tags[0].value for entry in logged.inputs.dataset_inputs) == ["training", "validation"]


def test_evaluate_repeats_the_runs_scores_from_the_model_and_from_files(run, cli, tmp_path):
    expected = flatten(json.loads((run.output / "metrics.json").read_text()))
    assert expected["0.25.overall_recall"] > 0
    model = "--model", run.output / "model", "--data", run.output / "rooms/val", "--device", "cpu", "--save", tmp_path
    files = "--predictions", tmp_path / "predictions.json", "--truth", tmp_path / "truth.json"
    for options in (model, files):
        assert flatten(json.loads(cli("evaluate", *options, "--json")[1])) == pytest.approx(expected, abs=1e-3)
    every_pair = 48 * 10  # seeds × classes, which is under the limit of 1,000
    assert [len(rows) for rows in json.loads((tmp_path / "predictions.json").read_text()).values()] == [every_pair] * 3
    assert "already exists" in cli("evaluate", *model)[2]


def test_sigterm_to_every_process_leaves_a_checkpoint_and_leaves_home_alone(guard_log, rooms, tmp_path):
    (home := tmp_path / "home").mkdir()
    data = f"data.train={rooms[0]}", f"data.val={rooms[1]}"
    job = start_job("train_det.py", tmp_path, *data, "output=run", "train.checkpoint_every=2000", HOME=str(home))
    for line in job.stdout:
        if line.startswith("Workers:"):
            break
    time.sleep(3)
    for process in [*psutil.Process(job.pid).children(recursive=True), job]:  # as Slurm does
        with suppress(ProcessLookupError):
            os.kill(process.pid, signal.SIGTERM)
    text = job.communicate()[0]
    assert (job.returncode, "bip3d train --resume" in text) == (143, True), text
    assert 0 < Checkpoints(str(tmp_path / "run")).load_newest()[0].position.step < 900
    assert not list(home.glob("*ray*"))


HANGING = """
import atexit, os, subprocess, time
from bip3d.ray_session import ray_session

def hang_at_exit():
    atexit.register(time.sleep, 600)
    return os.getpid()

with ray_session():
    import ray
    print(ray.get(ray.remote(max_calls=1)(hang_at_exit).remote()))
    own = subprocess.Popen(["sleep", "600"])
    time.sleep(2)
print(own.poll())
own.kill()
"""


def test_a_ray_process_that_hangs_at_exit_is_ended_and_the_programs_own_is_not(guard_log):
    result = subprocess.run([sys.executable, "-c", HANGING], text=True, capture_output=True, check=True)
    worker, own = result.stdout.split()[-2:]
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(int(worker))
        if (status := process.status()) != psutil.STATUS_ZOMBIE:
            process.kill()
        assert status == psutil.STATUS_ZOMBIE
    assert own == "None"
