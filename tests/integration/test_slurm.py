"""cluster/slurm.sbatch on a real Slurm, with two nodes that share no folder."""

import re
import shutil

import pytest

from benchmarks.proxy import Proxy
from benchmarks.testbed import wait_until
from bip3d.training.checkpoints import Checkpoints
from data_shards.io import storage
from data_shards.rooms.generate import generated_rooms
from data_shards.shards.writer import write_shards
from tests.cluster.slurm import Slurm
from tests.helpers import REPOSITORY

DATA = "s3://shards/slurm"
RUN = f"data.train={DATA}", f"data.val={DATA}", "data.views=2", "data.eval_views=2", "train.device=cpu"
LENGTH = "train.steps=20", "train.batch_size=2", "train.workers=2", "train.checkpoint_every=1000"


@pytest.mark.skipif(not shutil.which("slurmd"), reason="Slurm is not installed")
def test_a_job_near_its_time_limit_saves_requeues_and_resumes(s3, network):
    write_shards(generated_rooms("train", 2), DATA)
    slurm, store, gateway = Slurm(network), network.add("storage"), network.add("gateway")
    for node in slurm.nodes:
        node.run("ip", "route", "add", "default", "via", gateway.address)

    def wait_for(text):
        ended = "COMPLETED", "FAILED"
        wait_until(lambda: text in slurm.output(job) or slurm.field(job, "JobState") in ended, seconds=600, pause=0.3)
        assert text in slurm.output(job), slurm.output(job)

    with Proxy(s3["AWS_ENDPOINT_URL"], store.listen(8333)) as link:
        environment = s3 | {"AWS_ENDPOINT_URL": link.url, "BIP3D_RUNS": "s3://runs"}
        script = REPOSITORY / "cluster/slurm.sbatch"
        job = slurm.submit("--nodes=2", "--cpus-per-task=1", script, "train", *RUN, *LENGTH, **environment)
        wait_for("Training:")
        slurm.login.run("scancel", "--batch", "--signal=USR1", job)  # Slurm sends this five minutes before the limit.
        (raylet,) = slurm.nodes[1].find("raylet/raylet")
        assert len(raylet.environ()["RAY_AUTH_TOKEN"]) == 64 and raylet.environ()["RAY_AUTH_MODE"] == "token"
        assert re.search(r"static_resource_list=\S*CPU,1\b\S*", line := " ".join(raylet.cmdline())) and "GPU,8" in line
        wait_for("is queued again")
        (saved,) = Checkpoints(url := f"s3://runs/slurm-{job}").steps()
        wait_until(lambda: slurm.field(job, "JobState") == "PENDING")
        # Slurm holds a requeued job back, because it refuses a start in the second in which the last attempt ended.
        slurm.login.run("scontrol", "update", f"JobId={job}", "StartTime=now+5seconds")
        wait_for(f"Model:   {url}/model")
        wait_until(lambda: slurm.field(job, "JobState") not in ("RUNNING", "COMPLETING"))
    assert (slurm.field(job, "JobState"), slurm.field(job, "Restarts")) == ("COMPLETED", "1"), slurm.output(job)
    assert f"Resuming from {url}/checkpoints/step-{saved:08d}" in slurm.output(job) and 0 < saved < 20
    assert "metrics.json" in storage.listing(url)
    assert ([node.find("ray") for node in slurm.nodes], gateway.packets_received()) == ([[], []], 0)
