"""A headless Chromium that can reach nothing but this machine."""

import os
import shutil

from selenium import webdriver

_FLAGS = (
    *("--headless", "--enable-unsafe-swiftshader", "--disable-background-networking", "--disable-component-update"),
    *("--window-size=1400,900", "--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1"),
)


def chromium() -> webdriver.Chrome:
    options = webdriver.ChromeOptions()
    for flag in [*_FLAGS, *["--no-sandbox"] * (os.geteuid() == 0)]:
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    return webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver")))
