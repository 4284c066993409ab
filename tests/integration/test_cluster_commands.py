"""`bip3d doctor` and `bip3d evaluate` on two nodes that share no folder."""

import json
import os
import re
import shutil

import numpy as np
import pytest

from benchmarks.testbed import wait_until
from bip3d.evaluation.files import read_results
from data_shards.io import storage
from data_shards.rooms.generate import generated_rooms
from data_shards.shards.writer import write_shards

DATA, MODEL = "s3://shards/commands", "s3://shards/commands-model"


@pytest.fixture(scope="module", autouse=True)
def stored(testbed, model):
    write_shards(generated_rooms("val", 7), DATA)
    for path in model.iterdir():
        storage.write_file(f"{MODEL}/{path.name}", path.read_bytes())


@pytest.fixture
def nodes(testbed):
    for node in testbed.nodes[2:]:
        node.kill(silently=False)
    return testbed.nodes + [testbed.add_node() for _ in range(2 - len(testbed.nodes))]


def test_the_doctor_names_the_node_with_a_slow_link_and_the_one_without_storage(testbed, nodes):
    slow, cut = nodes
    slow.run("tc", "qdisc", "add", "dev", "eth0", "root", "tbf", "rate", "80mbit", "burst", "64k", "limit", "4m")
    cut.run("ip", "route", "add", "unreachable", testbed.storage.address)
    try:
        settings = "preset=small", f"data.train={DATA}", f"data.val={DATA}", "output=s3://runs/doctor"
        doctor = testbed.head.start("bip3d", "doctor", *settings, "--timeout", 300)
        output = doctor.communicate()[0]
    finally:
        slow.run("tc", "qdisc", "delete", "dev", "eth0", "root")
        cut.run("ip", "route", "delete", "unreachable", testbed.storage.address)
    assert doctor.returncode == 1, output
    assert output.endswith(f"these checks failed: Data on {cut.name}; Output on {cut.name}\n"), output
    assert re.search(rf"warning +{slow.name}: [\d.]+ MB/s to {cut.name}", output), output
    assert re.search(r"Kernels +ok +node\d+, node\d+: Numba(?s:.*)Collective +ok +2 workers(?s:.*)MLflow +ok", output)
    secrets = os.environ["AWS_SECRET_ACCESS_KEY"], testbed.head.environment["RAY_AUTH_TOKEN"]
    assert ([secret in output for secret in secrets], storage.listing("s3://runs/doctor")) == ([False, False], {})


def test_a_model_that_only_the_driver_has_is_refused_with_the_nodes_name(testbed, nodes, model):
    shutil.copytree(model, testbed.head.home / "private")
    output = testbed.head.start("bip3d", "evaluate", "--model", "private", "--data", DATA).communicate()[0]
    assert re.search(r"error: on node node\d+: .*/tmp/home/private", output), output


@pytest.mark.parametrize("task", ["grounding", "detection"])
def test_the_cluster_scores_as_one_process_does_even_if_it_loses_a_node(cli, testbed, nodes, task, tmp_path):
    command = "evaluate", "--model", MODEL, "--data", DATA, "--task", task, "--views", 4, "--json", "--save"
    job = testbed.head.start("bip3d", *command, task, log=f"{task}.log")
    if task == "detection":
        wait_until(lambda: nodes[0].find("_Actor.work") or nodes[1].find("_Actor.work"), job)
        (nodes[0] if nodes[0].find("_Actor.work") else nodes[1]).kill(silently=False)
    alone = json.loads(cli(*command, tmp_path)[1])
    code, output = job.wait(), (testbed.head.folder / f"{task}.log").read_text()
    assert (code, "Workers: 2" in output) == (0, True), output
    assert json.JSONDecoder().raw_decode(output, output.index("{"))[0] == alone
    found, expected = (read_results(at / "predictions.json", True) for at in (testbed.head.home / task, tmp_path))
    assert list(found.items) == list(expected.items)
    for ours, theirs in zip(found, expected, strict=True):
        np.testing.assert_allclose(ours.scores, theirs.scores, atol=1e-5)
