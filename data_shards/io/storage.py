"""Files on disk or at any fsspec URL, with bounded retries and errors that name the file."""

import errno
import os
import socket
import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from urllib.request import getproxies

import fsspec
from fsspec.implementations.local import LocalFileSystem

from data_shards.errors import DataError, DiskFullError, StorageError

PAUSES: tuple[float, ...] = (0.1, 0.4, 1.5, 4.0)  # seconds before each retry
# Listings hide names with these endings: files that are still being written, and the claims of `ownership`.
DRAFT, CLAIM = ".bip3d-draft", ".bip3d-claim"
_PART, _PARTS_AT_ONCE = 16 << 20, 8  # of a large upload
_STALL_SECONDS = 15  # for which a transfer may make no progress


def _impatient_socket(address: tuple) -> socket.socket:
    """The client's timeout starts only when a request has been sent, so a cut upload would wait 15 minutes for TCP."""
    made = socket.socket(*address[:3])
    if hasattr(socket, "TCP_USER_TIMEOUT"):  # Only Linux has it.
        made.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, 1000 * _STALL_SECONDS)
    return made


_S3 = {
    "signature_version": "s3v4",
    "max_pool_connections": 96,
    "retries": {"mode": "standard", "total_max_attempts": 3},
    "connector_args": {"socket_factory": _impatient_socket},
}


def absolute(url: str) -> str:
    """Return a form that means the same in any working directory."""
    return url.rstrip("/") if "://" in url else str(Path(url).expanduser().resolve())


def locate(url: str) -> tuple[Any, str]:
    """Return the filesystem and the path in it. fsspec keeps one filesystem for each process, so this is fork-safe."""
    if not url.startswith(("s3://", "s3a://")):
        return fsspec.url_to_fs(url)
    chosen = fsspec.config.conf.get("s3", {}).get("config_kwargs", {})
    fs, path = fsspec.url_to_fs(url, use_listings_cache=False, config_kwargs=_S3 | chosen)
    fs.retries = 1  # s3fs retries at two levels, which would multiply with botocore's and ours.
    return fs, path


@contextmanager
def naming(url: str, verb: str = "read") -> Iterator[None]:
    """Turn whatever a filesystem raises into an error that names `url`."""
    try:
        yield
    except DataError:
        raise
    except FileNotFoundError as error:
        raise DataError(f"{url} is missing") from error
    except (PermissionError, IsADirectoryError, NotADirectoryError, FileExistsError, ImportError, ValueError) as error:
        raise DataError(f"cannot {verb} {url}: {error}") from error
    except Exception as error:  # Each filesystem has errors of its own.
        if (code := getattr(error, "errno", None)) in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise DiskFullError(f"cannot {verb} {url}: the disk is full ({os.strerror(code)})") from error
        if code == errno.EROFS:
            raise DataError(f"cannot {verb} {url}: {os.strerror(code)}") from error
        raise StorageError(f"cannot {verb} {url}: {error or repr(error)}") from error


def retried[T](url: str, action: Callable[[Any, str], T], verb: str = "read") -> T:
    """Call `action(filesystem, path)`. If the store fails, retry after each of `PAUSES`."""
    for pause in (*PAUSES, None):
        try:
            with naming(url, verb):
                return action(*locate(url))
        except StorageError as error:
            if pause is None:
                raise StorageError(f"{error}" + f" (tried {len(PAUSES) + 1} times)" * bool(PAUSES)) from error
            time.sleep(pause)
    raise AssertionError


def read_file(url: str) -> bytes:
    return retried(url, lambda fs, path: fs.cat_file(path))


class _Parts:
    """A buffer whose slices are bytes, as botocore needs them. Only the parts that are on their way are copies."""

    def __init__(self, content: memoryview) -> None:
        self._content = content

    def __len__(self) -> int:
        return len(self._content)

    def __getitem__(self, part: slice) -> bytes:
        return bytes(self._content[part])


def write_file(url: str, content: bytes | memoryview) -> None:
    """Write a file atomically: it appears whole or not at all."""

    def write(fs: Any, path: str) -> None:
        if "s3a" in fs.protocol and (view := memoryview(content)).nbytes >= 2 * _PART:  # s3fs splits no less.
            fs.pipe_file(path, _Parts(view.cast("B")), chunksize=_PART, max_concurrency=_PARTS_AT_ONCE)
            return
        if not isinstance(fs, LocalFileSystem):  # Object stores publish an upload when it ends.
            fs.pipe_file(path, bytes(content))
            return
        draft = Path(path + DRAFT)
        try:
            with draft.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        except BaseException:
            with suppress(OSError):
                draft.unlink()
            raise

    retried(url, write, "write")


def make_folder(url: str) -> None:
    def make(fs: Any, path: str) -> None:
        if "s3a" not in fs.protocol:
            fs.makedirs(path, exist_ok=True)
            return
        # S3 has no folders. s3fs' makedirs tries to create a bucket that it may not list, which fails for a user
        # with rights to one prefix. So we list that prefix, and create the bucket only if it is really missing.
        bucket, key, _ = fs.split_path(path)
        try:
            fs.call_s3("list_objects_v2", Bucket=bucket, Prefix=f"{key}/", MaxKeys=1)
        except FileNotFoundError:
            with suppress(FileExistsError):  # Another process has just created it.
                fs.mkdir(bucket)

    retried(url, make, "create")


def create_file(url: str, content: bytes) -> bool:
    """Write a small file unless it exists, and return whether it was written. Of several callers, one succeeds."""

    def create(fs: Any, path: str) -> bool:
        try:
            if isinstance(fs, LocalFileSystem):
                with Path(path).open("xb") as file:
                    file.write(content)
            else:
                fs.pipe_file(path, content, mode="create")
        except FileExistsError:
            return False
        except OSError as error:  # s3fs reports S3's refusal of a conditional write as a general error.
            if getattr(error.__cause__, "response", {}).get("Error", {}).get("Code") == "PreconditionFailed":
                return False
            raise
        return True

    return retried(url, create, "write")


def remove(url: str) -> None:
    """Remove a file or a folder, if it is there."""

    def remove_all(fs: Any, path: str) -> None:
        if not isinstance(fs, LocalFileSystem):  # fsspec's `rm` would treat the path as a glob pattern.
            # Only listings are used, since under rights to one prefix S3 refuses to say that a single key is missing.
            entries = _entries(fs, path)
            for entry in entries:
                if entry["type"] == "directory":
                    remove_all(fs, entry["name"])
                else:
                    fs.rm_file(entry["name"])
        elif fs.exists(path):
            fs.rm(path, recursive=True)

    retried(url, remove_all, "remove")


def listing(url: str, hidden: bool = False) -> dict[str, int]:
    """Return the names in a folder, with their sizes. One that does not exist has none."""

    def list_folder(fs: Any, path: str) -> dict[str, int]:
        entries = _entries(fs, path)
        if any(entry["name"] == path and entry["type"] == "file" for entry in entries):
            raise NotADirectoryError("it is a file, not a folder")
        sizes = {entry["name"].rpartition("/")[2]: entry["size"] for entry in entries}
        return {name: size for name, size in sizes.items() if name and (hidden or not name.endswith((DRAFT, CLAIM)))}

    return retried(url, list_folder)


def _entries(fs: Any, path: str) -> list[dict[str, Any]]:
    try:
        return fs.ls(path, detail=True)
    except FileNotFoundError:
        return []


# A bucket may refuse signed URLs for good, if it needs more headers or a private certificate, or only for a moment, if
# it throttles. So they rest while this many refusals fall within the period, and are then tried again.
_MAX_REFUSALS, _REFUSAL_SECONDS = 3, 60
_refusals: defaultdict[str, deque[float]] = defaultdict(lambda: deque(maxlen=_MAX_REFUSALS))  # each bucket's last times


def fetch_ranges(fs: Any, path: str, starts: Sequence[int], ends: Sequence[int]) -> list[bytes | Exception]:
    """Fetch byte ranges of one file concurrently. Return each range's bytes, or the filesystem's error for it.

    botocore spends over a millisecond of CPU on each request, a third of what decoding its frame takes. So on S3 it
    signs one URL for all ranges, which are then fetched by plain HTTP.
    """
    found: dict[int, bytes | Exception] = {}
    refusals, refused = _refusals[path.partition("/")[0]], False
    resting = len(refusals) == _MAX_REFUSALS and time.monotonic() - refusals[0] < _REFUSAL_SECONDS
    if "s3a" in fs.protocol and not resting and not getproxies().keys() & {"http", "https"}:
        from aiohttp import ClientTimeout  # Imported here, since it would slow the start of every command.

        timeout = ClientTimeout(sock_connect=5, sock_read=_STALL_SECONDS)
        web = fsspec.filesystem("http", encoded=True, retries=0, client_kwargs={"timeout": timeout})  # We retry.
        contents = web.cat_ranges([fs.sign(path, expiration=600)] * len(starts), starts, ends)
        # These errors are dropped, since they quote the signature. The fallback below reports the cause.
        found = {number: content for number, content in enumerate(contents) if isinstance(content, bytes)}
        refused = not found
    if rest := [number for number in range(len(starts)) if number not in found]:
        contents = fs.cat_ranges([path] * len(rest), [starts[n] for n in rest], [ends[n] for n in rest])
        found |= zip(rest, contents, strict=True)
        if refused and isinstance(contents[0], bytes):  # If both ways fail, it is an outage.
            refusals.append(time.monotonic())
    return [found[number] for number in range(len(starts))]
