"""Checks of the shards, the place for runs, and MLflow."""

import os
import secrets
import time
from contextlib import suppress
from pathlib import Path

from bip3d.doctor.findings import FAILED, Finding, size
from data_shards.errors import DataError

REACH = "Give this node the mount, or the credentials (AWS_* or a role) and a route to the store."
_PROBE_BYTES = 8 << 20


def existing_folder(path: str) -> Path:
    """Return the folder in which a run at `path` would be created, so that checking it creates none."""
    return next(place for place in (Path(path), *Path(path).parents) if place.exists())


def data(urls: list[str]) -> str:
    from data_shards.io import storage
    from data_shards.shards.dataset import ShardDataset

    storage.PAUSES = ()  # Training waits out an outage, but a check reports it.
    shards = ShardDataset(urls)
    shards.scan(0).read([0])
    return f"{shards.name}: {len(shards)} scans, and a frame reads"


def output(url: str, marker: str | None) -> Finding:
    """Write, read and remove a file. `marker` is a file of the driver's, which a shared folder shows on every node."""
    from data_shards.io import storage

    storage.PAUSES = ()
    if marker is not None and not Path(marker).exists():
        remedy = "Workers write the checkpoints. Set `output` or BIP3D_RUNS to a URL, or a folder that all nodes mount."
        return Finding(f"{url} is not the folder that the driver sees", FAILED, remedy)
    if "://" in url:
        storage.make_folder(url)
    probe = f"{url if '://' in url else existing_folder(url)}/probe-{secrets.token_hex(8)}"
    content, start = os.urandom(_PROBE_BYTES), time.perf_counter()
    storage.write_file(probe, content)
    speed = _PROBE_BYTES / (time.perf_counter() - start)
    try:
        if storage.read_file(probe) != content:
            raise DataError(f"{url} returns other bytes than were written")
    except DataError:
        with suppress(DataError):
            storage.remove(probe)
        raise
    storage.remove(probe)
    return Finding(f"{url} can be written ({size(speed)}/s), read and pruned")


def tracking(uri: str | None) -> str:
    if not uri or (uri.startswith("sqlite:") and not Path(uri.removeprefix("sqlite:///").partition("?")[0]).exists()):
        return "no server is set, so a run will keep its curves in an SQLite file"
    os.environ |= {"MLFLOW_HTTP_REQUEST_MAX_RETRIES": "0", "MLFLOW_HTTP_REQUEST_TIMEOUT": "10"}
    from bip3d.training.tracking import connected

    with connected(uri) as client:
        client.search_experiments(max_results=1)
    return f"{uri} answers"
