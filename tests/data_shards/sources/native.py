"""One generated room, as each source would have recorded it, with EmbodiedScan's annotations."""

import json
import pickle
import struct
import zipfile
import zlib

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from data_shards.classes import embodiedscan_classes
from data_shards.rooms.cameras import photograph
from data_shards.rooms.plan import furnish
from data_shards.rooms.render import Scene
from data_shards.scan import pinhole

ROOM = furnish(np.random.default_rng(3))
SCENE = Scene(ROOM, np.random.default_rng(3))
FRAMES = photograph(ROOM, 4, np.random.default_rng(3))
BOXES, LABELS = np.array([item.box for item in ROOM.items]), [item.label for item in ROOM.items]
CATEGORIES = {name: 288 - i for i, name in enumerate([*embodiedscan_classes()["classes"], "wall", "floor"])}
ALIGN = np.eye(4)
ALIGN[:3, :3], ALIGN[:3, 3] = Rotation.from_rotvec([0, 0, 0.7]).as_matrix(), [-3, 1.5, -0.1]
IDS = ("scannet/scene0007_00", "3rscan/0a1b-2c3d", "matterport3d/house/region0", "matterport3d/house/region1")
IDS += ("arkitscenes/Training/42",)


def padded(intrinsics):
    matrix = np.eye(4)
    matrix[:3, :3] = intrinsics
    return matrix


def render(number, color_camera, depth_camera, scale, turns=0):
    """Cameras are (intrinsics, height, width). Return BGR, depth and the pose in the source's own world."""
    pose = FRAMES[number].camera_to_world.copy()
    pose[:3, :3] = pose[:3, :3] @ Rotation.from_rotvec([0, 0, turns * np.pi / 2]).as_matrix()
    color = SCENE.render(color_camera[0], pose, *color_camera[1:])[0]
    depth = SCENE.render(depth_camera[0], pose, *depth_camera[1:])[1]
    bgr = (color[..., ::-1] * 255).clip(0, 255).astype(np.uint8)
    return bgr, (depth * scale).round().astype(np.uint16), np.linalg.inv(ALIGN) @ pose


def save(root, number, color_path, depth_path, color, depth, pose):
    for path, image in ((color_path, color), (depth_path, depth)):
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        cv2.imwrite(root / path, image)
    visible = np.array([0, *(1 + box for box in FRAMES[number].visible)])
    return {"img_path": color_path, "depth_path": depth_path, "cam2global": pose, "visible_instance_ids": visible}


def scannet(root):
    """Every tenth frame of 41; the last has lost its pose. Both extracted and as a .sens file."""
    color, depth = (pinhole(1170, 1168, 647.7, 483.7), 968, 1296), (pinhole(577.6, 578.7, 318.9, 242.7), 480, 640)
    folder, images, packed = "scannet/posed_images/scene0007_00", [], []
    for number in range(5):
        bgr, units, pose = render(number % 4, color, depth, 1000)
        pose, stem = pose if number < 4 else np.full((4, 4), -np.inf), f"{folder}/{10 * number:05d}"
        images.append(save(root, number % 4, f"{stem}.jpg", f"{stem}.png", bgr, units, pose))
        np.savetxt(root / f"{stem}.txt", pose, "%f")
        payloads = (root / f"{stem}.jpg").read_bytes(), zlib.compress(units.astype("<u2").tobytes())
        packed.append(struct.pack("<16f4Q", *pose.ravel(), 0, 0, *map(len, payloads)) + b"".join(payloads))
    np.savetxt(root / folder / "intrinsic.txt", padded(color[0]))
    np.savetxt(root / folder / "depth_intrinsic.txt", padded(depth[0]))
    matrices = np.array([padded(color[0]), np.eye(4), padded(depth[0]), np.eye(4)], "<f4").tobytes()
    header = (
        struct.pack("<IQ", 4, 6) + b"sensor" + matrices + struct.pack("<2i4IfQ", 2, 1, 1296, 968, 640, 480, 1000, 41)
    )
    between = struct.pack("<16f4Q", *np.eye(4).ravel(), 0, 0, 3, 2) + b"never"
    (root / "scannet/scans/scene0007_00").mkdir(parents=True)
    (root / "scannet/scans/scene0007_00/scene0007_00.sens").write_bytes(header + (9 * between).join(packed) + bytes(8))
    return {"cam2img": padded(color[0]), "depth_cam2img": padded(depth[0]), "images": images}


def rscan(root):
    """Sideways, with PGM depth of another aspect ratio. Both extracted and zipped."""
    color, depth = (pinhole(756.8, 756, 492.9, 270.4), 540, 960), (pinhole(176.6, 240.8, 114.6, 85.8), 172, 224)
    folder = "3rscan/0a1b-2c3d/sequence"
    stems = [f"{folder}/frame-{number:06d}" for number in range(4)]
    images = [
        save(root, number, f"{stem}.color.jpg", f"{stem}.depth.pgm", *render(number, color, depth, 1000, turns=1))
        for number, stem in enumerate(stems)
    ]
    (root / folder / "_info.txt").write_text("m_colorWidth = 960\r\nm_depthShift = 1000\r\n")
    with zipfile.ZipFile(root / f"{folder}.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for path in (root / folder).iterdir():
            archive.write(path, path.name)
    return {"cam2img": padded(color[0]), "cam2depth": padded(depth[0]), "images": images}


def matterport(root):
    """Quarter millimetres, and intrinsics for each image."""
    images = []
    for number in range(4):
        camera = pinhole(1070 + 3 * number, 1072, 630 + 5 * number, 515), 1024, 1280
        color = f"matterport3d/house/matterport_color_images/pano_i1_{number}.jpg"
        depth = f"matterport3d/house/matterport_depth_images/pano_d1_{number}.png"
        images.append(save(root, number, color, depth, *render(number, camera, camera, 4000)))
        images[-1]["cam2img"] = padded(camera[0]).astype(np.float32)
    return {"images": images}


def arkit(root):
    """Each frame at another quarter turn, and no word on visibility."""
    camera, folder, images = (pinhole(212, 212, 127.4, 95.2), 192, 256), "arkitscenes/Training/42/42_frames", []
    for number in range(4):
        paths = (f"{folder}/{kind}/42_{number}.100.png" for kind in ("lowres_wide", "lowres_depth"))
        images.append(save(root, number, *paths, *render(number, camera, camera, 1000, turns=number)))
        images[-1]["cam2img"] = padded(camera[0])
        del images[-1]["visible_instance_ids"]
    return {"images": images}


def write_infos(path, records, protocol=4):
    path.write_bytes(pickle.dumps({"metainfo": {"categories": CATEGORIES}, "data_list": records}, protocol))


def write_dataset(root):
    """Write the four sources, a labelled "val" split and an unlabelled "test" one. Return the records of "val"."""
    objects = [("wall", [0, 3, 1, 5, 0.1, 2, 0, 0, 0]), *zip(LABELS, BOXES.tolist(), strict=True)]
    instances = [
        {"bbox_3d": box, "bbox_label_3d": np.int64(CATEGORIES[label]), "bbox_id": 100 - number}
        for number, (label, box) in enumerate(objects)
    ]
    house = matterport(root)
    records = [
        {"sample_idx": name, "axis_align_matrix": ALIGN, "instances": instances, **record}
        for name, record in zip(IDS, (scannet(root), rscan(root), house, house, arkit(root)), strict=True)
    ]
    write_infos(root / "embodiedscan_infos_val.pkl", records)
    bare = [
        {key: value for key, value in image.items() if key != "visible_instance_ids"} for image in records[1]["images"]
    ]
    write_infos(
        root / "embodiedscan_infos_test.pkl",
        [{k: v for k, v in records[1].items() if k != "instances"} | {"images": bare}],
    )
    first, second = LABELS[:2]
    texts = [
        {"text": f"The {first.upper()} here", "target": first, "target_id": 99, "distractor_ids": [1, 2]},
        {
            "text": "this and that",
            "target": [first, second],
            "target_id": [99, 98],
            "tokens_positive": [[0, 4], [9, 13]],
        },
        {"text": "a wall", "target": "wall", "target_id": [100], "tokens_positive": {"100": [[2, 6]]}},
        {"text": "a ghost", "target": "chair", "target_id": 7},
    ]
    rows = [text | {"scan_id": name} for name in IDS for text in texts]
    (root / "embodiedscan_val_vg.json").write_text(json.dumps(rows))
    (root / "embodiedscan_val_mini_vg.json").write_text(json.dumps(rows[:1]))
    (root / "embodiedscan_test_vg.json").write_text(
        json.dumps([{"scan_id": IDS[1], "text": t} for t in ("one", "two")])
    )
    return records
