"""Builds the error report: one page that opens offline, the same figures as JSON, and a table for the terminal."""

import base64
import json
from collections.abc import Callable, Iterator
from html import escape
from typing import Any, NamedTuple

import cv2
import numpy as np

from bip3d.diagnosis.detection import analyse_detections
from bip3d.diagnosis.grounding import analyse_grounding
from bip3d.diagnosis.pictures import case_pictures, curve_svg
from bip3d.diagnosis.structures import Analysis, Section
from bip3d.evaluation.results import Objects, Results
from bip3d.tables import text_table
from data_shards.geometry.boxes import moved_boxes
from data_shards.shards.dataset import ShardDataset
from data_shards.shards.reader import StoredScan

FILES = ("errors.html", "errors.json")
_VERSION = 1  # of errors.json
_STYLE = """
body { font: 15px system-ui, sans-serif; max-width: 76rem; margin: 2rem auto; padding: 0 1rem; color: #222 }
table { border-collapse: collapse } th, td { padding: .15rem .8rem; text-align: right; border-bottom: 1px solid #ddd }
tr > :first-child { text-align: left; padding-left: 0; font-weight: normal }
.gallery { display: flex; flex-wrap: wrap; gap: 1rem } figure { margin: 0; overflow-wrap: anywhere; max-width: 37rem }
figure img { height: 240px; max-width: 100%; object-fit: contain } .small figure { width: 8rem }
svg { width: 8rem; border: 1px solid #999 } path { stroke-width: .015 }
.curve0 { color: #08519c; stroke: #08519c; fill: #deebf7 } .curve1 { color: #d94801; stroke: #d94801; fill: none }
"""


class Report(NamedTuple):
    summary: str
    files: dict[str, bytes]


def error_report(predictions: Results, truth: Results, shards: ShardDataset | None, caveats: list[str]) -> Report:
    """The boxes are in the frame of each scan's own files. `shards` supply photographs, and grounding's objects."""
    numbers = {entry.id: number for number, entry in enumerate(shards.index)} if shards else {}

    def stored(scan_id: str) -> StoredScan | None:
        return shards.scan(numbers[scan_id]) if shards else None

    def objects_of(scan_id: str) -> Objects:
        scan = stored(scan_id).read([])  # type: ignore[union-attr]
        return Objects(moved_boxes(scan.boxes, scan.world_to_user), scan.labels)

    if truth.task == "detection":
        analysis = analyse_detections(predictions.items, truth.items)
    else:
        analysis = analyse_grounding(list(predictions), list(truth), objects_of if shards else None)
    record = {"version": _VERSION, "task": truth.task, "caveats": caveats}
    record |= {section.key: section.rows for section in analysis.sections}
    contents = "\n".join(_page(analysis, stored, caveats)), json.dumps(record, indent=2, ensure_ascii=False) + "\n"
    first = analysis.sections[0]
    summary = f"{first.title}. {first.remark}\n\n{text_table(_cells(first), '<>')}"
    return Report(summary, {name: text.encode(errors="replace") for name, text in zip(FILES, contents, strict=True)})


def _cells(section: Section) -> list[list[str]]:
    def cell(value: Any) -> str:
        if isinstance(value, float):
            return f"{value:.1e}" if 1e-9 < value < 5e-4 else f"{value:.3f}"
        return "none" if value is None else str(value)

    header = ["", *next(iter(section.rows.values()), {})]
    return [header, *([name, *map(cell, row.values())] for name, row in section.rows.items())]


def _page(analysis: Analysis, stored: Callable[[str], StoredScan | None], caveats: list[str]) -> Iterator[str]:
    yield '<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">'
    yield f"<title>Error report</title><style>{_STYLE}</style><h1>Error report</h1>"
    yield from (f"<p><strong>{escape(caveat)}</strong></p>" for caveat in caveats)
    for section in (section for section in analysis.sections if section.rows):
        yield f"<h2>{section.title}</h2><p>{section.remark}</p><table>"
        for number, cells in enumerate(_cells(section)):
            yield "<tr>" + "".join(f"<{'td' if number else 'th'}>{escape(cell)}" for cell in cells)
        yield "</table>"
    if analysis.cases:
        yield "<h2>The worst cases</h2><p>The most confident errors. True boxes are green, and others pink.</p>"
        yield '<div class="gallery">'
        for case in analysis.cases:
            pictures = case_pictures(case, stored(case.scan_id))
            jpeg = base64.b64encode(cv2.imencode(".jpg", np.hstack(pictures)[..., ::-1])[1].tobytes()).decode()
            caption = f"<figcaption>{escape(case.caption)}<br><small>{escape(case.scan_id)}</small></figcaption>"
            yield f'<figure><img alt="the boxes of this case" src="data:image/jpeg;base64,{jpeg}">{caption}</figure>'
        yield "</div>"
    if analysis.curves:
        keys = enumerate(next(iter(analysis.curves.values())))
        legend = " and ".join(f'<b class="curve{number}">{key}</b>' for number, key in keys)
        yield f"<h2>Precision against recall</h2><p>At {legend}. Both axes run from 0 to 1, and the area is the AP.</p>"
        yield '<div class="gallery small">'
        for name, curves in analysis.curves.items():
            yield f"<figure>{curve_svg(list(curves.values()))}<figcaption>{escape(name)}</figcaption></figure>"
        yield "</div>"
