"""Checks of a machine's GPUs, their driver, and the kernels."""

import shutil
import subprocess
from pathlib import Path

from bip3d.doctor.findings import FAILED, WARNING, Finding, size
from bip3d.models.config import ModelConfig

_OLDEST_DRIVERS = {"11": 450, "12": 525, "13": 580}  # for each major version of CUDA
_EXPOSE = (
    "Install NVIDIA's driver, or in Docker give `--gpus all`. Under Slurm, ask for GPUs with --gpus-per-node. "
    "CUDA_VISIBLE_DEVICES must not be empty."
)


def driver() -> Finding:
    import torch

    version = None
    if shutil.which("nvidia-smi"):
        query = ["nvidia-smi", "--query-gpu=driver_version", "--format=csv,noheader"]
        answer = subprocess.run(query, capture_output=True, text=True, check=False)
        if answer.returncode and _has_nvidia_card():
            text = f"nvidia-smi fails: {(answer.stdout + answer.stderr).strip()}"
            return Finding(text, FAILED, f"If the driver was just upgraded, reboot. Otherwise: {_EXPOSE}")
        version = None if answer.returncode else answer.stdout.partition("\n")[0].strip() or None
    gpus = torch.cuda.device_count() if torch.cuda.is_available() else 0
    return judge_driver(version, torch.version.cuda, gpus, _has_nvidia_card())


def judge_driver(version: str | None, cuda: str | None, gpus: int, has_card: bool) -> Finding:
    """`version` is the driver's, `cuda` what PyTorch was built for, and `gpus` the number that it can use."""
    if gpus:
        return Finding(f"NVIDIA {version or 'driver'}, PyTorch for CUDA {cuda}, {gpus} GPU" + "s" * (gpus > 1))
    if version is None and not has_card:
        return Finding("no NVIDIA GPU")
    if version is None:
        return Finding("the machine has an NVIDIA GPU, but no driver is visible", WARNING, _EXPOSE)
    if cuda is None:
        return Finding(f"NVIDIA {version}, but this PyTorch is for CPUs only", FAILED, "Install PyTorch for CUDA.")
    if int(version.partition(".")[0]) < (oldest := _OLDEST_DRIVERS.get(cuda.partition(".")[0], 0)):
        text = f"NVIDIA {version} is too old for this PyTorch, which is for CUDA {cuda}"
        return Finding(text, FAILED, f"Install driver R{oldest} or later, or a PyTorch for an older CUDA.")
    return Finding(f"NVIDIA {version}, but PyTorch can use no GPU", WARNING, _EXPOSE)


def _has_nvidia_card() -> bool:
    """Ask the PCI bus, which shows a card even to a container that was not given it."""
    cards = (path.parent for path in Path("/sys/bus/pci/devices").glob("*/class") if path.read_text()[:4] == "0x03")
    return any((card / "vendor").read_text().strip() == "0x10de" for card in cards)


def gpu(device: str) -> Finding:
    import torch

    properties, (free, total) = torch.cuda.get_device_properties(device), torch.cuda.mem_get_info(device)
    text = f"{properties.name}, sm_{properties.major}{properties.minor}, {size(total)}"
    if torch.ones(8, device=device).sum().item() != 8:
        return Finding(f"{text}, adds wrongly", FAILED, "Take this GPU out of service.")
    if free < 0.75 * total:
        return Finding(f"{text}, of which {size(free)} are free", WARNING, "nvidia-smi shows what else is using it.")
    return Finding(text)


def kernels(device_name: str, model: ModelConfig, precision: str) -> str:
    """Compare the variants that this model's training compiles with their definitions."""
    import torch

    from bip3d.inference.devices import pick_dtype
    from bip3d.models.architectures import build_network
    from bip3d_kernels.ops import backend_name

    device = torch.device(device_name)
    if device.type == "cuda":
        torch.cuda.set_device(device)
    with torch.device("meta"):  # The check needs the network's sizes, and none of its weights.
        network = build_network(model)
    network.check_kernels(device, dtype := pick_dtype(precision, device, network))
    return f"{backend_name(device)}, {str(dtype).removeprefix('torch.')}: values and gradients match the definitions"
