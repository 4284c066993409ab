"""Checks of a machine's system, software and memory."""

import os
import platform
import re
import shutil
import tempfile
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from bip3d.doctor.findings import FAILED, WARNING, Finding, size
from bip3d.doctor.probes import REINSTALL

_PACKAGES = "torch numpy numba timm transformers ray deepspeed mlflow omegaconf webdataset fsspec s3fs"
# Values are shown only for variables that hold no secret by their purpose. For the others, the name is enough.
_SHOWN = re.compile(
    r"(BIP3D|NCCL|TORCH_NCCL|GLOO|FI|CUDA|NVIDIA|OMP)_\w+|TMPDIR|RAY_(ADDRESS|AUTH_MODE|TMPDIR)"
    r"|AWS_(ENDPOINT_URL|REGION|DEFAULT_REGION)|MLFLOW_TRACKING_URI|HF_HUB_OFFLINE"
)
_NAMED = re.compile(r"AWS_\w+|MLFLOW_TRACKING_\w+|RAY_AUTH_\w+|HF_TOKEN|(?i:https?_proxy)")
_SHARED_FOR_WORKER = 1 << 30  # bytes; four loaders keep two batches each ready
_TEMPORARY = 2 << 30  # bytes that Ray's logs and the compiled kernels should find


def system() -> str:
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    name, processor, cores = platform.system(), platform.machine(), os.cpu_count()
    with suppress(OSError, AttributeError):  # These exist only on Linux.
        cores = len(os.sched_getaffinity(0))
        name = platform.freedesktop_os_release()["PRETTY_NAME"]
        processor = [*re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text()), processor][0]
    python = platform.python_version()
    return f"{name}, kernel {platform.release()}, Python {python}, {cores} cores of {processor}, {size(memory)}"


def packages() -> Finding:
    versions = {}
    for name in (*_PACKAGES.split(), "triton"):  # Builds of PyTorch for CPUs come without Triton.
        with suppress(PackageNotFoundError):
            versions[name] = version(name)
    text = ", ".join(f"{name} {number}" for name, number in versions.items())
    if missing := [name for name in _PACKAGES.split() if name not in versions]:
        return Finding(f"{', '.join(missing)} missing; {text}", FAILED, REINSTALL)
    return Finding(text)


def code() -> str:
    from bip3d.version import code_version

    return f"bip3d {code_version()}"


def environment() -> str:
    shown = {name for name in os.environ if _SHOWN.fullmatch(name) and not re.search("KEY|TOKEN|SECRET|PASS", name)}
    named = sorted(name for name in os.environ if name in shown or _NAMED.fullmatch(name))
    return ", ".join(f"{name}={os.environ[name]}" if name in shown else name for name in named) or "nothing is set"


def shared_memory(workers: int) -> Finding:
    usage, wanted = shutil.disk_usage("/dev/shm"), workers * _SHARED_FOR_WORKER
    with tempfile.TemporaryFile(dir="/dev/shm") as file:
        file.write(b"probe")
    if usage.free >= wanted:
        return Finding(f"/dev/shm has {size(usage.total)}")
    text = f"/dev/shm has {size(usage.free)} free, so loaders will send batches through slower pipes"
    return Finding(text, WARNING, f"Enlarge it to {size(2 * wanted)} or more; in Docker, with --shm-size.")


def temporary_folder() -> Finding:
    folder = os.environ.get("RAY_TMPDIR") or tempfile.gettempdir()
    if (free := shutil.disk_usage(folder).free) >= _TEMPORARY:
        return Finding(f"{folder} has {free / 1e9:.0f} GB free")
    return Finding(f"{folder} has only {size(free)} free", WARNING, "Free some space, or set TMPDIR to a larger disk.")
