"""Geometry of oriented boxes: their corners, their projection into images and their overlap."""
