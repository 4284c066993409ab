"""Numba kernels. They compute in float32, read float32 or bfloat16, and take contiguous tensors."""
