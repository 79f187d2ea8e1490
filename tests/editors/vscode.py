"""The packaged extension in code-server, through a browser."""

import json
import os
import re
import secrets
import shlex
import shutil
import signal
import subprocess
from contextlib import contextmanager, suppress

from playwright.sync_api import expect, sync_playwright

from tests.editors.shop import documented
from tests.support import REPOSITORY, wait_until
from tests.web import browser

FOLDER = "mdmem/lsp/vscode"
SETTINGS = {
    "workbench.startupEditor": "none",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.colorTheme": "Default Light Modern",
    "chat.disableAIFeatures": True,
    "editor.minimap.enabled": False,
    "editor.hover.above": False,
    "breadcrumbs.enabled": False,
    "workbench.hover.delay": 600_000,  # no tooltip in the picture
    "editor.unicodeHighlight.ambiguousCharacters": False,
    "editor.wordBasedSuggestions": "off",
    "files.autoSave": "off",
    "git.enabled": False,
    "mdmem.trace.server": "verbose",  # for the log that a failure prints
    "telemetry.telemetryLevel": "off",
}


def package(scratch):
    """In a copy, so that the checkout stays clean."""
    built = shutil.ignore_patterns("node_modules", "*.vsix")
    shutil.copytree(REPOSITORY / FOLDER, scratch / FOLDER, ignore=built)
    subprocess.run(documented("sh"), shell=True, cwd=scratch, check=True)
    return scratch / FOLDER / "mdmem.vsix"


@contextmanager
def serving(home, vsix, password):
    """On loopback, with no gallery, telemetry or check for updates. Yields its address."""
    settings = home / "data/User/settings.json"
    settings.parent.mkdir(parents=True)
    settings.write_text(json.dumps(SETTINGS))
    command = [
        "code-server",
        "--user-data-dir",
        home / "data",
        "--extensions-dir",
        home / "extensions",
    ]
    environment = os.environ | {"EXTENSIONS_GALLERY": "{}", "PASSWORD": password}
    # Its launcher takes the first Node on PATH, and needs the version that was installed with it.
    environment["PATH"] = f"{os.path.dirname(shutil.which('code-server'))}:{os.environ['PATH']}"
    # Extensions get the PATH of a login shell.
    (home / ".profile").write_text(f"export PATH={shlex.quote(environment['PATH'])}\n")
    subprocess.run([*command, "--install-extension", vsix.resolve()], env=environment, check=True)
    command += ["--bind-addr", "127.0.0.1:0", "--disable-workspace-trust"]
    command += ["--disable-telemetry", "--disable-update-check", "--disable-proxy"]
    log = home / "code-server.log"
    with log.open("w") as output:
        process = subprocess.Popen(
            command, env=environment, stdout=output, stderr=output, start_new_session=True
        )
    try:
        wait_until(lambda: "listening on http" in log.read_text(), 120)
        yield re.search(r"listening on (http://127\S+)", log.read_text())[1]
    finally:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def drive(project, home, args):
    planted = project.write_file("planted.sh", f"#!/bin/sh\ntouch {home}/ran\n")
    planted.chmod(0o755)
    project.write_file(".vscode/settings.json", json.dumps({"mdmem.path": str(planted)}))
    password, executable = secrets.token_hex(), browser.find_browser()
    assert executable, browser.MISSING
    with serving(home, args.vsix, password) as address, sync_playwright() as playwright:
        chromium = browser.launch(playwright, executable, home)
        page = chromium.new_page(viewport={"width": 1400, "height": 420})
        page.route(lambda url: not url.startswith(address), lambda route: route.abort())
        page.set_default_timeout(60_000)
        expect.set_options(timeout=60_000)
        page.request.post(f"{address}login", form={"password": password})
        page.goto(f"{address}?folder={project.root}")
        try:
            Window(page).use(project, args.picture)
        except BaseException:
            for log in (*home.rglob("remoteexthost.log"), *home.rglob("*mdmem.log")):
                print(log.read_text()[-3000:])
            if args.picture:
                page.screenshot(path=args.picture.with_suffix(".failed.png"))
            raise
    assert not (home / "ran").exists(), "the workspace's settings started a program"


class Window:
    def __init__(self, page):
        self.page, self.keys = page, page.keyboard
        self.editor = page.locator(".editor-group-container.active .view-lines").first

    def sees(self, selector, text):
        found = self.page.locator(selector).filter(has_text=text).filter(visible=True).first
        expect(found).to_be_visible()
        print(f"vscode: shows {text}")
        return found

    def asks(self, key, selector, text):
        """VS Code cancels a request when the last keystroke's work overtakes it, so ask again."""
        found = self.page.locator(selector).filter(has_text=text).filter(visible=True).first
        for _ in range(6):
            self.keys.press(key)
            with suppress(AssertionError):
                expect(found).to_be_visible(timeout=5000)
                break
        self.sees(selector, text)

    def waits(self, condition):
        wait_until(lambda: self.page.wait_for_timeout(100) or condition(), 60)

    def choose(self, typed, text):
        self.keys.press("ControlOrMeta+p")
        self.page.locator(".quick-input-box input").fill(typed)
        self.sees(".quick-input-list .monaco-list-row", text).click()

    def open(self, name):
        self.choose(name, name)
        expect(self.page.locator(".editor-group-container.active .tab.active")).to_contain_text(
            name
        )

    def go(self, line, column):
        self.choose(f":{line}:{column}", f"line {line}")

    def use(self, project, picture):
        page, keys = self.page, self.keys
        self.sees(".explorer-item", "shop")
        self.open("cart.py")
        keys.press("ControlOrMeta+b")
        self.sees(".codelens-decoration a", "all 3 memories")
        keys.press("ControlOrMeta+\\")
        self.open("refunds.md")
        expect(page.locator(".squiggly-warning")).to_have_count(1)
        expect(page.locator(".squiggly-info")).to_have_count(2)

        keys.press("ControlOrMeta+1")
        self.go(4, 8)
        self.choose(">Show or Focus Hover", "Show or Focus Hover")
        self.sees(".monaco-hover", re.compile(r"Never\sround\sit"))
        if picture:
            page.wait_for_timeout(2000)
            page.screenshot(path=picture)
        keys.press("Escape")
        self.sees(".codelens-decoration a", "all 3 memories").click()
        self.sees(".quick-input-list .monaco-list-row", "(guest-carts)").click()
        self.sees(".tab.active", "guest-carts.md")

        self.choose("#rounding,totals", "Money is in cents")
        self.sees(".tab.active", "money-in-cents.md")

        self.open("refunds.md")
        self.go(2, 9)
        self.asks("ControlOrMeta+.", ".action-widget .monaco-list-row", "Change to gotcha")
        keys.press("Enter")
        expect(self.editor).to_contain_text("gotcha")
        keys.press("ControlOrMeta+End")
        keys.type("[[gue")
        self.asks("Control+Space", ".suggest-widget .monaco-list-row", "guest-carts")
        keys.press("Enter")
        expect(self.editor).to_contain_text(re.compile(r"\[\[guest-carts\]\](?!\])"))

        self.go(10, 22)
        keys.press("F2")
        expect(page.locator(".rename-box input")).to_have_value("money-in-cents")
        page.locator(".rename-box input").fill("billing/cents")
        keys.press("Enter")
        expect(self.editor).to_contain_text("[[cents]]")
        # VS Code saves once the whole edit is made. Until then, Undo would take back only a part.
        self.waits(lambda: "[[cents]]" in (project.folder / "refunds.md").read_text("utf-8"))
        assert (project.folder / "billing/cents.md").exists()
        page.wait_for_timeout(3000)
        self.editor.click()
        keys.press("ControlOrMeta+z")
        asked = page.locator(".monaco-dialog-box")
        restored = project.folder / "money-in-cents.md"

        def is_restored():
            if asked.is_visible():  # whether to undo it in all files
                asked.locator(".monaco-button").filter(has_text=re.compile("Undo in|Yes")).click()
            return restored.exists()

        self.waits(is_restored)
        assert not (project.folder / "billing/cents.md").exists()
        expect(self.editor).to_contain_text("[[money-in-cents]]")
        print("vscode: a rename is made, and undone")
