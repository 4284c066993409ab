"""BIP3D: posed RGB or RGB-D images and text in, oriented 3D boxes out."""
