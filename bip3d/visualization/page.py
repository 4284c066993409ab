"""The 3D page: one HTML file with its data and its code, which opens offline. The code's source is in web/."""

import base64
import hashlib
import html
import json
from collections.abc import Sequence
from importlib.resources import files
from string import Template
from typing import Any

MOST_BOXES = 2000


def scene_page(
    title: str, scenery: dict[str, Any], items: Sequence[dict[str, Any]], total: int = 0, review: dict | None = None
) -> str:
    """web/src/data.ts describes the arguments."""
    page, style, script = (
        files(__package__).joinpath(f"assets/page.{kind}").read_text("utf-8") for kind in ("html", "css", "js")
    )
    data = json.dumps(scenery | {"title": title, "items": items, "total": total, "review": review}, allow_nan=False)
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = f"default-src 'none'; script-src 'sha256-{digest}'; style-src 'unsafe-inline'; img-src data: blob:"
    return Template(page).substitute(
        policy=policy + "; connect-src 'self'" * bool(review),
        title=html.escape(title),
        style=style,
        script=script,
        data=data.replace("<", "\\u003c"),  # No name can then end the element that holds it.
    )
