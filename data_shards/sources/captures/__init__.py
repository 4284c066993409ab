"""Users' own recordings, in any world frame, as levelled scans."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from data_shards.errors import DataError
from data_shards.geometry.levelling import World, level_scan
from data_shards.options import Options, camera_matrix
from data_shards.scan import LazyFrames, Scan
from data_shards.sources.captures import nerfstudio, open3d, scan_json, tum
from data_shards.sources.captures.records import Capture

_READERS: dict[str, Callable[[Path], Capture]] = {
    "scan.json": scan_json.read,
    "transforms.json": nerfstudio.read,
    "groundtruth.txt": tum.read,
}
# An editor or a browser may add a second suffix, which Windows then hides. The first of these names wins.
DESCRIPTION_FILES = {name + added: read for added in ("", ".txt", ".json") for name, read in _READERS.items()}


def parse_capture(path: Path) -> Capture:
    """Parse the file that describes a capture, or an Open3D recording's folder. No pixels are read."""
    return open3d.read(path) if path.is_dir() else DESCRIPTION_FILES[path.name.casefold()](path)


def read_scan(scan_id: str, place: Path, capture: Capture, options: Options) -> Scan:
    """Apply the options to a parsed capture, and return it checked and levelled."""
    records = [record for record in capture.frames if record.pose is not None]
    scale = options.depth_scale or capture.depth_scale
    if options.intrinsics is not None:
        records = [replace(record, intrinsics=camera_matrix(options.intrinsics), size=None) for record in records]
    if not records:
        absent = f"; {len(capture.dropped)} listed images are absent, such as {next(iter(capture.dropped), '')}"
        count = f"among its {len(capture.frames)} frames"
        raise DataError(f"{place} has no frame with a pose {count}{absent if capture.dropped else ''}")
    for record in records:
        if record.intrinsics is None:
            raise DataError(f"{place} has no intrinsics for {record.color.name}: give `intrinsics=`")
        if record.depth is not None and scale is None:
            raise DataError(
                f'{place} has depth but no "depth_scale", its units in a metre: add it, or give `depth_scale=`'
            )
    readers = (partial(record.read, scale or 1.0) for record in records)
    poses = np.array([record.pose for record in records])
    frames = LazyFrames(readers, poses, has_depth=any(record.depth is not None for record in records))
    scan = Scan(scan_id, frames, capture.boxes, capture.labels or [], descriptions={"vg": capture.descriptions})
    scan.notes, scan.label_problems = capture.notes, capture.label_problems
    scan.dropped = capture.dropped | {record.color.name: "no pose" for record in capture.frames if record.pose is None}
    # A given up or camera height overrides the file's "aligned".
    aligned = capture.aligned and options.up is None and options.camera_height is None
    names = [record.color.name for record in records]
    return level_scan(scan, str(place), options, World.ALIGNED if aligned else World.ANY, names)
