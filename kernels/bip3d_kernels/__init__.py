"""BIP3D's two fused operators. `definitions` says what they compute; the device picks Triton or Numba."""

from bip3d_kernels.ops import aggregate_views, backend_name, deformable_attention

__all__ = ["aggregate_views", "backend_name", "deformable_attention"]
