"""The review queue as the page draws it, built so that no search waits for it.

A store answers one call at a time, so a second one builds the queue. A large store's queue takes
many seconds, in which a thread would slow every other, so this module then runs as a process.
"""

import json
import os
import signal
import subprocess
import sys
import threading
from collections import Counter
from contextlib import suppress
from pathlib import Path

from mdmem.checks.first_items import first_items, newest
from mdmem.checks.review_pass import lines_at_fault
from mdmem.checks.subject import ReviewItem
from mdmem.checks.table import CHECKS
from mdmem.code.mentions import is_short
from mdmem.files.errors import MdmemError
from mdmem.state.remedies import Remedy
from mdmem.store import Store
from mdmem.watch.fault_log import described
from mdmem.web import presenting
from mdmem.web.presenting import Json

LARGE_STORE = 1000  # memories


class Reviewer:
    def __init__(self, folder: Path) -> None:
        self.store = Store(folder)  # it reads nothing until it is asked
        self._process: subprocess.Popen[bytes] | None = None
        self._turn = threading.Lock()

    def queue(self, limit: int, is_first: bool) -> Json:
        with self.store.session() as state:
            if len(state.indexes) <= LARGE_STORE:
                return _queue(self.store, limit, is_first)
        with self._turn:
            answer = self._ask(json.dumps([limit, is_first]))
        if "error" in answer:
            raise MdmemError(answer["error"])
        return answer

    def _ask(self, question: str) -> Json:
        """The process stays, since it builds later queues from what it has compared already."""
        if self._process is None or self._process.poll() is not None:
            # -P keeps a repository's files from being run in place of modules.
            command = [sys.executable, "-P", "-m", __name__, str(self.store.locations.team)]
            self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert self._process.stdin and self._process.stdout
        with suppress(OSError, ValueError):
            os.write(self._process.stdin.fileno(), f"{question}\n".encode())
            return dict(json.loads(self._process.stdout.readline()))
        self._process.kill()
        self._process.wait()
        return {"error": "The process that builds the queue has stopped. Reload to try again."}


def _serve(store: Store) -> None:
    """Answers each line of input with one of output. It ends with the server, even in mid-queue."""

    def answer(question: str) -> None:
        try:
            line = json.dumps(_queue(store, *json.loads(question)))
        except Exception as error:
            line = json.dumps({"error": described(error)})
        print(line, flush=True)  # noqa: T201

    signal.signal(signal.SIGINT, signal.SIG_DFL)
    for question in sys.stdin:
        threading.Thread(target=answer, args=[question]).start()
    os._exit(0)


def _queue(store: Store, limit: int, is_first: bool) -> Json:
    """The first few of each kind, so that a long run of one kind hides no other.

    With `is_first`, a large store answers at once with a part, and `unchecked` counts the rest.
    """
    counts: Counter[str] = Counter()
    items = []
    with store.session() as state:
        everything = store.list(all=True)
        unchecked = len(everything) - len(newest(everything)) if is_first else 0
        for item in first_items(state, everything) if unchecked else store.review():
            if item.kind == "broken" and item.memory.problems:
                continue  # listed under `broken`, with all its problems
            counts[item.kind] += 1
            if counts[item.kind] <= limit:
                is_plain_to_see = item.other or is_short(item.memory.text)
                at_fault = [] if is_plain_to_see else lines_at_fault(state, item)
                items.append(_item(item) | {"at_fault": at_fault})
        settings_problems = list(map(str, store.settings.problems))
    broken, project = [memory for memory in everything if memory.problems], store.locations.project
    return {
        "items": items,
        "counts": counts,
        "unchecked": unchecked,
        "titles": [(check.kind, check.title) for check in CHECKS.values()],
        "broken": [
            presenting.saved(memory) | {"short_path": presenting.short_path(memory, project)}
            for memory in broken[:limit]
        ],
        "broken_count": len(broken),
        "settings_problems": settings_problems,
    }


def _item(item: ReviewItem) -> Json:
    return {
        "kind": item.kind,
        "reason": item.reason,
        "is_pair": CHECKS[item.kind].is_pair,
        "buttons": dict(CHECKS[item.kind].buttons),
        "memories": [presenting.card(memory) for memory in (item.memory, item.other) if memory],
        "action": item.remedy[0].action,
        "remedy": edits(item.remedy),
        "dismissal": edits(item.dismissal),
    }


def edits(remedy: Remedy) -> list[Json]:
    """What /batch takes. Empty unless every step sets keys: the others have buttons."""
    if any(step.action != "set" for step in remedy):
        return []
    by_address: dict[str, Json] = {}
    for step in remedy:
        edit = {"id": step.memory.address, "revision": step.memory.revision, "keys": {}}
        by_address.setdefault(step.memory.address, edit)["keys"].update(step.keys)
    return list(by_address.values())


if __name__ == "__main__":
    _serve(Store(sys.argv[1]))
