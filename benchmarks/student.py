"""Teacher against student on furnished rooms: `python -m benchmarks.student OUT [--real SHARDS]`.

It follows docs/student.md, and also trains the same student on the true labels. Finished steps are kept in OUT and
skipped when the command is run again. Models are scored one at a time, after a first room that warms them up.
"""

import argparse
import json
import shutil
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import bip3d
from benchmarks.furnished.__main__ import write_rooms
from benchmarks.furnished.catalogue import CLASSES
from bip3d.evaluation.scores import score
from bip3d.inference.dataset import EvaluationSet, predict_shards
from bip3d.tables import text_table
from bip3d.tuning import tune_process
from data_shards.shards.dataset import ShardDataset
from data_shards.shards.writer import is_finished

_FIRST_SEEDS = {"test": 100, "train": 1000, "val": 9000}
_VAL_ROOMS = 5  # They only show the run's progress. No setting and no checkpoint is chosen by them.
_LABEL_THRESHOLD = 0.1  # as in docs/student.md
_MODELS = {"teacher": "Teacher", "student": "Student", "true": "Student of true labels"}


def _bip3d(*words: object) -> None:
    subprocess.run([sys.executable, "-m", "bip3d", *map(str, words)], check=True)


def _make_shards(out: Path, rooms: dict[str, int], views: int) -> None:
    """Write shards/test, and the training rooms twice: with their true labels, and as a user would have them."""
    for split, count in rooms.items():
        if not (folder := out / "captures/true" / split).exists():
            shutil.rmtree(draft := out / "rendering", ignore_errors=True)
            write_rooms(draft, range(_FIRST_SEEDS[split], _FIRST_SEEDS[split] + count), views)
            folder.parent.mkdir(parents=True, exist_ok=True)
            draft.rename(folder)
    if not is_finished(str(out / "shards/true/test")):
        _bip3d("shard", out / "captures/true", out / "shards/true")
    if not is_finished(str(out / "shards/unlabelled/val")):
        for split in ("train", "val"):
            copy = shutil.copytree(
                out / "captures/true" / split, out / "captures/unlabelled" / split, dirs_exist_ok=True
            )
            for path in copy.glob("*/scan.json"):
                path.write_text(json.dumps(json.loads(path.read_text()) | {"objects": None}))
        _bip3d("shard", out / "captures/unlabelled", out / "shards/unlabelled")


def _train(out: Path, name: str, settings: Sequence[str]) -> Path:
    labels = out / "shards" / ("labelled" if name == "student" else "true")
    if name == "student" and not is_finished(str(labels / "val")):
        _bip3d(
            "label", out / "shards/unlabelled", labels, "--classes", ",".join(CLASSES), "--threshold", _LABEL_THRESHOLD
        )
    if not (out / name / "metrics.json").exists():
        data = f"data.train={labels}/train", f"data.val={labels}/val"
        _bip3d("train", "preset=student", *data, f"output={out / name}", "train.resume=true", *settings)
    return out / name / "model"


def _measure(model: Path | None, shards: ShardDataset, views: int) -> list[str]:
    """Return AP at both thresholds, and the seconds for each scan on the clock and of the processor."""
    detector, scans = bip3d.load(model).detector, EvaluationSet(shards, views=views)
    next(replace(scans, views=2).predict(detector, [0]))
    began = time.perf_counter(), time.process_time()
    results = predict_shards(detector, scans)
    seconds = time.perf_counter() - began[0], time.process_time() - began[1]
    precisions = (f"{at['overall']:.3f}" for at in score(*results).values())
    return [*precisions, *(f"{spent / len(shards):.2f}" for spent in seconds)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("settings", nargs="*", metavar="key=value", help="for both training runs")
    parser.add_argument("--rooms", type=int, default=50, help="to train on")
    parser.add_argument("--test-rooms", type=int, default=20)
    parser.add_argument("--views", type=int, default=16, help="that are rendered of each room, and scored of each scan")
    parser.add_argument("--models", nargs="+", choices=_MODELS, default=[*_MODELS])
    parser.add_argument("--real", metavar="SHARDS", help="also score on these labelled shards of real scans")
    options = parser.parse_intermixed_args()
    tune_process()
    _make_shards(options.out, {"train": options.rooms, "val": _VAL_ROOMS, "test": options.test_rooms}, options.views)
    models = {
        name: None if name == "teacher" else _train(options.out, name, options.settings) for name in options.models
    }

    cases = [(name, f"{options.out}/shards/true/test", options.views) for name in models]
    cases += [(name, url, max(views // 2, 1)) for name, url, views in cases if name == "student"]
    cases += [(name, options.real, options.views) for name in models if options.real]
    rows = [["Model", "Scored on", "Views", "AP@0.25", "AP@0.50", "Seconds a scan", "Core-seconds a scan"]]
    for name, url, views in cases:
        rows.append([_MODELS[name], url, str(views), *_measure(models[name], ShardDataset([url]), views)])
    print(text_table(rows, "<<>"))


if __name__ == "__main__":
    main()
