"""BIP3D's fused operators. `definitions` states what they compute. GPUs run Triton kernels, and CPUs Numba."""

from bip3d_kernels.layer_ops import layer_norm, window_attention
from bip3d_kernels.ops import aggregate_views, backend_name, deformable_attention

__all__ = ["aggregate_views", "backend_name", "deformable_attention", "layer_norm", "window_attention"]
