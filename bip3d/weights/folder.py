"""The model folder, which holds all that is needed to run a model, in files that are never executed."""

import dataclasses
import json
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException
from safetensors import SafetensorError
from safetensors.torch import load, load_file, save
from tokenizers import Tokenizer
from torch import Tensor

from bip3d.data.transforms import CameraConfig
from bip3d.errors import Bip3dError, require
from bip3d.fields import check_fields, setting
from bip3d.models.architectures import build_network
from bip3d.models.base import Network
from bip3d.models.config import TASKS, ModelConfig
from bip3d.weights.loading import SkipInit, load_strict
from data_shards.classes import embodiedscan_classes
from data_shards.io import storage
from data_shards.io.publishing import publish, require_free
from data_shards.io.records import parse_versioned

FORMAT, VERSION = "bip3d-model", 1
FILES = _DESCRIPTION, _WEIGHTS, _TOKENIZER = "model.json", "model.safetensors", "tokenizer.json"

# The presets of the first release: the architecture, the image and BrT widths, and whether queries are proposed.
_FIRST_PRESETS = {
    "small": ("bip3d", (16, 384), False),
    "small_seeded": ("bip3d", (16, 384), True),
    "swin_tiny": ("bip3d", (96, 384), False),
    "swin_base": ("bip3d", (128, 384), False),
    "brt_small": ("brt", (96, 64), False),
    "brt": ("brt", (96, 384), False),
}


@dataclass
class ModelBundle:
    """A network with everything that is needed to run it, score it and fine-tune it."""

    network: Network
    tokenizer: Tokenizer
    camera: CameraConfig  # the camera that frames were warped to in training
    classes: list[str]  # of the training data
    eval_views: int  # the default number of views of each scan in evaluation
    task: str = "detection"  # what it was last trained for, and the default task in evaluation
    new_classes: list[str] = field(default_factory=list)  # those of `classes` that fine-tuning added
    released: bool = False  # whether these are the authors' own weights
    preset: str | None = None  # the preset that it was trained with; fine-tuning takes its defaults from it

    @property
    def description(self) -> "ModelDescription":
        facts = {key: value for key, value in vars(self).items() if key not in ("network", "tokenizer")}
        return ModelDescription(self.network.config, **facts)


@dataclass
class ModelDescription:
    """The content of model.json: a `ModelBundle` without its weights and its tokenizer."""

    model: ModelConfig
    camera: CameraConfig
    classes: list[str]
    eval_views: int
    task: str = setting("detection", choices=TASKS)
    new_classes: list[str] = field(default_factory=list)
    released: bool = False
    preset: str | None = None


def model_files(bundle: ModelBundle, serialise: Callable[[dict[str, Tensor]], Any] = save) -> Iterator[tuple[str, Any]]:
    """Yield a model folder's files. The description comes last, so an unfinished folder does not load."""
    content = {"format": FORMAT, "version": VERSION, **dataclasses.asdict(bundle.description)}
    yield _WEIGHTS, serialise({name: tensor.contiguous() for name, tensor in bundle.network.state_dict().items()})
    yield _TOKENIZER, bundle.tokenizer.to_str().encode()
    yield _DESCRIPTION, (json.dumps(content, indent=2) + "\n").encode()


def save_model(bundle: ModelBundle, folder: Path | str) -> None:
    require_free(folder)
    publish(folder, model_files(bundle))


def describe_model(folder: Path | str, read: Callable[[str], bytes] = storage.read_file) -> ModelDescription:
    """Check that a model folder is whole, and read all of it but the weights and the tokenizer."""
    folder = str(folder).rstrip("/")
    names = storage.listing(storage.absolute(folder))
    for name in FILES:
        hint = f"; did you mean {folder}/model?" if "model" in names else ""
        require(name in names, f"{folder} is not a model folder: it has no {name}{hint}")
    return _read_description(read(path := f"{folder}/{_DESCRIPTION}"), path)


def load_model(folder: Path | str, read: Callable[[str], bytes] = storage.read_file) -> ModelBundle:
    """Read a model folder, on disk or at a URL, onto the CPU and in evaluation mode."""
    folder, description = str(folder).rstrip("/"), describe_model(folder, read)
    with SkipInit():
        network = build_network(description.model)
    local = Path(path := f"{folder}/{_WEIGHTS}")
    mapped = read is storage.read_file and os.access(local, os.R_OK)  # Mapping saves two copies of the weights.
    try:
        load_strict(network, load_file(local) if mapped else load(read(path)), path)
    except SafetensorError as error:
        raise Bip3dError(f"{path} is damaged: {error}") from error
    content = read(path := f"{folder}/{_TOKENIZER}")
    try:
        tokenizer = Tokenizer.from_buffer(content)
    except Exception as error:  # `tokenizers` raises nothing narrower.
        raise Bip3dError(f"{path} is damaged: {error}") from error
    facts = {key: value for key, value in vars(description).items() if key != "model"}
    return ModelBundle(network.eval(), tokenizer, **facts)


def _read_description(text: bytes, path: str) -> ModelDescription:
    content = parse_versioned(text, path, FORMAT, VERSION)
    try:
        sizes = {key: content[key] for key in ("model", "camera", "eval_views")}
        sizes["task"] = content.get("task", "detection")
        # Interpolations are refused, or a stranger's file could read the environment through "${oc.env:…}".
        if "${" in json.dumps(sizes):
            raise Bip3dError("a size is not a number")
        description = OmegaConf.to_object(OmegaConf.merge(ModelDescription, sizes, {"classes": []}))
        assert isinstance(description, ModelDescription)
        check_fields(description)
        description.model.check()
        description.classes = [str(name) for name in content["classes"]]
        description.new_classes = [str(name) for name in content.get("new_classes", [])]
        description.released = bool(content["released"]) if "released" in content else _may_be_released(description)
        description.preset = str(content.get("preset") or unrecorded_preset(description.model))
    except (Bip3dError, KeyError, OmegaConfBaseException, TypeError) as error:
        raise Bip3dError(f"{path} is damaged: {error}") from error
    return description


def unrecorded_preset(model: ModelConfig) -> str:
    """Return the preset of weights that record none: the first release's folders, and the authors' files.

    It is the nearest preset of that release. The architecture counts most, then the widths, then the kind of queries.
    """
    traits = (model.architecture, (model.image.width, model.brt.width), bool(model.seeds.count))
    return max(_FIRST_PRESETS, key=lambda name: [a == b for a, b in zip(_FIRST_PRESETS[name], traits, strict=True)])


def _may_be_released(description: ModelDescription) -> bool:
    """Decide `released` for a folder of the first release, which did not record it.

    A folder with the authors' design and EmbodiedScan's classes counts as theirs, so that it keeps its benchmark
    scores.
    """
    model = description.model
    design = (model.architecture, model.fusion, model.seeds.count) == ("bip3d", "early", 0)
    return design and description.classes == embodiedscan_classes()["classes"]
