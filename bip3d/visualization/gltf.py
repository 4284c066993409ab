"""Boxes as binary glTF. Their edges are thin beams, because many mesh viewers draw no lines."""

import json
import struct
from collections.abc import Sequence

import numpy as np
from scipy.spatial.transform import Rotation

from bip3d.visualization.overlays import label_color
from data_shards.geometry.boxes import EDGES, UNIT_CORNERS

_BEAM = 0.012  # metres across
# A cube's sides, as corners in the order of `UNIT_CORNERS`, anticlockwise from outside.
_SIDES = np.array([(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)])
_TRIANGLES = (_SIDES[:, [0, 1, 2, 0, 2, 3]].ravel() + 8 * np.arange(len(EDGES))[:, None]).astype("<u2")
_FLOAT, _SHORT, _UNLIT = 5126, 5123, "KHR_materials_unlit"


def boxes_glb(boxes: np.ndarray, labels: Sequence[str], scores: Sequence[float]) -> bytes:
    """Each of the (n, 9) boxes is a node, in the frame that it is given in."""
    ends = np.array(UNIT_CORNERS)[np.array(EDGES)] * boxes[:, None, None, 3:6]  # (n, 12, 2, 3)
    corners = ends.mean(2)[:, :, None] + (np.ptp(ends, axis=2)[:, :, None] + _BEAM) * UNIT_CORNERS
    vertices, materials = corners.reshape(len(boxes), 8 * len(EDGES), 3).astype("<f4"), sorted(set(labels))
    binary = _TRIANGLES.tobytes() + vertices.tobytes()
    accessors = [{"bufferView": 0, "componentType": _SHORT, "count": _TRIANGLES.size, "type": "SCALAR"}]
    nodes, meshes = [], []
    for number, (box, label, score, own) in enumerate(zip(boxes, labels, scores, vertices, strict=True)):
        accessors.append({"bufferView": 1, "byteOffset": number * own.nbytes, "componentType": _FLOAT, "type": "VEC3"})
        accessors[-1] |= {"count": len(own), "min": own.min(0).tolist(), "max": own.max(0).tolist()}
        primitive = {"attributes": {"POSITION": number + 1}, "indices": 0, "material": materials.index(label)}
        meshes.append({"name": f"{label} {number}", "primitives": [primitive]})
        place = {"translation": box[:3].tolist(), "rotation": Rotation.from_euler("ZXY", box[6:]).as_quat().tolist()}
        facts = {"label": label, "score": score, "size": box[3:6].tolist()}
        nodes.append({"name": f"{label} {score:.2f} #{number}", "mesh": number, "extras": facts} | place)
    content: dict = {"asset": {"version": "2.0", "generator": "bip3d"}, "scene": 0, "scenes": [{}]}
    if nodes:  # glTF allows no empty list.
        content |= {"scenes": [{"nodes": list(range(len(nodes)))}], "nodes": nodes, "meshes": meshes}
        content |= {"accessors": accessors, "materials": list(map(_material, materials)), "extensionsUsed": [_UNLIT]}
        content["buffers"] = [{"byteLength": len(binary)}]
        content["bufferViews"] = [
            {"buffer": 0, "byteLength": _TRIANGLES.nbytes},
            {"buffer": 0, "byteOffset": _TRIANGLES.nbytes, "byteLength": vertices.nbytes, "byteStride": 12},
        ]
    text = json.dumps(content).encode()
    chunks = [(b"JSON", text + b" " * (-len(text) % 4)), *[(b"BIN\0", binary)] * bool(nodes)]
    body = b"".join(struct.pack("<I4s", len(chunk), kind) + chunk for kind, chunk in chunks)
    return struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body


def _material(label: str) -> dict:
    color = [(channel / 255) ** 2.2 for channel in label_color(label)]  # glTF's factors are linear.
    surface = {"baseColorFactor": [*color, 1], "metallicFactor": 0}
    return {"name": label, "pbrMetallicRoughness": surface, "extensions": {_UNLIT: {}}}
