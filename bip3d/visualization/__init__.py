"""Pictures of boxes: overlays on frames, and the 3D page."""
