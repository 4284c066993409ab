"""Boxes as a bag of `vision_msgs/Detection3DArray` and markers, which plays beside the bag that they were found in."""

import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from scipy.spatial.transform import Rotation

from bip3d.visualization.overlays import label_color
from data_shards.geometry.boxes import EDGES, UNIT_CORNERS
from data_shards.scan import RosOrigin

DETECTIONS, MARKERS = "/bip3d/detections", "/bip3d/markers"
_PERIOD = 10**9  # nanoseconds; the boxes are repeated, so that they show wherever playing starts
_MOST_BOXES = 100_000  # in all repeats together, which bounds the file's size
_LINE_LIST, _TEXT = 5, 9
# `rosbags` lacks vision_msgs. Those of ROS 1 are Noetic's, and those of ROS 2 are Humble's and later.
_SHARED = {
    "BoundingBox3D": "geometry_msgs/Pose center\ngeometry_msgs/Vector3 size",
    "Detection3DArray": "std_msgs/Header header\nDetection3D[] detections",
}
_DETECTION = "std_msgs/Header header\nObjectHypothesisWithPose[] results\nBoundingBox3D bbox\n"
_ROS1 = _SHARED | {
    "ObjectHypothesisWithPose": "int64 id\nfloat64 score\ngeometry_msgs/PoseWithCovariance pose",
    "Detection3D": _DETECTION + "sensor_msgs/PointCloud2 source_cloud",
}
_ROS2 = _SHARED | {
    "ObjectHypothesis": "string class_id\nfloat64 score",
    "ObjectHypothesisWithPose": "ObjectHypothesis hypothesis\ngeometry_msgs/PoseWithCovariance pose",
    "Detection3D": _DETECTION + "string id",
}


def bag_files(
    origin: RosOrigin, boxes: np.ndarray, labels: Sequence[str], scores: Sequence[float], classes: Sequence[str]
) -> Iterator[tuple[str, bytes]]:
    """Yield the bag's files. The (n, 9) boxes are in the origin's frame. ROS 1 numbers labels as in `classes`."""
    messages = _Messages(ros1 := origin.storage == "bag", origin.frame_id)
    arrays = messages.arrays(boxes, labels, scores, classes)
    repeats = min((origin.end - origin.start) // _PERIOD + 2, max(_MOST_BOXES // max(len(boxes), 1), 2))
    serialise = messages.store.serialize_ros1 if ros1 else messages.store.serialize_cdr
    with tempfile.TemporaryDirectory(prefix="bip3d-") as scratch:
        writer: Any
        if ros1:
            writer = rosbag1.Writer(Path(scratch, "detections.bag"))
        else:  # Version 8 is the newest that Humble reads.
            storage = rosbag2.StoragePlugin[origin.storage.upper()]
            writer = rosbag2.Writer(Path(scratch, "detections"), version=8, storage_plugin=storage)
        with writer:
            kinds = {topic: array.__msgtype__ for topic, array in arrays.items()}
            topics = {name: writer.add_connection(name, kind, typestore=messages.store) for name, kind in kinds.items()}
            for number in range(repeats):
                time = origin.start + (origin.end - 1 - origin.start) * number // (repeats - 1)
                messages.stamp.sec, messages.stamp.nanosec = divmod(max(time + origin.lead, 0), 10**9)
                for topic, array in arrays.items():
                    writer.write(topics[topic], time, serialise(array, kinds[topic]))
        for path in sorted(path for path in Path(scratch).rglob("*") if path.is_file()):
            yield str(path.relative_to(scratch)), path.read_bytes()


class _Messages:
    """All of its messages share one header, so `stamp` sets the time of them all."""

    def __init__(self, ros1: bool, frame_id: str) -> None:
        self.store: Any = get_typestore(Stores.ROS1_NOETIC if ros1 else Stores.ROS2_HUMBLE)
        for name, text in (_ROS1 if ros1 else _ROS2).items():
            self.store.register(get_types_from_msg(text, f"vision_msgs/msg/{name}"))
        self.stamp = self._make("builtin_interfaces/msg/Time")
        self._header = self._make("std_msgs/msg/Header", stamp=self.stamp, frame_id=frame_id)

    def _make(self, kind: str, **given: Any) -> Any:
        """Build a message. A dictionary stands for an inner message, and a field that is not given is zero or empty."""
        fields = {}
        for name, (node, detail) in self.store.fielddefs[kind][1]:
            value = given.get(name)
            if node.name == "NAME":
                value = self._make(detail, **value or {}) if isinstance(value, dict | None) else value
            elif node.name == "BASE":
                value = value if value is not None else "" if detail[0] == "string" else 0
            elif detail[0][0].name == "NAME":
                value = [self._make(detail[0][1], **part) for part in value or ()]
            else:
                value = np.zeros(detail[1] * (node.name == "ARRAY"), detail[0][1][0])
            fields[name] = value
        return self.store.types[kind](**fields)

    def arrays(
        self, boxes: np.ndarray, labels: Sequence[str], scores: Sequence[float], classes: Sequence[str]
    ) -> dict[str, Any]:
        detections, markers, header = [], [], {"header": self._header}
        for number, (box, label, score) in enumerate(zip(boxes, labels, scores, strict=True)):
            turn = Rotation.from_euler("ZXY", box[6:]).as_quat()
            pose = {"position": _named("xyz", box[:3]), "orientation": _named("xyzw", turn)}
            result = {"id": classes.index(label), "score": score, "hypothesis": {"class_id": label, "score": score}}
            bbox = {"center": pose, "size": _named("xyz", box[3:6])}
            detections.append(
                header | {"id": str(number), "bbox": bbox, "results": [result | {"pose": {"pose": pose}}]}
            )
            marker = header | {"id": number, "pose": pose}
            marker["color"] = _named("rgba", [*(channel / 255 for channel in label_color(label)), 1])
            ends = [_named("xyz", UNIT_CORNERS[corner] * box[3:6]) for edge in EDGES for corner in edge]
            markers.append(marker | {"ns": "boxes", "type": _LINE_LIST, "scale": {"x": 0.015}, "points": ends})
            markers.append(
                marker | {"ns": "labels", "type": _TEXT, "scale": {"z": 0.12}, "text": f"{label} {score:.2f}"}
            )
        return {
            DETECTIONS: self._make("vision_msgs/msg/Detection3DArray", **header, detections=detections),
            MARKERS: self._make("visualization_msgs/msg/MarkerArray", markers=markers),
        }


def _named(names: str, values: Any) -> dict[str, float]:
    return dict(zip(names, map(float, values), strict=True))
