"""The geometry of scans, in NumPy: boxes, poses, levelling and consistency checks."""
