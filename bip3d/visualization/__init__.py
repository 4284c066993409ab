"""Pictures of boxes on frames."""
