"""Checking and levelling a recording. Files, datasets and live cameras all pass through here.

Levelling moves a scan into the world that models expect: z up, the floor at 0, and the room around the origin.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import Enum
from functools import partial

import numpy as np

from data_shards.errors import DataError
from data_shards.geometry import alignment, floor
from data_shards.geometry.consistency import check_geometry, check_images
from data_shards.geometry.surfaces import Surfaces, sample_surfaces
from data_shards.geometry.visibility import geometry_of, moved, with_visibility
from data_shards.io.prefetch import prefetch
from data_shards.options import Options
from data_shards.scan import Frame, LazyFrames, Scan, poses_of, spread

SURVEY_FRAMES = 48  # frames that are read, at most, to check and level a scan
_OUTLIER_REASON = "its depth disagrees with the other frames'"
_Z = np.eye(3)[2]
_LEVEL = np.cos(np.radians(2))  # A z-up world that is tilted by more is rotated, or its floor would slope.
_FLOOR_SLACK = 0.3  # metres between z = 0 and the floor of a world that is said to be aligned
_FARTHEST = 20.0  # metres between such a world's origin and its nearest camera


class World(Enum):
    """What a format says about the world of its poses."""

    ANY = "any"
    Z_UP = "z up"  # It is only shifted, unless the scan shows that it is not level.
    ALIGNED = "aligned"  # z is up, the floor at 0 and the room near the origin; nothing is moved.


@dataclass
class Levelling:
    move: np.ndarray  # (4, 4), rigid: from the poses' world to one with z up, the floor at 0 and the room in the middle
    odd_frames: list[int] = field(default_factory=list)  # positions of the frames whose depth disagrees
    notes: list[str] = field(default_factory=list)  # what had to be guessed


def level_scan(scan: Scan, name: str, options: Options, world: World, frame_names: Sequence[str]) -> Scan:
    """Return the levelled scan, without outlier frames and with each frame's visible boxes. `name` is for errors."""
    numbers, sample = _read_sample(scan.frames)
    found = level_frames(sample, name, options, world, scan.frames)
    if outliers := {numbers[place] for place in found.odd_frames}:
        kept = [number for number in range(len(scan.frames)) if number not in outliers]
        frames = LazyFrames((partial(scan.frames.__getitem__, number) for number in kept), poses_of(scan.frames)[kept])
        scan = replace(
            scan, frames=frames, dropped=scan.dropped | {frame_names[n]: _OUTLIER_REASON for n in sorted(outliers)}
        )
    scan = replace(moved(scan, found.move), notes=scan.notes + found.notes)
    return with_visibility(scan) if len(scan.boxes) else scan


def level_frames(
    sample: Sequence[Frame], name: str, options: Options, world: World, images: Sequence[Frame]
) -> Levelling:
    """Check a `sample` of frames and find its levelling. The colours of `images` are read only if it has no depth."""
    outliers = check_geometry(sample, name) if options.check else []
    frames = [frame for number, frame in enumerate(sample) if number not in outliers]
    if options.check and not any(frame.depth is not None and frame.depth.any() for frame in frames):
        check_images(images, name)
    if world is World.ALIGNED:
        if options.check and (fault := misalignment(frames)):
            raise DataError(f"{name} is said to be aligned, but {fault}. Leave that statement out, to have it levelled")
        return Levelling(np.eye(4), outliers)

    poses = poses_of(frames)
    move, surfaces = _turn_upright(frames, options.up_vector, world is World.Z_UP)
    poses, notes = move @ poses, []
    cameras = float(np.median(poses[:, 2, 3]))
    if options.camera_height is not None:
        height = cameras - options.camera_height
    else:
        seen = floor.find_floor(surfaces)
        height = floor.guess_floor(surfaces, poses) if seen is None else seen.height
        if seen is None or not seen.is_certain:
            doubt = "no floor was seen" if seen is None else "the floor in view may be a pit or a reflection"
            notes.append(
                f"{doubt}, so it is taken to be {cameras - height:.2f} m below the cameras; "
                "if that is wrong, give `camera_height=`"
            )
    move[:3, 3] -= *floor.find_centre(surfaces, poses), height
    return Levelling(move, outliers, notes)


def misalignment(frames: Sequence[Frame]) -> str | None:
    """Say how the frames' world clearly differs from an aligned one, if it does."""
    poses = poses_of(frames)
    surfaces = sample_surfaces(frames, poses)
    if alignment.rules_out(up := alignment.find_up(surfaces, poses), _Z, surfaces, poses):
        return "z is not up: up seems to be ({:z.2f}, {:z.2f}, {:z.2f})".format(*up)
    seen, highest = floor.find_floor(surfaces), poses[:, 2, 3].max()
    height = seen.height if seen else 0
    # A level above z = 0 may be a table over an unseen floor, unless the cameras are then higher than any room.
    if height < -_FLOOR_SLACK or (height > _FLOOR_SLACK and poses[:, 2, 3].min() > 2.2):
        return f"the floor is at z = {height:.2f} m, not at 0"
    if highest <= 0:
        return f"the cameras are at z = {highest:z.2f} m or lower, so the floor is not at 0"
    if (distance := np.linalg.norm(poses[:, :3, 3], axis=1).min()) > _FARTHEST:
        return f"the nearest camera is {distance:.0f} m from the origin"
    return None


def _turn_upright(frames: Sequence[Frame], up: np.ndarray | None, likely_z: bool) -> tuple[np.ndarray, Surfaces]:
    """Return a (4, 4) transform after which z is up, and the transformed surfaces.

    The search runs in the first camera's frame, so the world frame of the poses cannot matter.
    """
    to_first = np.linalg.inv(frames[0].camera_to_world)
    poses = to_first @ poses_of(frames)
    surfaces, z = sample_surfaces(frames, poses), to_first[:3, 2]
    if up is not None:
        up = to_first[:3, :3] @ up
    else:
        up = alignment.find_up(surfaces, poses)
        if likely_z and not alignment.rules_out(up, z, surfaces, poses):
            up = alignment.refine_up(z, surfaces, poses)
            if up @ z > _LEVEL or len(frames) == 1:
                return np.eye(4), surfaces.moved(frames[0].camera_to_world)
    move = alignment.upright_turn(up / np.linalg.norm(up), surfaces) @ to_first
    left, _, right = np.linalg.svd(move[:3, :3])  # A pose's rotation may be a little off.
    move[:3, :3] = left @ right
    return move, surfaces.moved(move @ frames[0].camera_to_world)


def _read_sample(frames: Sequence[Frame]) -> tuple[list[int], list[Frame]]:
    """Read the geometry of evenly spread frames. A damaged frame is skipped here, and reported when it is used."""
    numbers = spread(len(frames), SURVEY_FRAMES)
    poses_only = isinstance(frames, LazyFrames) and not frames.has_depth

    def read(number: int) -> Frame | DataError:
        try:
            return geometry_of(frames[number])
        except DataError as error:
            return error

    chosen = spread(len(frames), 3) if poses_only else numbers  # A few show whether the images fit their intrinsics.
    results = dict(zip(chosen, prefetch(read, chosen, 4), strict=True))
    sample = {number: result for number, result in results.items() if isinstance(result, Frame)}
    if not sample:
        raise results[0]  # type: ignore[misc]
    if poses_only:
        return numbers, [replace(sample[min(sample)], camera_to_world=pose) for pose in poses_of(frames)[numbers]]
    return list(sample), list(sample.values())
