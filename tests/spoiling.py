"""What real sensors and rooms do to depth. Frames are in a world with z up and the floor at 0."""

from dataclasses import replace

import numpy as np


def _lifted(frame):
    """Return each pixel's world point."""
    rows, columns = np.indices(frame.depth.shape)
    rays = np.stack([columns, rows, np.ones_like(rows)], -1) @ np.linalg.inv(frame.depth_intrinsics).T
    points = rays * frame.depth[..., None] / frame.depth_scale
    return points @ frame.camera_to_world[:3, :3].T + frame.camera_to_world[:3, 3]


def _with_depth(frame, where, depth):
    return replace(frame, depth=np.where(where, depth, frame.depth).clip(0, 65535).astype(np.uint16))


def _on_plane(frame, points, height):
    """Return the depth at which each pixel's ray would meet a level plane."""
    camera = frame.camera_to_world[2, 3]
    return frame.depth * (camera - height) / np.maximum(camera - points[..., 2], 1e-6)


def speckled(frames, value=65535, share=0.02):
    random = np.random.default_rng(0)
    return [_with_depth(frame, random.random(frame.depth.shape) < share, value) for frame in frames]


def with_pit(frames, drop=1.0, side=1.2):
    """A square in the middle of the visible floor reads lower, as a stairwell or a reflection does."""
    clouds = [_lifted(frame) for frame in frames]
    on_floor = [(np.abs(cloud[..., 2]) < 0.08) & (frame.depth > 0) for cloud, frame in zip(clouds, frames, strict=True)]
    floor = np.concatenate([cloud[mask][:, :2] for cloud, mask in zip(clouds, on_floor, strict=True)])
    middle = floor[np.linalg.norm(floor - np.median(floor, axis=0), axis=1).argmin()]
    return [
        _with_depth(frame, mask & (np.abs(cloud[..., :2] - middle) < side / 2).all(-1), _on_plane(frame, cloud, -drop))
        for frame, cloud, mask in zip(frames, clouds, on_floor, strict=True)
    ]


def with_reflections(frames):
    """Half of a glossy floor reads as what it mirrors, between 0.4 and 2.4 m below it."""
    spoiled = []
    for frame in frames:
        x, y, z = np.moveaxis(cloud := _lifted(frame), -1, 0)
        glossy = (np.abs(z) < 0.06) & (frame.depth > 0) & (np.sin(2 * x) + np.cos(2.3 * y) > 0.2)
        spoiled.append(_with_depth(frame, glossy, _on_plane(frame, cloud, -1.4 - np.sin(3 * x))))
    return spoiled


def with_window(frames, ground=-3.0):
    """Through a 2 m window that reaches almost to the floor, the camera sees the ground and a house 15 m away."""
    clouds = [_lifted(frame) for frame in frames]
    points = np.concatenate([cloud[frame.depth > 0] for cloud, frame in zip(clouds, frames, strict=True)])
    wall = np.percentile(points[:, 0], 98) - 0.15
    middle, spoiled = np.median(points[points[:, 0] > wall, 1]), []
    for frame, cloud in zip(frames, clouds, strict=True):
        glass = (cloud[..., 0] > wall) & (np.abs(cloud[..., 1] - middle) < 1) & (np.abs(cloud[..., 2] - 1.2) < 1)
        outside = np.minimum(_on_plane(frame, cloud, ground), 15 * frame.depth_scale)
        spoiled.append(_with_depth(frame, glass & (frame.depth > 0), outside))
    return spoiled


def without_floor(frames, lowest=0.5):
    return [_with_depth(frame, _lifted(frame)[..., 2] < lowest, 0) for frame in frames]


def biased(frame, metres):
    return _with_depth(frame, frame.depth > 0, frame.depth + metres * frame.depth_scale)
