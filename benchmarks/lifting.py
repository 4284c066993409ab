"""Score and time the lifted 2D detector: `python -m benchmarks.lifting CAPTURE... [--choices N]`.

The captures must have labels. One scan's AP moves with the choice of its views, so several random choices are averaged.
"""

import argparse
import time
from dataclasses import replace

import numpy as np

import bip3d
from bip3d.evaluation.detection import score_detections
from bip3d.evaluation.results import Objects
from bip3d.inference.lifted import EncodedFrames
from bip3d.inference.limits import LIFTED_VIEWS, split_classes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("captures", nargs="+")
    parser.add_argument("--classes", type=split_classes, help="default: all that the labels name")
    parser.add_argument("--detector")
    parser.add_argument("--views", type=int, default=LIFTED_VIEWS)
    parser.add_argument("--choices", type=int, default=10)
    options = parser.parse_args()
    scans = [bip3d.read_capture(path) for path in options.captures]
    classes = options.classes or sorted({label for scan in scans for label in scan.labels})
    detector, random = bip3d.load(detector=options.detector).detector, np.random.default_rng(100)
    detector.check_prompt(classes, "detection")
    choices = options.choices if any(len(scan.frames) > options.views for scan in scans) else 1

    found: list[dict[str, Objects]] = [{} for _ in range(choices)]
    encoding, lifting = [], []
    for scan in scans:
        began = time.perf_counter()
        encoded = detector.encode(replace(scan, frames=[detector.prepare(frame) for frame in scan.frames]))
        encoding.append((time.perf_counter() - began) / len(scan.frames))
        for predictions in found:
            views, began = sorted(random.permutation(len(encoded.frames))[: options.views]), time.perf_counter()
            chosen = EncodedFrames([encoded.frames[v] for v in views], [encoded.features[v] for v in views])
            predictions[scan.id] = detector.detect_raw(chosen, classes)
            lifting.append(time.perf_counter() - began)

    truth = {scan.id: Objects(scan.boxes, scan.labels) for scan in scans}
    tables = [score_detections(predictions, truth) for predictions in found]
    for threshold in tables[0]:
        precision, recall = np.array([[at[threshold][key] for at in tables] for key in ("overall", "overall_recall")])
        print(f"AP@{threshold} {precision.mean():.3f} ± {precision.std():.3f}, recall {recall.mean():.3f}")
    print(f"Encoding takes {np.median(encoding):.2f} s a view, and lifting {np.median(lifting):.2f} s a scan.")


if __name__ == "__main__":
    main()
