"""A real head with an MLflow server and an S3 store, a second node, and `ray job submit`."""

import os
import re
import shutil
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest
from mlflow import MlflowClient

from bip3d.training.checkpoints import Checkpoints
from cluster.local import local_cluster
from cluster.services import free_ports, serving
from data_shards.io import storage
from data_shards.rooms.generate import generated_rooms
from data_shards.shards.writer import write_shards
from tests.helpers import REPOSITORY, start_job

RAY = str(Path(sys.executable).with_name("ray"))
JOIN = """
import types
from ray.scripts import scripts
scripts.ray_constants = types.SimpleNamespace(**vars(scripts.ray_constants) | {"ENABLE_RAY_CLUSTER": True})
scripts.main()
"""
DATA = "data.train=s3://shards/jobs/train", "data.val=s3://shards/jobs/val", "data.views=2", "data.eval_views=2"
LENGTH = (
    "train.steps=90",
    "train.batch_size=2",
    "train.checkpoint_every=6",
    "train.evaluate_every=45",
    "train.log_every=4",
)


@pytest.fixture(scope="module")
def head(s3, guard_log, tmp_path_factory):
    """It has one CPU."""
    for split in ("train", "val"):
        write_shards(generated_rooms(split, 3), f"s3://shards/jobs/{split}")
    folder = tmp_path_factory.mktemp("cluster")
    with local_cluster(folder, free_ports(4), s3=False, options=["--num-cpus=1", "--num-gpus=0"]) as variables:
        yield SimpleNamespace(folder=folder, variables=variables, mlflow=MlflowClient(variables["MLFLOW_TRACKING_URI"]))


@contextmanager
def node(head):
    """`ray start` refuses to join a head that keeps to loopback, so this lifts just that check."""
    log, address = head.folder / f"node-{time.monotonic_ns()}.log", head.variables["RAY_ADDRESS"]
    command = [sys.executable, "-c", JOIN, "start", "--block", f"--address={address}", "--num-cpus=1", "--num-gpus=0"]
    command += ["--dashboard-agent-listen-port=0"]
    with serving(
        command, log, lambda: "runtime started" in log.read_text(), head.variables | {"PYTHONUNBUFFERED": "1"}
    ) as process:
        yield psutil.Process(process.pid)


def wait_until(condition, job):
    deadline = time.monotonic() + 240
    while not condition():
        assert job.poll() is None, job.communicate()[0]
        assert time.monotonic() < deadline
        time.sleep(0.02)


def curves(head, name):
    experiment = head.mlflow.get_experiment_by_name("bip3d").experiment_id
    (run,) = head.mlflow.search_runs([experiment], f"run_name = '{name}'")
    assert run.info.status == "FINISHED"
    keys = ("loss/total", "learning_rate", "val/0.25/overall_recall")
    return [
        [(point.step, point.value) for point in head.mlflow.get_metric_history(run.info.run_id, key)] for key in keys
    ]


def test_a_run_survives_losing_a_worker_a_node_and_its_driver(head, tmp_path):
    def start(*arguments):
        return start_job("train_det.py", tmp_path, *arguments, **head.variables)

    def train_on(job):
        reached = max(checkpoints.steps(), default=0)
        wait_until(lambda: max(checkpoints.steps(), default=0) > reached + 6, job)

    def caught_writing(job):
        if len(storage.listing(f"{url}/checkpoints")) == len(checkpoints.steps()):
            return False
        job.send_signal(signal.SIGSTOP)
        time.sleep(0.3)  # A request may be on its way.
        if caught := max(storage.listing(f"{url}/checkpoints")) > f"step-{checkpoints.steps()[-1]:08d}":
            os.killpg(job.pid, signal.SIGKILL)
        job.send_signal(signal.SIGCONT)
        return caught

    checkpoints = Checkpoints(url := "s3://runs/broken")
    with ExitStack() as stack:
        second = stack.enter_context(node(head))
        unbroken = start(*DATA, *LENGTH, "train.workers=2", "output=s3://runs/unbroken")
        assert "Model:   s3://runs/unbroken/model" in unbroken.communicate()[0]

        train_on(job := start(*DATA, *LENGTH, "train.workers=2", f"output={url}"))
        (worker,) = (p for p in second.children(recursive=True) if "RayTrainWorker" in "".join(p.cmdline()))
        worker.kill()
        train_on(job)
        for process in [*second.children(recursive=True), second]:
            process.kill()
        stack.enter_context(node(head))
        train_on(job)
        wait_until(lambda: caught_writing(job), job)
        output = job.communicate()[0]
        assert output.count("The workers failed") >= 2

        job = start("--resume", url)
        output += job.communicate()[0]
        assert job.returncode == 0, output
    for name in ("model/model.safetensors", "checkpoints/step-00000090/exp_avg.safetensors", "metrics.json"):
        assert storage.read_file(f"{url}/{name}") == storage.read_file(f"s3://runs/unbroken/{name}")
    assert curves(head, "broken") == curves(head, "unbroken")
    assert os.environ["AWS_SECRET_ACCESS_KEY"] not in output + storage.read_file(f"{url}/config.yaml").decode()


def submit(head, *arguments, cwd=REPOSITORY, **environment):
    environment = os.environ | head.variables | environment
    result = subprocess.run(
        [RAY, "job", "submit", *arguments], cwd=cwd, env=environment, text=True, capture_output=True, check=False
    )
    return result.returncode, result.stdout + result.stderr


def test_a_submitted_dry_run_prints_the_plan_or_every_problem(head):
    code, output = submit(head, "--", "jobs/train_det.py", *DATA, "output=s3://runs/planned", "--dry-run")
    assert code == 0, output
    assert re.search(r"2700 steps × 4(?s:.*)3 scans(?s:.*)1 × cpu(?s:.*)one was taken.*\nReady to train", output)
    assert storage.listing("s3://runs/planned") == {}
    code, output = submit(
        head,
        "--",
        "jobs/scaleup_arkit.yaml",
        "--dry-run",
        "init.grounding_dino=/nowhere",
        "train.workers=32",
        "train.device=cuda",
    )
    assert code == 1
    assert all(part in output for part in ("model /nowhere", "shards/train does not exist", "ask for 32 × cuda"))


def test_the_head_refuses_a_wrong_token(head, tmp_path):
    (tmp_path / "token").write_text("wrong")
    code, output = submit(head, "--", "true", RAY_AUTH_TOKEN_PATH=str(tmp_path / "token"))
    assert (code != 0, "token" in output.lower()) == (True, True)


def test_an_uploaded_directory_runs_its_own_kernels(head, guard_log, tmp_path):
    for name in ("bip3d", "data_shards", "kernels", "jobs"):
        shutil.copytree(REPOSITORY / name, tmp_path / name, ignore=shutil.ignore_patterns("__pycache__"))
    with (tmp_path / "kernels/bip3d_kernels/selfcheck.py").open("a") as file:  # Only workers call this.
        file.write("def check_kernels(*arguments):\n    raise KernelMismatchError('the uploaded kernels ran')\n")
    code, output = submit(
        head, "--working-dir", ".", "--", "jobs/train_det.py", *DATA, "output=s3://runs/uploaded", cwd=tmp_path
    )
    assert (code, "error: the uploaded kernels ran" in output) == (1, True), output
    assert (
        "that Ray will delete"
        in submit(head, "--working-dir", ".", "--", "jobs/train_det.py", "output=here", cwd=tmp_path)[1]
    )
    assert guard_log.read_text() == ""
