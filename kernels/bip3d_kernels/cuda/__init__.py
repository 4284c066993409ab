"""Triton kernels. They take contiguous tensors, sum in float32 and reach each view by a 64-bit offset."""
