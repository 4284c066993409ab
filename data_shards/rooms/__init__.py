"""Generated rooms of blocks: a benchmark that needs no download. `generate` builds them."""

# The cameras that photograph the rooms: width and height in pixels, and the horizontal field of view in degrees.
CAMERAS = {"plain": (160, 120, 70), "square": (144, 144, 66), "wide": (176, 132, 78), "portrait": (128, 160, 60)}
