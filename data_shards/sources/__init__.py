"""One reader for each source format, and the recognition of a folder's format and splits."""

import re
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path

from data_shards.errors import DataError, raise_problems
from data_shards.options import Options
from data_shards.scan import Source, Unreadable
from data_shards.shards.format import SPLITS
from data_shards.sources import arkitscenes, captures, embodiedscan, scannet, sunrgbd
from data_shards.sources.discovery import Discovery, Recording, discover, split_named
from data_shards.sources.ros.capture import read_bag

Openers = dict[str, Callable[[], Source]]  # by split; the key is "" for a source without splits


def find_sources(path: Path, root: Path | None = None, options: Options | None = None) -> Openers:
    """Recognise the dataset or the captures at `path` from their files. Return a way to open each split.

    `root` is where EmbodiedScan's sources lie, if that is not beside or above its annotations.
    """
    path, root, options = path.expanduser().absolute(), root and root.expanduser().absolute(), options or Options()
    for given in (path, root):
        if given is not None and not given.exists():
            raise DataError(f"{given} does not exist")
    if benchmark := _find_benchmark(path, root, options):
        _refuse_options(path, options)
        return benchmark
    found = discover(path)
    kinds = {recording.kind for recording in found.recordings}
    if "arkitscenes" in kinds:
        if len(kinds) > 1:
            raise DataError(
                f"{path} holds ARKitScenes and other recordings but no EmbodiedScan annotations: give the folder of one"
            )
        _refuse_options(path, options)
    if options.describes_bag and kinds and "bag" not in kinds:
        raise DataError(f"{path} is no ROS bag, so it takes neither `topics=` nor `world_frame=`")
    if not kinds:
        raise_problems([why for name, why in found.skipped.items() if why.startswith(name)])  # damaged archives
        raise DataError(
            f"{path} holds no dataset that we know. Expected a ROS bag, a phone app's export, scan.json, "
            "transforms.json, a recording laid out as TUM's, Open3D's, 7-Scenes' or Replica's, "
            "embodiedscan_infos_<split>.pkl (which 3RScan and Matterport3D need), ARKitScenes' <video>/<video>_frames/ "
            "folders, ScanNet's posed_images or .sens files, or sunrgbd_trainval/"
        )
    return _by_split(path if path.is_dir() else path.parent, found, options)


def _find_benchmark(path: Path, root: Path | None, options: Options) -> Openers:
    """Recognise EmbodiedScan and SUN RGB-D, which list their scans and splits in index files."""
    if path.is_file() and path.suffix.lower() == ".pkl":
        return {"": partial(embodiedscan.open_split, path, root)}
    if splits := embodiedscan.find_infos(path):
        return {split: partial(embodiedscan.open_split, infos, root) for split, infos in splits.items()}
    return {split: partial(sunrgbd.open_split, index, options) for split, index in sunrgbd.find_splits(path).items()}


def _refuse_options(path: Path, options: Options) -> None:
    if options.describes_camera:
        raise DataError(f"{path} is a dataset, which describes its own cameras: camera options apply only to captures")


def _by_split(root: Path, found: Discovery, options: Options) -> Openers:
    """Group the recordings by the split that a folder on their path names."""
    splits = _grouped(root, found, loosely=True)
    if None in splits or "train" not in splits or len(splits) == 1:  # Then a name such as test_lab is just a name.
        splits = _grouped(root, found, loosely=False)
    loose = splits.pop(None, [])
    # A capture that is itself called "test" makes no split beside other captures. Nor does one fold of ARKitScenes.
    named_alike = loose and all(split_named(item.place.name) for items in splits.values() for _, item in items)
    one_fold = found.recordings[0].kind == "arkitscenes" and len(splits) == 1
    if not splits or named_alike or one_fold:
        named = [(item.place.relative_to(root).as_posix(), item) for item in found.recordings]
        whole = [(root.name if name == "." else name, item) for name, item in named]
        return {"": partial(_open_set, str(root), whole, [], found.skipped, options)}
    first, *others = (split for split in SPLITS if split in splits)
    openers: Openers = {first: partial(_open_set, f"{root}/{first}", splits[first], loose, found.skipped, options)}
    return openers | {split: partial(_open_set, f"{root}/{split}", splits[split], [], {}, options) for split in others}


def _grouped(root: Path, found: Discovery, loosely: bool) -> dict[str | None, list[tuple[str, Recording]]]:
    """Return each split's (name, recording) pairs. The first folder on a recording's path that names a split counts.

    With `loosely`, so does a folder of recordings that has a split's name among other words, such as val_2024.
    """
    splits = defaultdict(list)
    for recording in found.recordings:
        parts = list(recording.place.relative_to(root).parts)
        split = next(filter(None, map(split_named, parts)), None)
        if split is not None:
            parts.remove(next(filter(split_named, parts)))
        elif loosely:
            words = (word for part in parts[:-1] for word in re.split(r"[\W\d_]+", part))
            split = next(filter(None, map(split_named, words)), None)
        splits[split].append(("/".join(parts) or recording.place.name, recording))
    return splits


def _open_set(
    name: str,
    members: list[tuple[str, Recording]],
    loose: list[tuple[str, Recording]],
    skipped: dict[str, str],
    options: Options,
) -> Source:
    """Open one split from (name, recording) pairs. The `loose` recordings lie in no split's folder, and are refused."""
    source = Source(name, (), dropped=dict(skipped))
    places: dict[str, Path] = {}
    labelled: dict[str, bool] = {}
    for label, recording in [*members, *loose]:
        scan_id, place = _scan_id(label, recording), recording.place
        if recording.kind == "arkitscenes" and arkitscenes.is_skipped(place):
            source.dropped[str(place)] = "its labellers skipped it"
            continue
        if scan_id in places:
            if recording.kind != "scannet" or place.is_dir() == places[scan_id].is_dir():
                raise DataError(f"{places[scan_id]} and {place} would both be called {scan_id}: rename one")
            if not place.is_dir():  # An extracted folder wins over its .sens file.
                continue
        places[scan_id] = place
        try:
            labelled[scan_id] = _add(source, scan_id, recording, options)
        except DataError as error:  # The scan keeps its position, so that a repair does not reshuffle the shards.
            source.scans[scan_id] = Unreadable(str(error))
    for label, recording in loose:
        source.misplaced[_scan_id(label, recording)] = (
            f"{recording.place} lies in no folder such as train/ or val/, though others do: move it into one"
        )
    if example := next((places[scan_id] for scan_id, has_labels in labelled.items() if has_labels), None):
        for scan_id in (scan_id for scan_id, has_labels in labelled.items() if not has_labels):
            # Training would treat an unlabelled capture as an empty room.
            source.unlabelled[scan_id] = f'{example} has "objects", but {places[scan_id]} has none; [] says it is empty'
    source.labelled = example is not None
    return source


def _scan_id(name: str, recording: Recording) -> str:
    if recording.kind == "arkitscenes":
        return arkitscenes.scan_id_of(recording.place.resolve())
    if recording.kind == "scannet":
        return f"scannet/{recording.place.name.removesuffix('.sens')}"
    return f"capture/{name.removesuffix(recording.place.suffix) if recording.place.is_file() else name}"


def _add(source: Source, scan_id: str, recording: Recording, options: Options) -> bool:
    """Add a way to read the recording, and return whether it has labels."""
    if recording.kind == "arkitscenes":
        arkitscenes.add_scan(source, scan_id, recording.place, options)
        return True
    if recording.kind == "scannet":
        source.scans[scan_id] = partial(scannet.read_unlabelled, scan_id, recording.place, options)
        source.files[scan_id] = [recording.place]
        return False
    if recording.parse is None:  # Finding a bag's frames takes a pass over all of it, so that waits.
        source.scans[scan_id] = partial(read_bag, scan_id, recording.parts, options)
        source.files[scan_id] = list(recording.parts)
        return False
    capture = recording.parse()
    source.scans[scan_id] = partial(captures.read_scan, scan_id, recording.place, capture, options)
    source.files[scan_id] = list(dict.fromkeys(path for record in capture.frames for path in record.files))
    return capture.labels is not None
