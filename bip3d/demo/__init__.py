"""What lets a model learn from nothing in minutes on a CPU. A run on real data from pretrained weights needs none.

`presets.py` has the small presets, `rooms.py` generates their data, `quick_start.py` adjusts their starting weights,
and `phases.py` trains the detector that grounding starts from.
"""
