"""Finding Chromium, starting it with no traffic of its own, and using the page in it."""

import os
import re
import shutil

from playwright.sync_api import expect

from tests.support import wait_until

_QUIET = (
    *("--disable-gpu", "--disable-quic", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
    *("--renderer-process-limit=1", "--disable-site-isolation-trials"),  # fewer processes to start
)
# The first needs much less processor time.
_BROWSERS = ("chromium-headless-shell", "chromium", "chromium-browser")
# Read on import, before each test's environment is cleared.
_CHOSEN = os.environ.get("MDMEM_TEST_BROWSER")

MISSING = "no browser: put chromium on PATH, or name one in MDMEM_TEST_BROWSER"

# So that no test depends on the machine's speed: toasts stay, and the clock by which the page
# measures slowness and times its periodic refresh moves only in `pass_time`. It still polls.
STILL_CLOCK = """{
    window.testTime = 0;
    performance.now = () => testTime;
    const later = setTimeout;
    window.setTimeout = (task, delay) => (delay > 5000 ? 0 : later(task, delay));
}"""


def find_browser():
    names = [_CHOSEN] if _CHOSEN else _BROWSERS
    return next(filter(None, map(shutil.which, names)), None)


def launch(playwright, executable, home):
    own = {name: value for name, value in os.environ.items() if not name.startswith("XDG_")}
    environment = own | {"HOME": str(home)}
    return playwright.chromium.launch(executable_path=executable, args=_QUIET, env=environment)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def field(page, name):
    return page.get_by_role("dialog").get_by_role("textbox", name=name, exact=True)


def save(page, button="Save"):
    press(page, button)
    expect(page.get_by_role("dialog")).to_have_count(0)


def toast(page):
    return page.locator(".toast")


def wait_for(page, condition):
    """Unlike a plain wait, it lets the page's intercepted requests arrive."""
    wait_until(lambda: page.wait_for_timeout(10) or condition())


def freeze(page):
    """Keeps the page from noticing what changes on disk, as in the second before it does."""
    page.route(re.compile(r"/api/(version|review|memories)\?"), lambda route: None)


def pass_time(page, seconds):
    page.evaluate(f"testTime += {seconds * 1000}")
