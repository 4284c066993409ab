"""The matrices through which a network sees a posed camera."""

import numpy as np

NEAR = 0.05  # metres; a camera sees nothing nearer
OPENGL_AXES = np.diag([1.0, -1, -1, 1])  # A pose with y up and z backward, times this, has our camera's axes.


def camera_matrices(intrinsics: np.ndarray, camera_to_world: np.ndarray) -> dict[str, np.ndarray]:
    """Return the float32 matrices of `Views`, from (views, 3, 3) intrinsics in pixels. They are derived in float64."""
    intrinsics, pose = intrinsics.astype(np.float64), camera_to_world.astype(np.float64)
    return {
        "projections": (intrinsics @ np.linalg.inv(pose)[:, :3]).astype(np.float32),
        "rays": (pose[:, :3, :3] @ np.linalg.inv(intrinsics)).astype(np.float32),
        "camera_to_world": pose.astype(np.float32),
    }
