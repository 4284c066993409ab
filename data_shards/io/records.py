"""Reading stored records: the version header of our formats, and parsing large files without garbage collection."""

import gc
import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from data_shards.errors import DataError, NewerFormatError


def parse_versioned(content: bytes, path: str, name: str, version: int) -> dict[str, Any]:
    """Parse a JSON object that must declare the format `name`, at `version` or below."""
    try:
        record = json.loads(content)
    except ValueError as error:
        raise DataError(f"{path} is damaged: {error}") from error
    if not isinstance(record, dict) or record.get("format") != name or not isinstance(record.get("version"), int):
        raise DataError(f"{path} is not a {name} file")
    if record["version"] > version:
        raise NewerFormatError(
            f"{path} has format version {record['version']}; this release reads up to {version}: upgrade it"
        )
    return record


@contextmanager
def gc_paused() -> Iterator[None]:
    """Pause the garbage collector, which would scan millions of small parsed objects again and again."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()
