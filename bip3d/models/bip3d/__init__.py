"""The BIP3D network. Start with `model.py`; each of its parts has a file."""
