"""Training. The modules at this level run on the driver; start with `train.py`.

`ray/` places and launches the workers, and `worker/` is what they run.
"""
