"""An exported model beside PyTorch: `python -m benchmarks.export CAPTURE [--model M] [--views N...]`.

Without a model it is the full-size one, with random weights.
"""

import argparse
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch

import bip3d
from benchmarks.report import apart, figure, row, seconds
from bip3d.data.prompts import build_tokenizer
from bip3d.data.transforms import CameraConfig
from bip3d.exporting.export import difference, export_model, raw_rows
from bip3d.inference.devices import peak_memory
from bip3d.models.bip3d.model import BIP3D
from bip3d.models.config import ModelConfig
from bip3d.tuning import tune_process
from bip3d.weights.folder import ModelBundle, save_model
from data_shards.classes import embodiedscan_classes
from data_shards.scan import spread


def save_full_size(folder: Path) -> None:
    """A new model has whole branches at zero, and all its anchors in one place, which would flatter the export."""
    torch.manual_seed(0)
    network, classes = BIP3D(ModelConfig()), embodiedscan_classes()["classes"]
    for parameter in network.parameters():
        parameter.data += 0.003 * torch.randn_like(parameter)
    network.decoder.anchors[:, :3] = torch.rand(50, 3) * torch.tensor([2, 2, 3]) - torch.tensor([1, 1, -0.5])
    network.decoder.anchors[:, 3:6] = -0.7
    save_model(ModelBundle(network, build_tokenizer(classes), CameraConfig(), classes, 50), folder)


def run(model: Path, capture: str, views: int) -> tuple[float, int, Any]:
    """Return the seconds of one detection of the model's classes, the peak memory, and the raw output."""
    tune_process()
    detector, scan = (
        bip3d.load(model, device="cpu", precision="float32").detector.network(""),
        bip3d.read_capture(capture),
    )
    frames, found = [detector.prepare(scan.frames[view]) for view in spread(len(scan.frames), views)], []
    raw_rows(detector, replace(scan, frames=frames[:1]), ["chair"])
    elapsed = seconds(lambda: found.append(raw_rows(detector, replace(scan, frames=frames), detector.classes)))
    return elapsed, peak_memory(torch.device("cpu")), found[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("capture")
    parser.add_argument("--model", type=Path)
    parser.add_argument("--views", type=int, nargs="+", default=[6, 18])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        model, out = options.model or Path(scratch, "model"), Path(scratch, "export")
        if options.model is None:
            apart(save_full_size, model)
        row("Export and check", figure(seconds(lambda: apart(export_model, model, out, print))))
        for views in options.views:
            ours, theirs = (apart(run, folder, options.capture, views) for folder in (out, model))
            gap = f"{ours[0] / theirs[0]:.1f}×; they differ by {difference(ours[2], theirs[2]):.1g}"
            row(f"{views} views: ONNX Runtime, and PyTorch", figure(*ours[:2]), figure(*theirs[:2]), gap)


if __name__ == "__main__":
    main()
