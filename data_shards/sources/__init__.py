"""One reader for each source format."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from data_shards.errors import DataError
from data_shards.scan import Source
from data_shards.sources import arkitscenes, captures, embodiedscan, scannet, sunrgbd
from data_shards.sources.captures.shots import Options


def find_sources(
    path: Path, root: Path | None = None, options: Options | None = None
) -> dict[str, Callable[[], Source]]:
    """Recognise the dataset at `path` from its files. Return a way to open each split, or "" if it has just one.

    `root` is where EmbodiedScan's sources lie, if that is not beside or above its annotations. `options` are
    for captures, since datasets describe their own cameras.
    """
    path, root = path.expanduser().absolute(), root and root.expanduser().absolute()
    for given in (path, root):
        if given is not None and not given.exists():
            raise DataError(f"{given} does not exist")
    datasets = {} if captures.is_described(path) else _find_datasets(path, root)
    if datasets and options:
        raise DataError(f"intrinsics, a depth scale and up can be given only for captures, and {path} is a dataset")
    if found := datasets or captures.find_sets(path, Options() if options is None else options):
        return found
    raise DataError(
        f"{path} holds no dataset that we know. Expected scan.json, transforms.json, a TUM or Open3D recording, "
        "embodiedscan_infos_<split>.pkl (which 3RScan and Matterport3D need), ARKitScenes' <video>/<video>_frames/ "
        "folders, ScanNet's posed_images or .sens files, or sunrgbd_trainval/"
    )


def _find_datasets(path: Path, root: Path | None) -> dict[str, Callable[[], Source]]:
    if path.is_file() and path.suffix.lower() == ".pkl":
        return {"": partial(embodiedscan.open_split, path, root)}
    if splits := embodiedscan.find_infos(path):
        return {split: partial(embodiedscan.open_split, infos, root) for split, infos in splits.items()}
    if splits := sunrgbd.find_splits(path):
        return {split: partial(sunrgbd.open_split, index) for split, index in splits.items()}
    folders = arkitscenes.find_scans(path)
    scenes = {f"scannet/{path.stem}": path} if path.suffix == ".sens" else scannet.find_scans(path)
    if folders and scenes:
        raise DataError(f"{path} holds ScanNet and ARKitScenes but no EmbodiedScan annotations: give the folder of one")
    if folders:
        return {"": partial(arkitscenes.open_scans, path, folders)}
    if scenes:
        readers = {scan: partial(scannet.read_unlabelled, scan, place) for scan, place in scenes.items()}
        return {"": partial(Source, str(path), (), dict(readers), labelled=False)}
    return {}
