"""Oriented 3D boxes with no training, by lifting the boxes of an open-vocabulary 2D detector with depth."""

DEFAULT_DETECTOR = "google/owlvit-base-patch32"
