"""What `bip3d train` adds to a bare PyTorch loop, and what a checkpoint costs: `python -m benchmarks.overhead`.

A shared machine's speed drifts by more than the difference, so the two take turns of a few seconds, and each is timed
by a clock that runs only during its own.
"""

import atexit
import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import cycle, pairwise
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import psutil
import torch
from mlflow import MlflowClient

from benchmarks.report import figure, row
from benchmarks.workloads import learning
from bip3d.config.loading import load_settings
from bip3d.data.datasets import open_data
from bip3d.data.loader import TrainingLoader
from bip3d.data.prompts import PromptEncoder
from bip3d.data.sample import SampleBuilder
from bip3d.inference.devices import peak_memory, pick_dtype
from bip3d.losses.denoising import noisy_copies
from bip3d.training.initial_model import initial_model
from bip3d.tuning import CPU_TRAINING, tune_process
from data_shards.classes import embodiedscan_classes
from data_shards.rooms.generate import generated_rooms
from data_shards.shards.writer import write_shards

STEPS, WARM_STEPS, TURN = 8, 2, 3.0  # TURN is in seconds
DATA = "data.train=rooms", "data.val=rooms"
SETTINGS = (
    *("preset=swin_tiny", "init.image=null", "init.text=null", "data.views=4", "data.eval_views=1", *DATA),
    *("train.batch_size=1", f"train.steps={STEPS}", "train.log_every=1", "train.device=cpu"),
    *("output=run", "mlflow.uri=sqlite:///mlflow.db"),
)


def start(*arguments: object) -> subprocess.Popen:
    """Start `bip3d`, with its output in the file `log`."""
    with Path("log").open("w") as log:
        return subprocess.Popen([sys.executable, "-m", "bip3d", *map(str, arguments)], stdout=log, stderr=log)


def write_rooms(count: int) -> list[str]:
    """Write shards to `rooms` that name as many classes as EmbodiedScan, and return their scans' names."""
    source = generated_rooms("val", count)
    write_shards(replace(source, classes=sorted({*source.classes, *embodiedscan_classes()["classes"]})), "rooms")
    return list(source.scans)


def _bare_loop(ends: Any) -> None:
    """Train on the run's own batches, loaded beforehand, and put each step's end time and peak memory into `ends`."""
    tune_process()
    settings = load_settings(None, SETTINGS)
    bundle = initial_model(settings, shards := open_data(settings.data, settings.task)[0])
    maker = SampleBuilder(bundle.classes, settings.data, bundle.camera, partial(noisy_copies, config=settings.loss))
    stream = TrainingLoader(shards, maker, PromptEncoder(bundle.tokenizer, 512), settings.seed, range(STEPS), 1, 1)
    bundle.network.recompute_cheaply("cpu")
    learn = learning(bundle.network, pick_dtype(settings.train.precision, torch.device("cpu"), bundle.network))
    for batch in cycle(list(stream.batches())):
        learn(batch.views, batch.prompts, batch.noisy, batch.targets)
        ends.put((time.time(), peak_memory(torch.device("cpu"))))


def _history(name: str, key: str) -> list[Any]:
    client = MlflowClient(f"sqlite:///{Path('mlflow.db').absolute()}")
    (run,) = client.search_runs([client.get_experiment_by_name("bip3d").experiment_id], f"run_name = '{name}'")
    return client.get_metric_history(run.info.run_id, key)


def _logged() -> list[tuple[float, float]]:
    """Return when each of the run's steps ended, and its worker's peak bytes until then."""
    return sorted((point.timestamp / 1000, 1e9 * point.value) for point in _history("run", "memory/peak_gb"))


def _turn(running: list[psutil.Process], waiting: list[psutil.Process]) -> float:
    """Let only `running` run for one turn, and return when the turn began."""
    for act, processes in ((psutil.Process.suspend, waiting), (psutil.Process.resume, running)):
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                act(process)
    began = time.time()
    time.sleep(TURN)
    return began


def _pace(ends: list[tuple[float, float]], turns: list[tuple[float, float]]) -> tuple[float, float]:
    """Return the mean seconds of a step after the warm-up, and the peak bytes."""
    starts, stops = np.transpose(turns)
    first, last = ((np.clip(end, starts, stops) - starts).sum() for end, _ in (ends[WARM_STEPS - 1], ends[-1]))
    return (last - first) / (len(ends) - WARM_STEPS), ends[-1][1]


def compare() -> None:
    """Train on the shards in `rooms`, and leave the run in `run`."""
    context = multiprocessing.get_context("spawn")
    loop = context.Process(target=_bare_loop, args=(ends := context.SimpleQueue(),), daemon=True)
    with patch.dict(os.environ, CPU_TRAINING):
        loop.start()
    while loop.is_alive() and ends.empty():
        time.sleep(0.2)
    _turn([], bare := [psutil.Process(loop.pid)])
    atexit.register(loop.kill)  # A suspended process would not react to SIGTERM.
    run = start("train", *SETTINGS)
    while run.poll() is None and "Workers:" not in Path("log").read_text():
        time.sleep(0.2)
    real = [root := psutil.Process(run.pid), *root.children(recursive=True)]
    switches = []
    try:
        while run.poll() is None and len(_logged()) < STEPS:
            switches += [_turn(bare, real), _turn(real, bare)]
    finally:
        loop.kill()
        switches.append(_turn(real, []))
    if run.wait():
        raise RuntimeError(Path("log").read_text())
    turns = list(pairwise(switches))
    steps = [ends.get() for _ in iter(ends.empty, True)]
    # The last step is left out, since it gets the memory for the checkpoint, which the bare loop has none of.
    ours, theirs = _pace(_logged()[:-1], turns[1::2]), _pace([s for s in steps if s[0] > switches[0]], turns[::2])
    row(
        "A step of `bip3d train`, 4 views",
        figure(*ours),
        f"bare loop: {figure(*theirs)}",
        f"{ours[0] / theirs[0] - 1:+.0%}",
    )


def checkpoints(preset: str) -> None:
    """Report the longest wait of a step for a checkpoint, and the driver's peak memory. The run is resumed once."""
    words = *SETTINGS, f"preset={preset}", f"output={preset}", "data.views=1", "train.resume=true"
    peak = 0
    for steps in (1, 2):
        run = start("train", *words, f"train.steps={steps}")
        while run.poll() is None:
            with suppress(OSError, IndexError):  # `wait4` would report the largest of the driver and its workers.
                peak = max(peak, int(Path(f"/proc/{run.pid}/status").read_text().split("VmHWM:")[1].split()[0]))
            time.sleep(0.5)
        if run.returncode:
            raise RuntimeError(Path("log").read_text())
    wait = max(point.value for point in _history(preset, "time/checkpoint_seconds"))
    size = sum(path.stat().st_size for path in Path(preset, "checkpoints/step-00000002").rglob("*.safetensors"))
    row(f"A step's wait for a checkpoint of {size / 1e9:.2f} GB, `{preset}`", figure(wait))
    row(f"The driver's peak memory, `{preset}`", f"{1024 * peak / 1e9:.2f} GB")


def main(parts: list[str]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.environ["PYTHONPATH"] = os.pathsep.join([str(Path.cwd()), *filter(None, [os.environ.get("PYTHONPATH")])])
        os.chdir(folder)
        write_rooms(3)
        for part in parts:
            compare() if part == "step" else checkpoints(part)


if __name__ == "__main__":
    main(sys.argv[1:] or ["step", "small", "swin_base"])
