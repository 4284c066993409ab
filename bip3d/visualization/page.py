"""One self-contained HTML page: the coloured points, the cameras, the boxes, and a slider for their score."""

import base64
import html
from collections.abc import Sequence

import numpy as np
import plotly.io
import torch

from bip3d.geometry.boxes import EDGES, box_corners
from bip3d.visualization.overlays import label_color
from data_shards.io.prefetch import prefetch
from data_shards.scan import Frame

_POINTS, _BOXES, _STEPS = 150_000, 500, 20  # These limits keep a laptop's browser quick.
_CAMERA_SIZE, _HEAD_ROOM = 0.15, 0.5  # metres; a point this far above its camera is taken for ceiling
_CONFIG = {"displaylogo": False, "showSendToCloud": False}  # That button would upload the user's scan.
_PAGE = """<!doctype html>
<html lang="en"><head><meta charset="utf-8"><title>{title}</title><link rel="icon" href="data:,"></head>
<body style="margin:0">{figure}</body></html>
"""


def scene_page(
    title: str, frames: Sequence[Frame], boxes: np.ndarray, labels: Sequence[str], scores: Sequence[float]
) -> str:
    """`frames` and the (n, 9) `boxes`, best first, are in the aligned world."""

    def read(number: int) -> tuple[np.ndarray, ...]:
        frame = frames[number]
        points, colors = coloured_points(frame, _POINTS // len(frames))
        return points, colors, points[:, 2] > frame.camera_to_world[2, 3] + _HEAD_ROOM, _camera_outline(frame)

    points, colors, high, outlines = map(np.concatenate, zip(*prefetch(read, range(len(frames)), 4), strict=True))
    # Ceilings would hide the room, so they appear only after a click on the legend.
    ceilings = _cloud(points[high], colors[high], "high points") | {"visible": "legendonly"}
    fixed = [_cloud(points[~high], colors[~high], "points"), ceilings, _lines(outlines, "cameras", "#333", 2)]
    shown = scores[:_BOXES]
    corners = box_corners(torch.as_tensor(boxes[:_BOXES])).numpy()
    traces = [*fixed, *map(_box, corners, labels, shown)]
    steps = [
        {
            "label": f"{least:.2f}",
            "method": "restyle",
            "args": [{"visible": [bool(score >= least) for score in shown]}, [*range(len(fixed), len(traces))]],
        }
        for least in np.arange(int(min(shown, default=0) * _STEPS), _STEPS + 1) / _STEPS
    ]
    count = f"{len(scores)} boxes" if len(scores) == len(shown) else f"the best {len(shown)} of {len(scores)} boxes"
    slider = {"currentvalue": {"prefix": "Lowest score: "}, "pad": {"l": 30, "r": 30, "b": 20}}
    layout = {
        "title": {"text": f"{_plain(title)}: {count}", "subtitle": {"text": "Metres, with z up and the floor at 0"}},
        "sliders": [{"steps": steps, "visible": bool(shown), **slider}],
        "scene": {"aspectmode": "data", "camera": {"eye": {"x": 0.35, "y": -0.9, "z": 1.85}}},
        "template": plotly.io.templates["plotly_white"].to_plotly_json(),
        "margin": {"l": 0, "r": 0, "t": 70, "b": 0},
    }
    # The figure is plain data, because Plotly's own objects would check each point's colour, which takes a second.
    figure, options = {"data": traces, "layout": layout}, {"default_height": "100vh", "div_id": "scene"}
    content = plotly.io.to_html(figure, _CONFIG, full_html=False, validate=False, **options)
    return _PAGE.format(title=html.escape(title), figure=content)


def coloured_points(frame: Frame, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Return about `count` of the frame's (n, 3) world points at most, with their uint8 colours."""
    points = frame.points(1 if frame.depth is None else int(np.ceil(np.sqrt(frame.depth.size / count))))
    camera = frame.to_camera(points)
    pixels = (camera @ frame.intrinsics[:2].T / camera[:, 2:]).round().astype(int)
    inside = ((pixels >= 0) & (pixels < frame.color.shape[1::-1])).all(1)
    return points[inside], frame.color[pixels[inside, 1], pixels[inside, 0]]


def _plain(text: str) -> str:
    """Escape text, because Plotly interprets some HTML tags in every label."""
    return html.escape(text, quote=False)


def _coordinates(points: np.ndarray) -> dict:
    """Return (n, 3) points as the typed arrays of a 3D trace."""
    columns = (base64.b64encode(column.astype("<f4").tobytes()).decode() for column in points.T)
    return {"type": "scatter3d"} | {
        axis: {"dtype": "f4", "bdata": data} for axis, data in zip("xyz", columns, strict=True)
    }


def _cloud(points: np.ndarray, colors: np.ndarray, name: str) -> dict:
    digits = colors.tobytes().hex()
    marker = {"size": 2, "color": [f"#{digits[start : start + 6]}" for start in range(0, len(digits), 6)]}
    return _coordinates(points) | {"mode": "markers", "marker": marker, "name": name, "hoverinfo": "skip"}


def _lines(segments: np.ndarray, name: str, color: str, width: int) -> dict:
    """Return a trace of line segments, from their (n, 2, 3) end points."""
    points = np.pad(segments, ((0, 0), (0, 1), (0, 0)), constant_values=np.nan).reshape(-1, 3)
    line = {"color": color, "width": width}
    return _coordinates(points) | {"mode": "lines", "line": line, "name": name, "hoverinfo": "skip"}


def _camera_outline(frame: Frame) -> np.ndarray:
    """Return the (8, 2, 3) line segments of a small pyramid that shows where the camera looks."""
    height, width = frame.color.shape[:2]
    corners = np.array([(0, 0, 1), (width, 0, 1), (width, height, 1), (0, height, 1)])
    centre = frame.camera_to_world[:3, 3]
    ends = centre + _CAMERA_SIZE * corners @ np.linalg.inv(frame.intrinsics).T @ frame.camera_to_world[:3, :3].T
    return np.array([(start, ends[corner]) for corner in range(4) for start in (centre, ends[corner - 1])])


def _box(corners: np.ndarray, label: str, score: float) -> dict:
    segments, name = corners[np.array(EDGES)], f"{_plain(label)} {score:.2f}"
    color = "rgb({:.0f},{:.0f},{:.0f})".format(*(0.8 * channel for channel in label_color(label)))
    highest = int(segments[:, 0, 2].argmax())
    text = [name if place == 3 * highest else "" for place in range(3 * len(segments))]
    return _lines(segments, name, color, 5) | {"mode": "lines+text", "text": text, "textposition": "top center"}
