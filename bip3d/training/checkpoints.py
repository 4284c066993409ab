"""Checkpoints: a model folder, Adam's moments by parameter name, and the position in the run.

DeepSpeed's own checkpoints are pickles that fit one world size. Ours execute no code when loaded, and fit any number
of workers and any ZeRO stage.
"""

import json
import re
import zlib
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import partial

import torch
from safetensors.torch import load
from torch import Tensor

from bip3d.errors import Bip3dError
from bip3d.weights.folder import ModelBundle, load_model, model_files
from data_shards.errors import DataError, DiskFullError, NewerFormatError, StorageError
from data_shards.io import storage
from data_shards.io.records import parse_versioned

FORMAT, VERSION = "bip3d-checkpoint", 2
# If a run averages its weights, its model folder holds the average, and a further file the weights that it trains.
# Only that needs version 2, because a reader of version 1 would train on from the average.
AVERAGE, TRAINED, PLAIN_VERSION = "average", "trained", 1
MOMENTS = ("exp_avg", "exp_avg_sq")  # AdamW's names for its first and second moments
_MANIFEST = "checkpoint.json"  # It is written last, and a folder without it is not a checkpoint.
_KEPT = 2  # newest checkpoints, so that a damaged one has a fallback
_DTYPES = {torch.float32: "F32", torch.int64: "I64", torch.bool: "BOOL"}  # as safetensors names them

Content = bytes | memoryview


@dataclass
class Position:
    """Where a run stands, apart from its weights and moments."""

    step: int = 0  # steps taken; with the seed and the batch size, this is the place in the data
    loss_scale: float = 2.0**10  # for float16
    unlogged: dict[str, float] = field(default_factory=dict)  # sums over the steps since the last log entry


@dataclass
class Checkpoint:
    """The network has the weights that are trained. Any average of them is among the `moments`."""

    bundle: ModelBundle
    moments: dict[str, dict[str, Tensor]] = field(default_factory=dict)  # kind → parameter → value; none at step 0
    position: Position = field(default_factory=Position)


def checkpoint_files(
    bundle: ModelBundle,
    moments: Iterable[tuple[str, dict[str, Tensor]]],
    position: Position,
    buffers: Sequence[Tensor] = (),
) -> Iterator[tuple[str, Content]]:
    """Copy the state at once, so that training can go on. The checksums are computed only as the files are taken.

    `buffers` take the weights, and then each of `moments`; see `tensor_file`.
    """
    free = iter(buffers)
    model = model_files(bundle, partial(tensor_file, buffer=next(free, None)))
    files = {f"model/{name}": content for name, content in model}
    files |= {f"{kind}.safetensors": tensor_file(tensors, next(free, None)) for kind, tensors in moments}
    return _with_manifest(files, asdict(position))


def _with_manifest(files: dict[str, Content], position: dict) -> Iterator[tuple[str, Content]]:
    yield from files.items()
    checksums = {"position": zlib.crc32(json.dumps(position).encode())}
    checksums |= {name: zlib.crc32(content) for name, content in files.items()}
    version = VERSION if f"{TRAINED}.safetensors" in files else PLAIN_VERSION
    manifest = {"format": FORMAT, "version": version, "position": position, "crc32": checksums}
    yield _MANIFEST, json.dumps(manifest, indent=2).encode()


def file_size_limit(tensors: Mapping[str, Tensor]) -> int:
    """Return bytes that suffice for the file of these tensors, with its header."""
    return sum(tensor.nbytes + len(name) + 200 for name, tensor in tensors.items())


def tensor_file(tensors: Mapping[str, Tensor], buffer: Tensor | None = None) -> memoryview:
    """Return a safetensors file. Each tensor is copied once, from any device straight to its place in the file.

    The library's own `save` would copy it three times, and hold the interpreter's lock meanwhile. If a uint8
    `buffer` is given, the file is its first part.
    """
    entries, size = {}, 0
    for name, tensor in sorted(tensors.items(), key=lambda item: (-item[1].element_size(), item[0])):
        entries[name] = {
            "dtype": _DTYPES[tensor.dtype],
            "shape": tensor.shape,
            "data_offsets": (size, size + tensor.nbytes),
        }
        size += tensor.nbytes
    header = json.dumps(entries).encode()
    header += b" " * (-len(header) % 8)  # With the widest types first, this aligns every tensor.
    header = len(header).to_bytes(8, "little") + header
    file = torch.empty(len(header) + size, dtype=torch.uint8) if buffer is None else buffer[: len(header) + size]
    content = file.numpy().data
    content[: len(header)] = header
    places = file[len(header) :].split([tensors[name].nbytes for name in entries])
    for name, place in zip(entries, places, strict=True):
        tensor = tensors[name]
        place.view(tensor.dtype).view(tensor.shape).copy_(tensor, non_blocking=True)
    if any(tensor.is_cuda for tensor in tensors.values()):
        torch.cuda.current_stream().synchronize()
    return content


def load_checkpoint(folder: str) -> Checkpoint:
    manifest = parse_versioned(storage.read_file(path := f"{folder}/{_MANIFEST}"), path, FORMAT, VERSION)

    def read(url: str) -> bytes:
        content = storage.read_file(url)
        if zlib.crc32(content) != manifest["crc32"][url.removeprefix(f"{folder}/")]:
            raise DataError(f"{url} is damaged: it fails its checksum")
        return content

    try:
        if zlib.crc32(json.dumps(manifest["position"]).encode()) != manifest["crc32"]["position"]:
            raise DataError(f"{path} is damaged: it fails its checksum")
        bundle = load_model(f"{folder}/model", read)
        moments = {kind: load(read(f"{folder}/{kind}.safetensors")) for kind in MOMENTS}
        if f"{TRAINED}.safetensors" in manifest["crc32"]:
            trained, moments[AVERAGE] = load(read(f"{folder}/{TRAINED}.safetensors")), {}
            for name, parameter in bundle.network.named_parameters():
                moments[AVERAGE][name], parameter.data = parameter.data, trained[name]
        return Checkpoint(bundle, moments, Position(**manifest["position"]))
    except (KeyError, TypeError) as error:
        raise DataError(f"{path} is damaged: {error!r}") from error


class Checkpoints:
    """The checkpoints of one run, on disk or at a URL."""

    def __init__(self, output: str) -> None:
        self._root = f"{output}/checkpoints"

    def folder(self, step: int) -> str:
        return f"{self._root}/step-{step:08d}"

    def steps(self) -> list[int]:
        """Return the steps of the complete checkpoints, oldest first."""
        return [step for step in self._begun() if _MANIFEST in storage.listing(self.folder(step))]

    def store(self, step: int, files: Mapping[str, Content], spared: Collection[int]) -> None:
        """Write a checkpoint, and then remove older ones that are not `spared`. On a full disk, prune and retry."""
        self._remove(step)  # An earlier attempt may have reached this step.
        try:
            self._write(step, files)
        except DiskFullError:
            self._prune(step, 1, spared)
            self._write(step, files)
        self._prune(step, _KEPT, spared)

    def drop_moments(self, before: int) -> None:
        """Free disk space for the final model by reducing older checkpoints to their models."""
        for step in (step for step in self._begun() if step < before):
            for name in (_MANIFEST, *(f"{kind}.safetensors" for kind in (*MOMENTS, TRAINED))):
                storage.remove(f"{self.folder(step)}/{name}")

    def _write(self, step: int, files: Mapping[str, Content]) -> None:
        try:
            storage.make_folder(f"{self.folder(step)}/model")
            for name, content in files.items():
                storage.write_file(f"{self.folder(step)}/{name}", content)
        except DiskFullError:
            self._remove(step)  # Part of a checkpoint is of no use, and would keep the disk full.
            raise

    def _prune(self, step: int, newest: int, spared: Collection[int]) -> None:
        kept = {*[other for other in self.steps() if other <= step][-newest:], *spared}
        for other in self._begun():
            if other < step and other not in kept:
                self._remove(other)

    def load_newest(self) -> tuple[Checkpoint | None, list[str]]:
        """Return the newest undamaged checkpoint, or None if there is none yet, and the faults of newer ones."""
        problems: list[str] = []
        for step in reversed(self.steps()):
            try:
                return load_checkpoint(self.folder(step)), problems
            except (NewerFormatError, StorageError):  # Neither means that the checkpoint is damaged.
                raise
            except (Bip3dError, DataError) as error:
                problems.append(str(error))
        if problems:
            raise Bip3dError("\n".join([f"every checkpoint in {self._root} is damaged:", *problems]))
        return None, []

    def _begun(self) -> list[int]:
        return sorted(int(name[5:]) for name in storage.listing(self._root) if re.fullmatch(r"step-\d{8,}", name))

    def _remove(self, step: int) -> None:
        storage.remove(f"{self.folder(step)}/{_MANIFEST}")  # First, so that a half-removed folder is not loaded.
        storage.remove(self.folder(step))
