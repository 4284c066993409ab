"""Matching, box distances, denoising and depth supervision."""
