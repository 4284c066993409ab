"""Walking a folder for recordings of any format, and recognising the names of splits."""

import difflib
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Literal

from data_shards.errors import DataError
from data_shards.sources.archives import Member, Place
from data_shards.sources.captures import DESCRIPTION_FILES, Parser, open3d, recognise
from data_shards.sources.parsing import parsing
from data_shards.sources.ros import bag

MAX_FOLDERS = 200_000
_MAX_DEPTH = 32
_PIXELS = (".jpg", ".jpeg", ".png", ".bag", ".mcap", ".r3d", ".mp4", ".zip")
_ARCHIVES = (".zip", ".r3d")
_SPLITS = {"train": "train(ing)?", "val": "val(id(ation)?)?|dev|eval(uation)?", "test": "test(ing)?"}


@dataclass
class Recording:
    kind: Literal["capture", "bag", "scannet", "arkitscenes"]
    place: Path  # what the user would name: its folder, or its one file
    parse: Parser | None = None  # of a capture
    parts: tuple[Path, ...] = ()  # of a bag


@dataclass
class Discovery:
    recordings: list[Recording] = field(default_factory=list)
    skipped: dict[str, str] = field(default_factory=dict)  # what looks like a recording but is not read: path → why
    folders: int = 0


def discover(root: Path) -> Discovery:
    found = Discovery()
    if root.is_dir():
        _walk(root, found, ())
    elif root.name.casefold() in DESCRIPTION_FILES:
        found.recordings.append(
            Recording("capture", root.parent, partial(DESCRIPTION_FILES[root.name.casefold()], root))
        )
    elif root.suffix.lower() == ".sens":
        found.recordings.append(Recording("scannet", root))
    elif root.suffix.lower() in _ARCHIVES:
        found.recordings += _in_archive(root)
    elif root.suffix.lower() in bag.SUFFIXES:
        found.recordings.append(Recording("bag", root, parts=(root,)))
    elif root.name == bag.METADATA:
        found.recordings.append(Recording("bag", root.parent, parts=(root.parent,)))
    return found


def split_named(folder: str) -> str | None:
    """Return the split that a folder's name stands for, such as val for Validation or val_set."""
    matching = (
        split
        for split, names in _SPLITS.items()
        if re.fullmatch(rf"({names})([ _-]?(set|split|data|scans|captures))?", folder.strip(), re.IGNORECASE)
    )
    return next(matching, None)


def _walk(folder: Path, found: Discovery, above: tuple[Path, ...]) -> None:
    """Add the recordings under `folder`. `above` holds the real paths of its parents, to stop at a looping link."""
    found.folders += 1
    if found.folders > MAX_FOLDERS or len(above) > _MAX_DEPTH:
        raise DataError(f"{folder} is past the limit of {MAX_FOLDERS} folders, {_MAX_DEPTH} deep: name a subfolder")
    if (real := folder.resolve()) in above:
        return
    with parsing(folder), os.scandir(folder) as entries:
        files, folders = _names(entries)
    own, inner = _recognise(folder, files, folders), Discovery(folders=found.folders)
    if not own or own[0].kind in ("capture", "bag") or own[0].place != folder:
        for name in folders:
            try:
                _walk(folder / name, inner, (*above, real))
            except DataError as error:
                if not isinstance(error.__cause__, OSError):
                    raise
                inner.skipped[str(folder / name)] = "it cannot be read"
    found.folders = inner.folders
    if own and own[0].place == folder:
        found.recordings += own
        found.skipped |= {str(item.place): "it lies inside another capture" for item in inner.recordings}
    elif own := own + _archived(folder, files, inner) + inner.recordings:
        found.recordings += own
        found.skipped |= inner.skipped
    elif inner.skipped or any(name.endswith(_PIXELS) or _is_near_miss(name) for name in files):
        found.skipped |= {name: why for name, why in inner.skipped.items() if name.lower().endswith(_ARCHIVES)}
        found.skipped[str(folder)] = "no file there describes a capture"


def _names(entries: Iterable[os.DirEntry | Member]) -> tuple[dict[str, str], list[str]]:
    """Return a folder's files, as a map from their lower-case names to their real spelling, and its folders."""
    visible = [entry for entry in entries if not entry.name.startswith((".", "__MACOSX"))]
    files = {entry.name.casefold(): entry.name for entry in visible if not entry.is_dir()}
    return files, sorted(entry.name for entry in visible if entry.is_dir())


def _recognise(folder: Path, files: dict[str, str], folders: list[str]) -> list[Recording]:
    """Return the recordings directly in `folder`, apart from archives."""
    if parse := recognise(folder, files, folders):
        return [Recording("capture", folder, parse)]
    annotated = any(name.endswith("_3dod_annotation.json") for name in files)
    if any(name.endswith("_frames") and (annotated or (folder / name / "lowres_wide").is_dir()) for name in folders):
        return [Recording("arkitscenes", folder)]
    if "intrinsic.txt" in files.values():
        return [Recording("scannet", folder)]
    if packed := sorted(folder / name for key, name in files.items() if key.endswith(".sens")):
        return [Recording("scannet", path) for path in packed]
    if parse := _open3d(folder):
        return [Recording("capture", folder, parse)]
    if bag.METADATA in files and any(name.removesuffix(".zstd").endswith((".db3", ".mcap")) for name in files):
        return [Recording("bag", folder, parts=(folder,))]
    bags = [folder / name for key, name in files.items() if key.endswith(bag.SUFFIXES)]
    return [Recording("bag", parts[0], parts=parts) for parts in bag.series(bags)]


def _open3d(folder: Place) -> Parser | None:
    """Its folders have common names, so it is the last format to be tried."""
    return partial(open3d.read, folder) if open3d.is_recording(folder) else None


def _archived(folder: Path, files: dict[str, str], below: Discovery) -> list[Recording]:
    """Return the captures in the folder's archives, except for those that were unpacked beside them."""
    found, unpacked = [], {item.place.relative_to(folder).parts[0] for item in below.recordings}
    for path in sorted(folder / name for key, name in files.items() if key.endswith(_ARCHIVES)):
        try:
            found += [] if path.stem in unpacked else _in_archive(path)
        except DataError as error:
            below.skipped[str(path)] = str(error)
    return found


def _in_archive(path: Path) -> list[Recording]:
    parsers, waiting = {}, [Member(path)]
    with parsing(path):
        while waiting:
            files, folders = _names((folder := waiting.pop()).iterdir())
            if parse := recognise(folder, files, folders) or _open3d(folder):
                parsers[folder.at] = parse
            elif folder.at.count("/") < _MAX_DEPTH:
                waiting += [folder / name for name in reversed(folders)]
    return [Recording("capture", path if len(parsers) == 1 else path / at, parse) for at, parse in parsers.items()]


def _is_near_miss(name: str) -> bool:
    return ".js" in name and bool(difflib.get_close_matches(name, DESCRIPTION_FILES, 1, 0.7))
