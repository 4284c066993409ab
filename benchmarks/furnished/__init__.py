"""Furnished rooms: a seeded benchmark of labelled RGB-D captures, made from Sweet Home 3D's furniture models.

`catalogue.py` reads the models, `layout.py` arranges them in a room, `render.py` films it, and `__main__.py` is the
command that writes the captures. `central_claim.yaml` is a study of the paper's central claim on them.
"""
