"""Our own capture format. docs/captures.md describes it."""

import difflib
import unicodedata
from collections.abc import Sequence
from typing import Any

import numpy as np

from data_shards.classes import CONTROL, canonical
from data_shards.geometry.label_checks import angles_in_degrees
from data_shards.options import camera_matrix
from data_shards.scan import Description
from data_shards.sources.archives import Place
from data_shards.sources.captures.records import Capture, FrameRecord, check_count, file_in, read_json
from data_shards.sources.parsing import as_pose, parsing

_CAMERAS = ("intrinsics", "depth_intrinsics")


def read(path: Place) -> Capture:
    with parsing(path):
        content = _entries(read_json(path), ("frames", "depth_scale", "aligned", "objects", "descriptions", *_CAMERAS))
        frames, aligned, scale = _list(content, "frames"), content.get("aligned", False), content.get("depth_scale")
        if not isinstance(aligned, bool):
            raise ValueError(f'"aligned" should be true or false, not {aligned!r}')
        if scale is not None and not 0 < (scale := float(scale)) < np.inf:
            raise ValueError(f'"depth_scale" should be the positive number of units in a metre, not {scale}')
        objects, texts = (_list(content, key) if key in content else [] for key in ("objects", "descriptions"))
    check_count(len(frames), path)
    capture, shared = Capture([], scale, aligned), {key: content[key] for key in _CAMERAS if key in content}
    for number, frame in enumerate(frames, start=1):
        with parsing(f"{path}, frame {number},"):
            frame = shared | _entries(frame, ("color", "depth", "camera_to_world", *_CAMERAS))
            depth = file_in(path.parent, frame["depth"]) if frame.get("depth") else None
            color, depth_camera = (camera_matrix(frame[key]) if key in frame else None for key in _CAMERAS)
            pose = as_pose(frame["camera_to_world"])
            capture.frames.append(FrameRecord(file_in(path.parent, frame["color"]), depth, pose, color, depth_camera))

    boxes, labels = [], []
    for number, item in enumerate(objects, start=1):
        with parsing(f"{path}, object {number},"):
            item = _entries(item, ("label", "box"))
            box = np.asarray(item["box"], float)
            if box.shape not in ((7,), (9,)) or not np.isfinite(box).all() or (box[3:6] <= 0).any():
                raise ValueError(
                    '"box" should be seven or nine finite numbers: a centre, three positive sizes, '
                    "and a yaw or three angles"
                )
            boxes.append(np.pad(box, (0, 9 - len(box))))
            labels.append(canonical(_words(item, "label")))
    capture.boxes, capture.labels = np.reshape(boxes, (-1, 9)), labels if "objects" in content else None
    capture.label_problems = dict(angles_in_degrees(capture.boxes))
    for number, item in enumerate(texts):
        with parsing(f"{path}, description {number + 1},"):
            capture.descriptions.append(_description(_entries(item, ("text", "target")), number, labels))
    return capture


def _description(item: dict[str, Any], number: int, labels: Sequence[str]) -> Description:
    targets = item["target"] if isinstance(item["target"], list) else [item["target"]]
    if not targets or not all(type(target) in (int, float) and target in range(len(labels)) for target in targets):
        raise ValueError(
            f'"target" should be a position in "objects", from 0 to {len(labels) - 1}, or a list of them; '
            f"it is {item['target']!r}"
        )
    targets = list(dict.fromkeys(map(int, targets)))
    names = [labels[target] for target in targets]
    distractors = sum(label in names for label in labels) - len(targets)
    return Description(_words(item, "text"), number, targets, names, [[] for _ in targets], distractors)


def _entries(given: Any, known: Sequence[str]) -> dict[str, Any]:
    """Normalise an object's keys and drop nulls. Unknown keys are allowed, unless one is a typo of an absent key."""
    if not isinstance(given, dict):
        raise ValueError(f"it should be an object with keys such as {known[0]!r}")
    entries = {key.strip().casefold(): value for key, value in given.items()}
    if len(entries) < len(given):
        raise ValueError("it has one key in two spellings")
    for key in entries.keys() - known:
        for meant in difflib.get_close_matches(key, [name for name in known if name not in entries], 1, 0.82):
            raise ValueError(f"it has the key {key!r}; did you mean {meant!r}?")
    return {key: value for key, value in entries.items() if value is not None}


def _list(content: dict[str, Any], key: str) -> list[Any]:
    if not isinstance(content[key], list):
        raise ValueError(f'"{key}" should be a list')
    return content[key]


def _words(item: dict[str, Any], key: str) -> str:
    if not isinstance(item[key], str) or not item[key].strip():
        raise ValueError(f'"{key}" should be text')
    text = " ".join(unicodedata.normalize("NFC", item[key]).split())  # macOS may save an accent as a letter of its own.
    if control := CONTROL.search(text):
        raise ValueError(f'"{key}" holds the control character {control[0]!r}')
    return text
