"""A size-capped cache of fetched samples on a local disk, shared by all processes of a machine."""

import sqlite3
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

_PAGE = 16384  # bytes


@dataclass(frozen=True)
class Cache:
    """The oldest entries are evicted first. Readers verify each entry, so a damaged cache only costs time."""

    folder: str
    max_bytes: int

    def get(self, keys: Sequence[str]) -> dict[str, bytes]:
        found: dict[str, bytes] = {}
        with self._database() as database:
            for key in keys:
                found.update(database.execute("SELECT key, content FROM samples WHERE key = ?", (key,)))
        return found

    def put(self, contents: Mapping[str, bytes]) -> None:
        with self._database() as database:
            database.execute("BEGIN IMMEDIATE")
            for key, content in contents.items():
                room = self.max_bytes - len(content) - 8 * _PAGE  # The tables' own pages grow too.
                while room > 0 and _used_bytes(database) > room:
                    if not database.execute("DELETE FROM samples WHERE id = (SELECT min(id) FROM samples)").rowcount:
                        break
                if _used_bytes(database) <= room:
                    database.execute("INSERT OR REPLACE INTO samples (key, content) VALUES (?, ?)", (key, content))
            database.commit()

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        path = Path(self.folder).expanduser() / "bip3d-cache-1.sqlite"
        path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(path, timeout=10, isolation_level=None)) as database:
            database.executescript(
                f"PRAGMA page_size = {_PAGE}; PRAGMA auto_vacuum = FULL; PRAGMA synchronous = OFF;"
                "CREATE TABLE IF NOT EXISTS samples (id INTEGER PRIMARY KEY, key TEXT UNIQUE, content BLOB)"
            )
            yield database

    @contextmanager
    def tolerated(self) -> Iterator[None]:
        """Turn a failure of the cache into a warning."""
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            warnings.warn(f"the cache in {self.folder} is not usable: {error}", stacklevel=1)


def _used_bytes(database: sqlite3.Connection) -> int:
    pages, free = (database.execute(f"PRAGMA {name}").fetchone()[0] for name in ("page_count", "freelist_count"))
    return (pages - free) * _PAGE
