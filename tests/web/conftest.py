"""A client of the application, the real server, and a real browser."""

import subprocess
import threading
from contextlib import ExitStack, closing, contextmanager

import pytest
from flask import Response
from waitress import wasyncore
from waitress.server import create_server

from mdmem.web.app import create_app
from tests.support import IS_WINE, MDMEM, require, wait_until
from tests.web.browser import MISSING, STILL_CLOCK, find_browser, launch

TOKEN = "-".join(["for", "tests"])
_CACHED = {"Cache-Control": "max-age=3600"}


@pytest.fixture
def client(store):
    client = create_app(store, TOKEN).test_client()
    client.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {TOKEN}"
    return client


@pytest.fixture
def api(client):
    class Api:
        def get(self, name, status=200, **parameters):
            return self._answer(client.get(f"/api/{name}", query_string=parameters), status)

        def post(self, name, status=200, /, **fields):
            return self._answer(client.post(f"/api/{name}", json=fields), status)

        def act(self, name, status=200, /, **fields):
            return self.post("batch", status, name=name, each=[fields])

        def _answer(self, response, status):
            assert response.status_code == status, response.text
            return response.json

    return Api()


@pytest.fixture
def start(project):
    """Starts `mdmem web`, and returns the process and the first line that it prints."""
    with ExitStack() as running:

        def start(*arguments):
            process = running.enter_context(running_server(project, arguments))
            return process, process.stdout.readline().strip()

        yield start


@contextmanager
def running_server(project, arguments):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen([*MDMEM, "web", *arguments], cwd=project.root, **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


class _Site:
    """One server for all the tests, so that the browser keeps the page's files and their code."""

    def __init__(self):
        self._app = None
        self._connections = {}
        self._server = create_server(self._answer, self._connections, host="127.0.0.1", port=0)
        self.address = f"http://127.0.0.1:{self._server.effective_port}"
        self._thread = threading.Thread(target=self._server.run)
        self._thread.start()

    @contextmanager
    def serving(self, project, token=TOKEN):
        workers = self._server.task_dispatcher
        with project.open() as store:
            self._app = create_app(store, token)
            try:
                yield self.address
            finally:
                self._app = None
                wait_until(lambda: not workers.queue and not workers.active_count)

    def _answer(self, environ, start_response):
        def start_cached(status, headers):
            return start_response(status, [*(dict(headers) | _CACHED).items()])

        app, is_static = self._app, environ["PATH_INFO"].startswith("/static/")
        if app is None:
            return Response("No project is served.", 503)(environ, start_response)
        return app(environ, start_cached if is_static else start_response)

    def close(self):
        self._server.task_dispatcher.shutdown()
        self._server.trigger.pull_trigger(lambda: wasyncore.close_all(self._connections))
        self._thread.join()


@pytest.fixture(scope="package")
def site():
    with closing(_Site()) as site:
        yield site


@pytest.fixture(scope="package")
def tab(tmp_path_factory):
    """One tab for all the tests: opening a browser window costs more than most of them."""
    from playwright.sync_api import expect, sync_playwright

    if IS_WINE:
        pytest.skip("not under Wine: it has no browser")
    executable = find_browser()
    require(executable, MISSING)
    expect.set_options(timeout=20_000)
    home = tmp_path_factory.mktemp("browser-home")
    with sync_playwright() as playwright, launch(playwright, executable, home) as browser:
        context = browser.new_context(reduced_motion="reduce")
        context.add_init_script(STILL_CLOCK)
        yield context.new_page()


@pytest.fixture
def visit(site, tab, project):
    """Opens the project's page, or `address`. A script error or policy breach fails the test."""
    faults = []

    def note(message):
        if message.type == "error" and "Failed to load resource" not in message.text:
            faults.append(message.text)

    def visit(view="", *, address=None, width=1280, page=tab):
        address = address or f"{running.enter_context(site.serving(project))}/{view}?token={TOKEN}"
        page.set_viewport_size({"width": width, "height": 720})
        page.goto(address)
        page.locator("#count:not(:empty)").wait_for(state="attached")
        return page

    listeners = {"weberror": lambda fault: faults.append(fault.error), "console": note}
    for event, listener in listeners.items():
        tab.context.on(event, listener)
    with ExitStack() as running:
        yield visit
        for event, listener in listeners.items():
            tab.context.remove_listener(event, listener)
        for other in tab.context.pages[1:]:
            other.close()
        # A file with no script, so that nothing writes to the storage once it is cleared.
        tab.goto(f"{site.address}/static/css/touch.css")
        tab.evaluate("localStorage.clear(), sessionStorage.clear()")
        tab.unroute_all(behavior="ignoreErrors")
    assert faults == []
