"""Debian's headless Chromium, with no name that it can look up."""

import shutil

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.support.wait import WebDriverWait

FLAGS = [
    "--headless",
    "--no-sandbox",  # Its sandbox does not start as root or in most containers.
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--disable-background-networking",
    "--disable-component-update",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--window-size=1440,1000",
]


def is_installed():
    return bool(shutil.which("chromium") and shutil.which("chromedriver"))


def start():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    for flag in FLAGS:
        options.add_argument(flag)
    return webdriver.Chrome(options, Service(shutil.which("chromedriver")))


def wait_until_drawn(browser, fragment=""):
    """Until the page shows its address, and that holds `fragment`."""
    script = "return document.body.dataset.drawn === location.hash && location.hash.includes(arguments[0])"
    WebDriverWait(browser, 120, poll_frequency=0.05).until(lambda _: browser.execute_script(script, fragment))
