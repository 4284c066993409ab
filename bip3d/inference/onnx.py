"""An exported network as a detector, in ONNX Runtime. It needs no PyTorch."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
import onnxruntime
from tqdm import tqdm

from bip3d.data.prompts import Tokens
from bip3d.data.transforms import WarpedViews, warp_frames
from bip3d.errors import Bip3dError, require
from bip3d.inference.network import NetworkDetector
from bip3d.inference.postprocess import Decoded
from bip3d.weights import exported
from bip3d.weights.description import TOKENIZER, read_description, read_tokenizer
from data_shards.geometry.cameras import camera_matrices
from data_shards.io import storage
from data_shards.scan import Scan

type Arrays = dict[str, np.ndarray]  # by the names of the graphs' inputs and outputs

_CPU, _GPU = "CPUExecutionProvider", "CUDAExecutionProvider"


@dataclass
class EncodedArrays:
    id: str
    arrays: Arrays


class OnnxDetector(NetworkDetector):
    """`device` is auto, cpu, cuda, or such as cuda:1. A GPU needs the package onnxruntime-gpu."""

    def __init__(
        self,
        folder: str,
        device: str = "auto",
        allow_missing_depth: bool = False,
        read: Callable[[str], bytes] = storage.read_file,
    ) -> None:
        path = f"{folder}/{exported.DESCRIPTION}"
        description = read_description(read(path), path, exported.FORMAT, exported.VERSION)
        super().__init__(description, read_tokenizer(read(path := f"{folder}/{TOKENIZER}"), path), allow_missing_depth)
        self.title, self._bar, providers = "ONNX Runtime", tqdm(disable=True), _providers(device)
        names = [name for name in exported.GRAPHS if name != exported.SCENE or self.config.fusion == "late"]
        self._graphs = {name: _session(read(path := f"{folder}/{name}"), path, providers) for name in names}

    def encode(self, scan: Scan) -> EncodedArrays:
        pixels = warp_frames(scan.frames, self.camera)
        views = (WarpedViews(*(part[n : n + 1] for part in vars(pixels).values())) for n in range(len(scan.frames)))
        return self.encode_kept(scan.id, pixels, list(map(self.encode_images, views)))

    def encode_images(self, pixels: WarpedViews) -> Arrays:
        return self._run(exported.IMAGES, {"image": pixels.color, "depth": pixels.depth})

    def encode_kept(self, name: str, pixels: WarpedViews, encoded_images: Sequence[Arrays]) -> EncodedArrays:
        arrays = {key: np.concatenate([view[key] for view in encoded_images]) for key in encoded_images[0]}
        cameras = camera_matrices(pixels.intrinsics, pixels.camera_to_world)
        arrays |= cameras | {"depth": pixels.depth}
        return EncodedArrays(
            name, cameras | self._run(exported.SCENE, arrays) if exported.SCENE in self._graphs else arrays
        )

    def encode_text(self, tokens: Tokens) -> Arrays:
        return tokens._asdict() | self._run(exported.TEXT, tokens._asdict())

    def decode(self, scan: EncodedArrays, text: Arrays) -> Decoded:
        return Decoded(**self._run(exported.DECODER, scan.arrays | text))

    @contextmanager
    def progress(self, views: Sequence[int], prompts: int) -> Iterator[None]:
        """A graph reports nothing while it runs, so this only counts them."""
        form = "{desc}: {n} graphs run| {elapsed}"
        with tqdm(desc=f"Predicting ({self.title})", bar_format=form) as self._bar:
            yield

    def _run(self, name: str, arrays: Arrays) -> Arrays:
        graph = self._graphs[name]
        results = graph.run(None, {given.name: arrays[given.name] for given in graph.get_inputs()})
        self._bar.update()
        return {output.name: result for output, result in zip(graph.get_outputs(), results, strict=True)}


def _providers(device: str) -> list:
    has_gpu, (kind, _, number) = _GPU in onnxruntime.get_available_providers(), device.partition(":")
    require(
        kind in ("auto", "cpu", "cuda") and (number or "0").isdecimal(),
        f"the device is {device}, not auto, cpu or cuda",
    )
    require(kind != "cuda" or has_gpu, f"the device is {device}, but ONNX Runtime has no GPU: install onnxruntime-gpu")
    gpu = _GPU, {"device_id": int(number or 0), "use_tf32": 0}  # TF32 would round coordinates to centimetres.
    return [gpu, _CPU] if has_gpu and kind != "cpu" else [_CPU]


def _session(content: bytes, path: str, providers: list) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3  # errors only
    options.enable_cpu_mem_arena = options.enable_mem_pattern = False  # Each graph would keep its own peak of memory.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # The graphs take turns on the cores.
    try:
        return onnxruntime.InferenceSession(content, options, providers)
    except Exception as error:  # ONNX Runtime's errors have no narrower base.
        raise Bip3dError(f"{path} is damaged: {error}") from error
