"""Reading a long bag: `python -m benchmarks.bags [GIGABYTES [STORAGE...]]`. It needs that much temporary disk space."""

import resource
import sys
import tempfile
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import psutil

import bip3d
from benchmarks.bag_files import recording
from benchmarks.report import apart, figure, row, seconds
from data_shards.geometry.views import choose_views
from data_shards.rooms.generate import generate_room
from data_shards.scan import resized_intrinsics

_SIZE, _RATE, _EXACT = (640, 480), 30, cv2.INTER_NEAREST_EXACT


def write_bag(path: Path, storage: str, gigabytes: float) -> int:
    """Record raw colour and depth at 30 Hz, and tf at 90 Hz. The camera holds each view of a room for a second."""
    frames = generate_room("val", 0).frames
    depths = (np.asarray(frame.depth) / frame.depth_scale for frame in frames)
    pairs = zip((frame.color for frame in frames), depths, strict=True)
    images = [[cv2.resize(image, _SIZE, interpolation=_EXACT) for image in pair] for pair in pairs]
    count = round(gigabytes * 1e9 / (5 * _SIZE[0] * _SIZE[1]))
    with recording(path, storage) as bag:
        intrinsics = resized_intrinsics(frames[0].intrinsics, frames[0].color.shape, _SIZE[::-1])
        bag.info("/camera/color/camera_info", "optical", intrinsics, _SIZE[::-1])
        for number in range(count):
            time, view = number / _RATE, number // _RATE % len(frames)
            for offset in (-0.011, 0.001, 0.011):
                bag.tf(time + offset, "map", "optical", frames[view].camera_to_world)
            bag.image("/camera/color/image_raw", time, "optical", images[view][0], "rgb8")
            bag.image("/camera/aligned_depth_to_color/image_raw", time, "optical", images[view][1], "16UC1")
    return count


def read(path: Path) -> tuple[float, int]:
    """Return the seconds to open and check the bag and to decode 48 views, and the memory that this added."""

    def work() -> None:
        scan = bip3d.read_capture(path)
        for view in choose_views(scan.frames, range(len(scan.frames)), 48):
            scan.frames[view]

    before = psutil.Process().memory_info().rss
    return seconds(work), 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before


def copy(path: Path) -> None:
    for part in sorted(path.iterdir()) if path.is_dir() else [path]:
        with part.open("rb", buffering=0) as file:
            while file.read(1 << 20):
                pass


def main() -> None:
    gigabytes = float(next(iter(sys.argv[1:]), 2))
    for storage in sys.argv[2:] or ("bag", "mcap", "sqlite3"):
        with tempfile.TemporaryDirectory() as scratch:
            count = write_bag(path := Path(scratch, "long.bag" if storage == "bag" else "long"), storage, gigabytes)
            (elapsed, added), plain = apart(read, path), seconds(partial(copy, path))
            ours = f"{figure(elapsed)}, {added / 1e6:.0f} MB more memory"
            row(f"{gigabytes:g} GB as {storage}, {count} frames", ours, f"{figure(plain)} to read the bytes")


if __name__ == "__main__":
    main()
