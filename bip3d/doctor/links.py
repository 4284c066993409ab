"""Checks of the links between workers, over the same library that training uses."""

import os
import resource
import time
from ctypes.util import find_library
from dataclasses import dataclass, replace
from datetime import timedelta
from pathlib import Path

from bip3d.doctor.findings import FAILED, OK, WARNING, Finding, size

CONNECT = (
    "Workers must reach each other on every port. If a node has several interfaces, name the right one in "
    "NCCL_SOCKET_IFNAME or GLOO_SOCKET_IFNAME. NCCL_DEBUG=INFO makes NCCL say more."
)
_BYTES = {"cuda": 256 << 20, "cpu": 8 << 20}  # of a timed message
_REPEATS = 3
_SLOW_FOR_GPUS = 5e9  # bytes a second, below which a step waits longer for its gradients than it computes
_SLOW_SHARE = 1 / 3  # of the fastest link's speed


@dataclass(frozen=True)
class Group:
    """One worker for each GPU, or for each node if there are none."""

    device: str  # cpu or cuda
    nodes: tuple[str, ...]  # the name of each worker's node, in the order of their ranks
    store: str  # the URL at which they meet
    seconds: float  # for which one waits for the others


def collective(group: Group, rank: int, device: str) -> list[Finding]:
    """Sum a tensor over all workers. Each checks the result, and the first reports the speed."""
    import torch
    import torch.distributed as dist

    count, backend = len(group.nodes), "nccl" if group.device == "cuda" else "gloo"
    if len(set(group.nodes)) == 1:  # Nothing needs to listen beyond loopback.
        os.environ |= {"GLOO_SOCKET_IFNAME": "lo", "NCCL_SOCKET_IFNAME": "lo"}
    if group.device == "cuda":
        torch.cuda.set_device(device)
    dist.init_process_group(backend, group.store, timedelta(seconds=group.seconds), count, rank)
    values = torch.full((_BYTES[group.device] // 4,), rank + 1.0, device=device)
    dist.all_reduce(values)
    if not bool((values == count * (count + 1) / 2).all()):
        return [Finding(f"{backend}'s sum is wrong", FAILED, "Have this node's memory and network card tested.")]
    start = time.perf_counter()
    for _ in range(_REPEATS):
        dist.all_reduce(values)
    values[0].item()  # This waits for the GPU.
    if count == 1:
        return [Finding(f"{backend} works, but one worker has no link to measure")]
    speed = _REPEATS * values.nbytes * 2 * (count - 1) / count / (time.perf_counter() - start)
    found = Finding(f"{backend} sums correctly, and each worker sends {size(speed)}/s", place=f"{count} workers")
    if group.device == "cuda" and speed < _SLOW_FOR_GPUS:
        remedy = "See the lines on links and RDMA. Meanwhile, use train.zero_stage=1 with a larger train.batch_size."
        found = replace(found, level=WARNING, remedy=remedy)
    return [found] * (rank == 0)


def links(group: Group, rank: int, device: str) -> list[Finding]:
    """Time the link from each node to the next. A collective is as slow as its worst link, but cannot name it."""
    import torch
    import torch.distributed as dist

    firsts = [group.nodes.index(node) for node in dict.fromkeys(group.nodes)]
    ring = list(zip(firsts, firsts[1:] + firsts[:1], strict=True))
    message, receipt, findings = torch.zeros(_BYTES[group.device] // 4, device=device), torch.zeros(1).to(device), []
    for sender, receiver in ring[::2] + ring[1::2]:  # In this order, half of the links are timed at once.
        for sent in (receipt, message):  # The small message opens the link, and waits for the other side.
            start = time.perf_counter()
            if rank == sender:
                dist.send(sent, receiver)
                dist.recv(receipt, receiver)
                receipt.item()
            elif rank == receiver:
                dist.recv(sent, sender)
                dist.send(receipt, sender)
                receipt.item()
        if rank == sender:
            speed = message.nbytes / (time.perf_counter() - start)
            findings.append(Finding(f"{size(speed)}/s to {group.nodes[receiver]}", speed=speed))
    return findings


def flag_slow_links(findings: list[Finding]) -> None:
    fastest = max((finding.speed or 0 for finding in findings), default=0)
    for finding in findings:
        if finding.level == OK and finding.speed is not None and finding.speed < _SLOW_SHARE * fastest:
            finding.level, finding.text = WARNING, f"{finding.text}, where another link has {size(fastest)}/s"
            finding.remedy = "Every step waits for this link. Check both nodes' cards and placement, or leave one out."


def rdma() -> Finding:
    """Check what NCCL needs to bypass TCP between nodes. Without it NCCL works, slowly, and does not say so."""
    cards = sorted(Path("/sys/class/infiniband").glob("*"))
    is_efa = any((card / "device/driver").resolve().name == "efa" for card in cards)
    has_plugin = os.environ.get("NCCL_NET_PLUGIN") or find_library("nccl-net") or find_library("nccl-net-ofi")
    needs = [
        (cards, "no RDMA card", "Use nodes with InfiniBand, RoCE or EFA."),
        (any(Path("/dev/infiniband").glob("uverbs*")), "no /dev/infiniband", "Give Docker --device /dev/infiniband."),
        (find_library("ibverbs"), "no libibverbs", "Install libibverbs1 and ibverbs-providers."),
        (has_plugin or not is_efa, "no NCCL plugin for EFA", "Build the image with EFA_INSTALLER."),
        (
            resource.getrlimit(resource.RLIMIT_MEMLOCK)[0] == resource.RLIM_INFINITY,
            "a limit on locked memory",
            "Start Ray under `ulimit -l unlimited`; in Docker, with --ulimit memlock=-1:-1.",
        ),
    ]
    for present, lack, remedy in needs:
        if not present:
            return Finding(f"{lack}, so NCCL may fall back to TCP", WARNING, remedy)
    return Finding(", ".join(card.name for card in cards))
