"""One reader for each source format."""

from pathlib import Path

from data_shards.errors import DataError
from data_shards.scan import Source
from data_shards.sources import arkitscenes


def open_source(path: Path) -> Source:
    """Recognise the dataset at `path` from its files."""
    if not path.is_dir():
        raise DataError(f"{path} is not a folder")
    if folders := arkitscenes.find_scans(path):
        return arkitscenes.open_scans(folders)
    raise DataError(f"{path} holds no dataset that we know: expected ARKitScenes' <video>/<video>_frames/ folders")
