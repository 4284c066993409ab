"""Writers of phone apps' and datasets' files, from the formats' descriptions. They share no code with the readers."""

import json
import zipfile
from fractions import Fraction

import av
import cv2
import imagecodecs
import numpy as np
from scipy.spatial.transform import Rotation


def save(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, np.ndarray) and path.suffix in (".txt", ".csv"):
        np.savetxt(path, content, delimiter="," if path.suffix == ".csv" else "\t")
    elif isinstance(content, np.ndarray):
        pixels = content[..., ::-1] if content.ndim == 3 else content
        path.write_bytes(cv2.imencode(".png", pixels)[1].tobytes())  # It is lossless, whatever the name says.
    elif isinstance(content, bytes):
        path.write_bytes(content)
    else:
        path.write_text(content if isinstance(content, str) else json.dumps(content))


def zipped(folder, path, top=""):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for file in sorted(folder.rglob("*")):
            archive.write(file, f"{top}{file.relative_to(folder)}")
        archive.writestr(f"__MACOSX/{top}._metadata", "")
    return path


def metres(frame):
    return frame.depth / frame.depth_scale


def units(frame, scale=1000):
    return (metres(frame) * scale).round().astype(np.uint16)


def arkit_camera(frame):
    (fx, _, cx), (_, fy, cy), _ = frame.intrinsics
    return fx, fy, cx + 0.5, cy + 0.5


def opengl(pose):
    return np.column_stack([pose[:, 0], -pose[:, 1], -pose[:, 2], pose[:, 3]])


def quaternion(pose):
    return Rotation.from_matrix(pose[:3, :3]).as_quat().tolist()


def doubted(frame, levels):
    """Return depth in metres with a false reading at every unmeasured pixel, and the confidence that marks them."""
    depth, confidence = metres(frame), np.resize(np.uint8(levels), frame.depth.shape)
    return np.where(depth > 0, depth, 0.7), np.where(depth > 0, confidence, 0)


def write_video(path, images, first=-1):
    """Stray stamps its first frame at −1/60 s, which an edit list then hides."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(path, "w") as file:
        options = {"x265-params": "crf=4:keyint=5:log-level=none:pools=none", "preset": "ultrafast"}
        stream = file.add_stream("libx265", 60, options)
        stream.cctx.height, stream.cctx.width, stream.cctx.pix_fmt = *images[0].shape[:2], "yuv444p"
        for number, image in enumerate(images, first):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(image), "rgb24")
            frame.pts, frame.time_base = number, Fraction(1, 60)
            file.mux(stream.encode(frame))
        file.mux(stream.encode())


def stray(frames, folder, year=2026):
    write_video(folder / "rgb.mp4", [frame.color for frame in frames])
    fx, fy, cx, cy = arkit_camera(frames[-1])
    save(folder / "camera_matrix.csv", np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]]))
    lines = ["timestamp, frame, " * (year > 2021) + "x, y, z, qx, qy, qz, qw"]
    lines[0] += ", fx, fy, cx, cy, distortion_center_x, distortion_center_y" * (year > 2025)
    for number, frame in enumerate(frames):
        (depth, confidence), pose = doubted(frame, [1, 2]), frame.camera_to_world
        save(folder / f"confidence/{number:06d}.png", confidence)
        if year > 2021:
            save(folder / f"depth/{number:06d}.png", (depth * 1000).round().astype(np.uint16))
        else:
            (folder / "depth").mkdir(exist_ok=True)
            np.save(folder / f"depth/{number:06d}.npy", (depth * 1000).round().astype(np.uint16))
        cells = [9000 + number / 60, f"{number:06d}"] * (year > 2021) + [*pose[:3, 3], *quaternion(pose)]
        lines.append(", ".join(map(str, cells + [*arkit_camera(frame), "", ""] * (year > 2025))))
    save(folder / "odometry.csv", "\n".join(lines) + "\n")


def early_stray(frames, folder):
    stray(frames, folder, 2021)


def record3d(frames, folder, exr=False):
    (height, width), (fx, fy, cx, cy) = frames[0].depth.shape, arkit_camera(frames[0])
    poses = [opengl(frame.camera_to_world) for frame in frames]
    metadata = {"w": frames[0].color.shape[1], "h": frames[0].color.shape[0], "dw": width, "dh": height, "fps": 60}
    metadata |= {"K": [fx, 0, 0, 0, fy, 0, cx, cy, 1], "poses": [[*quaternion(p), *p[:3, 3]] for p in poses]}
    if exr:
        metadata["perFrameIntrinsicCoeffs"] = [arkit_camera(frame) for frame in frames]
    save(folder / ("metadata.json" if exr else "metadata"), metadata)
    for number, frame in enumerate(frames):
        save(folder / f"{'rgb' if exr else 'rgbd'}/{number}.jpg", frame.color)
        if exr:
            save(folder / f"depth/{number}.exr", exr_file(np.where(frame.depth > 0, metres(frame), np.nan)))
        else:
            depth, confidence = doubted(frame, [1, 2])
            save(folder / f"rgbd/{number}.depth", imagecodecs.lzfse_encode(depth.astype("<f4").tobytes()))
            save(folder / f"rgbd/{number}.conf", imagecodecs.lzfse_encode(confidence.tobytes()))


def exr_file(depth):
    """The library would call a single channel Y, and Record3D calls it R."""
    content = imagecodecs.exr_encode(depth.astype(np.float32))
    start = content.index(b"channels\0chlist\0") + 20
    assert content[start : start + 2] == b"Y\0"
    return content[:start] + b"R" + content[start + 1 :]


def record3d_exr(frames, folder):
    record3d(frames, folder, exr=True)


def polycam(frames, folder):
    """The uncorrected images are black, and their poses have drifted."""
    for number, frame in enumerate(frames):
        name, (depth, confidence) = 99_700_000 + 100_000 * number, doubted(frame, [54, 127, 255])
        save(folder / f"keyframes/depth/{name}.png", (depth * 1000).round().astype(np.uint16))
        save(folder / f"keyframes/confidence/{name}.png", confidence)
        for prefix, drift in (("", 0.1 * number), ("corrected_", 0)):
            pose = opengl(frame.camera_to_world)
            pose[0, 3] += drift
            camera = dict(zip(("fx", "fy", "cx", "cy"), arkit_camera(frame), strict=True))
            camera |= {"width": frame.color.shape[1], "height": frame.color.shape[0], "blur_score": 120}
            camera |= {f"t_{row}{column}": pose[row, column] for row in range(3) for column in range(4)}
            save(folder / f"keyframes/{prefix}cameras/{name}.json", camera)
            save(folder / f"keyframes/{prefix}images/{name}.jpg", frame.color * bool(prefix))


def nerfcapture(frames, folder, streamed=True):
    listed = []
    for number, frame in enumerate(frames):
        save(folder / f"images/{number}.png", frame.color)
        save(folder / f"images/{number}.depth.png", units(frame, 6553.5) if streamed else frame.color)
        entry = {"file_path": f"images/{number}", "depth_path": f"images/{number}.depth.png"}
        entry |= dict(zip(("fl_x", "fl_y", "cx", "cy"), arkit_camera(frame), strict=True))
        entry |= {"w": frame.color.shape[1], "h": frame.color.shape[0]}
        listed.append(entry | {"transform_matrix": opengl(frame.camera_to_world).tolist()})
    scale = {"integer_depth_scale": 10 / 65535} if streamed else {"depth_integer_scale": 1}
    save(folder / "transforms.json", scale | {"frames": listed})


def scannet(frames, folder):
    """The images were resized in the export, which leaves the intrinsics of the sensors' own sizes."""
    for kind, size in (("color", (1296, 968)), ("depth", (640, 480))):
        matrix, (fx, fy, cx, cy) = np.eye(4), arkit_camera(frames[0])
        x, y = np.divide(size, frames[0].color.shape[1::-1])
        matrix[[0, 1, 0, 1], [0, 1, 2, 2]] = fx * x, fy * y, cx * x - 0.5, cy * y - 0.5
        save(folder / f"intrinsic/intrinsic_{kind}.txt", matrix)
        save(folder / f"intrinsic/extrinsic_{kind}.txt", np.eye(4))
    for number, frame in enumerate([*frames, frames[0]]):
        save(folder / f"color/{number}.jpg", frame.color)
        save(folder / f"depth/{number}.png", units(frame))
        save(folder / f"pose/{number}.txt", frame.camera_to_world if number < len(frames) else np.full((4, 4), -np.inf))


def seven_scenes(frames, folder, missing=65535):
    for number, frame in enumerate(frames):
        name = f"seq-01/frame-{number:06d}"
        save(folder / f"{name}.color.png", frame.color)
        save(folder / f"{name}.depth.png", np.where(frame.depth > 0, units(frame), np.uint16(missing)))
        save(folder / f"{name}.pose.txt", frame.camera_to_world)


def three_d_match(frames, folder):
    seven_scenes(frames, folder, missing=0)
    save(folder / "camera-intrinsics.txt", frames[0].intrinsics)


def replica(frames, folder):
    save(folder / "traj.txt", np.array([frame.camera_to_world.ravel() for frame in frames]))
    for number, frame in enumerate(frames):
        save(folder / f"results/frame{number:06d}.jpg", frame.color)
        save(folder / f"results/depth{number:06d}.png", units(frame, 6553.5))


def embodiedscan_demo(frames, folder):
    alignment, camera, lines = np.eye(4), np.eye(4), ["0.0 0 0 0 0 0 0 1"]
    alignment[:3, :3], alignment[:3, 3] = Rotation.from_euler("z", 0.4).as_matrix(), (1, 2, 0.5)
    camera[:3, :3] = frames[0].intrinsics
    save(folder / "axis_align_matrix.txt", alignment)
    save(folder / "intrinsic.txt", camera)
    for number, frame in enumerate(frames):
        time, pose = f"{1700000000.1 + number:.6f}", np.linalg.inv(alignment) @ frame.camera_to_world
        body = np.column_stack([pose[:, 2], -pose[:, 0], -pose[:, 1]])  # forward, left and up
        save(folder / f"rgb/{time}.jpg", frame.color)
        save(folder / f"depth/{time}.png", units(frame))
        lines.append(" ".join(map(str, [time, *pose[:3, 3], *quaternion(body)])))
    save(folder / "poses.txt", "\n".join(lines))
