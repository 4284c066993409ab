"""The paper's map of how alike the 3D position embeddings of pixels are, across views."""

import numpy as np
import torch

from bip3d.errors import require
from bip3d.inference.detector import Detector, Encoded


def position_similarity(detector: Detector, scan: Encoded) -> np.ndarray:
    """Return (views, rows, columns) cosines, at the finest level, with the middle of the first view."""
    layer, parts = dict(detector.bundle.network.named_modules()).get("spatial_enhancer.position"), []
    require(layer is not None, "this model has no position embedding")
    assert layer is not None
    late = detector.bundle.network.late_fusion  # The layer then belongs to the encoding.
    with layer.register_forward_hook(lambda _, __, output: parts.append(output)):
        detector.detect_raw(detector.encode_views(scan.id, scan.views) if late else scan, ["object"])
    rows, columns = scan.views.shapes[0]
    embeddings = torch.cat(parts)[:, : rows * columns].unflatten(1, (rows, columns))
    return torch.cosine_similarity(embeddings, embeddings[0, rows // 2, columns // 2], -1).cpu().numpy()
