"""Merging a preset, a YAML file and `key=value` words into checked settings."""

import dataclasses
import difflib
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import yaml
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from bip3d.config.presets import PRESETS, default_preset, preset_settings
from bip3d.config.schema import Settings
from bip3d.errors import Bip3dError, require
from bip3d.fields import lower_choices
from bip3d.redaction import without_credentials
from data_shards.io import storage

CONFIG = "config.yaml"  # in a run's folder


Layer = tuple[str, Any]  # one source of settings: its name for error messages, and its tree of values

_LENGTHS = ("train.steps", "train.samples", "train.epochs")
_PASTED = {
    "```": "is a Markdown code fence: remove it",
    r" *\t+ *[^\s#]": "is indented with a tab: use spaces",
    "[^#\"']*\xa0": "has a no-break space: use an ordinary one",
}


def load_settings(config: Path | str | None = None, overrides: Sequence[str] = ()) -> Settings:
    """Later sources win: the preset, the sizes of `init.model`, the file, then the overrides."""
    return merge_settings(
        [*([] if config is None else [yaml_layer(str(config))]), *map(word_layer, overrides)],
        None if config is None else str(config),
    )


def yaml_layer(url: str) -> Layer:
    missing_recipe = url.startswith("jobs/") and not Path("jobs").is_dir()
    require(
        not missing_recipe, f"{url} is missing: the recipes in jobs/ need a clone of the repository, run from its root"
    )
    with blaming(url):
        text = storage.read_file(url).decode("utf-8-sig")
        try:
            return url, OmegaConf.load(io.StringIO(text))
        except yaml.MarkedYAMLError as error:
            raise Bip3dError(f"cannot read {url}: {_syntax_fault(text, error)}") from error


def _syntax_fault(text: str, error: yaml.MarkedYAMLError) -> str:
    """PyYAML's messages do not name the characters that pasted text brings along, and two of those are invisible."""
    number = error.problem_mark.line + 1 if error.problem_mark else 1
    for place, line in list(enumerate(text.split("\n")[:number], 1))[::-1]:
        for pattern, advice in _PASTED.items():
            if re.match(pattern, line):
                return f"line {place} {advice}"
    return f"line {number}: {', '.join(filter(None, (error.context, error.problem)))}"


def word_layer(word: str) -> Layer:
    require("=" in word, f"{word!r} is not a setting: write key=value")
    with blaming(word):
        return word, OmegaConf.from_dotlist([word])


def tree_layer(tree: Mapping[str, Any], source: str) -> Layer:
    """The keys of `tree` may be nested or dotted."""
    layer = DictConfig({})
    with blaming(source):
        for key, value in flatten(tree).items():
            OmegaConf.update(layer, key, value)
    return source, layer


def merge_settings(layers: Sequence[Layer], name: str | None = None) -> Settings:
    """Merge and check the layers. Errors that no single layer causes are reported under `name`."""
    for source, layer in layers:
        require(isinstance(layer, DictConfig) and len(layer) > 0, f"{source} should hold settings as `key: value`")
        with blaming(source):
            _check_keys(OmegaConf.to_container(layer), source)
    layers = [tree_layer(_given(layer), source) for source, layer in layers]
    merged = OmegaConf.structured(defaults := _defaults(layers))
    for source, layer in layers:
        with blaming(source):
            given = _given(layer)
            lengths = [key for key in _LENGTHS if given.get(key) is not None]
            require(len(lengths) < 2, f"{source} gives both {' and '.join(lengths[:2])}")
            if lengths:
                merged.train.samples = merged.train.epochs = None
            if given.get("train.workers") is not None:  # An exact number and a range replace each other.
                merged.train.min_workers = merged.train.max_workers = None
            elif any(given.get(key) is not None for key in ("train.min_workers", "train.max_workers")):
                merged.train.workers = None
            merged = OmegaConf.merge(merged, layer)
    with blaming(name or "the settings"):
        settings = OmegaConf.to_object(merged)
    assert isinstance(settings, Settings)
    settings.preset = settings.preset.lower()
    lower_choices(settings)
    try:
        settings.check()
        require(
            not settings.model.seeds.count or settings.model.decoder.anchors == defaults.model.decoder.anchors,
            "model.decoder.anchors has no effect beside model.seeds.count: set that, or take anchors with preset=small",
        )
    except Bip3dError as error:
        raise Bip3dError(f"{name}: {error}" if name else str(error)) from error
    if (train := settings.train).samples is not None:
        train.steps, train.samples = -(-train.samples // train.batch_size), None
    return settings


def _given(layer: DictConfig) -> dict[str, Any]:
    return flatten(OmegaConf.to_container(layer))  # type: ignore[arg-type]


def _defaults(layers: Sequence[Layer]) -> Settings:
    """Return the preset for the task. The model in `init.model` brings its own preset, sizes and camera."""

    def last(key: str) -> str | None:
        for source, layer in reversed(layers):
            if key in _given(layer):
                with blaming(source):
                    return None if (value := OmegaConf.select(layer, key)) is None else str(value)
        return None

    preset, start, stored = last("preset"), last("init.model"), None
    # A stored config.yaml states all sizes. `init.model` is then not opened, so a run resumes even if that is gone.
    sizes = {
        key
        for key in flatten(dataclasses.asdict(Settings()))
        if key.startswith(("model.image.", "model.text.", "camera."))
    } - {"model.image.backbone", "model.image.frozen"}  # The first release stored neither.
    is_stored = any(sizes <= _given(layer).keys() for _, layer in layers)
    if start and not is_stored:
        from bip3d.weights.importing import describe_any

        stored = describe_any(start)
        preset = preset or stored.preset
    preset = (preset or default_preset(use_depth=last("model.use_depth") != "False")).lower()
    require(preset in PRESETS, f"preset must be one of {', '.join(PRESETS)}, not {preset}")
    settings = preset_settings(preset, (last("task") or "detection").lower())
    fusion = last("model.fusion") or (stored or settings).model.fusion
    settings.model.decoder.rerank = settings.model.decoder.relations and fusion.lower() == "late"
    if is_stored:  # A run of the first release states neither, and goes on without them.
        settings.model.decoder.rerank = settings.model.brt.stretch = False
    if stored is not None:
        stored.model.decoder.relations |= settings.model.decoder.relations
        stored.model.decoder.rerank |= settings.model.decoder.rerank
        settings.model, settings.camera = stored.model, stored.camera
    settings.init.image = last("model.image.backbone") or settings.init.image
    return settings


def resumed_settings(run: str, overrides: Sequence[str]) -> Settings:
    """Return a run's own settings with `overrides`, set to resume in its folder."""
    settings = load_settings(f"{run.rstrip('/')}/{CONFIG}", overrides)
    require(settings.output is None, "--resume goes on in the run's own folder, so output cannot be set")
    settings.output, settings.train.resume = run, True
    return settings


def departures(settings: Settings) -> dict[str, Any]:
    """Return the settings that differ from their preset's, by dotted key."""
    usual = flatten(dataclasses.asdict(preset_settings(settings.preset, settings.task)))
    return {key: value for key, value in flatten(dataclasses.asdict(settings)).items() if value != usual[key]}


def to_yaml(settings: Settings) -> str:
    return without_credentials(OmegaConf.to_yaml(dataclasses.asdict(settings)))


def flatten(tree: Mapping[Any, Any], separator: str = ".") -> dict[str, Any]:
    """{"a": {"b": 1}} → {"a.b": 1}"""
    flat: dict[str, Any] = {}
    for key, value in tree.items():
        if isinstance(value, Mapping):
            flat |= {f"{key}{separator}{inner}": leaf for inner, leaf in flatten(value, separator).items()}
        else:
            flat[str(key)] = value
    return flat


def _check_keys(tree: Any, source: str) -> None:
    known = list(flatten(dataclasses.asdict(Settings())))
    for key in flatten(tree):
        if key not in known:
            inside = [name for name in known if name.startswith(key + ".")]
            require(not inside, f"{source}: {key} is a section, which holds settings such as {''.join(inside[:1])}")
            near = [name for name in known if name.endswith("." + key)] or difflib.get_close_matches(key.lower(), known)
            raise Bip3dError(f"{source}: there is no setting {key}" + (f"; did you mean {near[0]}?" if near else ""))


@contextmanager
def blaming(source: str) -> Iterator[None]:
    """Turn the errors of YAML and OmegaConf into one that names `source`."""
    try:
        yield
    except OmegaConfBaseException as error:
        key = f"{error.full_key}: " if error.full_key else ""
        raise Bip3dError(f"{source}: {key}{str(error).splitlines()[0]}") from error
    except (OSError, TypeError, ValueError, yaml.YAMLError) as error:
        raise Bip3dError(f"cannot read {source}: {error}") from error
