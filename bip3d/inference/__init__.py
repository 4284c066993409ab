"""Running a model on scans. `model.py` is the Python API, and `dataset.py` runs a model on shards."""
