"""The part of training that touches Ray. Start with `launch.py`."""
