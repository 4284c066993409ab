"""The files that `bip3d predict` writes."""

import json
from collections.abc import Iterator, Sequence

import numpy as np

from bip3d.data.transforms import warp_frames
from bip3d.inference.model import EncodedViews, Model
from bip3d.inference.questions import Detection
from bip3d.inference.similarity import position_similarity
from bip3d.visualization.overlays import draw_predictions, similarity_sheet, to_png
from bip3d.visualization.page import scene_page
from data_shards.geometry.boxes import moved_boxes
from data_shards.io.prefetch import prefetch
from data_shards.scan import Scan

_OVERLAY_HEIGHT, _OVERLAY_BOXES = 480, 50


def predictions_json(scan: Scan, found: Sequence[Detection]) -> bytes:
    rows = ",".join(f"\n  {json.dumps(item.as_json())}" for item in found)
    return f"{{{json.dumps(scan.id)}: [{rows}\n]}}\n".encode()


def pictures(scan: Scan, look: EncodedViews, found: Sequence[Detection]) -> Iterator[tuple[str, bytes]]:
    ranked = sorted(found, key=lambda item: -item.score)
    boxes = moved_boxes(np.reshape([item.box for item in ranked], (-1, 9)), np.linalg.inv(scan.world_to_user))
    labels, scores = [item.label for item in ranked], [item.score for item in ranked]
    yield "scene.html", scene_page(scan.id, look.frames, boxes, labels, scores).encode()

    def overlay(view: int) -> tuple[str, bytes]:
        picture = draw_predictions(look.frames[view], boxes[:_OVERLAY_BOXES], labels, scores, _OVERLAY_HEIGHT)
        return f"overlays/{look.numbers[view]:06d}.png", to_png(picture)

    yield from prefetch(overlay, range(len(look.frames)), 4)


def similarity_picture(model: Model, look: EncodedViews) -> bytes:
    colors = warp_frames(look.frames, model.bundle.camera).color
    return to_png(similarity_sheet(colors, position_similarity(model.detector, look.encoded)))
