"""The authors' published files, as a model of ours."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from huggingface_hub import hf_hub_download, snapshot_download
from safetensors.torch import load_file
from torch import Tensor

from bip3d.data.camera import CameraConfig
from bip3d.errors import Bip3dError
from bip3d.fields import require
from bip3d.models.network import BIP3D
from bip3d.weights.folder import ModelBundle, load_model
from bip3d.weights.loading import Unset
from bip3d.weights.pretrained import bert_tokenizer, fetching
from bip3d.weights.released import load_released
from bip3d.weights.released_sizes import released_config
from data_shards.classes import embodiedscan_classes
from data_shards.sources.parsing import parsing

_WEIGHTS, _CONFIG, _CHECKPOINT = "model.safetensors", "model.config.json", "model_checkpoint.pth"
_ANCHORS = "decoder.instance_bank.anchor"
_BERT = "google-bert/bert-base-uncased"
_EVAL_VIEWS = 50


@dataclass
class Extras:
    """What the files may leave unsaid."""

    anchors: Path | None = None  # a .npy file
    depth_weighted: bool | None = None
    tokenizer: str | None = None  # a Hugging Face model, or its folder


def open_model(name: Path | str) -> ModelBundle:
    """Open a model folder of ours, or released weights on disk or on Hugging Face."""
    path = Path(name).expanduser()
    foreign = path.is_file() or any((path / file).is_file() for file in (_CONFIG, _CHECKPOINT))
    return import_released(str(name)) if foreign or _is_on_hub(str(name)) else load_model(name)


def import_released(source: str, extras: Extras | None = None) -> ModelBundle:
    path, extras = _download(source) if _is_on_hub(source) else Path(source).expanduser(), extras or Extras()
    require(path.exists(), f"{source} does not exist")
    if path.is_dir():
        path = next((path / name for name in (_WEIGHTS, _CHECKPOINT) if (path / name).is_file()), path)
        require(path.is_file(), f"{source} holds neither {_WEIGHTS} nor {_CHECKPOINT}")
    tensors, config = _read_tensors(path), _read_config(path.with_name(_CONFIG))
    stored = tensors.pop(_ANCHORS, None)
    anchor_file = extras.anchors or _anchor_file(path.parent, config.get("anchor"))
    anchors = stored if stored is not None and extras.anchors is None else _read_anchors(anchor_file, path)

    named = re.search(r"_da([gt])(?![a-z])", f"{path.absolute().parent.name}/{path.name}")
    choices = extras.depth_weighted, config.get("with_depth"), named and named[1] == "t"
    weighted = next((choice for choice in choices if choice is not None), None)
    require(weighted is not None, f"{path} does not say which aggregation it has: give --aggregation to import-weights")
    with Unset():
        network = BIP3D(released_config(tensors, bool(weighted), str(path)))
    load_released(network, tensors, anchors, str(path))

    has_own = any(path.with_name(name).is_file() for name in ("tokenizer.json", "vocab.txt"))
    tokenizer = bert_tokenizer(words := extras.tokenizer or (str(path.parent) if has_own else _BERT))
    require(tokenizer.get_vocab_size() <= network.config.text.vocabulary, f"{words} has more tokens than {path}")
    task = "grounding" if "grounding" in "/".join(Path(source).parts[-2:]).casefold() else "detection"
    return ModelBundle(network.eval(), tokenizer, CameraConfig(), embodiedscan_classes()["classes"], _EVAL_VIEWS, task)


def _is_on_hub(name: str) -> bool:
    """`owner/name`, perhaps with a .pth file inside. A slip in a local path must not be sent anywhere."""
    shaped = re.fullmatch(r"(\w[\w.-]*)/\w[\w.-]*(/[\w/-]+\.pth)?", name)
    return shaped is not None and not Path(shaped[1]).exists()


def _download(name: str) -> Path:
    owner, repository, *inside = name.split("/")
    with fetching(name, ". If it was meant as a folder, there is none of that name"):
        if inside:
            return Path(hf_hub_download(f"{owner}/{repository}", "/".join(inside)))
        return Path(snapshot_download(name, allow_patterns=[_WEIGHTS, "*.json", "*.npy", "vocab.txt"]))


class _Inert:
    """Stands in for whatever a checkpoint holds beside tensors, such as mmengine's logs."""

    def __init__(self, *arguments: Any) -> None:
        pass

    def __setstate__(self, state: Any) -> None:
        pass


def _read_tensors(path: Path) -> dict[str, Tensor]:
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


def _read_config(path: Path) -> dict[str, Any]:
    if not path.is_file():
        return {}
    with parsing(path):
        decoder = json.loads(path.read_bytes())["decoder"]
        anchor, weighted = decoder["instance_bank"].get("anchor"), decoder["deformable_model"].get("with_depth")
        if not isinstance(anchor, str | None) or not isinstance(weighted, bool | None):
            raise ValueError("anchor should be a file name, and with_depth true or false")
    return {"anchor": anchor, "with_depth": weighted}


def _anchor_file(folder: Path, name: str | None) -> Path | None:
    """The config has the path that the file had on the authors' machine, so only its name counts."""
    if name is None:
        return None
    found = sorted(path for path in folder.rglob("*.npy") if path.name == Path(name).name)
    return found[0] if found else folder / Path(name).name


def _read_anchors(path: Path | None, weights: Path) -> Tensor:
    if path is None:
        raise Bip3dError(f"{weights}: the anchors, {_ANCHORS}, are missing: give their .npy file with --anchors")
    with parsing(f"the anchor file {path}"):
        anchors = np.load(path, allow_pickle=False).astype(np.float32)
        if anchors.ndim != 2 or anchors.shape[1] != 9 or not np.isfinite(anchors).all():
            raise ValueError(f"it should hold rows of nine finite numbers, and is {anchors.shape}")
    return torch.from_numpy(anchors)
