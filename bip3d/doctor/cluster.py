"""Runs the checks on every node of the Ray cluster that may get a worker."""

import os
import socket
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from bip3d.doctor.findings import FAILED, WARNING, Finding
from bip3d.doctor.links import Group
from bip3d.doctor.plan import Plan, common_probes, worker_probes
from bip3d.doctor.probes import Probe, run_probes

JOIN = "Check that the head runs, that RAY_ADDRESS names its port (6379), and that you have its token and version."
_SILENT = "Check that it has the driver's version of this package. If so, restart Ray there, or take the node out."
_TO_LEAVE, _TO_ANSWER = 4, 2  # seconds that are left for leaving Ray, and for a node's answer to arrive


@dataclass(frozen=True)
class _Node:
    name: str
    id: str
    address: str
    gpus: int
    free_gpus: int  # A GPU that a job holds is left alone, since the checks could run that job out of memory.


def examine_cluster(plan: Plan, end: float) -> list[Finding]:
    """`end` is the `time.time` by which to return."""
    from bip3d.ray_session import ray_session

    with ray_session():
        nodes, findings = _nodes()
        hellos = _on_nodes(dict.fromkeys(nodes, _hello), (end - time.time()) / 2, findings)
        nodes = list(hellos)
        device = plan.pick_device(sum(node.gpus for node in nodes))
        if device == "cuda" and not any(node.gpus for node in nodes):
            remedy = "See the line on the driver. Under an autoscaler, check again while GPU nodes are up."
            findings.append(Finding("train.device is cuda, but Ray has no GPU", WARNING, remedy))
        if not nodes:
            return findings
        members = [node for node in nodes for _ in range(node.free_gpus if device == "cuda" else 1)]
        first, seconds = (members or nodes)[0], end - time.time() - _TO_LEAVE
        group = Group(
            device, tuple(node.name for node in members), f"tcp://{first.address}:{hellos[first]}", seconds / 2
        )
        calls = {node: partial(examine_node, plan, node.name, group, seconds - _TO_ANSWER) for node in nodes}
        results = _on_nodes(calls, seconds, findings, with_gpus=device == "cuda")
    return findings + [finding for found in results.values() for finding in found]


def examine_node(plan: Plan, name: str, group: Group, seconds: float, *others: Probe) -> list[Finding]:
    """Run all checks of one machine, and the probes in `others` beside them."""
    with tempfile.TemporaryDirectory(prefix="bip3d-") as folder:
        if len(set(group.nodes)) == 1:  # A TCP store would listen on every interface.
            group = replace(group, store=f"file://{folder}/store")
        probes = common_probes(plan, name, max(group.nodes.count(name), 1)) + worker_probes(plan, name, group)
        return run_probes([*probes, *others], seconds)


def _nodes() -> tuple[list[_Node], list[Finding]]:
    import ray

    from bip3d.ray_session import free_resources_by_node

    alive, free = [node for node in ray.nodes() if node["Alive"]], free_resources_by_node()
    names, nodes = Counter(node["NodeManagerHostname"] for node in alive), []
    for node in alive:
        name, key, resources = node["NodeManagerHostname"], node["NodeID"], node["Resources"]
        if resources.get("CPU") or resources.get("GPU"):
            gpus = (int(amounts.get("GPU", 0)) for amounts in (resources, free.get(key, {})))
            nodes.append(
                _Node(name if names[name] == 1 else f"{name}/{key[:6]}", key, node["NodeManagerAddress"], *gpus)
            )
    total = ray.cluster_resources()
    text = f"{len(alive)} nodes with {total.get('GPU', 0):g} GPUs and {total.get('CPU', 0):g} CPUs"
    findings = [Finding(text, place="cluster")]
    if not nodes:
        findings.append(Finding("no node has CPUs, so none was checked", WARNING, "Check again when workers are up."))
    if os.environ.get("RAY_AUTH_MODE") == "disabled":
        remedy = "Start every node with RAY_AUTH_MODE=token."
        findings.append(Finding("anyone who reaches the head can run code on the cluster", WARNING, remedy))
    for node in nodes:
        if busy := node.gpus - node.free_gpus:
            text = f"{busy} GPUs are in use, and were not checked"
            findings.append(Finding(text, WARNING, "Check again when the cluster is idle.", place=node.name))
    return sorted(nodes, key=lambda node: node.name), findings


def _hello() -> int:
    """Show that the node runs tasks, and return a free port of it."""
    with socket.socket() as probe:
        probe.bind(("", 0))
        return probe.getsockname()[1]


def _on_nodes(
    calls: Mapping[_Node, Callable[[], Any]], seconds: float, findings: list[Finding], with_gpus: bool = False
) -> dict[_Node, Any]:
    """Return the results of the nodes that give one in time. Each of the others is added to `findings`."""
    import ray
    from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

    remote, results = ray.remote(num_cpus=0, max_retries=0)(lambda call: call()), {}
    tasks = {
        node: remote.options(
            num_gpus=node.free_gpus * with_gpus, scheduling_strategy=NodeAffinitySchedulingStrategy(node.id, soft=False)
        ).remote(call)
        for node, call in calls.items()
    }
    if tasks:
        ray.wait(list(tasks.values()), num_returns=len(tasks), timeout=max(seconds, 0))
    for node, task in tasks.items():
        try:
            results[node] = ray.get(task, timeout=0.1)
        except ray.exceptions.GetTimeoutError:
            findings.append(Finding(f"gave no answer within {seconds:.0f} s", FAILED, _SILENT, place=node.name))
        except ray.exceptions.RayError as error:
            cause = str(getattr(error, "cause", error)).strip().splitlines()[-1]
            findings.append(Finding(f"cannot run the checks: {cause}", FAILED, _SILENT, place=node.name))
    return results
