"""Concurrent byte ranges of one file, with a short cut for S3.

botocore spends over a millisecond of CPU on each request, a third of what decoding its frame takes. So we have it
sign one URL for all ranges, and fetch them by plain HTTP.
"""

from collections import Counter
from collections.abc import Sequence
from typing import Any
from urllib.request import getproxies

import aiohttp
import fsspec

_TIMEOUT = aiohttp.ClientTimeout(sock_connect=5, sock_read=15)
_MAX_REFUSALS = 3  # in a row, as from a bucket that needs more headers, or a certificate that only botocore knows
_refusals: Counter[str] = Counter()


def fetch_ranges(fs: Any, path: str, starts: Sequence[int], ends: Sequence[int]) -> list[bytes | Exception]:
    """Return each range's bytes, or the filesystem's error for it."""
    found: dict[int, bytes | Exception] = {}
    bucket, refused = path.partition("/")[0], False
    if "s3a" in fs.protocol and _refusals[bucket] < _MAX_REFUSALS and not getproxies().keys() & {"http", "https"}:
        web = fsspec.filesystem("http", encoded=True, client_kwargs={"timeout": _TIMEOUT})
        contents = web.cat_ranges([fs.sign(path, expiration=600)] * len(starts), starts, ends)
        # These errors are dropped, since they quote the signature. The filesystem's own try will explain.
        found = {number: content for number, content in enumerate(contents) if isinstance(content, bytes)}
        refused = not found
    if rest := [number for number in range(len(starts)) if number not in found]:
        contents = fs.cat_ranges([path] * len(rest), [starts[n] for n in rest], [ends[n] for n in rest])
        found |= zip(rest, contents, strict=True)
        _refusals[bucket] += refused and isinstance(contents[0], bytes)  # If both ways fail, it is an outage.
    else:
        _refusals[bucket] = 0
    return [found[number] for number in range(len(starts))]
