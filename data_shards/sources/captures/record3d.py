"""Record3D's `.r3d` archives, and its export of EXR and JPEG files."""

from collections.abc import Callable
from functools import partial

import numpy as np

from data_shards.errors import DataError
from data_shards.geometry.cameras import OPENGL_AXES
from data_shards.sources.archives import Place
from data_shards.sources.captures.records import (
    Capture,
    FrameRecord,
    Packed,
    check_count,
    from_arkit,
    read_json,
    stated_size,
    thinned,
)
from data_shards.sources.parsing import check_pixels, parsing, read_bytes
from data_shards.sources.trajectories import if_tracked, rigid_poses

_DEPTH_SIZES = ((192, 256), (480, 640))  # LiDAR's and FaceID's, upright; early files do not state theirs
_NO_TRACKING = "records no motion, as the FaceID camera never does: record with the LiDAR camera"


def read(path: Place) -> Capture:
    content, folder, exported = read_json(path), path.parent, path.suffix == ".json"
    with parsing(path):
        size, table = stated_size(content["w"], content["h"]), np.array(content["poses"], float).reshape(-1, 7)
        check_count(len(table), path)
        poses = rigid_poses(table[:, 4:], table[:, :4])
        shared = from_arkit(np.array(content["K"], float).reshape(3, 3).T)  # column-major
        cameras = list(map(from_arkit, content.get("perFrameIntrinsicCoeffs") or [])) or [shared] * len(poses)
        times = np.array(content.get("frameTimestamps") or np.arange(len(poses)) / float(content.get("fps") or 60))
        if not len(poses) == len(cameras) == len(times):
            raise ValueError(f"it has {len(poses)} poses, {len(cameras)} intrinsics and {len(times)} times")
        assert size is not None
        sizes = [stated] if (stated := stated_size(content.get("dw"), content.get("dh"))) else []
        sizes = sizes or [known if size[0] < size[1] else known[::-1] for known in _DEPTH_SIZES]
        check_pixels(sizes[-1][0] * sizes[-1][1], path)
    if len(poses) > 1 and (poses == poses[0]).all():
        raise DataError(f"{path} {_NO_TRACKING}")

    capture, kept = Capture([], 1.0), []
    # Early files start at the identity, however the phone was held.
    capture.up = None if len(poses) and np.allclose(poses[0], np.eye(4), atol=1e-4) else "y"
    for number, (pose, camera) in enumerate(zip(poses @ OPENGL_AXES, cameras, strict=True)):
        color = folder / f"{'rgb' if exported else 'rgbd'}/{number}.jpg"
        if not color.is_file():
            capture.dropped[color.name] = "its image is absent"
            continue
        if exported:
            depth, confidence = _packed(folder / f"depth/{number}.exr", _read_exr), None
        else:
            depth = _packed(folder / f"rgbd/{number}.depth", partial(_read_lzfse, kind="<f4", sizes=sizes))
            confidence = _packed(folder / f"rgbd/{number}.conf", partial(_read_lzfse, kind="u1", sizes=sizes))
        capture.frames.append(FrameRecord(color, depth, if_tracked(pose), camera, size=size, confidence=confidence))
        kept.append(number)
    capture.frames = thinned(capture.frames, times[kept])
    return capture


def _packed(path: Place, read: Callable[[Place], np.ndarray]) -> Packed | None:
    return Packed(path, path.name, partial(read, path)) if path.is_file() else None


def _read_lzfse(path: Place, kind: str, sizes: list[tuple[int, int]]) -> np.ndarray:
    """`sizes` are the widths and heights that it may have, the largest last."""
    import imagecodecs

    shapes = {np.dtype(kind).itemsize * width * height: (height, width) for width, height in sizes}
    with parsing(path):
        content = imagecodecs.lzfse_decode(read_bytes(path), out=max(shapes) + 1)  # It stops at that length.
        if len(content) not in shapes:
            raise ValueError("it does not hold {}×{} pixels".format(*sizes[0]))
        return np.frombuffer(content, kind).reshape(shapes[len(content)])


def _read_exr(path: Place) -> np.ndarray:
    import imagecodecs

    with parsing(path):
        facts = imagecodecs.exr_info(content := read_bytes(path))
        check_pixels(int(np.prod(facts["shape"][:2])), path)
        depth = imagecodecs.exr_decode(content)
        return (depth if depth.ndim == 2 else depth[..., 0]).astype(np.float32)
