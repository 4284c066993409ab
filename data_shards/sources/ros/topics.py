"""Finding a bag's cameras: which topics hold colour, depth and intrinsics, and which belong together."""

import os
import re
from collections.abc import Collection
from dataclasses import dataclass

from data_shards.errors import DataError
from data_shards.sources.parsing import parsing
from data_shards.sources.ros import images
from data_shards.sources.ros.bag import Bag, frame_name

_INFO = ("sensor_msgs/msg/CameraInfo",)


@dataclass
class Stream:
    """One topic of images."""

    topic: str
    kind: str  # "color", "grey" or "depth"
    frame: str  # its optical frame
    camera: images.Camera | None
    depth_scale: float

    @property
    def is_aligned(self) -> bool:
        return bool(re.search("aligned|registered", self.topic))


def find_cameras(bag: Bag, named: Collection[str], notes: list[str]) -> list[tuple[Stream, Stream | None]]:
    """Return the colour and depth topics of each camera. Of any kind that has `named` topics, only those are used."""
    for topic in (topic for topic in named if topic not in bag.types):
        raise DataError(f"{bag.path} has no message on {topic}; it has {_listed(bag.types)}")
    streams = [stream for topic in bag.topics(images.IMAGES) if (stream := _stream(bag, topic))]
    for topic in set(named).intersection(bag.topics(images.IMAGES)).difference(stream.topic for stream in streams):
        raise DataError(f"{bag.path}: {topic} holds {images.encoding_of(bag.first(topic))} images, which we cannot use")
    colors, greys, depths = ([s for s in streams if s.kind == kind] for kind in ("color", "grey", "depth"))
    chosen = [stream for stream in colors + greys if stream.topic in named]
    if not (colors or greys):
        raise DataError(f"{bag.path} has no colour images; it has {_listed(bag.types)}")
    depths = [stream for stream in depths if stream.topic in named] or depths
    if not chosen:  # A picture with no intrinsics beside it is usually a drawing for people.
        chosen = _one_for_each_frame([stream for stream in colors or greys if stream.camera] or colors or greys)

    cameras = [(color, _depth_of(color, chosen, depths)) for color in chosen]
    if depths and not any(depth for _, depth in cameras):
        candidates = _listed([stream.topic for stream in chosen + depths])
        raise DataError(f"{bag.path}: which depth belongs to which camera? Choose among {candidates} with `topics=`")
    spare = [color.topic for color, depth in cameras if depths and not depth and color.topic not in named]
    if spare:
        notes.append(f"{_listed(spare)} has no depth, and so is used only if it is named with `topics=`")
    return [(color, depth) for color, depth in cameras if color.topic not in spare]


def _stream(bag: Bag, topic: str) -> Stream | None:
    message, base = bag.first(topic), re.sub("/compressed(Depth)?$", "", topic)
    if (kind := images.kind_of(topic, message)) is None:
        return None
    frame, camera, infos = frame_name(message.header.frame_id), None, bag.topics(_INFO)
    siblings = f"{base}/camera_info", f"{base.rpartition('/')[0]}/camera_info"
    same_frame = (name for name in infos if frame and frame_name(bag.first(name).header.frame_id) == frame)
    if info := next((name for name in siblings if name in infos), None):
        frame = frame or frame_name(bag.first(info).header.frame_id)
    elif kind != "depth" and _is_plain(base):
        info = next(same_frame, None)
    if info:
        with parsing(f"{bag.path}, {info},"):
            camera = images.camera_of(bag.first(info), bool(re.search("(?<![a-z])rect", base)))
    return Stream(topic, kind, frame, camera, images.depth_scale(message))


def _is_plain(topic: str) -> bool:
    return not re.search("debug|overlay|annotated|detect|mask|segment|colorized", topic)


def _one_for_each_frame(streams: list[Stream]) -> list[Stream]:
    """A driver publishes one camera's images in several forms. Rectified and uncompressed ones are preferred."""
    best: dict[str, Stream] = {}
    for stream in sorted(streams, key=lambda s: (not _is_plain(s.topic), "rect" not in s.topic, len(s.topic))):
        best.setdefault(stream.frame or stream.topic.removesuffix("/compressed").rpartition("/")[0], stream)
    return sorted(best.values(), key=lambda stream: stream.topic)


def _depth_of(color: Stream, colors: list[Stream], depths: list[Stream]) -> Stream | None:
    """Return the best of the depth topics that suit this camera better than any other."""

    def kinship(camera: Stream, depth: Stream) -> tuple[bool, int]:
        return camera.frame == depth.frame, len(os.path.commonpath([camera.topic, depth.topic]))

    own = [
        depth
        for depth in depths
        if all(kinship(color, depth) > kinship(other, depth) for other in colors if other is not color)
    ]
    return max(own, key=lambda depth: (kinship(color, depth), depth.is_aligned, -len(depth.topic)), default=None)


def _listed(topics: Collection[str]) -> str:
    return ", ".join(sorted(topics)[:30]) + "…" * (len(topics) > 30) or "no topics"
