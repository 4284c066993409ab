"""Time the full score tables at the size of EmbodiedScan's validation split, from memory and from the command line.

Most predictions lie on a true box of their class, so that few pairs escape the exact IoU.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from bip3d.evaluation.files import results_json
from bip3d.evaluation.results import KEPT_BOXES, KEPT_PAIRS, Answer, Objects, Results
from bip3d.evaluation.scores import score
from bip3d.evaluation.table import score_table
from data_shards.classes import embodiedscan_classes

SCANS, OBJECTS, DESCRIPTIONS = 817, 40, 200
SOURCES = ("scannet", "3rscan", "matterport3d")


def generate(scans: int) -> dict[str, tuple[Results, Results]]:
    random, classes = np.random.default_rng(0), np.array(embodiedscan_classes()["classes"])
    frequency = 1 / np.arange(1, len(classes) + 1)
    found, true, answers, targets = {}, {}, [], []
    for scan in (f"{SOURCES[number % 3]}/{number}" for number in range(scans)):
        boxes = random.uniform(
            (-3, -3, 0, 0.1, 0.1, 0.1, -3, -0.3, -0.3), (3, 3, 2, 1.5, 1.5, 1.5, 3, 0.3, 0.3), (OBJECTS, 9)
        )
        labels = random.choice(classes, OBJECTS, p=frequency / frequency.sum())

        def near(numbers: np.ndarray, boxes: np.ndarray = boxes) -> np.ndarray:
            return boxes[numbers] * random.normal(1, 0.08, (len(numbers), 9))

        aims = random.integers(OBJECTS, size=KEPT_PAIRS)
        guesses = np.where(random.random(KEPT_PAIRS) < 0.8, labels[aims], random.choice(classes, KEPT_PAIRS))
        true[scan] = Objects(boxes, labels.tolist())
        found[scan] = Objects(near(aims), guesses.tolist(), random.random(KEPT_PAIRS))
        for number, target in enumerate(random.integers(OBJECTS, size=DESCRIPTIONS)):
            aims = np.where(random.random(KEPT_BOXES) < 0.5, target, random.integers(OBJECTS, size=KEPT_BOXES))
            targets.append(Answer(scan, number, "the chair on the left", boxes[[target]], None, number % 6))
            answers.append(Answer(scan, number, "the chair on the left", near(aims), random.random(KEPT_BOXES)))
    return {
        "detection": (Results.of_detection(found), Results.of_detection(true)),
        "grounding": (Results.of_grounding(answers), Results.of_grounding(targets)),
    }


def main() -> None:
    for pair in generate(2).values():  # Compiles the IoU.
        score(*pair)
    for task, (predictions, truth) in generate(SCANS).items():
        began = time.perf_counter()
        score_table(score(predictions, truth))
        in_memory = time.perf_counter() - began
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "p.json").write_bytes(results_json(predictions))
            Path(folder, "t.json").write_bytes(results_json(truth))
            command = [sys.executable, "-m", "bip3d", "evaluate", "--predictions", "p.json", "--truth", "t.json"]
            began = time.perf_counter()
            subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
            print(f"{task}, {SCANS} scans: {in_memory:.1f} s; from JSON files {time.perf_counter() - began:.1f} s")


if __name__ == "__main__":
    main()
