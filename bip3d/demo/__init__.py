"""The settings and shortcuts that let a small model learn in minutes on a CPU. The full-size recipes use none.

`presets.py` has the small presets, `rooms.py` generates their data, `quick_start.py` adjusts their starting weights,
and `phases.py` trains the detector that grounding starts from.
"""
