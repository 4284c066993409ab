"""Walking a folder for recordings of any format, and recognising the names of splits."""

import difflib
import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from data_shards.errors import DataError
from data_shards.sources.captures import DESCRIPTION_FILES, open3d
from data_shards.sources.parsing import parsing

MAX_FOLDERS = 200_000
_MAX_DEPTH = 32
_PIXELS = (".jpg", ".jpeg", ".png", ".bag", ".mcap", ".r3d", ".mp4", ".zip")
_SPLITS = {"train": "train(ing)?", "val": "val(id(ation)?)?|dev|eval(uation)?", "test": "test(ing)?"}


@dataclass
class Recording:
    kind: Literal["capture", "scannet", "arkitscenes"]
    place: Path  # what the user would name: its folder, or its one file
    entry: Path  # what its reader opens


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
        found.recordings.append(Recording("capture", root.parent, root))
    elif root.suffix.lower() == ".sens":
        found.recordings.append(Recording("scannet", root, root))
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
        visible = [entry for entry in entries if not entry.name.startswith((".", "__MACOSX"))]
        files = {entry.name.casefold(): entry.name for entry in visible if not entry.is_dir()}
        folders = sorted(entry.name for entry in visible if entry.is_dir())
    own, inner = _recognise(folder, files, folders), Discovery(folders=found.folders)
    if not own or own[0].kind == "capture" or own[0].place != folder:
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
    elif own or inner.recordings:
        found.recordings += own + inner.recordings
        found.skipped |= inner.skipped
    elif inner.skipped or any(name.endswith(_PIXELS) or _is_near_miss(name) for name in files):
        found.skipped[str(folder)] = "no file there describes a capture"


def _recognise(folder: Path, files: dict[str, str], folders: list[str]) -> list[Recording]:
    """Return the recordings directly in `folder`. `files` maps lower-case file names to their real spelling."""
    for name in DESCRIPTION_FILES:
        if name in files:
            return [Recording("capture", folder, folder / files[name])]
    annotated = any(name.endswith("_3dod_annotation.json") for name in files)
    if any(name.endswith("_frames") and (annotated or (folder / name / "lowres_wide").is_dir()) for name in folders):
        return [Recording("arkitscenes", folder, folder)]
    if "intrinsic.txt" in files.values():
        return [Recording("scannet", folder, folder)]
    if packed := sorted(folder / name for key, name in files.items() if key.endswith(".sens")):
        return [Recording("scannet", path, path) for path in packed]
    return [Recording("capture", folder, folder)] if open3d.is_recording(folder) else []


def _is_near_miss(name: str) -> bool:
    return ".js" in name and bool(difflib.get_close_matches(name, DESCRIPTION_FILES, 1, 0.7))
