"""A study's YAML file, expanded into the settings of each of its runs."""

import dataclasses
import itertools
import posixpath
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from omegaconf import OmegaConf

from bip3d.config.loading import Layer, blaming, departures, flatten, merge_settings, tree_layer, word_layer, yaml_layer
from bip3d.config.schema import Settings
from bip3d.errors import require
from bip3d.fields import check_fields, setting
from bip3d.places import runs_folder

MAX_RUNS = 1000
_KEYS = ("recipe", "settings", "seeds", "variants", "rooms")
_OWN = ("seed", "output", "train.resume", "mlflow.parent", "mlflow.variant")  # The study sets these for each run.


@dataclass
class _Options:
    """The overrides that apply to the study itself, rather than to its runs."""

    rooms: bool = False
    seeds: list[int] = setting([0], low=0, high=2**32 - 1)
    parallel: int | None = setting(None, low=1)
    output: str | None = None


@dataclass
class Study:
    output: str
    parallel: int | None  # at most this many runs at once
    runs: dict[str, Settings] = field(default_factory=dict)  # by folder name, ordered by seed

    def outline(self) -> str:
        flat = {name: flatten(dataclasses.asdict(settings)) for name, settings in self.runs.items()}
        first = next(iter(flat.values()))
        given = {"preset", "task"}.union(*map(departures, self.runs.values())) - {*_OWN}  # A preset implies dozens.
        keys = [key for key in first if key in given and any(run[key] != first[key] for run in flat.values())]
        lines = [f"  {name}: {' '.join(f'{key}={run[key]}' for key in keys)}" for name, run in flat.items()]
        return "\n".join([f"{len(flat)} runs in {self.output}", *lines])


def load_study(url: str, overrides: Sequence[str] = ()) -> Study:
    """Later sources win: the recipe, the study's settings, the overrides, then the variant."""
    content = _mapping(OmegaConf.to_container(yaml_layer(url)[1]), url, _KEYS)
    options, words = _options(content, url, overrides)
    base, where = content, url
    if options.rooms:
        base, where = _mapping(content.get("rooms"), f"{url}: rooms", ("settings", "variants")), f"{url}: rooms"
    name = posixpath.splitext(posixpath.basename(url))[0] + "-rooms" * options.rooms
    study = Study((options.output or f"{runs_folder()}/{name}").rstrip("/"), options.parallel)

    layers = [_layer({"mlflow.experiment": name}, url)]
    if (recipe := base.get("recipe")) is not None:
        require(isinstance(recipe, str), f"{url}: recipe should name a YAML file")
        layers.append(yaml_layer(recipe if "://" in recipe else posixpath.join(posixpath.dirname(url), recipe)))
    layers += [_layer(base.get("settings"), f"{where}: settings"), *words]
    on_rooms = _mapping(base.get("variants"), f"{where}: variants") if options.rooms else {}
    variants = _variants(content.get("variants"), on_rooms, url, len(options.seeds))
    merged = {}
    for variant, own in variants.items():
        for source, layer in (*layers[-1 - len(words) :], *own):
            taken = [key for key in flatten(OmegaConf.to_container(layer)) if key in _OWN]  # type: ignore[arg-type]
            require(
                not taken, f"{source}: a study sets {''.join(taken[:1])} itself" + "; give seeds" * ("seed" in taken)
            )
        merged[variant] = merge_settings(
            [layer for layer in (*layers, *own) if len(layer[1])], f"{url}: variant {variant}"
        )
    stores = {(settings.mlflow.uri, settings.mlflow.experiment) for settings in merged.values()}
    require(len(stores) == 1, f"{url}: all variants must share mlflow.uri and mlflow.experiment")

    replace = dataclasses.replace
    for seed, (variant, settings) in itertools.product(options.seeds, merged.items()):
        shared_rooms = settings.data.rooms or (f"{study.output}/rooms" if settings.data.train is None else None)
        run = f"{variant}-seed{seed}"
        study.runs[run] = replace(
            settings,
            seed=seed,
            output=f"{study.output}/{run}",
            data=replace(settings.data, rooms=shared_rooms),
            train=replace(settings.train, resume=True),
            mlflow=replace(settings.mlflow, variant=variant),
        )
    return study


def _options(content: dict[str, Any], url: str, overrides: Sequence[str]) -> tuple[_Options, list[Layer]]:
    """Take the study's own options out of the overrides."""
    merged, rest = OmegaConf.structured(_Options), []
    with blaming(url):
        merged.seeds = content.get("seeds", [0])
    for source, layer in map(word_layer, overrides):
        if source.partition("=")[0] in vars(_Options()):
            with blaming(source):
                merged = OmegaConf.merge(merged, layer)
        else:
            rest.append((source, layer))
    with blaming(url):
        options = OmegaConf.to_object(merged)
    assert isinstance(options, _Options)
    check_fields(options)
    require(0 < len(options.seeds) == len(set(options.seeds)), f"{url}: seeds should be distinct, and at least one")
    return options, rest


def _variants(given: Any, on_rooms: dict[str, Any], url: str, seeds: int) -> dict[str, list[Layer]]:
    """Expand `variants`: a mapping of names to settings, or a list of mappings whose combinations are the variants."""
    axes = [_mapping(axis, f"{url}: variants") for axis in (given if isinstance(given, list) else [given])]
    require(bool(axes) and all(axes), f"{url} needs variants: names, each with the settings that it changes")
    names = [name for axis in axes for name in axis]
    for name in names:
        plain = re.fullmatch(r"\w[\w.+-]{0,59}", name) is not None
        require(plain, f"{url}: the variant {name!r} names a folder, so use letters, digits and _ . + - only")
    for name in on_rooms:
        require(name in names, f"{url}: rooms has a variant {name}, which the study lacks")
    combinations = list(itertools.islice(itertools.product(*axes), MAX_RUNS + 1))
    require(len(combinations) * seeds <= MAX_RUNS, f"{url} has more than {MAX_RUNS} runs")
    ((name, count),) = Counter("-".join(names).casefold() for names in combinations).most_common(1)
    require(count == 1, f"{url}: two variants are called {name}")
    return {
        "-".join(names): [
            _layer(on_rooms.get(name, axis[name]), f"{url}: variant {name}")
            for name, axis in zip(names, axes, strict=True)
        ]
        for names in combinations
    }


def _mapping(value: Any, where: str, keys: Sequence[str] = ()) -> dict[str, Any]:
    require(value is None or isinstance(value, dict), f"{where} should hold entries as `key: value`")
    for key in value or ():
        require(not isinstance(key, bool), f"{where}: YAML reads on, off, yes and no as {key}; put the name in quotes")
        require(not keys or key in keys, f"{where} has no place for {key}; its keys are {', '.join(keys)}")
    return {str(key): item for key, item in (value or {}).items()}


def _layer(tree: Any, source: str) -> Layer:
    return tree_layer(_mapping(tree, source), source)
