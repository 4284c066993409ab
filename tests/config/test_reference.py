"""The manual against the code: docs/settings.md against the schema, and the paths that pages name."""

import dataclasses
import json
import math
import re

import pytest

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


@pytest.mark.parametrize(
    "name", ["brt", "cluster", "fine-tuning", "grounding", "model", "seeds", "student", "studies", "training"]
)
def test_a_page_says_that_files_outside_the_wheel_need_a_clone_and_those_files_exist(name):
    page = " ".join((REPOSITORY / f"docs/{name}.md").read_text().split())
    assert "clone of the repository" in page
    paths = re.findall(r"(?<![\w/.])(?:bip3d|cluster|jobs|kernels)/[\w/]+\.(?:py|yaml)", page)
    assert [path for path in paths if not (REPOSITORY / path).is_file()] == []
