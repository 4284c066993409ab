"""The 3D page of a whole flat with 500 boxes: `python -m benchmarks.page [CAPTURE]`.

The flat is eight copies of the capture, or of generated rooms, on two storeys.
"""

import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

import bip3d
from benchmarks.browser import chromium
from benchmarks.buildings import building
from benchmarks.report import figure, row, seconds
from bip3d.evaluation.results import Objects
from bip3d.inference.outputs import page_items
from bip3d.visualization.page import scene_page
from bip3d.visualization.scenery import scenery
from data_shards.geometry.regions import regions_of
from data_shards.rooms.generate import generate_room
from data_shards.scan import poses_of

BOXES = 500
_DRAWN = "requestAnimationFrame(() => requestAnimationFrame(arguments[0]))"
# Turns the view by its keys for 90 frames, and returns the median milliseconds of the last 60.
_TURN = """
const [done] = arguments, view = document.getElementById("view"), times = [];
(function turn(now) {
  view.dispatchEvent(new KeyboardEvent("keydown", {code: "ArrowLeft", key: "ArrowLeft", shiftKey: true}));
  if (times.push(now) < 91) return requestAnimationFrame(turn);
  done(times.slice(31).map((time, at) => time - times[at + 30]).sort((a, b) => a - b)[30]);
})();
"""
_SELECT = "const began = performance.now(); document.querySelector('li').click(); return performance.now() - began"


def write_page(path: Path, capture: str | None) -> None:
    rooms = [bip3d.read_capture(capture)] * 8 if capture else [generate_room("val", number) for number in range(8)]
    flat, random = replace(building(rooms, storeys=2), boxes=np.zeros((0, 9))), np.random.default_rng(0)
    centres = random.choice(poses_of(flat.frames)[:, :3, 3], BOXES) + random.uniform(
        (-1.5, -1.5, -1), (1.5, 1.5, 0), (BOXES, 3)
    )
    boxes = np.c_[centres, random.uniform(0.2, 0.9, (BOXES, 3)), random.uniform(-3, 3, BOXES), np.zeros((BOXES, 2))]
    found = Objects(boxes, [f"class {number % 25}" for number in range(BOXES)], np.linspace(1, 0.1, BOXES))
    regions, items = regions_of(flat), page_items(found, flat, [])
    elapsed = seconds(lambda: path.write_text(scene_page("flat", scenery(flat, regions), items)))
    row(f"Write the page of {len(flat.frames)} views", figure(elapsed), f"{path.stat().st_size / 1e6:.1f} MB")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        write_page(path := Path(scratch, "scene.html"), next(iter(sys.argv[1:]), None))
        with chromium() as browser:
            browser.set_script_timeout(120)
            opening = seconds(lambda: browser.get(path.as_uri()))
            row("Open it", figure(opening + seconds(lambda: browser.execute_async_script(_DRAWN))))
            row("A frame while turning", figure(browser.execute_async_script(_TURN) / 1000))
            row("Select a box", figure(browser.execute_script(_SELECT) / 1000))


if __name__ == "__main__":
    main()
