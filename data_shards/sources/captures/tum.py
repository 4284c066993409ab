"""The TUM RGB-D layout: images named or listed by time, and `groundtruth.txt`."""

import re

import numpy as np

from data_shards.scan import pinhole
from data_shards.sources.archives import Place
from data_shards.sources.captures.records import Capture, FrameRecord, check_count, file_in, images_in, read_rows
from data_shards.sources.parsing import parsing
from data_shards.sources.trajectories import if_tracked, poses_at, rigid_poses

_DEPTH_SCALE = 5000
_SAME_FRAME = 0.02  # seconds between a colour image and its depth
# The benchmark's three Kinects, which the trajectory's header names.
_CAMERAS = {b"1": (517.3, 516.5, 318.6, 255.3), b"2": (520.9, 521.0, 325.1, 249.7), b"3": (535.4, 539.2, 320.1, 247.6)}


def read(path: Place) -> Capture:
    with parsing(path), path.open("rb") as file:
        named = re.search(rb"rgbd_dataset_freiburg([123])", file.read(1000))
        if not (rows := read_rows(path)):
            raise ValueError("it has no poses")
        for row in (row for row in rows if len(row) != 8):
            line = " ".join(row)[:80]
            raise ValueError(
                f"each line should have eight numbers (time, x, y, z, qx, qy, qz, qw), but one is {line!r}"
            )
        table = np.array(rows, float)
        table = table[table[:, 0].argsort()]
        poses = rigid_poses(table[:, 1:4], table[:, 4:])
    intrinsics, times = named and pinhole(*_CAMERAS[named[1]]), table[:, 0].copy()
    depths = _timed(path.parent, "depth") if (path.parent / "depth").is_dir() else []
    depth_times, records = np.array([time for time, _ in depths]), []
    colors = _timed(path.parent, "rgb")
    for (time, color), pose in zip(colors, poses_at(np.array([at for at, _ in colors]), times, poses), strict=True):
        after = int(depth_times.searchsorted(time))
        gap, depth = min(
            ((abs(at - time), file) for at, file in depths[max(after - 1, 0) : after + 1]), default=(1, None)
        )
        depth = depth if gap <= _SAME_FRAME else None
        records.append(FrameRecord(color, depth, if_tracked(pose), intrinsics, size=(640, 480)))
    lacking = sum(record.depth is None for record in records)
    note = f"{lacking} of {len(records)} images have no depth map within {_SAME_FRAME} s"
    return Capture(records, _DEPTH_SCALE, notes=[note] if depths and lacking else [])


def _timed(folder: Place, kind: str) -> list[tuple[float, Place]]:
    """Return the (time, path) of each "rgb" or "depth" image, from its list if there is one, or else by its name."""
    if (listing := folder / f"{kind}.txt").is_file():
        check_count(len(rows := read_rows(listing)), listing)
        with parsing(listing):
            if not rows and kind == "rgb":
                raise ValueError("it lists no images")
            return sorted((float(time), file_in(folder, " ".join(name))) for time, *name in rows)
    with parsing(f"{folder / kind}, whose files should be named by their time in seconds,"):
        return sorted((float(path.stem), path) for path in images_in(folder / kind))
