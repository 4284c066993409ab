"""What only the demo needs: generated rooms as training data, and starting weights for very short runs."""
