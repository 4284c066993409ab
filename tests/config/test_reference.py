"""docs/settings.md against the schema."""

import dataclasses
import json
import math
import re

from bip3d.config.schema import Settings
from tests.helpers import REPOSITORY


def as_typed(value):
    if isinstance(value, list):
        return f"[{','.join(map(as_typed, value))}]"
    return value if isinstance(value, str) else f"{value:.6g}" if isinstance(value, float) else json.dumps(value)


def limits(rules):
    if not rules:
        return ""
    if rules["choices"]:
        return ", ".join(f"`{choice}`" for choice in rules["choices"])
    low, high = rules["low"], rules["high"]
    bounds = "" if low == -math.inf else f"≥ {low}" if high == math.inf else f"{low} to {high}"
    return ", ".join(filter(None, [rules["length"] and f"{rules['length']} values", bounds]))


def schema_rows(config, prefix=""):
    for field in dataclasses.fields(config):
        if dataclasses.is_dataclass(value := getattr(config, field.name)):
            yield from schema_rows(value, f"{prefix}{field.name}.")
        else:
            yield prefix + field.name, as_typed(value), limits(field.metadata)


def test_every_setting_is_listed_once_with_its_default_its_limits_and_a_sentence():
    page = (REPOSITORY / "docs/settings.md").read_text()
    rows = re.findall(r"^\| `([\w.]+)` \| `([^`]*)` \| ?(.*?) \| .{10,}\. \|$", page, re.MULTILINE)
    assert sorted(rows) == sorted(schema_rows(Settings()))
