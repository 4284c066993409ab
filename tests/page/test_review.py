"""`bip3d review` as a user runs it: the real server, and a real browser."""

import json
import re
import shlex
import subprocess
import sys
from contextlib import ExitStack
from dataclasses import replace
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

import numpy as np
import psutil
import pytest
from selenium.webdriver import Keys

from benchmarks.capture_files import elsewhere, scan_json
from bip3d.sharding.corrections import Corrections
from data_shards.geometry.boxes import moved_boxes
from tests.helpers import read_all, write_scans

pytestmark = pytest.mark.slow


@pytest.fixture
def serve(tmp_path):
    """Start the command. Return its process, its address, and the command that it advises for training."""

    def start(*words):
        command = sys.executable, "-m", "bip3d", "review", *words, "--out", tmp_path / "review"
        server = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        stack.callback(server.kill)
        lines = "".join(server.stdout.readline() for _ in range(3))
        return server, re.search(r"http\S+", lines)[0], shlex.split(lines.partition("corrections: bip3d")[2])

    with ExitStack() as stack:
        yield start


def saved(page):
    page.wait(lambda: page["#saved"].text == "Saved")


def test_every_correction_of_a_capture_reaches_the_shards(page, serve, room, cli, tmp_path, monkeypatch):
    scan_json(far := elsewhere(room), tmp_path / "room")
    scores = [0.9, 0.5, 0.3, 0.7, 0.95]
    rows = [
        {"label": n, "score": s, "box": b, "labelled_by": "owl"}
        for n, s, b in zip(far.labels, scores, far.boxes.tolist(), strict=False)
    ]
    (predictions := tmp_path / "predictions.json").write_text(before := json.dumps({"capture/room": rows}))
    _, url, command = serve(tmp_path / "room", "--predictions", predictions)
    page.browser.get(url)
    assert " 0.30 " in page["#facts"].text, "the least certain comes first"

    page.press(Keys.ENTER, Keys.DELETE)  # 0.3 is accepted, and 0.5 deleted.
    outline = page["#photo .chosen path"].get_attribute("d")
    page.press("t", "<b>Pod</b>", Keys.ENTER, "rr", "q")
    page.press("d", held=Keys.SHIFT)
    assert page["#photo .chosen path"].get_attribute("d") != outline
    page.press("e")
    page.press("z", held=Keys.CONTROL)
    page.press("j", Keys.DELETE)
    page.press("z", held=Keys.CONTROL)  # 0.9 is a proposal again, and is then dragged by its middle.
    page.settle()
    page.point_at("#view").pause(0.3).click_and_hold().move_by_offset(40, 0).release().perform()
    assert page["#facts"].text.endswith("checked")
    page.press("n", "lamp", Keys.ENTER)
    saved(page)
    assert page["#done"].text == "5 of 6 boxes checked · 0 of 1 scans"

    monkeypatch.chdir(tmp_path)
    assert cli(*command)[0] == 0
    (scan,) = read_all(tmp_path / "reviewed")
    boxes = moved_boxes(scan.boxes, scan.world_to_user)
    assert scan.labels == [far.labels[0], far.labels[2], "<b>pod</b>", far.labels[4], "lamp"]
    assert (scan.scores.tolist(), scan.labelled_by, predictions.read_text()) == ([1, 1, 1, 0.95, 1], "owl", before)
    assert 0.05 < np.linalg.norm(boxes[0, :3] - far.boxes[0, :3]) < 1
    np.testing.assert_allclose(boxes[[1, 3], :6], far.boxes[[2, 4], :6], atol=1e-6)
    np.testing.assert_allclose((boxes[2] - far.boxes[3])[:6], [0, 0.04, 0, 0.02, 0, 0], atol=1e-3)  # Its y is up.
    turn = scan.boxes[2, 6] - moved_boxes(far.boxes, scan.source_to_world)[3, 6]
    assert np.degrees(turn) % 360 == pytest.approx(3, abs=0.01)
    (file,) = (tmp_path / "review").glob("*.review.json")
    assert Corrections.read(file).entries[3].proposal == {key: rows[3][key] for key in ("label", "score", "box")}


def test_a_dataset_survives_two_tabs_a_closed_tab_and_a_killed_server(page, serve, room, cli, tmp_path, monkeypatch):
    def scan(name, *scores):
        frames = [replace(frame, visible=[]) for frame in room.frames[:4]]
        parts = {"boxes": room.boxes[: len(scores)], "labels": room.labels[: len(scores)], "descriptions": {}}
        return replace(room, id=name, frames=frames, scores=np.array(scores), labelled_by="owl", **parts)

    shards = write_scans([scan("a/sure", 0.9), scan("a/../<b>unsure", 0.2, 0.4, 0.6)], tmp_path / "labelled")
    server, url, command = serve(shards)
    browser, first = page.browser, page.browser.current_window_handle
    browser.get(url)
    assert page.texts("#scans option") == ["a/../<b>unsure (3 left)", "a/sure (1 left)"]
    assert "is in use" in cli("review", shards, "--out", tmp_path / "review")[2]

    # The first tab is cut off, so it edits a box that the second has changed meanwhile.
    browser.switch_to.new_window("tab")
    second = browser.current_window_handle
    browser.switch_to.window(first)
    page.script("window.online = fetch; window.fetch = () => Promise.reject(new TypeError())")
    page.press("t", "first", Keys.ENTER, "j", Keys.DELETE)
    browser.switch_to.window(second)
    browser.get(url)
    page.press("t", "second", Keys.ENTER)
    browser.close()
    browser.switch_to.window(first)
    page.wait(lambda: any('"second"' in file.read_text() for file in (tmp_path / "review").glob("*.json")))
    page.script("window.fetch = online")
    saved(page)
    assert (page.texts("li span"), "Another tab" in page["#message"].text) == (["second", room.labels[2]], True)

    server.kill()
    server.wait()
    page.press(Keys.ENTER)
    page.wait(lambda: page["#saved"].text.startswith("Not saved"))
    server, again, _ = serve(shards)
    saved(page)
    assert (again, page["#done"].text) == (url, "3 of 4 boxes checked · 1 of 2 scans")
    page.press(".")
    page.wait(lambda: browser.title == "a/sure")

    listening = [link.laddr.ip for link in psutil.Process(server.pid).net_connections() if link.status == "LISTEN"]
    assert listening == ["127.0.0.1"]
    root = url.rsplit("/", 2)[0]
    for address in (f"{root}/", f"{root}/wrong/", f"{root}/wrong/scans/0", f"{url}.address", f"{url}?scan=2"):
        with pytest.raises(HTTPError, match=r"40[34]"):
            build_opener(ProxyHandler({})).open(address)

    monkeypatch.chdir(tmp_path)
    assert cli(*command)[0] == 0
    sure, unsure = read_all(tmp_path / "reviewed")
    assert (sure.scores.tolist(), sure.labelled_by) == ([0.9], "owl")
    assert (unsure.labels, unsure.scores, unsure.labelled_by) == (["second", room.labels[2]], None, None)
    assert read_all(shards)[1].labels == room.labels[:3]
