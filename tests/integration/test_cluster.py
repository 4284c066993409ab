"""A real head with an MLflow server and an S3 store, and `ray job submit`."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from cluster.local import local_cluster
from cluster.services import free_ports
from data_shards.io import storage
from data_shards.rooms.generate import generated_rooms
from data_shards.shards.writer import write_shards
from tests.helpers import REPOSITORY

RAY = str(Path(sys.executable).with_name("ray"))
DATA = "data.train=s3://shards/jobs/train", "data.val=s3://shards/jobs/val", "data.views=2", "data.eval_views=2"


@pytest.fixture(scope="module")
def head(s3, guard_log, tmp_path_factory):
    """It has one CPU."""
    for split in ("train", "val"):
        write_shards(generated_rooms(split, 3), f"s3://shards/jobs/{split}")
    folder = tmp_path_factory.mktemp("cluster")
    with local_cluster(folder, free_ports(4), s3=False, options=["--num-cpus=1", "--num-gpus=0"]) as variables:
        yield SimpleNamespace(variables=variables)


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
