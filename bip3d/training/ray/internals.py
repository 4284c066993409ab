"""How workers find each other when Ray is on loopback.

PyTorch's usual meeting point listens on every interface, with no authentication, so they meet in a file instead.
"""

import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import ray
from ray.train.torch import TorchConfig
from ray.train.torch.config import _set_torch_distributed_env_vars, _setup_torch_process_group, _TorchBackend


def torch_config(device: str, folder: str) -> TorchConfig:
    """`folder` is a private one on this machine."""
    backend = "nccl" if device == "cuda" else "gloo"
    return (
        _FileConfig(backend, folder=folder) if ray.util.get_node_ip_address() == "127.0.0.1" else TorchConfig(backend)
    )


@dataclass
class _FileConfig(TorchConfig):
    backend: str = "gloo"
    folder: str = ""

    @property
    def backend_cls(self) -> type:
        return _FileBackend


class _FileBackend(_TorchBackend):
    def on_start(self, worker_group: Any, backend_config: _FileConfig) -> None:
        place = Path(tempfile.mkdtemp(dir=backend_config.folder), "store").as_uri()  # New for each restart.
        worker_group.execute(_set_torch_distributed_env_vars)
        size, backend = len(worker_group), backend_config.backend
        joining = [
            worker_group.execute_single_async(rank, _setup_torch_process_group, backend, rank, size, place)
            for rank in range(size)
        ]
        ray.get(joining)
