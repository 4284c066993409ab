"""The model folder, which holds all that is needed to run a model, in files that are never executed."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from safetensors import SafetensorError
from safetensors.torch import load, load_file, save
from tokenizers import Tokenizer
from torch import Tensor

from bip3d.data.transforms import CameraConfig
from bip3d.errors import Bip3dError, require
from bip3d.models.architectures import build_network
from bip3d.models.base import Network
from bip3d.weights.description import (
    DESCRIPTION,
    FILES,
    TOKENIZER,
    WEIGHTS,
    ModelDescription,
    read_description,
    read_tokenizer,
)
from bip3d.weights.loading import SkipInit, load_strict
from data_shards.io import storage
from data_shards.io.publishing import publish, require_free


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
    def description(self) -> ModelDescription:
        facts = {key: value for key, value in vars(self).items() if key not in ("network", "tokenizer")}
        return ModelDescription(self.network.config, **facts)


def model_files(bundle: ModelBundle, serialise: Callable[[dict[str, Tensor]], Any] = save) -> Iterator[tuple[str, Any]]:
    """Yield a model folder's files. The description comes last, so an unfinished folder does not load."""
    yield WEIGHTS, serialise({name: tensor.contiguous() for name, tensor in bundle.network.state_dict().items()})
    yield TOKENIZER, bundle.tokenizer.to_str().encode()
    yield DESCRIPTION, bundle.description.to_json()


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
    return read_description(read(path := f"{folder}/{DESCRIPTION}"), path)


def load_model(folder: Path | str, read: Callable[[str], bytes] = storage.read_file) -> ModelBundle:
    """Read a model folder, on disk or at a URL, onto the CPU and in evaluation mode."""
    folder, description = str(folder).rstrip("/"), describe_model(folder, read)
    with SkipInit():
        network = build_network(description.model)
    local = Path(path := f"{folder}/{WEIGHTS}")
    mapped = read is storage.read_file and os.access(local, os.R_OK)  # Mapping saves two copies of the weights.
    try:
        load_strict(network, load_file(local) if mapped else load(read(path)), path)
    except SafetensorError as error:
        raise Bip3dError(f"{path} is damaged: {error}") from error
    tokenizer = read_tokenizer(read(path := f"{folder}/{TOKENIZER}"), path)
    facts = {key: value for key, value in vars(description).items() if key != "model"}
    return ModelBundle(network.eval(), tokenizer, **facts)
