"""Time questions under early and late fusion, at full size: `python -m benchmarks.questions [--device cuda]`."""

import argparse
import statistics
from dataclasses import replace
from functools import partial

import cv2
import torch

from benchmarks import workloads
from benchmarks.report import apart, figure, median_seconds, row, seconds
from bip3d.data.prompts import build_tokenizer
from bip3d.data.transforms import CameraConfig
from bip3d.inference.detector import on_device
from bip3d.inference.devices import peak_memory
from bip3d.inference.model import Model
from bip3d.models.config import SeedConfig
from bip3d.tuning import tune_process
from bip3d.weights.folder import ModelBundle
from data_shards.classes import embodiedscan_classes
from data_shards.rooms.generate import generate_room
from data_shards.scan import Description, Scan, resized_intrinsics

TEXT = "find the chair that is closest to the window and next to the table"
DESIGNS: dict[str, dict] = {
    "early": {},
    "late": {"fusion": "late"},
    "late, seeded": {"fusion": "late", "seeds": SeedConfig(count=900)},
}


def room(views: int) -> Scan:
    scan, frames = generate_room("val", 0), []
    for number in range(views):
        frame = scan.frames[number % len(scan.frames)]
        intrinsics = resized_intrinsics(frame.intrinsics, frame.color.shape, (480, 640))
        frames.append(replace(frame, color=cv2.resize(frame.color, (640, 480)), intrinsics=intrinsics))
    return replace(scan, frames=frames)


def measure(design: str, views: int, device: str) -> dict[str, float]:
    classes = embodiedscan_classes()["classes"]
    network = workloads.full_network("Swin-T", **DESIGNS[design])
    bundle = ModelBundle(network, build_tokenizer([*classes, TEXT]), CameraConfig(), classes, views, "grounding")
    model, scan = Model(on_device(bundle, device)), room(views)
    model.ground(scan, TEXT, views=1)  # Compiles the kernels.
    times = {"The first question": seconds(lambda: model.ground(scan, TEXT))}
    times["A further question"] = median_seconds(lambda: model.ground(scan, TEXT), 12 if design == "early" else 3)
    batch = [Description(TEXT, number) for number in range(1 if design == "early" else 8)]
    encoded = model.encode(scan).encoded
    times["Each of many, as in evaluation"] = seconds(lambda: model.detector.ground_raw(encoded, batch)) / len(batch)
    peak = peak_memory(torch.device(device))
    scene = model.scene("z")
    times["Adding a frame to a scene"] = statistics.median(seconds(partial(scene.add, f)) for f in scan.frames)
    times["The next question to it"] = seconds(lambda: scene.ground(TEXT))
    return times | {"peak": peak}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--views", type=int, default=18)
    options = parser.parse_args()
    tune_process()
    found = {design: apart(measure, design, options.views, options.device) for design in DESIGNS}
    peaks = {design: times.pop("peak") for design, times in found.items()}
    early = found.pop("early")
    for design, times in found.items():
        for name, elapsed in times.items():
            work = f"{name}; {design}, {options.views} views"
            row(
                work,
                figure(elapsed, peaks[design]),
                figure(early[name], peaks["early"]),
                f"{early[name] / elapsed:.1f}×",
            )


if __name__ == "__main__":
    main()
