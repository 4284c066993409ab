"""Time what users call, with the full Swin-T model on generated rooms: `python -m benchmarks.commands`."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
import warnings
from contextlib import nullcontext
from itertools import islice, pairwise
from pathlib import Path

import numpy as np
import torch
from mlflow import MlflowClient

import bip3d
from benchmarks.report import apart, figure, row, seconds
from benchmarks.workloads import learning, plain_path
from bip3d.data.prompts import PromptEncoder
from bip3d.data.samples import SampleMaker
from bip3d.data.sets import open_data
from bip3d.data.stream import TrainingStream
from bip3d.inference.devices import peak_memory
from bip3d.training.checkpoints import Checkpoints, checkpoint_files, load_checkpoint
from bip3d.training.initial_model import initial_model
from bip3d.training.overrides import load_settings
from bip3d.tuning import tune_process
from bip3d.weights.folder import save_model
from data_shards.classes import embodiedscan_classes
from data_shards.rooms import generated_rooms
from data_shards.writer import write_shards

CPU, STEPS, WARM_STEPS, SCANS, VIEWS = torch.device("cpu"), 8, 3, 3, 6
RECIPE = "preset=swin_tiny", "init.image=null", "init.text=null", "train.batch_size=1", f"train.steps={STEPS}"
TRAINING = *RECIPE, "data.views=4", "data.eval_views=1", "train.log_every=1", "train.device=cpu"
DATA = "data.train=rooms", "data.val=rooms"


def command(*arguments: object) -> str:
    """Run `bip3d` from a cold start. Return its time and its largest process's peak memory."""
    began = time.perf_counter()
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen([sys.executable, "-m", "bip3d", *map(str, arguments)], stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            log.seek(0)
            raise RuntimeError(log.read().decode())
    return figure(time.perf_counter() - began, 1024 * usage.ru_maxrss)


def bare_steps() -> tuple[list[float], int]:
    """The run's own batches, loaded beforehand, in a loop with nothing around it."""
    settings = load_settings(None, [*TRAINING, *DATA])
    bundle = initial_model(settings, shards := open_data(settings.data, settings.task)[0])
    maker = SampleMaker(bundle.classes, settings.data, bundle.camera, settings.loss)
    stream = TrainingStream(shards, maker, PromptEncoder(bundle.tokenizer, 512), settings.seed, range(STEPS), 1, 1)
    bundle.network.recompute_cheaply("cpu")
    learn = learning(bundle.network, torch.float32)
    steps = (lambda b=b: learn(b.views, b.prompts, b.noisy, b.targets) for b in list(islice(stream.batches(), STEPS)))
    return [seconds(step) for step in steps][WARM_STEPS:], peak_memory(CPU)


def training() -> None:
    """A step of the real run lasts from one logged loss to the next."""
    command("train", *TRAINING, *DATA, "output=run", "mlflow.uri=sqlite:///mlflow.db")
    client = MlflowClient(f"sqlite:///{Path('mlflow.db').absolute()}")
    (run,) = client.search_runs([client.get_experiment_by_name("bip3d").experiment_id])
    stamps = sorted(point.timestamp / 1000 for point in client.get_metric_history(run.info.run_id, "loss/total"))
    ours = statistics.median(end - start for start, end in pairwise(stamps[WARM_STEPS - 1 :]))
    times, peak = apart(bare_steps, training=True)
    bare, held = statistics.median(times), 1e9 * run.data.metrics["memory/peak_gb"]
    title = "A step of `bip3d train`, 4 views"
    row(title, figure(ours, held), f"bare loop: {figure(bare, peak)}", f"{ours / bare - 1:+.0%}")


def checkpoint() -> None:
    def write() -> None:
        files = checkpoint_files(state.bundle, state.moments.items(), state.position)
        Checkpoints("copy").store(STEPS, dict(files), ())

    began = time.perf_counter()
    state = load_checkpoint(Checkpoints("run").folder(STEPS))
    row("Reading a checkpoint", figure(time.perf_counter() - began, peak_memory(CPU)))
    elapsed, files = seconds(write), [path for path in Path("copy").rglob("*") if path.is_file()]
    peak, content = peak_memory(CPU), np.ones(sum(path.stat().st_size for path in files), np.uint8)
    bare = seconds(lambda: content.tofile("bytes"))
    row(f"Writing one of {len(content) / 1e9:.1f} GB", figure(elapsed, peak), f"bare write: {figure(bare)}")


def api(plain: bool) -> list[tuple[float, int]]:
    """Time a scan, a second one for the same classes, and a further question about that."""
    model, classes = bip3d.load("run/model", device="cpu"), embodiedscan_classes()["classes"]
    first, second = (bip3d.read_capture("rooms", scan=name) for name in list(generated_rooms("val", 2).scans))
    with plain_path() if plain else nullcontext(), warnings.catch_warnings(action="ignore"):  # of unknown words
        return [
            (seconds(lambda s=scan, c=names: model.detect(s, c, views=VIEWS)), peak_memory(CPU))  # type: ignore[misc]
            for scan, names in ((first, classes), (second, classes), (second, ["chair"]))
        ]


def main() -> None:
    tune_process()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["PYTHONPATH"] = str(Path.cwd())
        os.chdir(folder)
        write_shards(source := generated_rooms("val", SCANS), "rooms")
        training()
        apart(checkpoint)
        settings = load_settings(None, DATA)
        save_model(initial_model(settings, open_data(settings.data, settings.task)[0]), "small")
        scan = next(iter(source.scans))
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
