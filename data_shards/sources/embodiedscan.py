"""EmbodiedScan v1 and v2: its annotations, over the files of ScanNet, 3RScan, Matterport3D and ARKitScenes."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from data_shards.classes import EMBODIEDSCAN_SOURCES, embodiedscan_classes
from data_shards.errors import DataError
from data_shards.geometry.visibility import visible_boxes
from data_shards.io.records import gc_paused
from data_shards.scan import Description, Frame, LazyFrames, Scan, Source, as_intrinsics, source_of
from data_shards.shards.format import SPLITS
from data_shards.sources import rscan, scannet
from data_shards.sources.parsing import Cameras, Folder, ImageReader, as_pose, parsing, read_frame
from data_shards.sources.pickles import load_pickle

_DEPTH_KEYS = ("depth_cam2img", "cam2depth", "depth2img")  # the depth intrinsics' key in successive releases
_DESCRIPTION_SETS = ("vg", "mini_vg", "vg_all")
_SPELLINGS = {"step": "steps"}


def find_infos(folder: Path) -> dict[str, Path]:
    """Return the annotation file of each split, in `folder` or in one folder below it."""
    for pattern in ("", "*/"):
        found = [(split, path) for split in SPLITS for path in folder.glob(f"{pattern}embodiedscan_infos_{split}.pkl")]
        if len(places := sorted({str(path.parent) for _, path in found})) > 1:
            raise DataError(f"there are annotations in {' and in '.join(places)}: give the folder that you want")
        if found:
            return dict(found)
    return {}


@gc_paused()
def open_split(infos: Path, root: Path | None = None) -> Source:
    """Open the split that `infos` annotates. `root` holds the sources' folders, by default beside or above it."""
    root = root or next(
        (p for p in infos.parents[:2] if any(_folder(p, name).is_dir() for name in EMBODIEDSCAN_SOURCES)), infos.parent
    )
    content = load_pickle(infos)
    with parsing(infos):
        categories = content["metainfo"]["categories"]
        names = {int(number): _SPELLINGS.get(name, name) for name, number in categories.items()}
        records = {str(record["sample_idx"]): record for record in content["data_list"]}
        if len(records) < len(content["data_list"]):
            ids = Counter(record["sample_idx"] for record in content["data_list"])
            raise ValueError(f"it lists {ids.most_common(1)[0][0]} twice")
        source = Source(str(infos), embodiedscan_classes()["classes"])
        source.labelled = any(record.get("instances") for record in records.values())

    sets = {}
    for name in _DESCRIPTION_SETS:
        path = infos.with_name(f"{infos.stem.replace('_infos', '')}_{name}.json")
        try:
            if path.exists():
                sets[name], source.description_totals[name] = _read_descriptions(path)
        except DataError as error:
            source.problems.append(str(error))
    for scan_id, record in records.items():
        with parsing(f"{infos}, scan {scan_id},"):
            place = _locate(scan_id, record, root)
        if place is None:
            source.absent.append(scan_id)
        else:
            texts = {name: scans.pop(scan_id) for name, scans in sets.items() if scan_id in scans}
            source.scans[scan_id] = partial(_read_scan, infos, root, place, record, names, texts, source.labelled)
    for name, scans in sets.items():
        for scan_id, packed in scans.items():
            why = "a description's scan is " + ("absent" if scan_id in records else "not in the annotations")
            source.dropped |= {f"{scan_id}/{name} {row[1]}": why for row in json.loads(packed)}
    return source


@cache
def _folder(root: Path, name: str) -> Path:
    """Find a source's folder in any letter case, since the annotations say 3rscan and the download 3RScan."""
    alike = (path for path in root.iterdir() if path.name.casefold() == name.casefold())
    return root / name if (root / name).exists() else next(alike, root / name)


def _inside(root: Path, relative: str) -> Path:
    if relative.startswith("/") or ".." in relative.split("/"):
        raise ValueError(f"the path {relative} leads out of the dataset")
    name, _, rest = relative.partition("/")
    return _folder(root, name) / rest


def _locate(scan_id: str, record: Mapping[str, Any], root: Path) -> Path | None:
    """Return the folder or archive with the scan's pixels, if it was downloaded."""
    if not record["images"]:
        return None
    ends = (record["images"][0], record["images"][-1])  # An interrupted extraction lacks one of these.
    images = [_inside(root, image[key]) for image in ends for key in ("img_path", "depth_path") if image.get(key)]
    match source_of(scan_id):
        case "scannet":
            return scannet.locate(_folder(root, "scannet"), scan_id.rpartition("/")[2], images)
        case "3rscan":
            return rscan.locate(images)
    return images[0].parent if images[0].parent.is_dir() else None


def _open(scan_id: str, place: Path, poses: Mapping[Path, np.ndarray]) -> ImageReader:
    match source_of(scan_id):
        case "scannet":
            recording = scannet.open_recording(place)
            scannet.check_numbering(recording, poses)
            return recording
        case "3rscan":
            return rscan.Frames(place)
        case "matterport3d":
            return Folder(depth_scale=4000)
    return Folder(depth_scale=1000)


def _read_scan(
    infos: Path,
    root: Path,
    place: Path,
    record: Mapping[str, Any],
    names: Mapping[int, str],
    texts: Mapping[str, bytes],
    labelled: bool,
) -> Scan:
    with parsing(f"{infos}, scan {record['sample_idx']},"):
        scan, order = _objects(record, names)
        position = {instance: place for place, instance in enumerate(order)}
        ids = [item.get("bbox_id") for item in record.get("instances") or ()]
        counts = Counter(ids)
        by_id = {ids[instance]: place for instance, place in position.items() if counts[ids[instance]] == 1}
        for name, packed in texts.items():
            scan.descriptions[name], dropped = _resolve_targets(packed, by_id if labelled else None)
            scan.dropped |= {f"{name} {number}": why for number, why in dropped.items()}

        poses, rest = {}, []
        for image in record["images"]:
            color, pose = _inside(root, image["img_path"]), as_pose(image["cam2global"])
            if pose is None:
                scan.dropped[color.name] = "no pose"
                continue
            poses[color], keys = pose, image | {key: value for key, value in record.items() if value is not None}
            depth_camera = next((as_intrinsics(keys[key]) for key in _DEPTH_KEYS if keys.get(key) is not None), None)
            depth = _inside(root, image["depth_path"]) if image.get("depth_path") else None
            visible = image.get("visible_instance_ids")
            if visible is not None:
                listed = np.asarray(visible, int).tolist()
                if ids and not all(0 <= instance < len(ids) for instance in listed):
                    raise ValueError(f"{color.name} is said to see instances {listed}, of {len(ids)}")
                visible = sorted({position[i] for i in listed if position.get(i, len(order)) < len(scan.boxes)})
            cameras = Cameras(as_intrinsics(keys["cam2img"]), depth_camera)
            rest.append((visible, color, depth, cameras, scan.source_to_world @ pose))
    recording = _open(scan.id, place, poses)
    readers = (partial(_read_frame, recording, scan.boxes, *arguments) for arguments in rest)
    scan.frames = LazyFrames(readers, np.reshape([arguments[-1] for arguments in rest], (-1, 4, 4)))
    return scan


def _objects(record: Mapping[str, Any], names: Mapping[int, str]) -> tuple[Scan, list[int]]:
    """Return the scan without frames, and the instance behind each of its boxes and then of its background."""
    align = record.get("axis_align_matrix")
    if (move := np.eye(4) if align is None else as_pose(align)) is None:
        raise ValueError("axis_align_matrix is not finite")
    instances, classes = record.get("instances") or [], set(embodiedscan_classes()["classes"])
    boxes = np.array([np.asarray(item["bbox_3d"], float) for item in instances]).reshape(len(instances), 9)
    if unknown := {int(item["bbox_label_3d"]) for item in instances} - names.keys():
        raise ValueError(f"the category {min(unknown)} is not in metainfo")
    labels = [names[int(item["bbox_label_3d"])] for item in instances]
    usable = np.isfinite(boxes).all(1) & (boxes[:, 3:6] > 0).all(1)
    objects = [number for number, label in enumerate(labels) if usable[number] and label in classes]
    background = [number for number, label in enumerate(labels) if usable[number] and label not in classes]
    scan = Scan(record["sample_idx"], (), boxes[objects], [labels[number] for number in objects], move)
    scan.background, scan.annotated_in_world = boxes[background], True
    scan.dropped = {f"instance {number}": "a box has no volume" for number in np.flatnonzero(~usable)}
    scan.dropped |= {f"instance {number}": f"{labels[number]!r} is not a class to detect" for number in background}
    return scan, objects + background


def _read_frame(recording: ImageReader, boxes: np.ndarray, visible: list[int] | None, *arguments: Any) -> Frame:
    frame = read_frame(recording, *arguments)
    return replace(frame, visible=visible_boxes(frame, boxes) if visible is None else visible)


def _read_descriptions(path: Path) -> tuple[dict[str, bytes], int]:
    """Return each scan's descriptions and the file's total. They are kept as JSON, since there are up to a million."""
    by_scan = defaultdict(list)
    with parsing(path):
        records = json.loads(path.read_bytes())
        if not isinstance(records, list):
            raise ValueError("it should be a list of records")
    for number, record in enumerate(records):
        with parsing(f"{path}, record {number + 1},"):
            by_scan[str(record["scan_id"])].append(_parse_description(record, number))
    return {scan: json.dumps(rows).encode() for scan, rows in by_scan.items()}, len(records)


def _parse_description(record: dict[str, Any], number: int) -> list[Any]:
    """Return the fields of a `Description`, whose targets are still the file's ids."""
    text, given = record["text"], record.get("target_id")
    if not isinstance(text, str):
        raise ValueError('"text" should be a string')
    if given is None:
        return [text, number]
    ids = [int(item) for item in (given if isinstance(given, list) else [given])]
    names = record.get("target", "")
    names = [str(name) for name in names] if isinstance(names, list) else [str(names)] * len(ids)
    positive = record.get("tokens_positive") or []
    if isinstance(positive, dict):
        spans = [positive.get(str(item), []) for item in ids]
    elif isinstance(given, list):
        spans = [[span] for span in positive] if len(positive) == len(ids) else [[] for _ in ids]
    else:
        spans = [positive]
    spans = [[[int(a), int(b)] for a, b in ranges if 0 <= int(a) < int(b) <= len(text)] for ranges in spans]
    for ranges, name in zip(spans, names, strict=False):
        if not ranges and name and (match := re.search(rf"(?<!\w){re.escape(name)}", text, re.IGNORECASE)):
            ranges.append(list(match.span()))
    return [text, number, ids, names, spans, len(record.get("distractor_ids") or ())]


def _resolve_targets(packed: bytes, positions: Mapping[int, int] | None) -> tuple[list[Description], dict[int, str]]:
    """Replace target ids by box `positions` (None if unlabelled). Also return the dropped descriptions, and why."""
    kept, dropped = [], {}
    for description in (Description(*row) for row in json.loads(packed)):
        if positions is None:  # A submission needs every sentence.
            kept.append(Description(description.text, description.number))
        elif not description.text.strip():
            dropped[description.number] = "a description is empty"
        elif not description.targets or not all(target in positions for target in description.targets):
            dropped[description.number] = "a description's target is not exactly one object"
        else:
            description.targets = [positions[target] for target in description.targets]
            kept.append(description)
    return kept, dropped
