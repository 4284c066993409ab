"""The losses. Start with `criterion.py`, which matches queries to targets and computes every loss."""
