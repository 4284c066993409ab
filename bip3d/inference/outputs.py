"""The files that `bip3d predict` writes."""

import json
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from bip3d.inference.model import Model
from bip3d.inference.prompts import Detection
from bip3d.visualization.overlays import draw_predictions, to_png
from bip3d.visualization.page import scene_page
from data_shards.geometry.boxes import moved_boxes
from data_shards.io.prefetch import prefetch
from data_shards.scan import Frame, LazyFrames, Scan, spread

_OVERLAY_HEIGHT = 480  # pixels
_MOST_OVERLAYS, _MOST_PAGE_VIEWS = 200, 600  # These bound the pictures of a building.


def predictions_json(scan: Scan, found: Sequence[Detection], labelled_by: str) -> bytes:
    """Each box gets a line of its own, so that a person can correct the file in an editor."""
    rows = ",".join(f"\n  {json.dumps(item.as_json() | {'labelled_by': labelled_by})}" for item in found)
    return f"{{{json.dumps(scan.id)}: [{rows}\n]}}\n".encode()


def pictures(model: Model, scan: Scan, views: Sequence[int], found: Sequence[Detection]) -> Iterator[tuple[str, bytes]]:
    """Yield the 3D page, and an overlay for each of the scan's frames at `views`."""
    ranked = sorted(found, key=lambda item: -item.score)
    boxes = moved_boxes(np.reshape([item.box for item in ranked], (-1, 9)), np.linalg.inv(scan.world_to_user))
    labels, scores = [item.label for item in ranked], [item.score for item in ranked]

    def read(view: int) -> Frame:
        return model.detector.prepare(scan.frames[view])

    def overlay(view: int) -> tuple[str, bytes]:
        return f"overlays/{view:06d}.png", to_png(draw_predictions(read(view), boxes, labels, scores, _OVERLAY_HEIGHT))

    frames = LazyFrames(partial(read, views[place]) for place in spread(len(views), _MOST_PAGE_VIEWS))
    yield "scene.html", scene_page(scan.id, frames, boxes, labels, scores).encode()
    yield from prefetch(overlay, [views[place] for place in spread(len(views), _MOST_OVERLAYS)], 4)
