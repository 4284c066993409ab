"""Users' own recordings, in any world frame, as levelled scans."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from data_shards.errors import DataError
from data_shards.geometry.levelling import World, level_scan
from data_shards.options import Options, camera_matrix
from data_shards.scan import LazyFrames, Scan
from data_shards.sources.archives import Place
from data_shards.sources.captures import nerfstudio, polycam, record3d, research, scan_json, stray, tum
from data_shards.sources.captures.records import Capture

type Parser = Callable[[], Capture]  # It reads no pixels.

_READERS: dict[str, Callable[[Place], Capture]] = {
    "scan.json": scan_json.read,
    "transforms.json": nerfstudio.read,
    "groundtruth.txt": tum.read,
}
# An editor or a browser may add a second suffix, which Windows then hides. The first of these names wins.
DESCRIPTION_FILES = {name + added: read for added in ("", ".txt", ".json") for name, read in _READERS.items()}


def recognise(folder: Place, files: Mapping[str, str], folders: Collection[str]) -> Parser | None:
    """Return the parser of the capture that `folder` is. `files` maps lower-case names to their real spelling."""
    for name, read in DESCRIPTION_FILES.items():
        if name in files:
            return partial(read, folder / files[name])
    if "odometry.csv" in files and "camera_matrix.csv" in files:
        return partial(stray.read, folder)
    if "metadata" in files and ("rgbd" in folders or str(folder).lower().endswith(".r3d")):
        return partial(record3d.read, folder / files["metadata"])
    if "metadata.json" in files and "rgb" in folders and any(folder.glob("depth/*.exr")):
        return partial(record3d.read, folder / files["metadata.json"])
    if "keyframes" in folders and any((folder / "keyframes").glob("*cameras")):
        return partial(polycam.read, folder / "keyframes")
    if {"color", "pose", "intrinsic"} <= set(folders):
        return partial(research.read_scannet, folder)
    if "traj.txt" in files and "results" in folders:
        return partial(research.read_replica, folder / files["traj.txt"])
    if "poses.txt" in files and "intrinsic.txt" in files and "rgb" in folders:
        return partial(research.read_embodiedscan_demo, folder / files["poses.txt"])
    if any(name.endswith(".pose.txt") and name.replace(".pose.txt", ".depth.png") in files for name in files):
        return partial(research.read_sequence, folder)
    return None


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
        if record.depth is not None and scale is None and record.depth_scale is None:
            raise DataError(
                f'{place} has depth but no "depth_scale", its units in a metre: add it, or give `depth_scale=`'
            )
    readers = (partial(record.read, options.depth_scale or record.depth_scale or scale or 1.0) for record in records)
    poses = np.array([record.pose for record in records])
    frames = LazyFrames(readers, poses, has_depth=any(record.depth is not None for record in records))
    scan = Scan(scan_id, frames, capture.boxes, capture.labels or [], descriptions={"vg": capture.descriptions})
    scan.notes, scan.label_problems, scan.ros = capture.notes, capture.label_problems, capture.ros
    scan.dropped = capture.dropped | {record.color.name: "no pose" for record in capture.frames if record.pose is None}
    # A given up or camera height overrides the file's "aligned".
    aligned = capture.aligned and options.up is None and options.camera_height is None
    names = [record.color.name for record in records]
    world = World.ALIGNED if aligned else World.Z_UP if capture.likely_z_up else World.ANY
    return level_scan(scan, str(place), replace(options, up=options.up or capture.up), world, names)
