"""Training across hosts that share no folder, with S3 and MLflow on hosts of their own, while things break."""

import json
import os
import re
import time
from types import SimpleNamespace

import pytest
import torch
from mlflow import MlflowClient
from safetensors.torch import load

from benchmarks.testbed import wait_until
from bip3d.training.checkpoints import Checkpoints
from data_shards.io import storage
from data_shards.rooms.generate import generated_rooms
from data_shards.shards.writer import write_shards

STEPS = 104  # The run must outlast all of its faults.
SETTINGS = (
    *("data.train=s3://shards/hosts", "data.val=s3://shards/hosts", "data.views=2", "data.eval_views=2"),
    *(f"train.steps={STEPS}", "train.batch_size=2", "train.micro_batch=1", "train.checkpoint_every=2"),
    *("train.evaluate_every=30", "train.log_every=3", "train.resize_seconds=1", "train.timeout_seconds=20"),
    *("model.decoder.layers=1", "camera.width=64", "camera.height=64"),
    "optimizer.clip_norm=0",  # Two workers round the norm differently, and a long run amplifies that.
)


class Run:
    """A run in S3, whose drivers all print to one log."""

    def __init__(self, testbed, name):
        self.testbed, self.name, self.url = testbed, name, f"s3://runs/hosts/{name}"
        self.checkpoints = Checkpoints(self.url)

    def start(self, *words):
        words = *SETTINGS, f"output={self.url}", "train.resume=true", *words
        self.job = self.testbed.start_job(
            "train_det.py", *words, log=self.name, RAY_TRAIN_PREEMPTION_POLL_INTERVAL_S="1"
        )
        return self

    @property
    def text(self):
        return (self.testbed.head.folder / self.name).read_text()

    @property
    def groups(self):
        """The number of workers at each start."""
        return list(map(int, re.findall(r"Workers: (\d+)", self.text)))

    def wait_until(self, condition, seconds=300):
        try:
            wait_until(condition, self.job, seconds)
        except Exception as error:
            pytest.fail(f"{error}\n{self.text}")

    def next_checkpoint(self):
        newest = max(self.checkpoints.steps(), default=0)
        self.wait_until(lambda: max(self.checkpoints.steps(), default=0) > newest)
        time.sleep(2.5)  # Ray Train asks for reports every two seconds, and only they reset the count of restarts.

    def recovery(self, fault):
        """Cause a fault, and return what the run prints until new workers have stored a checkpoint."""
        printed, groups = len(self.text), len(self.groups)
        fault()
        self.wait_until(lambda: len(self.groups) > groups)
        self.next_checkpoint()
        return self.text[printed:]

    def freeze_in_a_checkpoint(self):
        """Freeze all workers while a checkpoint is partly written, and return its step."""
        workers = [worker for node in self.testbed.nodes for worker in node.find("RayTrainWorker")]

        def newest():
            return int(max(storage.listing(f"{self.url}/checkpoints")).removeprefix("step-"))

        while True:
            before = newest()
            while newest() == before:  # An upload is short, so this does not pause.
                assert self.job.poll() is None, self.text
            for worker in workers:
                worker.suspend()
            time.sleep(0.3)  # A request may be on its way.
            if newest() not in self.checkpoints.steps():
                return newest()
            for worker in workers:
                worker.resume()

    def tensors(self, name):
        state = load(storage.read_file(f"{self.checkpoints.folder(STEPS)}/{name}"))
        return torch.cat([state[key].flatten() for key in sorted(state)])

    def curve(self, key):
        client = MlflowClient(self.testbed.mlflow)
        (run,) = client.search_runs([client.get_experiment_by_name("bip3d").experiment_id], f"run_name = '{self.name}'")
        assert run.info.status == "FINISHED"
        return sorted((point.step, point.value) for point in client.get_metric_history(run.info.run_id, key))


@pytest.fixture(scope="module")
def shards(testbed):
    write_shards(generated_rooms("train", 3), "s3://shards/hosts")


def only_node(testbed):
    for extra in testbed.nodes[1:]:
        extra.kill(silently=False)
    return testbed.nodes[0] if testbed.nodes else testbed.add_node()


@pytest.fixture(scope="module")
def broken(testbed, shards):
    """One elastic run through every fault. Each attribute holds what it printed from a fault to its recovery."""
    first = only_node(testbed)
    unbroken = Run(testbed, "unbroken").start("train.checkpoint_every=1000")
    assert unbroken.job.wait() == 0, unbroken.text
    run = Run(testbed, "broken").start("train.max_workers=2")
    seen = SimpleNamespace(run=run, unbroken=unbroken)

    run.wait_until(lambda: first.find("RayTrainWorker"))
    second = testbed.add_node()
    run.wait_until(lambda: run.groups == [1, 2])
    run.next_checkpoint()
    seen.joined = run.text
    seen.killed = run.recovery(second.find("RayTrainWorker")[0].kill)
    seen.frozen = run.recovery(first.find("RayTrainWorker")[0].suspend)

    printed = len(run.text)
    testbed.storage.unplug()
    time.sleep(8)
    testbed.storage.plug()
    run.next_checkpoint()
    seen.cut = run.text[printed:]

    seen.driver_step = run.freeze_in_a_checkpoint()
    testbed.head.find("train_det.py")[0].kill()
    run.job.wait()
    wait_until(lambda: not first.find("RayTrainWorker") and not second.find("RayTrainWorker"))
    seen.driver = run.recovery(lambda: run.start("train.max_workers=2"))

    seen.node_step = run.freeze_in_a_checkpoint()
    first.kill()
    seen.node = run.recovery(second.find("RayTrainWorker")[0].resume)

    third = testbed.add_node()
    script = (
        f"import ray; ray.init(); print(*(n['NodeID'] for n in ray.nodes() if n['NodeName'] == '{second.address}'))"
    )
    drain = "ray", "drain-node", "--reason=DRAIN_NODE_REASON_PREEMPTION", "--reason-message=spot"
    run.wait_until(lambda: third.find("RayTrainWorker"))
    node_id = re.search(r"\b[0-9a-f]{56}\b", testbed.head.run("python", "-c", script))[0]
    run.wait_until(lambda: run.groups[-1] == 2)
    seen.drained = run.recovery(lambda: testbed.head.run(*drain, f"--node-id={node_id}"))
    second.kill(silently=False)
    assert run.job.wait() == 0, run.text
    return seen


def resumed_step(text):
    return int(re.findall(r"Resuming from \S+step-(\d+)", text)[-1])


def test_a_run_starts_with_what_is_there_and_grows_without_a_failure(broken):
    assert ("There is room for 2 workers" in broken.joined, "failed" in broken.joined) == (True, False), broken.joined


def test_a_killed_or_frozen_worker_is_named_and_replaced(broken):
    assert re.search(r"a worker on node\d+ has died(?s:.*)Restart 1 of 3(?s:.*)Workers: 2", broken.killed), (
        broken.killed
    )
    assert re.search(r"a worker on node\d+ is frozen(?s:.*)Restart 1 of 3(?s:.*)Workers: 2", broken.frozen), (
        broken.frozen
    )


def test_a_short_cut_of_the_link_to_storage_restarts_nothing(broken):
    assert "Workers:" not in broken.cut


def test_a_checkpoint_that_a_killed_driver_or_node_left_unfinished_does_not_count(broken):
    assert resumed_step(broken.driver) < broken.driver_step
    assert resumed_step(broken.node) <= broken.node_step  # The other node may have been the one that wrote it.
    assert ("Workers: 1" in broken.node, "damaged" in broken.run.text) == (True, False)


def test_a_nodes_termination_notice_saves_first_and_is_no_failure(broken):
    assert re.search(r"A node is about to go(?s:.*)Workers: 1", broken.drained), broken.drained
    assert "failed" not in broken.drained


def test_it_ends_on_the_unbroken_runs_weights_with_one_curve(broken):
    run, unbroken = broken.run, broken.unbroken
    for name in ("model/model.safetensors", "exp_avg.safetensors", "exp_avg_sq.safetensors"):
        assert run.tensors(name).equal(unbroken.tensors(name)), name
    for key in ("loss/total", "learning_rate", "val/0.25/overall_recall"):
        assert run.curve(key) == unbroken.curve(key)
    assert json.loads(storage.read_file(f"{run.url}/run.json"))["finished_at"] == STEPS
    assert os.environ["AWS_SECRET_ACCESS_KEY"] not in run.text + storage.read_file(f"{run.url}/config.yaml").decode()


def test_an_output_that_only_the_driver_sees_is_refused_before_a_step(testbed, shards):
    node = only_node(testbed)
    run = Run(testbed, "local").start("output=local")
    assert (run.job.wait(), run.groups) == (1, []), run.text
    assert f"the node {node.name} does not share that folder with the driver" in run.text
    assert not (node.home / "local").exists()


def test_a_node_that_stays_cut_off_from_storage_ends_the_run_with_the_cause(testbed, shards):
    node = only_node(testbed)
    run = Run(testbed, "cut").start("train.restarts=1")
    run.next_checkpoint()
    node.run("ip", "route", "add", "prohibit", testbed.storage.address)  # A silent cut ends alike, but takes minutes.
    try:
        assert run.job.wait() == 1, run.text
    finally:
        node.run("ip", "route", "del", "prohibit", testbed.storage.address)
    ending = (
        r"Restart 1 of 1(?s:.*)gave up after 1 restarts.*cannot read s3://.*\nThe last good checkpoint is .*--resume"
    )
    assert re.search(ending, run.text), run.text
