"""Triton kernels. They take contiguous tensors, sum in float32 and address with 64-bit offsets."""
