"""One reader for each source format."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from data_shards.errors import DataError
from data_shards.scan import Source
from data_shards.sources import arkitscenes, embodiedscan, scannet


def find_sources(path: Path, root: Path | None = None) -> dict[str, Callable[[], Source]]:
    """Recognise the dataset at `path` from its files. Return a way to open each split, or "" if it has just one.

    `root` is where EmbodiedScan's sources lie, if that is not beside or above its annotations.
    """
    path, root = path.expanduser().absolute(), root and root.expanduser().absolute()
    for given in (path, root):
        if given is not None and not given.exists():
            raise DataError(f"{given} does not exist")
    if path.is_file() and path.suffix.lower() == ".pkl":
        return {"": partial(embodiedscan.open_split, path, root)}
    if splits := embodiedscan.find_infos(path):
        return {split: partial(embodiedscan.open_split, infos, root) for split, infos in splits.items()}
    folders = arkitscenes.find_scans(path)
    scenes = {f"scannet/{path.stem}": path} if path.suffix == ".sens" else scannet.find_scans(path)
    if folders and scenes:
        raise DataError(f"{path} holds ScanNet and ARKitScenes but no EmbodiedScan annotations: give the folder of one")
    if folders:
        return {"": partial(arkitscenes.open_scans, path, folders)}
    if scenes:
        readers = {scan: partial(scannet.read_unlabelled, scan, place) for scan, place in scenes.items()}
        return {"": partial(Source, str(path), (), dict(readers), labelled=False)}
    raise DataError(
        f"{path} holds no dataset that we know. Expected embodiedscan_infos_<split>.pkl (which 3RScan and Matterport3D "
        "need), ARKitScenes' <video>/<video>_frames/ folders, or ScanNet's posed_images or .sens files"
    )
