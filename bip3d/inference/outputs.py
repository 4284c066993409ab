"""The files that `bip3d predict` writes."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from bip3d.evaluation.detection import best_overlaps, first_claims, tabulate, thickened
from bip3d.evaluation.protocol import THRESHOLDS
from bip3d.evaluation.results import Objects
from bip3d.inference.prompts import Detection, Prompt
from bip3d.visualization.gltf import boxes_glb
from bip3d.visualization.overlays import draw_predictions, to_png
from bip3d.visualization.page import MOST_BOXES, scene_page
from bip3d.visualization.scenery import scenery
from data_shards.classes import canonical
from data_shards.geometry.boxes import moved_boxes
from data_shards.geometry.frames import shrunk, upright
from data_shards.io.prefetch import prefetch
from data_shards.scan import Region, Scan, spread

_OVERLAY_HEIGHT = 480  # pixels
_MOST_OVERLAYS = 200  # This bounds the pictures of a building.


def predictions_json(scan: Scan, found: Sequence[Detection], labelled_by: str) -> bytes:
    """Each box gets a line of its own, so that a person can correct the file in an editor."""
    rows = ",".join(f"\n  {json.dumps(item.as_json() | {'labelled_by': labelled_by})}" for item in found)
    return f"{{{json.dumps(scan.id)}: [{rows}\n]}}\n".encode()


def ros_bag(scan: Scan, found: Sequence[Detection], prompts: Sequence[Prompt]) -> Iterator[tuple[str, bytes]]:
    """Yield the files of a bag of the boxes, if the scan came from a bag."""
    if scan.ros is not None:
        from bip3d.visualization.rosbag import bag_files

        yield from bag_files(scan.ros, *_columns(found), [phrase for prompt in prompts for phrase in prompt.phrases])


def pictures(
    scan: Scan, regions: Sequence[Region], found: Sequence[Detection], classes: Sequence[str]
) -> Iterator[tuple[str, bytes]]:
    """Yield the 3D page, the glTF file, and an overlay for each of the regions' views. `classes` were looked for."""
    boxes, labels, scores = _columns(sorted(found, key=lambda item: -item.score))
    yield "boxes.glb", boxes_glb(boxes, labels, scores)
    boxes, views = moved_boxes(boxes, np.linalg.inv(scan.world_to_user)), sorted(n for r in regions for n in r.frames)

    def overlay(view: int) -> tuple[str, bytes]:
        picture = draw_predictions(upright(shrunk(scan.frames[view])), boxes, labels, scores, _OVERLAY_HEIGHT)
        return f"overlays/{view:06d}.png", to_png(picture)

    items = page_items(Objects(boxes, labels, np.array(scores))[np.arange(len(boxes))[:MOST_BOXES]], scan, classes)
    yield "scene.html", scene_page(scan.id, scenery(scan, regions), items, len(boxes)).encode()
    yield from prefetch(overlay, [views[place] for place in spread(len(views), _MOST_OVERLAYS)], 4)


def page_items(found: Objects, scan: Scan, classes: Sequence[str]) -> list[dict[str, Any]]:
    """Return the page's boxes. If the scan has true ones of `classes`, they are matched as the scores at IoU 0.25 do.

    `found` are in the scan's levelled world, best first.
    """
    assert found.scores is not None
    rows = zip(found.labels, found.boxes.tolist(), found.scores.tolist(), strict=True)
    items = [{"id": str(n), "label": label, "box": box, "score": score} for n, (label, box, score) in enumerate(rows)]
    if not len(scan.boxes):
        return items
    spellings = {canonical(name): name for name in classes}
    ours, true = (tabulate({"": part}, [""], [*spellings]) for part in (found, Objects(scan.boxes, scan.labels)))
    nearest, overlap = best_overlaps(replace(ours, boxes=thickened(ours.boxes)), true, len(spellings))
    hits = first_claims(np.where((overlap > THRESHOLDS[0]) & (ours.label >= 0), nearest, -1))
    for number in np.flatnonzero(ours.label >= 0).tolist():
        items[number]["outcome"] = "hit" if hits[number] else "false"
    found_at = dict(zip(nearest[hits].tolist(), found.scores[hits].tolist(), strict=True))
    for number in np.flatnonzero(true.label >= 0).tolist():
        item = {"label": spellings[canonical(scan.labels[number])], "box": scan.boxes[number].tolist(), "score": None}
        items.append(item | {"id": f"true-{number}", "foundAt": found_at.get(number, -1)})
    return items


def _columns(found: Sequence[Detection]) -> tuple[np.ndarray, list[str], list[float]]:
    boxes = np.reshape([item.box for item in found], (-1, 9))
    return boxes, [item.label for item in found], [item.score for item in found]
