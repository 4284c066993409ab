"""Writing a command's output. Nothing is overwritten, and either all of its files appear or none does."""

import os
import secrets
import shutil
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

from data_shards.errors import DataError
from data_shards.io import storage


def require_free(folder: Path | str, names: Collection[str] | None = None) -> None:
    """Check that `folder` is writable and has none of `names`. Without `names`, it must be empty or absent."""
    url = storage.absolute(str(folder))
    present = storage.listing(url)
    if names is None and present:
        raise DataError(f"{folder} already exists and is not empty")
    for name in present.keys() & set(names or ()):
        raise DataError(f"{folder}/{name} already exists")
    if "://" not in url:
        nearest = next(path for path in (Path(url), *Path(url).parents) if path.exists())
        if not os.access(nearest, os.W_OK):
            raise DataError(f"cannot write {folder}: {nearest} is read-only")


def publish(folder: Path | str, files: Iterable[tuple[str, bytes]]) -> None:
    """Write (name, content) pairs; a name may hold a slash. If a write or the iterator fails, nothing is left."""
    url = storage.absolute(str(folder))
    if "://" in url:
        _upload(url, files)
        return
    created = [path for path in (Path(url), *Path(url).parents) if not path.exists()]
    # The draft lies inside the folder, because the folder may be a mount point and a rename cannot cross one.
    draft = Path(url, f".{secrets.token_hex(4)}{storage.DRAFT}")
    try:
        for name, content in files:
            with storage.naming(f"{folder}/{name}", "write"):
                (draft / name).parent.mkdir(parents=True, exist_ok=True)
                with (draft / name).open("wb") as file:
                    file.write(content)
                    file.flush()
                    os.fsync(file.fileno())  # A network disk may report that it is full only now.
        written = sorted(draft.glob("*"))
        require_free(folder, [path.name for path in written])
        for path in written:
            path.rename(Path(url, path.name))
    finally:
        shutil.rmtree(draft, ignore_errors=True)
        for path in created:
            with suppress(OSError):
                path.rmdir()  # It stays unless it is empty.


def publish_file(path: Path, content: bytes) -> None:
    publish(path.parent, [(path.name, content)])


def _upload(url: str, files: Iterable[tuple[str, bytes]]) -> None:
    storage.make_folder(url)
    present, written = storage.listing(url), []
    try:
        for name, content in files:
            if (top := name.partition("/")[0]) in present:
                raise DataError(f"{url}/{top} already exists")
            written.append(f"{url}/{name}")
            storage.write_file(written[-1], content)
    except BaseException:
        with suppress(DataError):
            for file in written:
                storage.remove(file)
        raise
