"""Tables for the terminal."""

import re
from collections.abc import Sequence
from itertools import zip_longest


def text_table(rows: Sequence[Sequence[str]], align: str = "<") -> str:
    """Lay out rows of cells in columns. A row may be shorter than the others, or empty.

    `align` has "<" (left) or ">" (right) for each column, and its last character applies to all further columns.
    Control characters become spaces, so that a name from a file cannot break the layout or steer the terminal.
    """
    cells = [[re.sub(r"[\x00-\x1f\x7f]", " ", cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip_longest(*cells, fillvalue="")]
    forms = [f"{align[min(column, len(align) - 1)]}{width}" for column, width in enumerate(widths)]
    return "\n".join("  ".join(map(format, row, forms)).rstrip() for row in cells)
