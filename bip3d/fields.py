"""Dataclass fields that state their allowed values, and the check that names an offending key."""

import dataclasses
import math
from collections.abc import Sequence
from typing import Any

from bip3d.errors import require


def setting[T](
    default: T, low: float = -math.inf, high: float = math.inf, choices: Sequence[Any] = (), length: int | None = None
) -> T:
    """Declare a field. The bounds are inclusive and apply to each item of a list. None is not checked."""
    rules = {"low": low, "high": high, "choices": choices, "length": length}
    if isinstance(default, list):
        return dataclasses.field(default_factory=default.copy, metadata=rules)  # type: ignore[return-value]
    return dataclasses.field(default=default, metadata=rules)


def lower_choices(config: Any) -> None:
    """Let a choice be typed in any letter case."""
    for field in dataclasses.fields(config):
        value = getattr(config, field.name)
        if dataclasses.is_dataclass(value):
            lower_choices(value)
        elif isinstance(value, str) and field.metadata.get("choices"):
            setattr(config, field.name, value.lower())


def check_fields(config: Any, prefix: str = "") -> None:
    """Check every field of a nested dataclass against its declaration."""
    for field in dataclasses.fields(config):
        key, value, rules = prefix + field.name, getattr(config, field.name), field.metadata
        if dataclasses.is_dataclass(value):
            check_fields(value, key + ".")
        elif rules and value is not None:
            items = value if isinstance(value, list) else [value]
            require(rules["length"] in (None, len(items)), f"{key} needs {rules['length']} values, not {value}")
            for item in items:
                if choices := rules["choices"]:
                    require(item in choices, f"{key} must be one of {', '.join(map(str, choices))}, not {item}")
                else:
                    low, high = rules["low"], rules["high"]
                    bounds = f"at least {low}" if high == math.inf else f"between {low} and {high}"
                    require(math.isfinite(item) and low <= item <= high, f"{key} must be {bounds}, not {item}")
