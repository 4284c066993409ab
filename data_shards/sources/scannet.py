"""ScanNet: `posed_images` folders, and the `.sens` files that they are extracted from."""

import struct
import zlib
from collections.abc import Mapping
from functools import partial
from pathlib import Path

import numpy as np

from data_shards.errors import DataError
from data_shards.geometry.levelling import World, level_scan
from data_shards.io.images import decode_color
from data_shards.options import Options, camera_matrix
from data_shards.scan import LazyFrames, Scan, as_intrinsics
from data_shards.sources.parsing import Cameras, Folder, as_pose, parsing, read_frame, text_matrix

_SENS_STRIDE = 10  # EmbodiedScan's choice of frames
_HEADER, _FRAME = struct.Struct("<64f2i4IfQ"), struct.Struct("<16f4Q")
_JPEG, _ZLIB = 2, 1


class PosedImages(Folder):
    def __init__(self, folder: Path) -> None:
        super().__init__(depth_scale=1000)
        self.folder = folder

    def frames(self) -> list[Path]:
        return sorted((p for p in self.folder.glob("*.jpg") if p.stem.isdecimal()), key=lambda path: int(path.stem))

    def pose(self, color: Path) -> np.ndarray | None:
        with parsing(path := color.with_suffix(".txt")):
            return as_pose(text_matrix(path.read_bytes()))

    def cameras(self) -> Cameras:
        def read(name: str) -> np.ndarray:
            with parsing(self.folder / name):
                return as_intrinsics(text_matrix((self.folder / name).read_bytes()))

        has_own = (self.folder / "depth_intrinsic.txt").exists()
        return Cameras(read("intrinsic.txt"), read("depth_intrinsic.txt") if has_own else None)


class Sens:
    """A `.sens` file. It is indexed once, and then single frames are read from it."""

    def __init__(self, path: Path) -> None:
        self.path, self._frames = path, []
        with parsing(path), path.open("rb") as file:
            size = path.stat().st_size
            version, name_length = struct.unpack("<IQ", file.read(12))
            if version != 4:
                raise ValueError(f"it has version {version}, not 4")
            file.seek(min(name_length, size), 1)
            *matrices, color_codec, depth_codec, _, _, width, height, scale, count = _HEADER.unpack(
                file.read(_HEADER.size)
            )
            if (color_codec, depth_codec) != (_JPEG, _ZLIB) or not scale > 0 or width * height > 1e8:
                raise ValueError("its header does not describe JPEG colour and zlib depth")
            self._shape, self.depth_scale = (height, width), scale
            color, depth = map(as_intrinsics, np.reshape(matrices, (4, 4, 4))[::2])
            self._cameras = Cameras(color, depth)
            for number in range(count):
                start = file.tell() + _FRAME.size
                *pose, _, _, color_bytes, depth_bytes = _FRAME.unpack(file.read(_FRAME.size).ljust(_FRAME.size, b"\0"))
                if start + color_bytes + depth_bytes > size:
                    raise ValueError(f"it is cut short in frame {number} of {count}")
                self._frames.append((np.array(pose), (start, color_bytes), (start + color_bytes, depth_bytes)))
                file.seek(color_bytes + depth_bytes, 1)

    def frames(self) -> list[Path]:
        return [Path(f"{number:05d}.jpg") for number in range(0, len(self._frames), _SENS_STRIDE)]

    def cameras(self) -> Cameras:
        return self._cameras

    def pose(self, color: Path) -> np.ndarray | None:
        with parsing(self._name(color)):
            return as_pose(self._entry(color)[0])

    def color(self, path: Path) -> np.ndarray:
        return decode_color(self._read(*self._entry(path)[1]), self._name(path))

    def depth(self, path: Path) -> np.ndarray:
        with parsing(self._name(path)):
            limit = 2 * self._shape[0] * self._shape[1] + 1
            content = zlib.decompressobj().decompress(self._read(*self._entry(path)[2]), limit)
            return np.frombuffer(content, "<u2").reshape(self._shape)

    def _name(self, path: Path) -> str:
        return f"frame {path.stem} of {self.path}"

    def _entry(self, path: Path) -> tuple[np.ndarray, tuple[int, int], tuple[int, int]]:
        if not path.stem.isdecimal() or int(path.stem) >= len(self._frames):
            raise DataError(f"{self.path} has no frame {path.stem}")
        return self._frames[int(path.stem)]

    def _read(self, offset: int, length: int) -> bytes:
        with parsing(self.path), self.path.open("rb") as file:
            file.seek(offset)
            return file.read(length)


def open_recording(place: Path) -> PosedImages | Sens:
    return PosedImages(place) if place.is_dir() else Sens(place)


def locate(root: Path, scene: str, images: list[Path]) -> Path | None:
    """Return the scene's extracted folder if it is whole, else its `.sens` file, else whatever there is."""
    packed = [root / folder / scene / f"{scene}.sens" for folder in ("scans", "scans_test")]
    sens = next((path for path in packed if path.is_file()), None)
    if sens is not None and not all(path.is_file() for path in images):
        return sens
    return images[0].parent if images[0].parent.is_dir() else None


def check_numbering(recording: PosedImages | Sens, poses: Mapping[Path, np.ndarray]) -> None:
    """Refuse an export with renumbered frames, which would pair each image with another frame's pose."""
    for color, pose in poses.items():
        if isinstance(recording, Sens) or color.with_suffix(".txt").exists():
            own = recording.pose(color)
            if own is not None and np.abs(own - pose).max() > 0.01:
                where = recording.path if isinstance(recording, Sens) else color.with_suffix(".txt")
                raise DataError(
                    f"{where} gives frame {color.stem} another pose than the annotations do: "
                    "frames must keep the numbers that they have in the .sens file"
                )


def read_unlabelled(scan_id: str, place: Path, options: Options) -> Scan:
    """Read a scan without annotations. It is checked and levelled, since users' own captures use this layout too."""
    recording = open_recording(place)
    cameras, poses = recording.cameras(), {color: recording.pose(color) for color in recording.frames()}
    if options.intrinsics is not None:
        cameras = cameras._replace(color=camera_matrix(options.intrinsics))
    recording.depth_scale = options.depth_scale or recording.depth_scale
    kept = {color: pose for color, pose in poses.items() if pose is not None}
    if not kept:
        raise DataError(f"{place} has no frame with a pose, of {len(poses)} numbered JPEG images")
    readers = (partial(read_frame, recording, path, path.with_suffix(".png"), cameras, kept[path]) for path in kept)
    dropped = {color.name: "no pose" for color, pose in poses.items() if pose is None}
    scan = Scan(scan_id, LazyFrames(readers, np.array([*kept.values()])), np.zeros((0, 9)), [], dropped=dropped)
    return level_scan(scan, str(place), options, World.Z_UP, [path.name for path in kept])
