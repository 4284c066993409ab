"""Fetching samples by byte range: concurrently, through the cache, and checked against their checksums."""

from collections.abc import Sequence
from typing import Any

from data_shards import storage
from data_shards.cache import Cache
from data_shards.errors import DataError
from data_shards.layout import Members, Span, unpack
from data_shards.ranges import fetch_ranges


def read_spans(url: str, spans: Sequence[Span], cache: Cache | None = None) -> list[Members]:
    found: dict[Span, Members] = {}
    keys = {span: f"{url.rpartition('@')[2]} {span.offset} {span.length} {span.crc32}" for span in spans}
    if cache is not None:
        with cache.tolerated():
            kept = cache.get(list(keys.values()))
            found = {span: members for span, key in keys.items() if (members := unpack(kept.get(key, b""), span))}

    fetched: dict[str, bytes] = {}
    wrong: set[Span] = set()

    def fetch(fs: Any, path: str) -> None:
        wanted = [span for span in keys if span not in found]
        starts, ends = [span.offset for span in wanted], [span.offset + span.length for span in wanted]
        failure: Exception | None = None
        for span, content in zip(wanted, fetch_ranges(fs, path, starts, ends), strict=True):
            if isinstance(content, Exception) or len(content) != span.length:
                failure = content if isinstance(content, Exception) else OSError(f"a response has {len(content)} bytes")
                if (size := fs.size(path)) < span.offset + span.length:
                    raise DataError(f"{url} is cut short: it ends at byte {size}")
            elif members := unpack(content, span):
                found[span], fetched[keys[span]] = members, content
            elif span in wrong:  # Once may be the network; twice is the file.
                raise DataError(f"{url} is damaged: the sample at byte {span.offset} fails its checksum")
            else:
                wrong.add(span)
                failure = OSError(f"the sample at byte {span.offset} fails its checksum")
        if failure is not None:
            raise failure

    if len(found) < len(keys):
        storage.retried(url, fetch)
        if cache is not None:
            with cache.tolerated():
                cache.put(fetched)
    return [found[span] for span in spans]
