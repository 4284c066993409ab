"""The shard format. docs/formats.md describes it."""

import json
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from data_shards.io.images import decode_color, decode_depth, encode_color, encode_depth
from data_shards.scan import Frame, Region

FORMAT, VERSION = "bip3d-shards", 2
# Only model-labelled sets need version 2, because a reader of version 1 would take their labels for people's.
PLAIN_VERSION = 1
MANIFEST, INDEX, DROPPED, UNFINISHED = "manifest.json", "index.json", "dropped.json", "unfinished.json"
SPLITS = ("train", "val", "test")  # the folders that a dataset's splits are written to
SOURCE = "source.json"  # where a finished set came from, and a digest of that source
# The members of a sample.
COLOR, DEPTH, CAMERA, RECORD, DESCRIPTIONS = "jpg", "depth.png", "json", "scan.json", "descriptions.json"

_BLOCK = 512  # bytes; a tar member is one block of header, and its content in whole blocks

Members = dict[str, bytes]


class Span(NamedTuple):
    """Where one sample lies in its tar."""

    offset: int
    length: int
    crc32: int  # of each member's extension and content, in the order of the extensions


@dataclass
class IndexEntry:
    id: str
    shard: int
    record: Span  # of the scan's own sample, which holds its objects and its frames' spans
    frames: int
    boxes: int
    descriptions: dict[str, int]  # in each set


def checksum(members: Members) -> int:
    value = 0
    for name in sorted(members):
        value = zlib.crc32(members[name], zlib.crc32(name.encode(), value))
    return value


def manifest_checksum(manifest: dict[str, Any]) -> int:
    return zlib.crc32(to_json({key: value for key, value in manifest.items() if key != "crc32"}))


def unpack(content: bytes, span: Span) -> Members | None:
    """Split the bytes of one span into its members, by extension. None if they are not what was written."""
    members, at = {}, 0
    try:
        while at < len(content):  # tarfile is slower, and its checks only repeat what the CRC covers.
            name, size = content[at : at + 100].rstrip(b"\0").decode(), int(content[at + 124 : at + 135], 8)
            members[name.partition(".")[2]] = content[at + _BLOCK : at + _BLOCK + size]
            at += _BLOCK + abs(size) + -size % _BLOCK
    except ValueError:
        return None
    return members if members and checksum(members) == span.crc32 else None


def to_json(value: object) -> bytes:
    return json.dumps(value, separators=(",", ":"), allow_nan=False, default=lambda array: array.tolist()).encode()


def encode_frame(frame: Frame) -> Members:
    depth = {} if frame.depth is None else {DEPTH: encode_depth(frame.depth)}
    return {COLOR: encode_color(frame.color), CAMERA: encode_camera(frame), **depth}


def encode_camera(frame: Frame) -> bytes:
    return to_json({name: value for name, value in vars(frame).items() if name not in ("color", "depth")})


def decode_frame(members: Members, name: str) -> Frame:
    camera = json.loads(members[CAMERA])
    return Frame(
        color=decode_color(members[COLOR], name),
        intrinsics=np.array(camera["intrinsics"]),
        camera_to_world=np.array(camera["camera_to_world"]),
        depth=decode_depth(members[DEPTH], name) if DEPTH in members else None,
        depth_intrinsics=np.array(camera["depth_intrinsics"]),
        depth_scale=camera["depth_scale"],
        visible=camera["visible"],
    )


def encode_regions(regions: Sequence[Region]) -> list[dict[str, Any]]:
    """Store frames as half-open ranges, which keeps a long walk's record short. A single room is an empty list."""

    def ranges(frames: list[int]) -> list[list[int]]:
        runs = np.split(frames, np.flatnonzero(np.diff(frames) != 1) + 1)
        return [[int(run[0]), int(run[-1]) + 1] for run in runs]

    if len(regions) == 1 and np.array_equal(regions[0].move, np.eye(4)):
        return []
    return [{"frames": ranges(region.frames), "move": region.move} for region in regions]


def decode_regions(records: Sequence[dict[str, Any]], frames: int) -> list[Region]:
    return [
        Region([number for ends in record["frames"] for number in range(*ends)], np.array(record["move"]))
        for record in records
    ] or [Region(list(range(frames)), np.eye(4))]
