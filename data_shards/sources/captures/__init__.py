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
    """`path` is the file that describes a capture, or the folder of an Open3D recording."""
    return open3d.read(path) if path.is_dir() else DESCRIPTION_FILES[path.name.casefold()](path)


def read_scan(scan_id: str, place: Path, capture: Capture, options: Options) -> Scan:
    shots, scale = [shot for shot in capture.shots if shot.pose is not None], options.depth_scale or capture.depth_scale
    if options.intrinsics is not None:
        shots = [replace(shot, intrinsics=camera_matrix(options.intrinsics), size=None) for shot in shots]
    if not shots:
        absent = f"; {len(capture.dropped)} more are listed, such as the absent {next(iter(capture.dropped), '')}"
        raise DataError(f"{place} has no frame with a pose, of {len(capture.shots)}{absent * bool(capture.dropped)}")
    for shot in shots:
        if shot.intrinsics is None:
            raise DataError(f"{place} has no intrinsics for {shot.color.name}: give `intrinsics=`")
        if shot.depth is not None and scale is None:
            raise DataError(
                f'{place} has depth but no "depth_scale", its units in a metre: add it, or give `depth_scale=`'
            )
    readers, poses = (partial(shot.read, scale or 1.0) for shot in shots), np.array([shot.pose for shot in shots])
    frames = LazyFrames(readers, poses, has_depth=any(shot.depth is not None for shot in shots))
    scan = Scan(scan_id, frames, capture.boxes, capture.labels or [], descriptions={"vg": capture.descriptions})
    scan.notes, scan.label_problems = capture.notes, capture.label_problems
    scan.dropped = capture.dropped | {shot.color.name: "no pose" for shot in capture.shots if shot.pose is None}
    # What the caller says takes the place of what the file says.
    aligned = capture.aligned and options.up is None and options.camera_height is None
    names = [shot.color.name for shot in shots]
    return level_scan(scan, str(place), options, World.ALIGNED if aligned else World.ANY, names)
