"""The doctor on one machine. tests/integration/test_cluster_commands.py has it on a cluster."""

import os
import re
import signal
import time
from functools import partial

import pytest

from bip3d.doctor import machine
from bip3d.doctor.devices import judge_driver
from bip3d.doctor.findings import FAILED, OK, WARNING, Finding, report, verdict
from bip3d.doctor.links import Group
from bip3d.doctor.plan import Plan, worker_probes
from bip3d.doctor.probes import REINSTALL, Check, Probe, run_probes
from cluster.services import free_ports


@pytest.mark.parametrize(
    ("driver", "cuda", "gpus", "card", "level", "remedy"),
    [
        (None, "13.0", 0, False, OK, ""),
        ("580.65.06", "13.0", 8, True, OK, ""),
        ("535.183.01", "13.0", 1, True, OK, ""),  # With NVIDIA's compatibility package, an old driver works.
        ("570.86.15", "13.0", 0, True, FAILED, "R580"),
        ("470.57", "12.8", 0, True, FAILED, "R525"),
        ("580.65.06", None, 0, True, FAILED, "PyTorch for CUDA"),
        ("580.65.06", "13.0", 0, True, WARNING, "CUDA_VISIBLE_DEVICES"),
        (None, "13.0", 0, True, WARNING, "--gpus all"),
    ],
)
def test_the_driver_is_judged_by_what_pytorch_was_built_for(driver, cuda, gpus, card, level, remedy):
    finding = judge_driver(driver, cuda, gpus, card)
    assert (finding.level, remedy in finding.remedy) == (level, True)


def test_a_check_that_raises_crashes_or_hangs_is_reported_and_spares_the_others():
    fine = Check("Fine", partial(str, "well"), "")
    probes = [
        Probe("a", [Check("Import", partial(__import__, "no_such_module"), "no"), fine]),
        Probe("b", [Check("Raise", partial(int, "x"), "mend it", needed=True), fine]),
        Probe("c", [fine, Check("Crash", partial(signal.raise_signal, signal.SIGKILL), "mend it"), fine]),
        Probe("d", [fine, Check("Hang", partial(time.sleep, 600), "mend it")]),
    ]
    assert [(f.place, f.check, f.level, f.text[:22], f.remedy) for f in run_probes(probes, 4)] == [
        ("a", "Import", FAILED, "ModuleNotFoundError: N", REINSTALL),
        ("a", "Fine", OK, "well", ""),
        ("b", "Raise", FAILED, "ValueError: invalid li", "mend it"),
        ("c", "Fine", OK, "well", ""),
        ("c", "Crash", FAILED, "crashed (Killed). Not ", "mend it"),
        ("d", "Fine", OK, "well", ""),
        ("d", "Hang", FAILED, "did not end within 4 s", "mend it"),
    ]


def test_each_gpu_of_a_node_gets_its_own_rank_and_device():
    group = Group("cuda", ("a", "a", "b", "b"), "", 1)
    probes = [probe for probe in worker_probes(Plan("runs"), "b", group) if probe.checks[0].name == "Collective"]
    assert [(probe.place, *probe.checks[0].run.args[1:]) for probe in probes] == [
        ("b GPU 0", 2, "cuda:0"),
        ("b GPU 1", 3, "cuda:1"),
    ]


def test_a_large_clusters_report_names_every_bad_node_and_few_good_ones():
    findings = [Finding("fine", check="Data", place=f"n{number}") for number in range(30)]
    findings += [Finding("a\x1b[2J\nb", FAILED, "Mount it.", None, "Data", f"m{number}") for number in range(5)]
    assert [" ".join(line.split()) for line in report(findings).splitlines()] == [
        "Data ok n0, n1, n2, and 27 more: fine",
        "FAILED m0, m1, m2, m3, m4: a [2J b",
        "Remedy: Mount it.",
    ]
    assert verdict(findings, FAILED) == "Data on m0, m1, m2, m3, m4"


def test_the_environment_shows_no_secret_however_short(monkeypatch):
    names = "AWS_SECRET_ACCESS_KEY", "MLFLOW_TRACKING_PASSWORD", "RAY_AUTH_TOKEN", "BIP3D_API_KEY", "https_proxy"
    monkeypatch.setattr(os, "environ", dict.fromkeys(names, "hunter2") | {"NCCL_DEBUG": "INFO"})
    assert machine.environment() == (
        "AWS_SECRET_ACCESS_KEY, MLFLOW_TRACKING_PASSWORD, NCCL_DEBUG=INFO, RAY_AUTH_TOKEN, https_proxy"
    )


@pytest.mark.slow
def test_the_report_of_this_machine_has_every_problem_and_no_password(cli, rooms, guard_log, tmp_path, monkeypatch):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"http://me:hunter2@127.0.0.1:{free_ports(1)[0]}")
    settings = "preset=small", f"data.train={rooms[0]}", f"data.val={tmp_path}/gone", f"output={tmp_path}/runs/a"
    code, output, errors = cli("doctor", *settings, "--timeout", 300)
    assert (code, re.findall(r"(\w+) on ", errors)) == (1, ["Data", "MLflow"]), output
    assert re.search(r"Kernels +ok .*match the definitions(?s:.*)gone does not exist.*\n +Remedy", output), output
    assert ("hunter2" in output + errors, list(tmp_path.iterdir()), guard_log.read_text()) == (False, [], "")
