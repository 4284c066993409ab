"""Merging a preset, a YAML file and `key=value` words into checked settings."""

import dataclasses
import difflib
import io
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import yaml
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from bip3d.errors import Bip3dError
from bip3d.fields import require
from bip3d.redaction import without_credentials
from bip3d.training.settings import DEFAULT_PRESET, PRESETS, Settings
from data_shards import storage

CONFIG = "config.yaml"  # in a run's folder


def load_settings(config: Path | str | None = None, overrides: Sequence[str] = ()) -> Settings:
    """Later sources win: the preset, then the file, then the overrides."""
    layers: list[tuple[str, Any]] = []
    if config is not None:
        with _blaming(str(config)):
            text = storage.read_file(str(config)).decode("utf-8-sig")
            layers.append((str(config), OmegaConf.load(io.StringIO(text))))
    for word in overrides:
        require("=" in word, f"{word!r} is not a setting: write key=value")
        with _blaming(word):
            layers.append((word, OmegaConf.from_dotlist([word])))

    preset = DEFAULT_PRESET
    for source, layer in layers:
        require(isinstance(layer, DictConfig) and len(layer) > 0, f"{source} should hold settings as `key: value`")
        with _blaming(source):
            _check_keys(OmegaConf.to_container(layer), source)
            preset = str(layer.get("preset", preset))
    require(preset in PRESETS, f"preset must be one of {', '.join(PRESETS)}, not {preset}")

    merged = OmegaConf.structured(PRESETS[preset]())
    for source, layer in layers:
        with _blaming(source):
            given = flatten(OmegaConf.to_container(layer))  # type: ignore[arg-type]
            require(
                None in (given.get("train.steps"), given.get("train.samples")),
                f"{source} gives both train.steps and train.samples",
            )
            if "train.steps" in given:
                merged.train.samples = None
            merged = OmegaConf.merge(merged, layer)
    with _blaming(str(config or "the settings")):
        settings = OmegaConf.to_object(merged)
    assert isinstance(settings, Settings)
    settings.check()
    if (train := settings.train).samples is not None:
        train.steps, train.samples = -(-train.samples // train.batch_size), None
    return settings


def resumed_settings(run: str, overrides: Sequence[str]) -> Settings:
    """Return a run's own settings with `overrides`, set to go on in its folder."""
    settings = load_settings(f"{run.rstrip('/')}/{CONFIG}", overrides)
    require(settings.output is None, "--resume goes on in the run's own folder, so output cannot be set")
    settings.output, settings.train.resume = run, True
    return settings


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
def _blaming(source: str) -> Iterator[None]:
    try:
        yield
    except OmegaConfBaseException as error:
        key = f"{error.full_key}: " if error.full_key else ""
        raise Bip3dError(f"{source}: {key}{str(error).splitlines()[0]}") from error
    except (OSError, TypeError, ValueError, yaml.YAMLError) as error:
        raise Bip3dError(f"cannot read {source}: {error}") from error
