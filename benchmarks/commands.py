"""Time what users call, with the full Swin-T model on generated rooms: `python -m benchmarks.commands`."""

import os
import tempfile
import time
from contextlib import nullcontext
from pathlib import Path

import torch

import bip3d
from benchmarks.overhead import DATA, start, write_rooms
from benchmarks.report import apart, figure, row, seconds
from benchmarks.workloads import plain_path
from bip3d.config.loading import load_settings
from bip3d.data.datasets import open_data
from bip3d.inference.devices import peak_memory
from bip3d.training.initial_model import initial_model
from bip3d.weights.folder import save_model
from data_shards.classes import embodiedscan_classes
from data_shards.rooms.generate import generated_rooms

CPU, SCANS, VIEWS = torch.device("cpu"), 3, 6


def command(*arguments: object) -> str:
    """Run `bip3d` from a cold start. Return its time and its peak memory."""
    began = time.perf_counter()
    _, status, usage = os.wait4(start(*arguments).pid, 0)
    if status:
        raise RuntimeError(Path("log").read_text())
    return figure(time.perf_counter() - began, 1024 * usage.ru_maxrss)


def write_models() -> None:
    """Call this in a process of its own, because a command's peak memory starts at that of its parent."""
    for name, words in (("small", ()), ("full", ("preset=swin_tiny", "init.image=null", "init.text=null"))):
        settings = load_settings(None, [*DATA, *words])
        save_model(initial_model(settings, open_data(settings.data, settings.task)[0]), name)


def api(plain: bool) -> list[tuple[float, int]]:
    """Time a scan, a second one for the same classes, and a further question about that."""
    model, classes = bip3d.load("full", device="cpu"), embodiedscan_classes()["classes"]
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
        scan = write_rooms(SCANS)[0]
        apart(write_models)
        command("predict", "rooms", "--scan", scan, "--model", "small", "--out", "first")  # Fills Numba's cache.
        for name, model, views in (("small model", "small", 6), ("Swin-T", "full", 1), ("Swin-T", "full", 6)):
            options = "--scan", scan, "--model", model, "--views", views, "--out", f"{name}-{views}", "--device", "cpu"
            row(f"`bip3d predict` from a cold start, {name}, {views} views", command("predict", "rooms", *options))
        scoring = command("evaluate", "--model", "full", "--data", "rooms", "--views", VIEWS, "--device", "cpu")
        row(f"`bip3d evaluate`, {SCANS} scans of {VIEWS} views", scoring)
        titles = f"`model.detect`, {VIEWS} views × 284", "the next scan", "one more class, of that scan"
        for title, ours, plain in zip(titles, apart(api, False), apart(api, True), strict=True):
            row(title, figure(*ours), figure(*plain), f"{plain[0] / ours[0]:.1f}×")


if __name__ == "__main__":
    main()
