"""How quickly the web page answers, in headless Chromium against the real server. Linux only.

python -m tests.benchmarks.web SETS MAKE_STORE [--sizes 1000 10000]

MAKE_STORE is a script that takes FOLDER N and writes N memory files. Queries come from the conala
set under SETS. The browser is found as the tests find it.
"""

import argparse
import itertools
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median, quantiles

from playwright.sync_api import sync_playwright

from tests.benchmarks.report import print_table
from tests.benchmarks.retrieval import RetrievalSet
from tests.web.browser import MISSING, find_browser, launch

MDMEM = str(Path(sys.executable).with_name("mdmem"))
KEYSTROKES = 200
ROUNDS = 5

# Timed in the page, since Playwright's own waiting is coarser than a keystroke.
KEYSTROKE = """async (query) => {
  const box = document.getElementById("search");
  const answered = new Promise((resolve) => {
    const observer = new PerformanceObserver((entries) => {
      if (!entries.getEntries().some(({ name }) => name.includes("/api/memories"))) return;
      observer.disconnect();
      resolve();
    });
    observer.observe({ type: "resource" });
  });
  const start = performance.now();
  box.value = query;
  box.dispatchEvent(new InputEvent("input"));
  await answered;
  await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  return performance.now() - start;
}"""


def milliseconds(work):
    start = time.perf_counter()
    work()
    return 1000 * (time.perf_counter() - start)


def duration(value):
    return f"{value / 1000:.1f} s" if value >= 1000 else f"{value:.0f} ms"


def spread(times):
    slow = quantiles(times, n=20, method="inclusive")[-1]
    return f"{duration(median(times))} / {duration(slow)}"


def appears(page, selector):
    page.wait_for_function("(selector) => document.querySelector(selector)", arg=selector)


def load(page, address):
    page.goto(address)
    appears(page, ".row")


def edit_on_disk(page, number):
    Path(f".memory/edit-{number}.md").write_text("---\npinned: true\n---\nNew.\n", encoding="utf-8")
    appears(page, f'.row[data-focus="team:edit-{number}"]')


def edits_on_disk(page):
    """Spread over the second between two of the page's looks."""
    for number in range(ROUNDS):
        page.wait_for_timeout(1000 * number / ROUNDS)
        yield milliseconds(lambda number=number: edit_on_disk(page, number))


def open_review(page):
    """The times to the first items, and to the whole queue."""
    start = time.perf_counter()
    page.get_by_role("link", name="Review", exact=True).click()
    appears(page, ".sections :is(article, .empty)")
    first = time.perf_counter()
    page.get_by_text("Still checking").wait_for(state="detached")
    return 1000 * (first - start), 1000 * (time.perf_counter() - start)


def keystrokes_during_review(page, typed):
    """Each round asks for the queue, goes straight back, and types until the queue has come."""
    page.go_back()  # from Review: only arriving there asks for a queue
    queues = []
    page.on("response", lambda response: "/api/review?" in response.url and queues.append(response))
    for built in range(ROUNDS):
        page.evaluate("""() => {
          for (const key of ["g r", "g m"]) document.querySelector(`[data-key="${key}"]`).click();
        }""")
        yield page.evaluate(KEYSTROKE, next(typed))
        while len(queues) <= built:
            yield page.evaluate(KEYSTROKE, next(typed))


def use(page, address, typed):
    loads = [milliseconds(lambda: load(page, address)) for _ in range(ROUNDS)]
    edits = list(edits_on_disk(page))
    alone = [page.evaluate(KEYSTROKE, next(typed)) for _ in range(KEYSTROKES)]
    first_items, whole_queue = open_review(page)
    during = list(keystrokes_during_review(page, typed))
    return {
        "Load the page, to the first rows": duration(median(loads)),
        "A keystroke, to its results: median / 95th percentile": spread(alone),
        "The same while the review queue is built": spread(during),
        "The slowest keystroke while it is built": duration(max(during)),
        "An edit on disk, to the page": f"{duration(min(edits))} to {duration(max(edits))}",
        "Open Review for the first time, to its first items": duration(first_items),
        "The same, to the whole queue": duration(whole_queue),
    }


def measure(browser, make_store, size, typed):
    os.chdir(tempfile.mkdtemp())
    subprocess.run(["git", "init", "-q"], check=True)
    subprocess.run([sys.executable, make_store, ".memory", str(size)], check=True)
    os.sync()
    command = [MDMEM, "web", "--no-open", "--port", "0"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    with browser.new_context() as context, subprocess.Popen(command, **pipes) as server:
        try:
            start = milliseconds(server.stderr.readline)  # "Serving ...", once it is indexed
            context.set_default_timeout(600_000)
            times = use(context.new_page(), server.stdout.readline().strip(), typed)
            status = Path(f"/proc/{server.pid}/status").read_text()
        finally:
            server.terminate()
    peak = int(status.split("VmHWM:")[1].split()[0])
    return {
        "Start, with no index cache": duration(start),
        **times,
        "Server's peak memory": f"{peak / 1024:.0f} MB",
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path)
    parser.add_argument("make_store", type=os.path.abspath)
    parser.add_argument("--sizes", type=int, nargs="+", default=[1000, 10_000])
    args = parser.parse_args()
    asked = [query["text"] for query in RetrievalSet(args.sets / "conala").queries()]
    queries = random.Random(0).sample(asked, 50)
    typed = [query[:end] for query in queries for end in range(1, len(query) + 1)]

    executable = find_browser() or sys.exit(MISSING)
    with (
        sync_playwright() as playwright,
        launch(playwright, executable, tempfile.mkdtemp()) as browser,
    ):
        columns = [
            measure(browser, args.make_store, size, itertools.cycle(typed)) for size in args.sizes
        ]
    rows = [[name, *(column[name] for column in columns)] for name in columns[0]]
    print_table(["Memories", *(f"{size:,}" for size in args.sizes)], rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as tempfile.tempdir:
        os.environ["MDMEM_HOME"] = tempfile.mkdtemp()
        for name in ("MDMEM_DIR", "MDMEM_NOW"):
            os.environ.pop(name, None)
        main()
