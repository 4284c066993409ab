"""Polycam's raw export."""

from data_shards.geometry.cameras import OPENGL_AXES
from data_shards.sources.archives import Place
from data_shards.sources.captures.records import (
    Capture,
    FrameRecord,
    from_arkit,
    if_present,
    images_in,
    read_json,
    stated_size,
)
from data_shards.sources.parsing import as_pose, parsing


def read(keyframes: Place) -> Capture:
    """The corrected images are undistorted, and their poses have less drift. Long scans have none."""
    corrected = all(any((keyframes / f"corrected_{kind}").glob("[!.]*")) for kind in ("images", "cameras"))
    prefix, capture = "corrected_" * corrected, Capture([], 1000, up="y")
    for color in images_in(keyframes / f"{prefix}images"):
        if not (path := keyframes / f"{prefix}cameras/{color.stem}.json").is_file():
            capture.dropped[color.name] = "no pose"
            continue
        with parsing(path):
            camera = read_json(path)
            pose = as_pose([[camera[f"t_{row}{column}"] for column in range(4)] for row in range(3)])
            intrinsics = from_arkit([camera[key] for key in ("fx", "fy", "cx", "cy")])
            size = stated_size(camera["width"], camera["height"])
        depth, confidence = (if_present(keyframes / f"{kind}/{color.stem}.png") for kind in ("depth", "confidence"))
        pose = None if pose is None else pose @ OPENGL_AXES
        capture.frames.append(FrameRecord(color, depth, pose, intrinsics, size=size, confidence=confidence))
    return capture
