import json
import signal
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from urllib.error import HTTPError
from urllib.parse import parse_qs, urlsplit
from urllib.request import Request, urlopen

import psutil
import pytest

from mdmem.web.review import LARGE_STORE
from tests.support import posix_only, wait_until


def status_of_call(address):
    parts = urlsplit(address)
    [token] = parse_qs(parts.query)["token"]
    connection = HTTPConnection(parts.netloc, timeout=30)
    try:
        connection.request("GET", "/api/version", headers={"Authorization": f"Bearer {token}"})
        return connection.getresponse().status
    finally:
        connection.close()


@posix_only("it has no such signals")
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_it_prints_its_address_first_and_stops_cleanly(start, stop):
    process, line = start("--no-open", "--port", "0", "--json")
    address = json.loads(line)["url"]
    assert address.startswith("http://127.0.0.1:")
    assert status_of_call(address) == 200
    process.send_signal(stop)
    assert process.wait(30) == 0
    assert "Traceback" not in process.stderr.read()


def test_a_second_run_takes_another_port_and_another_token(start):
    first, second = (urlsplit(start("--no-open")[1]) for _ in range(2))
    assert first.port != second.port
    assert status_of_call(second.geturl()) == 200
    assert status_of_call(second._replace(query=first.query).geturl()) == 401


def test_a_chosen_port_that_is_busy_is_reported(project):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = busy.getsockname()[1]
        done = project.run("web", "--no-open", "--port", port, status=1)
    assert f"port {port}: it is in use" in done.stderr


def test_the_browser_gets_an_address_that_works_only_once(start, project, monkeypatch):
    opener = project.write_file("opener.py", "import sys\nopen('opened', 'w').write(sys.argv[1])")
    monkeypatch.setenv("BROWSER", f"'{sys.executable}' '{opener}' %s")
    _, address = start("--port", "0")
    opened = project.root / "opened"
    wait_until(lambda: opened.exists() and opened.stat().st_size)
    assert address.partition("token=")[2] not in opened.read_text()
    with urlopen(opened.read_text()) as page:
        assert page.url == address
    with pytest.raises(HTTPError, match="401") as refused:
        urlopen(opened.read_text())
    refused.value.close()


def test_a_large_stores_queue_is_built_by_a_process_that_nothing_else_waits_for(project, start):
    for number in range(LARGE_STORE):
        project.write(f"note-{number}", f"Note {number}.", expires="2020-01-01", layer="long")
    project.write("guess", "The tile cache may be cold on Mondays.", confidence=0.3)
    server, address = start("--no-open", "--port", "0")
    site, _, token = address.partition("/?token=")

    def get(call):
        request = Request(f"{site}/api/{call}", headers={"Authorization": f"Bearer {token}"})
        with urlopen(request, timeout=120) as response:
            return json.load(response)

    def builder():
        children = psutil.Process(server.pid).children(recursive=True)
        return [each for each in children if "mdmem.web.review" in each.cmdline()][-1]

    assert get("review?first=1")["counts"]["guess"] == 1
    with ThreadPoolExecutor() as pool:
        builder().suspend()
        waiting = pool.submit(get, "review")
        try:
            assert [row["id"] for row in get("memories?q=tile")["rows"]] == ["guess"]
            assert get("in-git?id=team:guess")["state"] == "uncommitted"
            assert not waiting.done()
        finally:
            builder().kill()
        assert "has stopped" in json.load(waiting.exception())["message"]

    assert get("review")["counts"]["guess"] == 1
    second = builder()
    server.kill()
    wait_until(lambda: not second.is_running() or second.status() == psutil.STATUS_ZOMBIE)
