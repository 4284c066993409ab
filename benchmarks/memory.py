"""Memory of each of two CPU workers that train Swin-B, at each ZeRO stage: `python -m benchmarks.memory`."""

import os
import tempfile
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import torch
import torch.distributed as dist
import torch.multiprocessing

from bip3d.config.loading import load_settings
from bip3d.data.datasets import open_data
from bip3d.inference.devices import peak_memory
from bip3d.training.messages import Job, Notes
from bip3d.training.run_folder import RunFolder
from bip3d.training.worker.trainer import Trainer
from data_shards.rooms.generate import generated_rooms
from data_shards.shards.writer import write_shards

WORKERS = 2
SETTINGS = "preset=swin_base", "init.image=null", "init.text=null", "train.batch_size=2", "train.steps=2"
CASES = [*((stage, 1, False) for stage in range(4)), (2, 1, True), (2, 3, False), (2, 3, True)]


class _StepsOnly(Trainer):
    def _save(self) -> None:
        pass

    def _evaluate(self) -> None:
        pass


def _work(rank: int, folder: str, stage: int, views: int, recompute: bool) -> None:
    os.environ.update(RANK=str(rank), LOCAL_RANK=str(rank), WORLD_SIZE=str(WORKERS))
    torch.set_num_threads(1)
    store = Path(folder, f"store-{stage}-{views}-{recompute}").as_uri()
    dist.init_process_group("gloo", store, rank=rank, world_size=WORKERS)
    case = f"train.zero_stage={stage}", f"data.views={views}", f"train.activation_checkpointing={recompute}"
    places = f"data.train={folder}/rooms", f"data.val={folder}/rooms", f"train.workers={WORKERS}"
    settings = load_settings(None, [*SETTINGS, *case, *places])
    data, device = open_data(settings.data, settings.task), torch.device("cpu")
    link: Any = SimpleNamespace(tell=lambda event: None, notes=Notes, note=dict, is_set=lambda flag: False)
    worker = _StepsOnly(Job(settings, RunFolder(settings), *data), device, link)
    weights = sum(getattr(tensor, "ds_numel", tensor.numel()) for tensor in worker.bundle.network.parameters())
    worker.run()
    resident = int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")
    if rank == 0:
        print(
            f"{weights / 1e6:.0f} M weights, ZeRO-{stage}, {views} views{', activation checkpointing' * recompute}: "
            f"peak {peak_memory(device) / 1e9:.1f} GB, between steps {resident / 1e9:.1f} GB",
            flush=True,
        )


def main() -> None:
    # With a fixed threshold, glibc returns freed tensors to the system at once.
    os.environ.update(DS_ACCELERATOR="cpu", GLOO_SOCKET_IFNAME="lo", MALLOC_MMAP_THRESHOLD_="65536")
    with tempfile.TemporaryDirectory() as folder:
        write_shards(generated_rooms("train", 4), f"{folder}/rooms")
        for case in CASES:
            torch.multiprocessing.spawn(_work, (folder, *case), WORKERS)


if __name__ == "__main__":
    main()
