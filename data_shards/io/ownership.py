"""One writer for a folder at a time, on disk or in an object store.

A process claims a folder by creating a numbered file exclusively, and the highest number owns the folder. The owner
rewrites its file as a heartbeat. When the owner is dead, the next process takes over by creating the next number.
"""

import json
import os
import secrets
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from data_shards.errors import DataError, DiskFullError, OwnershipError
from data_shards.io import storage

HEARTBEAT, SILENCE = 3.0, 30.0  # seconds between heartbeats, and of silence after which an owner counts as dead


class Claim:
    def __init__(self, folder: str, number: int) -> None:
        self.folder, self.number, self.url = folder, number, _claim_url(folder, number)
        self._record = {"host": socket.gethostname(), "pid": os.getpid(), "token": secrets.token_hex(8)}
        self._record |= {"machine": _machine(), "started": _start_of(os.getpid())}

    def content(self) -> bytes:
        return json.dumps(self._record | {"time": time.time()}).encode()

    def confirm(self) -> None:
        """Raise if another process has taken over, as it may after this one was paused or cut off for long."""
        if _numbers(self.folder)[-1:] != [self.number] or _read(self.url).get("token") != self._record["token"]:
            raise OwnershipError(f"another process has taken over {self.folder}, so this one writes nothing more")


@contextmanager
def owning(folder: str) -> Iterator[Claim]:
    """Create the folder if needed, and own it within the block. Raise if a living process owns it."""
    is_new = "://" not in folder and not Path(folder).exists()
    storage.listing(folder)  # This names the cause if `folder` is a file.
    storage.make_folder(folder)
    earlier = _numbers(folder)
    if earlier:
        _require_dead(folder, _claim_url(folder, earlier[-1]))
    claim, done = Claim(folder, max(earlier, default=0) + 1), threading.Event()
    try:
        created = storage.create_file(claim.url, claim.content())
    except DiskFullError:
        with suppress(DataError):
            storage.remove(claim.url)  # A full disk leaves it empty.
        raise
    if not created:
        raise OwnershipError(f"{folder} is in use: another process has just started on it")
    claim.confirm()  # Some stores ignore the exclusive flag.

    def beat() -> None:
        while not done.wait(HEARTBEAT):
            with suppress(DataError):  # The owner's own next write will meet the same failure, and report it.
                claim.confirm()
                storage.write_file(claim.url, claim.content())

    heart = threading.Thread(target=beat, daemon=True)
    heart.start()
    try:
        for number in earlier:
            storage.remove(_claim_url(folder, number))
        yield claim
    finally:
        done.set()
        heart.join()
        with suppress(DataError, OSError):
            claim.confirm()
            storage.remove(claim.url)
            if is_new:
                Path(folder).rmdir()  # It stays unless it is empty.


def require_unowned(folder: str) -> None:
    """Refuse as `owning` would, but write nothing."""
    if numbers := _numbers(folder):
        _require_dead(folder, _claim_url(folder, numbers[-1]))


def _require_dead(folder: str, url: str) -> None:
    """Raise if the claim's owner lives. On another machine, whose clock may differ, we wait for a heartbeat."""
    first = _read(url)
    if first.get("machine") == _machine():
        alive = _start_of(first["pid"]) == first["started"]
    else:
        deadline, alive = time.monotonic() + SILENCE, False
        while not alive and time.monotonic() < deadline and url.rpartition("/")[2] in storage.listing(folder, True):
            time.sleep(HEARTBEAT / 3)
            alive = _read(url) not in (first, {})
    if alive:
        owner = f"process {first.get('pid', '?')} on {first.get('host', 'another machine')}"
        raise OwnershipError(f"{folder} is in use by {owner}: stop that one first, or choose another folder")


def _claim_url(folder: str, number: int) -> str:
    return f"{folder}/{number}{storage.CLAIM}"


def _numbers(folder: str) -> list[int]:
    stems = (name.removesuffix(storage.CLAIM) for name in storage.listing(folder, True) if name.endswith(storage.CLAIM))
    return sorted(int(stem) for stem in stems if stem.isdecimal())


def _read(url: str) -> dict[str, Any]:
    """Return a claim's content, or nothing if it is gone or is still being written."""

    def read(fs: Any, path: str) -> dict[str, Any]:
        try:
            return dict(json.loads(fs.cat_file(path)))
        except (FileNotFoundError, PermissionError, TypeError, ValueError):
            return {}

    return storage.retried(url, read)


def _machine() -> str:
    """Identify this boot and this container. Process ids can be compared only within both."""
    return f"{Path('/proc/sys/kernel/random/boot_id').read_text().strip()} {Path('/proc/self/ns/pid').readlink()}"


def _start_of(pid: int) -> str | None:
    """Return when a living process started, which tells it from a later one with the same id."""
    try:
        state, *fields = Path(f"/proc/{int(pid)}/stat").read_text().rpartition(")")[2].split()
    except OSError:
        return None
    return None if state == "Z" else fields[18]
