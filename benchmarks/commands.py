"""Time what users call, with the full Swin-T model on generated rooms: `python -m benchmarks.commands`."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

import bip3d
from benchmarks import overhead
from benchmarks.overhead import DATA, STEPS
from benchmarks.report import apart, figure, row, seconds
from benchmarks.workloads import plain_path
from bip3d.config.loading import load_settings
from bip3d.data.datasets import open_data
from bip3d.inference.devices import peak_memory
from bip3d.training.checkpoints import Checkpoints, checkpoint_files, load_checkpoint
from bip3d.training.initial_model import initial_model
from bip3d.tuning import tune_process
from bip3d.weights.folder import save_model
from data_shards.classes import embodiedscan_classes
from data_shards.io import storage
from data_shards.rooms.generate import generated_rooms
from data_shards.shards.writer import write_shards

CPU, SCANS, VIEWS = torch.device("cpu"), 3, 6


def start(*arguments: object) -> subprocess.Popen:
    with Path("log").open("w") as log:
        return subprocess.Popen([sys.executable, "-m", "bip3d", *map(str, arguments)], stdout=log, stderr=log)


def command(*arguments: object) -> str:
    """Run `bip3d` from a cold start. Return its time and its peak memory."""
    began = time.perf_counter()
    _, status, usage = os.wait4(start(*arguments).pid, 0)
    if status:
        raise RuntimeError(Path("log").read_text())
    return figure(time.perf_counter() - began, 1024 * usage.ru_maxrss)


def checkpoint() -> None:
    tune_process()

    def write() -> None:
        files = checkpoint_files(state.bundle, state.moments.items(), state.position)
        Checkpoints("copy").store(STEPS, dict(files), ())

    began = time.perf_counter()
    state = load_checkpoint(Checkpoints("run").folder(STEPS))
    row("Reading a checkpoint", figure(time.perf_counter() - began, peak_memory(CPU)))
    elapsed, files = seconds(write), [path for path in Path("copy").rglob("*") if path.is_file()]
    peak, content = peak_memory(CPU), np.ones(sum(path.stat().st_size for path in files), np.uint8)
    bare = seconds(lambda: storage.write_file("bytes", content.data))
    row(f"Writing one of {len(content) / 1e9:.1f} GB", figure(elapsed, peak), f"its bytes alone: {figure(bare)}")


def api(plain: bool) -> list[tuple[float, int]]:
    """Time a scan, a second one for the same classes, and a further question about that."""
    model, classes = bip3d.load("run/model", device="cpu"), embodiedscan_classes()["classes"]
    first, second = (bip3d.read_capture("rooms", scan=name) for name in list(generated_rooms("val", 2).scans))
    with plain_path() if plain else nullcontext():
        return [
            (seconds(lambda s=scan, c=names: model.detect(s, c, views=VIEWS)), peak_memory(CPU))  # type: ignore[misc]
            for scan, names in ((first, classes), (second, classes), (second, ["chair"]))
        ]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.environ["PYTHONPATH"] = str(Path.cwd())
        os.chdir(folder)
        source = generated_rooms("val", SCANS)
        write_shards(replace(source, classes=sorted({*source.classes, *embodiedscan_classes()["classes"]})), "rooms")
        overhead.compare(start)
        apart(checkpoint)
        settings = load_settings(None, DATA)
        save_model(initial_model(settings, open_data(settings.data, settings.task)[0]), "small")
        scan = next(iter(source.scans))
        command("predict", "rooms", "--scan", scan, "--model", "small", "--out", "first")  # Fills Numba's cache.
        for name, model, views in (("small model", "small", 6), ("Swin-T", "run/model", 1), ("Swin-T", "run/model", 6)):
            options = "--scan", scan, "--model", model, "--views", views, "--out", f"{name}-{views}", "--device", "cpu"
            row(f"`bip3d predict` from a cold start, {name}, {views} views", command("predict", "rooms", *options))
        scoring = command("evaluate", "--model", "run/model", "--data", "rooms", "--views", VIEWS, "--device", "cpu")
        row(f"`bip3d evaluate`, {SCANS} scans of {VIEWS} views", scoring)
        titles = f"`model.detect`, {VIEWS} views × 284", "the next scan", "one more class, of that scan"
        for title, ours, plain in zip(titles, apart(api, False), apart(api, True), strict=True):
            row(title, figure(*ours), figure(*plain), f"{plain[0] / ours[0]:.1f}×")


if __name__ == "__main__":
    main()
