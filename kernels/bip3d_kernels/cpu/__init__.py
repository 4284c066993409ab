"""Numba kernels. They compute in float32 and take contiguous tensors."""
