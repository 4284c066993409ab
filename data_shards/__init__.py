"""Scans: read from their sources, written to WebDataset shards, and read back frame by frame. Needs no torch."""
