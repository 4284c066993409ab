"""What a model folder or an export says about its model, apart from the weights. Reading it needs no PyTorch."""

import dataclasses
import json
from dataclasses import dataclass, field

from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException
from tokenizers import Tokenizer

from bip3d.data.transforms import CameraConfig
from bip3d.errors import Bip3dError
from bip3d.fields import check_fields, setting
from bip3d.models.config import TASKS, ModelConfig
from data_shards.classes import embodiedscan_classes
from data_shards.io.records import parse_versioned

FORMAT, VERSION = "bip3d-model", 1
FILES = DESCRIPTION, WEIGHTS, TOKENIZER = "model.json", "model.safetensors", "tokenizer.json"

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

    def to_json(self, form: str = FORMAT, version: int = VERSION) -> bytes:
        return (json.dumps({"format": form, "version": version, **dataclasses.asdict(self)}, indent=2) + "\n").encode()


def read_tokenizer(content: bytes, path: str) -> Tokenizer:
    try:
        return Tokenizer.from_buffer(content)
    except Exception as error:  # `tokenizers` raises nothing narrower.
        raise Bip3dError(f"{path} is damaged: {error}") from error


def read_description(text: bytes, path: str, form: str = FORMAT, version: int = VERSION) -> ModelDescription:
    content = parse_versioned(text, path, form, version)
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
