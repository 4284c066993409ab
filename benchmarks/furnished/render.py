"""Films a furnished room with a hand-held RGB-D camera, by casting rays with Embree."""

from collections.abc import Iterator

import cv2
import numpy as np
import trimesh
from embreex.mesh_construction import TriangleMesh
from embreex.rtcore_scene import EmbreeScene
from numpy.random import Generator
from scipy.spatial.transform import Rotation

from benchmarks.furnished.catalogue import TILE, Mesh, load_mesh
from benchmarks.furnished.layout import Room
from data_shards.geometry.boxes import points_in_boxes
from data_shards.scan import Frame, pinhole

WIDTH, HEIGHT = 480, 360
_INTRINSICS = pinhole(400, 400, (WIDTH - 1) / 2, (HEIGHT - 1) / 2)
_DEPTH_STEP, _LIGHT_STEP = 2, 3  # Depth and light are measured at every so many pixels.
_AMBIENT_RAYS, _AMBIENT_REACH = 3, 0.6  # for each lit pixel; surfaces within these metres shade it
_MIN_PIXELS = 100  # that an object must cover to count as visible


def film(room: Room, views: int, random: Generator) -> Iterator[Frame]:
    """Yield the frames of two turns around the room's middle. Their `visible` are positions in `room.pieces`."""
    stage, start = _Stage(room, random), random.uniform(0, 2 * np.pi)
    boxes = np.array([piece.box for piece in room.pieces])
    for view in range(views):
        heading = start + 4 * np.pi * view / (views + 1 - views % 2)  # An odd divisor repeats no heading.
        behind = -0.1 * np.array([np.cos(heading), np.sin(heading)])
        spots = (behind + random.uniform(-0.2, 0.2, (50, 2))) * room.size[:2]
        places = np.column_stack([spots, random.uniform(1.3, 1.7, len(spots))])
        pose = np.eye(4)
        pose[:3, 3] = min(places, key=lambda place: points_in_boxes(place[None], boxes, margin=0.3).sum())
        angles = heading - np.pi / 2 + random.normal(0, 0.1), -np.pi / 2 - random.uniform(0.2, 0.55)
        pose[:3, :3] = Rotation.from_euler("ZXZ", (*angles, random.normal(0, 0.03))).as_matrix()
        yield stage.photograph(pose)


class _Stage:
    """All triangles of a room in one table, and a lamp below its ceiling."""

    def __init__(self, room: Room, random: Generator) -> None:
        shell = _shell(room, random)
        meshes = [shell, *(load_mesh(piece.model) for piece in room.pieces)]
        firsts = np.cumsum([0, *(len(mesh.tiles) for mesh in meshes[:-1])])
        self.materials = np.concatenate([mesh.materials + first for mesh, first in zip(meshes, firsts, strict=True)])
        self.owners = np.arange(len(meshes)).repeat([len(mesh.materials) for mesh in meshes])  # 0 is the shell
        self.uv = TILE * np.concatenate([mesh.uv for mesh in meshes], dtype=np.float32)
        self.texels = np.concatenate([mesh.tiles for mesh in meshes]).reshape(-1, 3)
        self.lamp = np.append(random.uniform(-0.6, 0.6, 2), room.size[2] - 0.3).astype(np.float32)
        self.embree, self.random = EmbreeScene(), random
        triangles = [shell.triangles, *(piece.triangles() for piece in room.pieces)]
        TriangleMesh(self.embree, np.concatenate(triangles, dtype=np.float32))
        pixels = np.dstack([*np.meshgrid(range(WIDTH), range(HEIGHT)), np.ones((HEIGHT, WIDTH))])
        self.rays = (pixels @ np.linalg.inv(_INTRINSICS).T).reshape(-1, 3).astype(np.float32)  # of unit depth

    def photograph(self, pose: np.ndarray) -> Frame:
        eye, rays = pose[:3, 3].astype(np.float32), self.rays @ pose[:3, :3].T.astype(np.float32)
        hits = self.embree.run(np.tile(eye, (len(rays), 1)), rays, output=1)
        faces = hits["primID"].clip(min=0)  # A rare ray slips between two triangles.
        depth = np.where(hits["primID"] < 0, 0, hits["tfar"]).reshape(HEIGHT, WIDTH)

        first, second, third = self.uv.take(faces, 0).transpose(1, 0, 2)
        uv = first + hits["u"][:, None] * (second - first) + hits["v"][:, None] * (third - first)
        column, row = (np.floor(uv).astype(np.int32) % TILE).T
        albedo = self.texels.take((self.materials[faces] * TILE + row) * TILE + column, 0).reshape(HEIGHT, WIDTH, 3)

        rays, normals = rays.reshape(HEIGHT, WIDTH, 3), hits["Ng"].reshape(HEIGHT, WIDTH, 3)
        normals = normals / (np.sqrt(_dot(normals, normals))[..., None] + 1e-20)
        facing = _dot(normals, rays)
        lit = np.s_[_LIGHT_STEP // 2 :: _LIGHT_STEP, _LIGHT_STEP // 2 :: _LIGHT_STEP]
        light = self._light(eye + rays[lit] * depth[lit][..., None], -np.sign(facing[lit])[..., None] * normals[lit])
        # A light at the camera keeps fine shapes sharp, since it needs no rays and so reaches every pixel.
        light = cv2.resize(cv2.GaussianBlur(light, (0, 0), 0.8), (WIDTH, HEIGHT)) + 0.05 + 0.22 * np.abs(facing)
        color = cv2.GaussianBlur(cv2.convertScaleAbs(albedo * (light**0.7)[..., None]), (0, 0), 0.6)

        depth = depth[::_DEPTH_STEP, ::_DEPTH_STEP]
        noise = (0.001 + 0.0012 * depth**2) * self.random.standard_normal(depth.shape) * (depth > 0)
        millimetres = (1000 * (depth + noise)).round().astype(np.uint16)
        visible = np.flatnonzero(np.bincount(self.owners[faces])[1:] >= _MIN_PIXELS).tolist()
        depth_intrinsics = np.diag([1 / _DEPTH_STEP, 1 / _DEPTH_STEP, 1]) @ _INTRINSICS
        return Frame(color, _INTRINSICS, pose, millimetres, depth_intrinsics, 1000, visible)

    def _light(self, points: np.ndarray, normals: np.ndarray) -> np.ndarray:
        """Return the light that reaches (rows, columns, 3) surface points: the lamp's, and the ambient light."""
        shape, normals = points.shape[:2], normals.reshape(-1, 3)
        origins = points.reshape(-1, 3) + np.float32(0.003) * normals

        def free_length(directions: np.ndarray) -> np.ndarray:
            return self.embree.run(origins, directions, query="DISTANCE").clip(max=10)

        to_lamp = self.lamp + (self.random.random(origins.shape, np.float32) - 0.5) / 2 - origins  # a wide lamp
        light = 0.4 * (free_length(to_lamp) >= 1) * _dot(normals, _unit(to_lamp)).clip(min=0)
        for scatter in self.random.standard_normal((_AMBIENT_RAYS, *origins.shape), np.float32):
            reach = free_length(_unit(normals + _unit(scatter))) / _AMBIENT_REACH
            light += 0.4 / _AMBIENT_RAYS * reach.clip(max=1)
        return light.reshape(shape).astype(np.float32)


def _shell(room: Room, random: Generator) -> Mesh:
    """Return painted walls and a ceiling, and a floor of boards or tiles."""
    triangles = trimesh.creation.box(room.size).triangles + np.array([0, 0, room.size[2] / 2])
    is_wood = random.random() < 0.7
    tint = np.array([140, 102, 68] if is_wood else [150, 148, 142]) * random.uniform(0.7, 1.35)
    shades = random.uniform(0.85, 1.1, (2, 16) if is_wood else (4, 4))
    floor = cv2.resize(shades, (TILE, TILE), interpolation=cv2.INTER_NEAREST)[..., None] * tint
    paint = np.full((TILE, TILE, 3), random.uniform(175, 235, 3))
    is_floor = triangles[..., 2].max(1) < 0.01
    return Mesh(triangles, triangles[..., :2] / 2, is_floor.astype(int), np.stack([paint, floor]).astype(np.uint8))


def _dot(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.einsum("...i,...i->...", first, second)


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / (np.sqrt(_dot(vectors, vectors))[..., None] + np.float32(1e-12))
