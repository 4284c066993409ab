"""Opens any model: one of our folders, or the weights that BIP3D's authors published, which are converted."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor

from bip3d.data.transforms import CameraConfig
from bip3d.errors import Bip3dError, require
from bip3d.models.bip3d.model import BIP3D
from bip3d.weights.description import FILES, ModelDescription, unrecorded_preset
from bip3d.weights.exported import is_export
from bip3d.weights.folder import ModelBundle, describe_model, load_model
from bip3d.weights.loading import SkipInit
from bip3d.weights.locating import CHECKPOINT, CONFIG, WEIGHTS, located, read_authors_config
from bip3d.weights.released import load_released
from bip3d.weights.released_sizes import released_config
from data_shards.classes import embodiedscan_classes
from data_shards.errors import DataError
from data_shards.io import storage
from data_shards.sources.parsing import parsing

_ANCHORS = "decoder.instance_bank.anchor"
_BERT = "google-bert/bert-base-uncased"
_EVAL_VIEWS = 50


@dataclass
class Extras:
    """What the user supplies when the authors' files do not say it."""

    anchors: Path | None = None  # a .npy file of (anchors, 9) boxes, with log sizes
    depth_weighted: bool | None = None  # whether the aggregation weights its samples by depth
    tokenizer: str | None = None  # a Hugging Face model, or its folder


def open_model(name: Path | str, extras: Extras | None = None) -> ModelBundle:
    """Open a model of ours or of the authors, by its path, its URL or its Hugging Face name."""
    require(not is_export(name), f"{name} is an export, which only predicts: give the model that it was made from")
    with located(name) as path, _naming(name, path):
        return _import_released(path, extras or Extras()) if _is_released(path) else load_model(_folder_of(path))


def describe_any(name: Path | str) -> ModelDescription:
    """Describe the model that `open_model` would open. One of our folders is described without loading its weights."""
    if str(name).startswith(("s3://", "s3a://")) and FILES[0] in storage.listing(str(name)):
        return describe_model(name)
    with located(name) as path, _naming(name, path):
        return _import_released(path, Extras()).description if _is_released(path) else describe_model(_folder_of(path))


@contextmanager
def _naming(name: Path | str, path: Path) -> Iterator[None]:
    """Make errors name the URL that the user gave, instead of its temporary copy."""
    try:
        yield
    except (Bip3dError, DataError) as error:
        if "://" not in str(name):
            raise
        raise type(error)(str(error).replace(str(path), str(name).rstrip("/"))) from error


def _folder_of(path: Path) -> Path:
    return path.parent if path.is_file() else path


def _is_released(path: Path) -> bool:
    """Return whether `path` should be read as the authors' weights. Our own folders are known by their model.json."""
    if path.is_file():
        return path.name not in FILES or not path.with_name(FILES[0]).is_file()
    return not (path / FILES[0]).is_file() and any((path / name).is_file() for name in (CONFIG, CHECKPOINT, WEIGHTS))


def _import_released(path: Path, extras: Extras) -> ModelBundle:
    from bip3d.weights.text_encoders import text_tokenizer  # It imports transformers, which our folders do not need.

    if path.is_dir():
        path = next((path / name for name in (WEIGHTS, CHECKPOINT) if (path / name).is_file()), path)
        require(path.is_file(), f"{path} holds neither {WEIGHTS} nor {CHECKPOINT}")
    tensors, config = _read_tensors(path), read_authors_config(path.with_name(CONFIG))
    is_ours = any(name.startswith(("image_encoder.", "point_encoder.")) for name in tensors)
    require(not is_ours, f"{path.parent} is not a model folder: it has no {FILES[0]}")
    stored = tensors.pop(_ANCHORS, None)
    anchor_file = extras.anchors or _anchor_file(path.parent, config.anchor_file)
    anchors = stored if stored is not None and extras.anchors is None else _read_anchors(anchor_file, path)

    # The first release states the aggregation in its folders' names: _dat is depth-weighted, and _dag is plain.
    named = re.search(r"_da([gt])(?![a-z])", _model_name(path))
    choices = extras.depth_weighted, config.depth_weighted, named and named[1] == "t"
    weighted = next((choice for choice in choices if choice is not None), None)
    require(
        weighted is not None,
        f"{path} does not say which aggregation it has: give --aggregation to `bip3d import-weights`",
    )
    with SkipInit():
        network = BIP3D(released_config(tensors, bool(weighted), str(path)))
    load_released(network, tensors, anchors, str(path))

    has_own = any(path.with_name(name).is_file() for name in ("tokenizer.json", "vocab.txt"))
    source = extras.tokenizer or (str(path.parent) if has_own else _BERT)
    tokenizer = text_tokenizer(source)
    require(tokenizer.get_vocab_size() <= network.config.text.vocabulary, f"{source} has more tokens than {path}")
    # Only the model's name states its task.
    task = "grounding" if "grounding" in _model_name(path).casefold() else "detection"
    classes, preset = embodiedscan_classes()["classes"], unrecorded_preset(network.config)
    return ModelBundle(
        network.eval(), tokenizer, CameraConfig(), classes, _EVAL_VIEWS, task, released=True, preset=preset
    )


def _model_name(weights: Path) -> str:
    """Return the end of the path that names the model: its folder or its Hugging Face repository, and the file."""
    in_hub_cache = weights.parent.parent.name == "snapshots"  # REPOSITORY/snapshots/COMMIT/FILE
    return "/".join(weights.absolute().parts[-4 if in_hub_cache else -2 :])


class _Inert:
    """Stands in for whatever a checkpoint holds beside tensors, such as mmengine's logs."""

    def __init__(self, *arguments: Any) -> None:
        pass

    def __setstate__(self, state: Any) -> None:
        pass


def _read_tensors(path: Path) -> dict[str, Tensor]:
    """Read a safetensors file or a PyTorch checkpoint. No code that a checkpoint names is ever run."""
    try:
        if path.suffix == ".safetensors":
            return load_file(path)
        stand_ins: list[Any] = [(_Inert, name) for name in torch.serialization.get_unsafe_globals_in_checkpoint(path)]
        with torch.serialization.safe_globals(stand_ins):
            content = torch.load(path, "cpu", weights_only=True)
    except Exception as error:  # An unpickler can raise anything.
        cause = re.sub(r"(?s).*WeightsUnpickler error:|.*\n(?=Trying to load)", "", str(error)).strip().split("\n")[0]
        raise Bip3dError(f"{path} is damaged, or holds more than data: {cause}") from None
    state = content.get("state_dict", content) if isinstance(content, Mapping) else None
    require(isinstance(state, Mapping), f"{path} holds no state dict")
    for name, tensor in (state or {}).items():
        require(isinstance(name, str) and isinstance(tensor, Tensor), f"{path}: {name} is not a tensor")
    return {name.removeprefix("module."): tensor for name, tensor in (state or {}).items()}


def _anchor_file(folder: Path, name: str | None) -> Path | None:
    """Find the anchors in `folder`. The config gives a path on the authors' machine, so only its file name counts."""
    if name is None:  # The first release has no config, so a single file beside the weights is taken.
        beside = list(folder.glob("*.npy"))
        return beside[0] if len(beside) == 1 else None
    found = sorted(path for path in folder.rglob("*.npy") if path.name == Path(name).name)
    return found[0] if found else folder / Path(name).name


def _read_anchors(path: Path | None, weights: Path) -> Tensor:
    if path is None:
        raise Bip3dError(
            f"{weights}: the anchors, {_ANCHORS}, are missing: put their .npy file beside it, "
            "or make a model folder with `bip3d import-weights SOURCE OUT --anchors NPY`"
        )
    with parsing(f"the anchor file {path}"):
        anchors = np.load(path, allow_pickle=False).astype(np.float32)
        if anchors.ndim != 2 or anchors.shape[1] != 9 or not np.isfinite(anchors).all():
            raise ValueError(f"it should hold rows of nine finite numbers, and is {anchors.shape}")
    return torch.from_numpy(anchors)
