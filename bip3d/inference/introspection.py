"""Pictures of what a network computes: the similarity of its position embeddings, and BrT's attention."""

from collections.abc import Sequence
from contextlib import ExitStack
from typing import TYPE_CHECKING, cast

import numpy as np
import torch
from torch import Tensor

from bip3d.data.transforms import warp_frames
from bip3d.errors import require
from bip3d.geometry.projection import project_visible
from bip3d.inference.detector import Detector, EncodedScan
from bip3d.inference.model import EncodedViews, Model
from bip3d.inference.prompts import Detection
from bip3d.models.config import PATCH
from bip3d.visualization import pairs as draw
from bip3d.visualization.overlays import comparison_sheet, draw_boxes, similarity_sheet, to_png
from data_shards.geometry.boxes import moved_boxes

if TYPE_CHECKING:  # It imports timm, which takes seconds.
    from bip3d.models.brt.model import BridgedTransformer, Pairs
from data_shards.scan import Frame, Scan, spread

_VIEWS, _BOXES = 6, 50  # The picture shows at most this many.


def similarity_picture(model: Model, views: EncodedViews) -> bytes:
    """Draw the paper's map of how alike the 3D position embeddings of pixels are, across views."""
    detector = model.detector.trained("--similarity")
    colors = warp_frames(views.frames, detector.bundle.camera).color
    return to_png(similarity_sheet(colors, position_similarity(detector, views.encoded)))


def position_similarity(detector: Detector, scan: EncodedScan) -> np.ndarray:
    """Return (views, rows, columns) cosines, at the finest level, with the middle of the first view."""
    layer, parts = dict(detector.bundle.network.named_modules()).get("spatial_enhancer.position"), []
    require(layer is not None, "this model has no position embedding")
    assert layer is not None
    late = detector.bundle.network.late_fusion  # Under late fusion, the layer runs while the scan is encoded.
    with layer.register_forward_hook(lambda _, __, output: parts.append(output)):
        detector.detect_raw(detector.encode_views(scan.id, scan.views) if late else scan, ["object"])
    rows, columns = scan.views.shapes[0]
    embeddings = torch.cat(parts)[:, : rows * columns].unflatten(1, (rows, columns))
    return torch.cosine_similarity(embeddings, embeddings[0, rows // 2, columns // 2], -1).cpu().numpy()


def bridged_network(model: Model) -> "BridgedTransformer":
    network = model.detector.trained("--attention").bundle.network
    require(network.config.architecture == "brt", "--attention shows query pairs, which only a BrT model has")
    return cast("BridgedTransformer", network)


def query_attention(model: Model, room: EncodedViews) -> tuple["Pairs", Tensor]:
    """Return the pairs, and the (2K, tokens) attention of their queries: the mean over all heads and layers."""
    network, weights = bridged_network(model), []
    sizes = network.config.brt

    def keep(module: object, inputs: object, projected: Tensor) -> None:
        query, key, _ = projected[0].float().unflatten(-1, (3, sizes.heads, -1)).permute(1, 2, 0, 3)
        asking = query[:, sizes.centres[1] :][:, : 2 * sizes.proposals]
        weights.append((asking @ key.mT / key.shape[-1] ** 0.5).softmax(-1).mean(0))

    with ExitStack() as hooks, torch.no_grad():
        for block in network.blocks:
            hooks.enter_context(block.get_submodule("attn.qkv").register_forward_hook(keep))
        return network.encode_scene(room.encoded.views).to("cpu"), torch.stack(weights).mean(0).cpu()


def attention_picture(model: Model, scan: Scan, room: EncodedViews, found: Sequence[Detection]) -> bytes:
    """Show the 3D and 2D boxes of what was `found`, and the attention of the best one's two queries."""
    (pairs, attention), views = query_attention(model, room), room.encoded.views.to("cpu")
    found, warped = sorted(found, key=lambda item: -item.score)[:_BOXES], warp_frames(room.frames, model.bundle.camera)
    boxes = moved_boxes(
        np.reshape([item.box for item in found], (-1, 9)), room.region.move @ np.linalg.inv(scan.world_to_user)
    )
    queries = np.linalg.norm(boxes[:, None, :3] - pairs.boxes[0, -1, :, :3].numpy(), axis=-1).argmin(1)
    homes, flat, labels = pairs.views[0].numpy()[queries], pairs.image_boxes[0, -1].numpy(), [i.label for i in found]
    shown = sorted(list(dict.fromkeys([*homes[:1], *spread(len(room.frames), _VIEWS)]))[:_VIEWS])

    tiles = []
    for view in shown:
        frame = Frame(warped.color[view], k := warped.intrinsics[view], warped.camera_to_world[view], None, k, 1)
        tile = draw_boxes(frame, boxes, labels, [""] * len(labels), draw.HEIGHT)
        tiles.append(draw.with_rectangles(tile, flat[queries[homes == view]]))
    rows = {"3D boxes, and in white each pair's 2D box, in that pair's own view": tiles}
    if not found:
        return to_png(comparison_sheet(rows))

    pixels, seen = project_visible(pairs.votes.points, views.projections, views.depth)
    count, points = len(attention) // 2, pixels.shape[1]
    for kind, weights in (("3D", attention[queries[0]]), ("2D", attention[count + queries[0]])):
        on_points, on_patches = weights[:points], weights[points + 2 * count :]
        levels = (on_patches / on_patches.max()).view(len(seen), -1, views.depth.shape[2] // PATCH).numpy()
        dots, name = (on_points / on_points.max()).numpy(), f"{labels[0]} {found[0].score:.2f}, {kind} query"
        rows[f"{name}: {on_points.sum():.0%} on points"] = [
            draw.with_dots(warped.color[v], pixels[v, seen[v]].numpy(), dots[seen[v].numpy()]) for v in shown
        ]
        rows[f"{name}: {on_patches.sum():.0%} on patches"] = [draw.with_heat(warped.color[v], levels[v]) for v in shown]
    return to_png(comparison_sheet(rows))
