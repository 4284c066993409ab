"""Checks this machine, or the cluster that RAY_ADDRESS names, and prints the report."""

import os
import socket
import tempfile
import time
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path

from bip3d.doctor.cluster import JOIN, examine_cluster, examine_node
from bip3d.doctor.findings import FAILED, OK, WARNING, Finding, report, verdict
from bip3d.doctor.links import Group, flag_slow_links
from bip3d.doctor.plan import Plan, common_probes, tracking_probe
from bip3d.doctor.probes import Check, Probe, run_probes
from bip3d.doctor.stores import existing_folder
from bip3d.errors import require
from bip3d.places import is_private, runs_folder

_ORDER = (
    *("Ray", "System", "Code", "Packages", "Environment", "Temporary", "Shared memory", "Driver", "Device"),
    *("Kernels", "RDMA", "Collective", "Links", "Data", "Output", "MLflow"),
)


def checkup(config: str | None, overrides: Sequence[str], seconds: float) -> None:
    """Raise after the report if a check has failed."""
    end, plan = time.time() + seconds - 1, _plan(config, overrides)
    print(f"Checking {'this machine' if is_private() else 'the cluster'}, for at most {seconds:g} s\n", flush=True)
    findings = _examine_machine(plan, end) if is_private() else _examine_cluster(plan, end)
    flag_slow_links(findings)
    _flag_differences(findings)
    findings.sort(key=lambda finding: _ORDER.index(finding.check))
    print(report(findings), end="\n\n")
    if warnings := verdict(findings, WARNING):
        print(f"Warnings: {warnings}")
    failures = verdict(findings, FAILED)
    print("" if failures else "No check failed.\n", end="", flush=True)
    require(not failures, f"these checks failed: {failures}")


def _plan(config: str | None, overrides: Sequence[str]) -> Plan:
    """With no settings, check for the paper's model, and for the places that the recipes take from the environment."""
    plan = Plan(runs_folder(), mlflow=os.environ.get("MLFLOW_TRACKING_URI"))
    if config is not None or overrides:
        from bip3d.config.loading import load_settings
        from bip3d.data.config import as_list

        settings = load_settings(config, overrides)
        plan.output, plan.mlflow = settings.output or plan.output, settings.mlflow.uri or plan.mlflow
        plan.model, plan.device, plan.precision = settings.model, settings.train.device, settings.train.precision
        plan.data = [*as_list(settings.data.train), *as_list(settings.data.val)]
    plan.output, *plan.data = (
        url.rstrip("/") if "://" in url else str(Path(url).expanduser().resolve())
        for url in (plan.output, *dict.fromkeys(plan.data))
    )
    return plan


def _examine_machine(plan: Plan, end: float) -> list[Finding]:
    name, gpus, findings = socket.gethostname(), 0, []
    with suppress(Exception):  # If PyTorch is broken, the check of the driver says how.
        import torch

        gpus = torch.cuda.device_count()
    if (device := plan.pick_device(gpus)) == "cuda" and not gpus:
        text, remedy = "train.device is cuda, but PyTorch sees no GPU", "See the line on the driver."
        findings.append(Finding(text, FAILED, remedy, check="Device", place=name))
    seconds = end - time.time()
    group = Group(device, (name,) * (gpus if device == "cuda" else 1), "", seconds / 2)
    return findings + examine_node(plan, name, group, seconds, tracking_probe(plan, name))


def _examine_cluster(plan: Plan, end: float) -> list[Finding]:
    """The driver is checked too, since it has its own environment, and may run on a head that gets no worker."""
    with ExitStack() as stack:
        if "://" not in plan.output:
            with suppress(OSError):  # The driver's own check of the output reports this.
                marker = tempfile.NamedTemporaryFile(dir=existing_folder(plan.output), prefix="probe-")  # noqa: SIM115
                plan.marker = stack.enter_context(marker).name
        ray = Probe("cluster", [Check("Ray", partial(examine_cluster, plan, end), JOIN)])
        return run_probes([*common_probes(plan, "driver", 0), tracking_probe(plan, "driver"), ray], end - time.time())


def _flag_differences(findings: Sequence[Finding]) -> None:
    """Nodes must run the driver's code and packages. Its findings come first."""
    for check, level in (("Code", FAILED), ("Packages", WARNING)):
        found = [finding for finding in findings if finding.check == check and finding.level == OK]
        for finding in found:
            if finding.text != found[0].text:
                finding.level = level
                finding.remedy = f"This differs from {found[0].place}. Use one image or environment on every node."
