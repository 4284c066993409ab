"""The cameras that generated rooms are seen with. They stand apart from `rooms`, which is slow to import."""

# Width, height and degrees across.
CAMERAS = {"plain": (160, 120, 70), "square": (144, 144, 66), "wide": (176, 132, 78), "portrait": (128, 160, 60)}
