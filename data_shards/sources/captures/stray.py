"""Stray Scanner's folders: a video, depth and confidence maps, and `odometry.csv`."""

import numpy as np

from data_shards.errors import DataError
from data_shards.sources.archives import Place
from data_shards.sources.captures.records import (
    Capture,
    FrameRecord,
    check_count,
    from_arkit,
    if_present,
    read_camera,
    read_rows,
    thinned,
)
from data_shards.sources.captures.video import video_frames
from data_shards.sources.parsing import parsing
from data_shards.sources.trajectories import if_tracked, rigid_poses

_RATE = 60  # frames in a second, for early files that have no times


def read(folder: Place) -> Capture:
    with parsing(path := folder / "odometry.csv"):
        table = _columns(path)
        poses = rigid_poses(
            *(np.column_stack([table[key] for key in keys]) for keys in ("xyz", ("qx", "qy", "qz", "qw")))
        )
        numbers = [int(number) for number in table.get("frame", range(len(poses)))]
        if "fx" in table:
            cameras = list(map(from_arkit, np.column_stack([table[key] for key in ("fx", "fy", "cx", "cy")])))
        else:
            cameras = [from_arkit(read_camera(folder / "camera_matrix.csv"))] * len(poses)
    video = video_frames(folder / "rgb.mp4")
    hidden = max(max(numbers) + 1 - len(video), 0)  # A converted video has lost its first frame, which was hidden.
    if hidden > 1:
        raise DataError(f"{folder / 'rgb.mp4'} has {len(video)} frames, but odometry.csv lists {max(numbers) + 1}")
    records, times = [], table.get("timestamp", np.array(numbers) / _RATE)
    shown = [row for row, number in enumerate(numbers) if number >= hidden]
    for row in shown:
        name = f"{numbers[row]:06d}"
        depth = if_present(folder / f"depth/{name}.png") or if_present(folder / f"depth/{name}.npy")
        records.append(FrameRecord(video[numbers[row] - hidden], depth, if_tracked(poses[row]), cameras[row]))
        records[-1].confidence = if_present(folder / f"confidence/{name}.png")
    return Capture(thinned(records, times[shown]), 1000, up="y")


def _columns(path: Place) -> dict[str, np.ndarray]:
    """Return the columns by name, without the last two of newer files, which are usually empty."""
    header, *rows = read_rows(path, comment="//") or [[]]  # A spreadsheet's "#N/A" must not hide a row.
    names = [name for word in header if not (name := word.strip('"').casefold()).startswith("distortion")]
    check_count(len(rows), path)
    if not rows:
        raise ValueError("it has no poses")
    for row in (row for row in rows if len(row) not in (len(names), len(header))):
        raise ValueError(f"each line should have {len(names)} numbers, but one is {' '.join(row)[:80]!r}")
    return dict(zip(names, np.array([row[: len(names)] for row in rows], float).T, strict=True))
