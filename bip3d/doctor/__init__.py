"""`bip3d doctor`: checks of a machine or a cluster. Start with `checkup.py`.

A broken installation is among the things to report, so each check imports its libraries when it runs.
"""
