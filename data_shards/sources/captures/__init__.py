"""Users' own recordings, in any world frame, as aligned scans."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from data_shards.alignment import find_alignment
from data_shards.diagnosis import check_geometry
from data_shards.errors import DataError
from data_shards.layout import SPLITS
from data_shards.scan import LazyFrames, Scan, Source
from data_shards.sources.captures import nerfstudio, open3d, scan_json, tum
from data_shards.sources.captures.shots import Capture, Options, camera_matrix
from data_shards.survey import moved, survey_frames, with_visibility

_FILES: dict[str, Callable[[Path], Capture]] = {
    "scan.json": scan_json.read,
    "transforms.json": nerfstudio.read,
    "groundtruth.txt": tum.read,
}
_DEEPEST = 2  # folders between a set of captures and each of them


def _parser(path: Path) -> Callable[[], Capture] | None:
    """Recognise a capture's folder, or the file that describes it."""
    if path.is_file():
        known = _FILES.get(path.name.casefold())
        return known and partial(known, path)
    names = {child.name.casefold(): child for child in path.iterdir()}
    for name, read in _FILES.items():
        if name in names:
            return partial(read, names[name])
    return partial(open3d.read, path) if open3d.is_recording(path) else None


def is_described(path: Path) -> bool:
    """Whether this is a capture beyond doubt, whatever else its folders look like."""
    return any(child.name.casefold() in _FILES for child in (path.iterdir() if path.is_dir() else [path]))


def find_sets(root: Path, options: Options) -> dict[str, Callable[[], Source]]:
    """Return a way to open each split, if all captures lie in folders such as train/ and val/, and else the whole."""
    places = _find_captures(root)
    splits = {split: [place for place in places if place.is_relative_to(root / split)] for split in SPLITS}
    if sum(map(len, splits.values())) < len(places):
        splits = {"": places}
    return {split: partial(_open_set, root / split, found, options) for split, found in splits.items() if found}


def _find_captures(root: Path, depth: int = _DEEPEST) -> list[Path]:
    if _parser(root) is not None:
        return [root]
    inner = sorted(path for path in root.iterdir() if path.name[0] != ".") if depth and root.is_dir() else []
    return [found for path in inner if path.is_dir() for found in _find_captures(path, depth - 1)]


def _open_set(root: Path, places: list[Path], options: Options) -> Source:
    """All captures of a set count as labelled for every class that any of them names."""
    source, labelled = Source(str(root), ()), {}
    for place in places:
        name = place.relative_to(root).as_posix() if place != root else (root if root.is_dir() else root.parent).name
        try:
            parse = _parser(place)
            assert parse is not None
            capture = parse()
        except DataError as error:
            source.problems.append(str(error))
            continue
        labelled[capture.labels is not None] = place
        source.scans[f"capture/{name}"] = partial(_read_scan, f"capture/{name}", place, capture, options)
    if len(labelled) > 1:  # Training would take the unlabelled ones for empty rooms.
        source.problems.append(f'{labelled[True]} has "objects", but {labelled[False]} has none; [] says it is empty')
    source.labelled = False not in labelled
    return source


def _read_scan(scan_id: str, place: Path, capture: Capture, options: Options) -> Scan:
    shots, scale = [shot for shot in capture.shots if shot.pose is not None], options.depth_scale or capture.depth_scale
    if options.intrinsics is not None:
        shots = [replace(shot, intrinsics=camera_matrix(options.intrinsics)) for shot in shots]
    if not shots:
        raise DataError(f"{place} has no frame with a pose, of {len(capture.shots)} frames")
    for shot in shots:
        if shot.intrinsics is None:
            raise DataError(f"{place} has no intrinsics for {shot.color.name}: give --intrinsics FX FY CX CY")
        if shot.depth is not None and scale is None:
            raise DataError(
                f'{place} has depth but no "depth_scale", its units in a metre: add it, or give --depth-scale'
            )
    frames = LazyFrames((partial(shot.read, scale or 1.0) for shot in shots), np.array([shot.pose for shot in shots]))
    scan = Scan(scan_id, frames, capture.boxes, capture.labels or [], descriptions={"vg": capture.descriptions})
    scan.dropped = {shot.color.name: "no pose" for shot in capture.shots if shot.pose is None}
    sample = survey_frames(frames)
    if options.check:
        check_geometry(sample, str(place))
    if not capture.aligned:
        scan = moved(scan, find_alignment(sample, options.up_vector))
    return with_visibility(scan) if len(scan.boxes) else scan
