"""Traces a model's stages to ONNX, and compares the graphs with PyTorch before it writes them."""

import logging
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx
import torch
from scipy.spatial.distance import cdist

from bip3d.data.transforms import warp_frames
from bip3d.errors import Bip3dError, require
from bip3d.exporting.operators import OPSET, TRANSLATIONS, simplify
from bip3d.exporting.stages import BY_TOKEN, BY_VIEW, PROPOSALS, Named, Stage, stages
from bip3d.inference.detector import Detector, on_device
from bip3d.inference.network import NetworkDetector
from bip3d.inference.onnx import OnnxDetector
from bip3d.models.bip3d.model import BIP3D
from bip3d.weights import exported
from bip3d.weights.description import TOKENIZER
from bip3d.weights.importing import open_model
from data_shards.geometry.cameras import camera_matrices
from data_shards.io.publishing import publish, require_free
from data_shards.rooms.generate import generate_room
from data_shards.scan import Scan

TOLERANCE = 1e-3
_TRACED = 3, ["chair", "coffee table"]  # views and phrases
_CHECKED = (1, ["bed"]), (4, ["the lamp that is nearest to the door", "sofa", "shelf"])


def export_model(name: Path | str, out: Path | str, say: Callable[[str], None]) -> float:
    """Return the largest difference from PyTorch that the check found."""
    require_free(out)
    bundle = open_model(name)
    require(
        isinstance(bundle.network, BIP3D),
        f"{name} cannot be exported: model.architecture={bundle.network.config.architecture} samples its points in "
        "a loop that standard ONNX operators do not express. Only BIP3D's own architecture can be",
    )
    detector = on_device(bundle, "cpu", precision="float32")
    files = dict(_graphs(detector, say))
    files[TOKENIZER] = bundle.tokenizer.to_str().encode()
    files[exported.DESCRIPTION] = bundle.description.to_json(exported.FORMAT, exported.VERSION)

    say("Checking it against PyTorch, on other views and prompts")
    runtime = OnnxDetector(str(out), "cpu", read=lambda path: files[path.rpartition("/")[2]])
    worst = max(_checked(detector, runtime, views, phrases) for views, phrases in _CHECKED)
    require(worst <= TOLERANCE, f"{name} cannot be exported: its graphs differ from PyTorch by {worst:.2g}")
    publish(out, files.items())
    return worst


def _graphs(detector: Detector, say: Callable[[str], None]) -> Iterator[tuple[str, bytes]]:
    network = detector.bundle.network
    assert isinstance(network, BIP3D)
    pixels = warp_frames(generate_room("val", 0).frames[: _TRACED[0]], detector.camera)
    arrays = {"image": pixels.color, "depth": pixels.depth, **detector.encoder.tokenise([_TRACED[1]])._asdict()}
    arrays |= camera_matrices(pixels.intrinsics, pixels.camera_to_world)
    tensors = {name: torch.from_numpy(array).clone() for name, array in arrays.items()}
    for file, stage in stages(network, detector.camera).items():
        say(f"Exporting {file}")
        given = {name: tensors[name] for name in stage.inputs}
        with torch.no_grad():
            # This run also fills the caches of constant tensors, which would otherwise keep the tracer's stand-ins.
            tensors |= (outputs := {name: tensor.contiguous() for name, tensor in stage.function(given).items()})
            yield file, _traced(file, stage, given, list(outputs))


def _traced(file: str, stage: Stage, given: Named, outputs: list[str]) -> bytes:
    axes = dict.fromkeys(BY_VIEW, (0, "views")) | dict.fromkeys(BY_TOKEN, (1, "tokens"))
    axes |= dict.fromkeys(PROPOSALS, (1, "proposals"))
    if file == exported.IMAGES:  # It takes one view at a time, which bounds its memory.
        given, axes = {name: tensor[:1] for name, tensor in given.items()}, {}
    shapes = [dict([axes[name]] if name in axes else []) for name in given]
    try:
        with _quiet():
            program = torch.onnx.export(
                stage.eval(),
                (list(given.values()),),
                input_names=list(given),
                output_names=outputs,
                dynamic_shapes=(shapes,),
                opset_version=OPSET,
                custom_translation_table=TRANSLATIONS,
                optimize=False,
                verbose=False,
            )
    except torch.onnx.OnnxExporterError as error:
        cause = str(error.__cause__ or error).strip().partition("\n")[0]
        raise Bip3dError(f"this model's {file} cannot be exported: {cause}") from error
    assert program is not None
    with _quiet():
        simplify(program.model)
    for node in program.model.graph.all_nodes():
        require(not node.domain, f"this model's {file} cannot be exported: {node.op_type} is no standard operator")
        node.metadata_props.clear()  # They hold tracebacks, with this machine's paths.
    model = program.model_proto
    require(model.ByteSize() <= onnx.checker.MAXIMUM_PROTOBUF, f"this model's {file} is over ONNX's limit of 2 GB")
    return model.SerializeToString()


@contextmanager
def _quiet() -> Iterator[None]:
    """The exporter warns of much that the check then rules out."""
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(logging.NOTSET)


def _checked(detector: Detector, runtime: OnnxDetector, views: int, phrases: list[str]) -> float:
    """Rounding can tip the choice of a query proposal, or whether a view shows a key point, so two rooms are tried."""
    for number in (1, 2):
        room = generate_room("val", number)
        scan = replace(room, frames=room.frames[:views])
        if (worst := difference(*(raw_rows(runner, scan, phrases) for runner in (detector, runtime)))) <= TOLERANCE:
            break
    return worst


def raw_rows(detector: NetworkDetector, scan: Scan, phrases: list[str]) -> np.ndarray:
    """Return each query's box and probabilities as one row."""
    found = detector.decode(detector.encode(scan), detector.encode_text(detector.encoder.tokenise([phrases])))
    return np.hstack([found.boxes[0], found.probabilities[0]])[found.is_query]


def difference(first: np.ndarray, second: np.ndarray) -> float:
    """Return the largest difference between two sets of rows, in any order."""
    if first.shape != second.shape or not np.isfinite(first + second).all():
        return np.inf
    gaps = cdist(first, second, "chebyshev")
    return float(max(gaps.min(0).max(), gaps.min(1).max()))
