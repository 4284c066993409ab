"""`bip3d review`: correcting a model's boxes in the 3D page."""
