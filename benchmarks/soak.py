"""Trains through a long series of seeded faults on separate hosts, and compares the result with an unbroken run.

It needs root, to make the hosts: `python -m benchmarks.soak`. The model is tiny, so the times are those of noticing
a fault and of starting again, and hold no time for loading large weights.
"""

import argparse
import random
import re
import secrets
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from unittest.mock import patch

import numpy as np
import psutil
import safetensors.numpy

from benchmarks.hosts import Host
from benchmarks.testbed import Testbed, open_testbed, wait_until
from bip3d.training.checkpoints import Checkpoints
from bip3d.training.tracking import connected
from cluster.services import free_ports, s3_store
from data_shards.io import storage
from data_shards.rooms.generate import generated_rooms
from data_shards.shards.writer import write_shards

DATA = "s3://shards/soak"
EVERY = 5  # steps between checkpoints
OUTAGE = 20  # seconds for which a link is cut
SETTINGS = (
    *(f"data.train={DATA}", f"data.val={DATA}", "data.views=2", "data.eval_views=2"),
    *("camera.width=64", "camera.height=64", "model.decoder.layers=1"),
    *("train.min_workers=1", "train.max_workers=2", "train.resize_seconds=5", "train.resume=true"),
    *(f"train.checkpoint_every={EVERY}", f"train.log_every={EVERY}", "train.evaluate_every=1000000"),
    # Two samples with no clipping give the same bits on one worker as on two. Rounding would grow over so many steps.
    *("train.batch_size=2", "train.micro_batch=1", "optimizer.clip_norm=0"),
    # Nothing depends on the run's length, so it can go on for as long as the faults take.
    *("optimizer.decay=steps", "optimizer.decay_at=[]", "loss.class_cost_growth=1"),
)


class Run:
    """One run, whose driver may be started many times."""

    driver: subprocess.Popen

    def __init__(self, testbed: Testbed, name: str, *settings: str) -> None:
        self.testbed, self.name, self.settings, self.url = testbed, name, settings, f"s3://runs/{name}"
        self.start()

    def start(self, *settings: str) -> None:
        words = *SETTINGS, *self.settings, *settings, f"output={self.url}"
        self.driver = self.testbed.start_job("train_det.py", *words, log=f"{self.name}.log")

    def stop(self, send: Callable[[psutil.Process], None]) -> None:
        send(min(self.testbed.head.find("train_det.py"), key=lambda process: process.create_time()))
        self.driver.wait()

    def groups(self) -> list[int]:
        """Return the size of each group of workers that has started."""
        log = (self.testbed.head.folder / f"{self.name}.log").read_text()
        return list(map(int, re.findall(r"Workers: (\d+) ×", log)))

    def step(self) -> int:
        """Return the step of the newest whole checkpoint."""
        return max(Checkpoints(self.url).steps(), default=0)

    def is_saving(self) -> bool:
        return max(storage.listing(f"{self.url}/checkpoints")) > f"step-{self.step():08d}"

    def wait_for(self, condition: Callable[[], object]) -> None:
        wait_until(condition, self.driver, seconds=900, pause=0.5)

    def train_on(self) -> int:
        """Wait for a checkpoint that was not yet under way, and return its step."""
        goal = self.step() + 2 * EVERY
        self.wait_for(lambda: self.step() >= goal)
        return self.step()

    def finish(self) -> tuple[dict[str, np.ndarray], list[tuple[int, float]]]:
        """Return the final weights, and the curve of the loss in the run's one MLflow run."""
        if self.driver.wait():
            sys.exit(f"{self.name} failed; see {self.testbed.head.folder / self.name}.log")
        with connected(self.testbed.mlflow) as client:
            experiment = client.get_experiment_by_name("bip3d").experiment_id
            (run,) = client.search_runs([experiment], f"run_name = '{self.name}'")
            curve = sorted(
                (point.step, point.value) for point in client.get_metric_history(run.info.run_id, "loss/total")
            )
        return safetensors.numpy.load(storage.read_file(f"{self.url}/model/model.safetensors")), curve


class Faults:
    """Each method causes its fault, and returns when whatever it broke has been mended or replaced."""

    def __init__(self, run: Run, dice: random.Random) -> None:
        self.run, self.testbed, self.dice = run, run.testbed, dice

    def draw(self, count: int) -> list[tuple[str, Callable[[], None]]]:
        """Return every kind in a random order, again and again. A new node follows each one that goes."""
        joins = "A node joins", lambda: self._regroup(self.testbed.add_node, 2)
        kinds: list[list[tuple[str, Callable[[], None]]]] = [
            [("A worker is killed", lambda: self._regroup(self._worker().kill, 2))],
            [("The workers are killed while saving", lambda: self._regroup(self._kill_while_saving, 2))],
            [("A worker freezes", lambda: self._regroup(self._worker().suspend, 2))],
            [("A node loses power", lambda: self._regroup(self._node().kill, 1)), joins],
            [("A node gets notice, and goes", self._drain), joins],
            [("The driver is killed", lambda: self._restart_driver(psutil.Process.kill))],
            [("The driver gets SIGTERM", lambda: self._restart_driver(psutil.Process.terminate))],
            [(f"Storage is cut off for {OUTAGE} s", lambda: self._cut(self.testbed.storage))],
            [(f"MLflow is cut off for {OUTAGE} s", lambda: self._cut(self.testbed.tracking))],
        ]
        faults: list[tuple[str, Callable[[], None]]] = []
        while len(faults) < count:
            faults += [fault for kind in self.dice.sample(kinds, len(kinds)) for fault in kind]
        return faults[:count]

    def _node(self) -> Host:
        return self.dice.choice(self.testbed.nodes)

    def _worker(self) -> psutil.Process:
        return max(self._node().find("RayTrainWorker"), key=lambda process: process.create_time())

    def _regroup(self, cause: Callable[[], object], workers: int) -> None:
        before = len(self.run.groups())
        cause()
        self.run.wait_for(lambda: self.run.groups()[before:][-1:] == [workers])

    def _kill_while_saving(self) -> None:
        workers = [worker for node in self.testbed.nodes for worker in node.find("RayTrainWorker")]
        while True:
            wait_until(self.run.is_saving, self.run.driver)
            for worker in workers:
                worker.suspend()
            time.sleep(0.3)  # The last file may be on its way.
            caught = self.run.is_saving()
            for worker in workers:
                with suppress(psutil.NoSuchProcess):
                    worker.kill() if caught else worker.resume()
            if caught:
                return

    def _drain(self) -> None:
        node = self._node()
        (raylet,) = node.find("raylet/raylet")
        (node_id,) = (word.partition("=")[2] for word in raylet.cmdline() if word.startswith("--node_id="))
        notice = "--reason=DRAIN_NODE_REASON_PREEMPTION", "--reason-message=soak", "--deadline-remaining-seconds=120"
        self._regroup(lambda: self.testbed.head.run("ray", "drain-node", f"--node-id={node_id}", *notice), 1)
        node.kill()

    def _restart_driver(self, send: Callable[[psutil.Process], None]) -> None:
        def restart() -> None:
            self.run.stop(send)
            self.run.start()

        self._regroup(restart, 2)

    def _cut(self, host: Host) -> None:
        host.unplug()
        time.sleep(OUTAGE)
        host.plug()


def soak(testbed: Testbed, count: int, seed: int, timeout: float) -> None:
    limit, dice = f"train.timeout_seconds={timeout}", random.Random(seed)
    run, records = Run(testbed, "broken", limit, "train.steps=1000000"), []
    run.train_on()
    for number, (name, cause) in enumerate(Faults(run, dice).draw(count), 1):
        time.sleep(dice.random())  # Faults fall anywhere between two checkpoints.
        step, began = run.step(), time.monotonic()
        cause()
        records.append((name, gained := run.train_on() - step, seconds := time.monotonic() - began))
        print(f"{number:3}. At step {step}: {name}. The next {gained} steps took {seconds:.0f} s.", flush=True)
    run.stop(psutil.Process.terminate)
    run.start(length := f"train.steps={(steps := (run.step() // EVERY + 2) * EVERY)}")
    weights, curve = run.finish()

    while len(testbed.nodes) < 2:
        testbed.add_node()
    unbroken = Run(testbed, "unbroken", limit, length)
    first, began = unbroken.train_on(), time.monotonic()
    unbroken.wait_for(lambda: unbroken.step() == steps)
    pace, losses = (time.monotonic() - began) / (steps - first), dict[str, list[float]]()
    expected, expected_curve = unbroken.finish()
    for name, gained, seconds in records:
        losses.setdefault(name, []).append(seconds - gained * pace)

    print(f"\nThe unbroken run took {pace:.2f} s for each of its {steps} steps.")
    print("\n| Fault | Times | Median time lost | Most |\n| --- | --- | --- | --- |")
    for name, times in losses.items():
        print(f"| {name} | {len(times)} | {statistics.median(times):.0f} s | {max(times):.0f} s |")
    difference = max(float(np.abs(weights[name].astype(float) - value).max()) for name, value in expected.items())
    print(f"\nAfter {count} faults, the largest difference from the unbroken run's weights is {difference:g}.")
    shared = len(set(curve) & set(expected_curve))
    print(f"Its MLflow curve has {len(curve)} points, and {shared} of the unbroken run's {len(expected_curve)}.")
    if difference or curve != expected_curve:
        sys.exit("The runs differ.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faults", type=int, default=22, help="11 make one round of every kind")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--timeout", type=float, default=20, help="the runs' train.timeout_seconds")
    options = parser.parse_args()
    folder = Path(tempfile.mkdtemp(prefix="bip3d-soak-"))
    print(f"The hosts' files and logs are in {folder}", flush=True)
    store = s3_store(folder, free_ports(1)[0], secrets.token_hex(10), secrets.token_hex(20))
    with store as s3, patch.dict("os.environ", s3), open_testbed(folder, s3) as testbed:
        write_shards(generated_rooms("train", 4), DATA)
        testbed.start_head()
        for _ in range(2):
            testbed.add_node()
        soak(testbed, options.faults, options.seed, options.timeout)


if __name__ == "__main__":
    main()
