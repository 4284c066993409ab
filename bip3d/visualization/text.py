"""Text in pictures, in any script that the machine has a font for."""

import subprocess
from contextlib import suppress
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

_NO_GLYPH = "\U0010ffff"


def write(picture: np.ndarray, text: str, corner: tuple[int, int], color: list[float], size: int) -> None:
    """Draw `text` into a uint8 RGB picture, with its top left at `corner`. What falls outside is cut."""
    ink, (x, y) = rendered(text, size), corner
    area = picture[max(y, 0) : max(y + ink.shape[0], 0), max(x, 0) : max(x + ink.shape[1], 0)]
    ink = ink[max(-y, 0) :, max(-x, 0) :][: area.shape[0], : area.shape[1], None] / 255
    area[:] = area * (1 - ink) + ink * color


@lru_cache(maxsize=1024)
def rendered(text: str, size: int) -> np.ndarray:
    """Return (height, width) uint8 coverage. A character that no font has is drawn as its code point."""
    text = " ".join(text.split())
    font = _font(_default_font(), size)
    if lacking := [character for character in text if not _has_glyph(font, character)]:
        font = _system_font(set(text), size) or font
        text = "".join(c if c not in lacking or _has_glyph(font, c) else f"<U+{ord(c):04X}>" for c in text)
    image = Image.new("L", (max(round(font.getlength(text)), 1), round(1.25 * size)))
    ImageDraw.Draw(image).text((0, size), text, 255, font, anchor="ls")
    return np.asarray(image)


@cache
def _font(path: str, size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(path, size)


@cache
def _default_font() -> str:
    """Matplotlib ships DejaVu Sans. It is found without importing Matplotlib, which is slow."""
    spec = find_spec("matplotlib")
    assert spec is not None and spec.origin is not None
    return str(Path(spec.origin).with_name("mpl-data") / "fonts/ttf/DejaVuSans.ttf")


def _system_font(characters: set[str], size: int) -> ImageFont.FreeTypeFont | None:
    pattern = "sans:charset=" + " ".join(f"{ord(character):x}" for character in sorted(characters))
    with suppress(OSError, subprocess.SubprocessError):  # fontconfig may be absent.
        return _font(subprocess.check_output(["fc-match", "--format=%{file}", pattern], text=True, timeout=20), size)
    return None


def _has_glyph(font: ImageFont.FreeTypeFont, character: str) -> bool:
    return character.isascii() or bytes(font.getmask(character)) != bytes(font.getmask(_NO_GLYPH))
