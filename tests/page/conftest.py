import shutil

import pytest
from selenium.webdriver import ActionChains
from selenium.webdriver.support.ui import Select, WebDriverWait

from benchmarks.browser import chromium


class Page:
    """The page as a user works it."""

    def __init__(self, browser):
        self.browser, self.script = browser, browser.execute_script

    def __getitem__(self, selector):
        return self.browser.find_element("css selector", selector)

    def texts(self, selector):
        return self.script("return [...document.querySelectorAll(arguments[0])].map(n => n.textContent)", selector)

    def press(self, *keys, held=None):
        actions = ActionChains(self.browser, 0)
        (actions.key_down(held).send_keys(*keys).key_up(held) if held else actions.send_keys(*keys)).perform()

    def point_at(self, selector, x=0, y=0):
        return ActionChains(self.browser, 0).move_to_element_with_offset(self[selector], x, y)

    def choose(self, selector, value):
        Select(self[selector]).select_by_value(value)

    def wait(self, condition):
        WebDriverWait(self.browser, 90, 0.1).until(lambda _: condition())

    def settle(self):
        self.browser.execute_async_script("requestAnimationFrame(() => requestAnimationFrame(arguments[0]))")


@pytest.fixture(scope="module")
def browser():
    if not shutil.which("chromedriver"):
        pytest.skip("Chromium and chromedriver are not on the PATH")
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser):
    browser.set_window_size(1100, 800)
    yield Page(browser)
    errors = [entry["message"] for entry in browser.get_log("browser") if entry["source"] != "network"]
    browser.get("about:blank")
    assert errors == []
