"""The 3D page of `predict`, in a real browser."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from selenium.webdriver import Keys

import bip3d
from benchmarks.buildings import building
from bip3d.inference.outputs import pictures
from bip3d.inference.prompts import Detection
from data_shards.geometry.boxes import corners_of, moved_boxes
from data_shards.geometry.frames import upright
from data_shards.geometry.regions import regions_of
from data_shards.scan import Region

pytestmark = pytest.mark.slow
HOSTILE = "</script><img src=x onerror=window.broken=1> $data"


def show(page, folder, scan, boxes, labels, scores, classes=(), regions=None):
    """`boxes` are in the scan's levelled world."""
    found = list(map(Detection, labels, scores, moved_boxes(np.reshape(boxes, (-1, 9)), scan.world_to_user)))
    regions = regions or [Region(list(range(0, len(scan.frames), 1 + len(scan.frames) // 16)), np.eye(4))]
    content = next(content for name, content in pictures(scan, regions, found, classes) if name == "scene.html")
    (path := folder / "scene.html").write_bytes(content)
    page.browser.get(path.as_uri())
    page.settle()


def test_on_the_real_kitchen_a_box_leads_to_its_photographs_and_its_truth(page, arkit_sample, tmp_path):
    scan = bip3d.read_capture(arkit_sample)
    far = scan.boxes[0] + [9, 0, 0, 0, 0, 0, 0, 0, 0]
    boxes, labels = [*scan.boxes[:3], scan.boxes[0], far], [*scan.labels[:3], *[scan.labels[0]] * 2]
    show(page, tmp_path, scan, boxes, labels, [0.9, 0.8, 0.4, 0.3, 0.2], scan.labels)
    missed = len(scan.boxes) - 3
    assert page.texts("li em") == ["hit"] * 3 + ["false"] * 2 + ["missed"] * missed
    page["#lowest"].send_keys(Keys.PAGE_UP * 5)
    assert page.texts("li em") == ["hit"] * 2 + ["missed"] * (missed + 1)
    page.choose("#kind", "hit")
    page.choose("#label", labels[0])
    assert page.texts("li span") == [label for label in labels[:2] if label == labels[0]]

    page["li"].click()
    assert page["#facts"].text == "{} 0.90 · {:.2f} × {:.2f} × {:.2f} m · hit".format(labels[0], *boxes[0][3:6])
    centre = moved_boxes(scan.boxes, scan.world_to_user)[0, :3]
    assert page["#place"].text.endswith("{:.2f}, {:.2f}, {:.2f}".format(*centre))
    frame = upright(scan.frames[int(page["#caption"].text.split()[1])])
    assert 0 in frame.visible
    camera = frame.to_camera(corners_of(scan.boxes[:1])[0])
    expected = (camera @ frame.intrinsics[:2].T / camera[:, 2:] + 0.5) * 560 / max(frame.color.shape)
    path = page["#photo .chosen path"].get_attribute("d").replace("M", ",").replace("L", ",")
    drawn = np.array(path[1:].split(","), float).reshape(-1, 2)
    assert np.abs(expected[camera[:, 2] > 0.05, None] - drawn).max(-1).min(-1).max() < 0.5
    before = page["#caption"].text
    page.press("]")
    assert (" 1 of" in before, " 2 of" in page["#caption"].text) == (True, True)


def test_pointing_reads_a_box_and_names_stay_text_offline(page, room, tmp_path):
    bare = replace(room, id="<i>room</i>", boxes=np.zeros((0, 9)), labels=[])
    show(page, tmp_path, bare, [0, 0, 0.5, 0.5, 0.6, 1, 0, 0, 0], [HOSTILE], [0.75])
    assert (page.texts("h1"), page.texts("li span"), page.texts("#labels span")) == (
        [bare.id],
        [HOSTILE],
        [f"{HOSTILE} 0.75"],
    )
    assert not page.script("return window.broken || performance.getEntriesByType('resource').length")
    assert page["#message"].text == ""
    page.press("j", "z", Keys.ESCAPE)
    for _ in ("perspective", "plan"):
        page.point_at("#view").perform()
        assert page["#tip"].text == f"{HOSTILE} 0.75 · 0.50 × 0.60 × 1.00 m"
        page.point_at("#view", 3).click().perform()
        assert page["li"].get_attribute("aria-selected") == "true"
        page.press(Keys.ESCAPE, "p")
        page.settle()


def lit(page):
    """Return the share of the 3D view that is not background."""
    page.settle()
    picture = cv2.imdecode(np.frombuffer(page["#view"].screenshot_as_png, np.uint8), cv2.IMREAD_GRAYSCALE)
    return (picture[80:] > 40).mean()


def test_storeys_and_the_cut_work_by_keyboard_in_a_small_window(page, room, tmp_path):
    house = building([room, room], storeys=2)
    page.browser.set_window_size(520, 700)
    scores = np.linspace(0.9, 0.5, len(house.boxes)).tolist()
    show(page, tmp_path, house, house.boxes, house.labels, scores, regions=regions_of(house))
    page["#storey"].send_keys(Keys.END, Keys.ESCAPE)
    assert page.texts("li span") == room.labels
    page["#cut"].send_keys(Keys.HOME)
    low = lit(page)
    page.press("c")
    page.wait(lambda: lit(page) > 1.1 * low > 0.01)
    page.press("j", "j", "k")
    assert page["#facts"].text.startswith(room.labels[0])
    sizes = page.script(
        "const d = document.documentElement; return [d.scrollWidth - innerWidth, d.scrollHeight - innerHeight]"
    )
    assert (sizes, min(page[part].size["height"] for part in ("#view", "#list", "#photo")) > 60) == ([0, 0], True)


def test_a_scan_with_no_depth_and_no_boxes_still_opens(page, room, tmp_path):
    bare = replace(
        room, frames=[replace(frame, depth=None) for frame in room.frames], boxes=np.zeros((0, 9)), labels=[]
    )
    show(page, tmp_path, bare, [], [], [])
    page.press("j", "z", "]")
    assert (page["#count"].text, page["#caption"].text) == ("0 boxes shown", f"Frame 1 · 2 of {len(room.frames)}")
