"""Writers that save a scan in each capture format."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from data_shards.geometry.visibility import moved
from data_shards.scan import Frame, Scan

Options = dict[str, Any]  # the arguments that `read_capture` needs for the written files

Y_UP = np.eye(4)
Y_UP[:3, :3] = Rotation.from_euler("zx", [37, -90], degrees=True).as_matrix()
Y_UP[:3, 3] = 1200, -35, 870


def elsewhere(scan: Scan, move: np.ndarray = Y_UP) -> Scan:
    scan = moved(scan, move)
    scan.frames = list(scan.frames)
    return scan


def save_images(folder: Path, frame: Frame, color: str, depth: str | None, scale: int = 1000) -> None:
    for name, image in ((color, frame.color[..., ::-1]), (depth, frame.depth)):
        if name is not None and image is not None:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            units = image if image.ndim == 3 else (image * (scale / frame.depth_scale)).round().astype(np.uint16)
            cv2.imwrite(str(folder / name), units)


def scan_json(scan: Scan, folder: Path, scale: int = 1000, labelled: bool = False, **more: Any) -> Options:
    frames = []
    for number, frame in enumerate(scan.frames):
        names = {"color": f"color/{number}.png"} | ({} if frame.depth is None else {"depth": f"depth/{number}.png"})
        save_images(folder, frame, names["color"], names.get("depth"), scale)
        frames.append(
            names | {"intrinsics": frame.intrinsics.tolist(), "camera_to_world": frame.camera_to_world.tolist()}
        )
    if labelled:
        more["objects"] = [
            {"label": name, "box": box} for name, box in zip(scan.labels, scan.boxes.tolist(), strict=True)
        ]
    (folder / "scan.json").write_text(json.dumps({"depth_scale": scale, "frames": frames} | more))
    return {}


def tum(scan: Scan, folder: Path) -> Options:
    lines = ["# timestamp tx ty tz qx qy qz qw"]
    for number, frame in enumerate(scan.frames):
        time, pose = 1305031453.25 + number, frame.camera_to_world
        save_images(folder, frame, f"rgb/{time:.6f}.png", f"depth/{time + 0.01:.6f}.png", 5000)
        lines.append(" ".join(map(str, [time, *pose[:3, 3], *Rotation.from_matrix(pose[:3, :3]).as_quat()])))
    (folder / "groundtruth.txt").write_text("\n".join(lines))
    return {"intrinsics": frame.intrinsics[[0, 1, 0, 1], [0, 1, 2, 2]].tolist()}


def open3d(scan: Scan, folder: Path) -> Options:
    lines = []
    for number, frame in enumerate(scan.frames):
        save_images(folder, frame, f"color/{number}.png", f"depth/{number}.png", 4000)
        lines += [f"{number} {number} {number + 1}", *(" ".join(map(str, row)) for row in frame.camera_to_world)]
    (folder / "scene").mkdir()
    (folder / "scene/trajectory.log").write_text("\n".join(lines) + "\n")
    camera = {"intrinsic_matrix": frame.intrinsics.T.ravel().tolist(), "depth_scale": 4000}
    (folder / "camera_intrinsic.json").write_text(json.dumps(camera))
    return {}


def nerfstudio(scan: Scan, folder: Path) -> Options:
    frames = []
    for number, frame in enumerate(scan.frames):
        save_images(folder, frame, color := f"./images/{number}.png", depth := f"./depth/{number}.png")
        pose = frame.camera_to_world @ np.diag([1, -1, -1, 1])
        frames.append({"file_path": color, "depth_file_path": depth, "transform_matrix": pose.tolist()})
    (fx, _, cx), (_, fy, cy), _ = frame.intrinsics
    camera = {"camera_model": "OPENCV", "fl_x": fx, "fl_y": fy, "cx": cx + 0.5, "cy": cy + 0.5}
    (folder / "transforms.json").write_text(json.dumps(camera | {"frames": frames}))
    return {}


WRITERS: tuple[Callable[[Scan, Path], Options], ...] = (scan_json, tum, open3d, nerfstudio)
