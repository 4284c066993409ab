"""What the analysis of either task hands to the report."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

WORST = 3  # cases that are shown for each cause


@dataclass
class Section:
    """A table of figures. `key` names it in the JSON, and the title and the remark explain it on the page."""

    key: str
    title: str
    remark: str
    rows: dict[str, dict[str, Any]]  # each row's name → its cells by column


@dataclass
class Case:
    """One error, to be shown in a picture. Its (n, 9) boxes are in the frame of the scan's own files."""

    scan_id: str
    caption: str
    found: np.ndarray
    true: np.ndarray


@dataclass
class Analysis:
    sections: list[Section]  # The first is the summary.
    cases: list[Case]
    curves: dict[str, dict[str, np.ndarray]] = field(default_factory=dict)  # class → IoU → (n, 2) recall and precision
