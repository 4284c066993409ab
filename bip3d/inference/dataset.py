"""A stored model on a whole set of shards, in one process."""

from pathlib import Path

from tqdm import tqdm

from bip3d.evaluation.objects import Objects, write_objects
from bip3d.fields import require
from bip3d.inference.detector import Detector
from bip3d.inference.devices import pick_device, pick_dtype
from bip3d.weights.folder import load_model
from bip3d_kernels import backend_name
from data_shards.selection import Selection

_FILES = ("predictions.json", "truth.json")


def predict_shards(
    model: str, shards: Selection, views: int | None, device_name: str, save: Path | None
) -> tuple[dict[str, Objects], dict[str, Objects]]:
    """Return each scan's predictions and truth, and write both into the folder `save` if there is one."""
    shards.require_distinct()
    device, bundle = pick_device(device_name), load_model(model)
    if save is not None:
        save.mkdir(parents=True, exist_ok=True)
        for name in _FILES:
            require(not (save / name).exists(), f"{save / name} already exists")
    bundle.network.to(device)
    results = Detector(bundle, pick_dtype("auto", device)).detect_shards(shards, range(len(shards)), views)
    predictions, truth = {}, {}
    for scan, found in tqdm(
        results, f"Detecting ({backend_name(device)} kernels)", len(shards), unit="scan", mininterval=1
    ):
        predictions[scan.id], truth[scan.id] = found, Objects(scan.boxes, scan.labels)
    if save is not None:
        for name, scans in zip(_FILES, (predictions, truth) if shards.labelled else (predictions,), strict=False):
            write_objects(scans, save / name)
    return predictions, truth
