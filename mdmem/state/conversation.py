"""What is kept between the events of a conversation, in a private folder of its own.

given-AGENT   the journal of each agent: an `Entry` for each block, and for each lost context
events        which of the installed hooks came first for each event
state.json    what capture has noted
"""

import hashlib
import json
import os
import re
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any, TypedDict, cast

from mdmem.files import journal
from mdmem.files.dates import DAY
from mdmem.files.locations import Locations, private_folder
from mdmem.files.reading import read_bytes
from mdmem.files.writing import explained, locked, write_atomically

_KEPT_DAYS = 30
_CONVERSATIONS, _NOTICES = "conversations", "notices"
_NOTICE_ROOM = 8000  # characters; Claude Code shows 10,000. The rest wait for the next event.
_SAME_EVENT_SECONDS = 15
_RECENT_EVENT_BYTES = 16_384


class Entry(TypedDict, total=False):
    """One line of a journal.

    The process that prints a block appends its entry: the watcher cannot know that it arrived.
    """

    given: list[str]  # `Context.marks`
    topic: str  # `Context.topic`
    has_opening: bool
    start: str  # if it answered the host's opening event: startup, resume, clear or compact
    held: str  # a digest of the call that this block held
    task: bool  # the block was added to a sub-agent's task
    reset: str  # why the agent has no context. It is then owed an opening.


class Conversation:
    """As one agent has it. A sub-agent has a context of its own, and so its own journal."""

    def __init__(self, locations: Locations, session: str, host: str, agent: str = "") -> None:
        self.locations = locations
        self.session = session if re.fullmatch(r"[\w.-]{1,80}", session) else digest(session)
        self.key = digest(session)
        self.host = host
        self.agent = agent

    @cached_property
    def _folder(self) -> Path:
        """Raises OSError where the private folder is denied."""
        return private_folder(self.locations, _CONVERSATIONS, self.key)

    # What the agent was given

    @cached_property
    def journal_file(self) -> str:
        """Empty where the private folder is denied. A memory may then be given twice."""
        with suppress(OSError):
            return str(self._folder / f"given-{digest(self.agent)}")
        return ""

    @property
    def is_recording(self) -> bool:
        return journal.is_writable(self.journal_file)

    @cached_property
    def entries(self) -> list[Entry]:
        return cast(list[Entry], journal.entries(self.journal_file))

    @property
    def given(self) -> frozenset[str]:
        return frozenset(mark for entry in self.entries for mark in entry.get("given", ()))

    @property
    def held(self) -> frozenset[str]:
        """The calls that were held, and the marks of the memories that held them."""
        holds = (entry for entry in self.entries if "held" in entry)
        return frozenset(mark for each in holds for mark in (each["held"], *each.get("given", ())))

    @property
    def topic(self) -> str:
        """Of the latest prompt that had one. "Go ahead" leaves the one before it standing."""
        return next((each["topic"] for each in reversed(self.entries) if "topic" in each), "")

    @property
    def is_owed_opening(self) -> bool:
        """An opening may run out of time, and most hosts send none after compaction."""
        entries = self.entries
        return any("reset" in e for e in entries) and not any("has_opening" in e for e in entries)

    def record(self, entry: Entry) -> None:
        self.entries.append(entry)
        journal.append(self.journal_file, entry)

    def clear(self, then: Sequence[Entry] = ()) -> None:
        with suppress(OSError):
            os.unlink(self.journal_file)
        self.entries = []
        for entry in then:
            self.record(entry)

    def is_first_hook(self, event: str, hook: str) -> bool:
        """Where a host runs several of mdmem's hooks for one event, only the first answers.

        Calls that follow each other closely are one series, so all hooks agree on who began it.
        """
        path = str(self._folder / "events")
        first, began = hook, round(time.time())
        journal.append(path, {"event": event, "hook": hook, "time": began})
        for call in reversed(journal.entries(path, _RECENT_EVENT_BYTES)):
            if call.get("event") == event and abs(began - call["time"]) < _SAME_EVENT_SECONDS:
                first, began = call["hook"], call["time"]
        return first == hook

    # What capture has noted

    @contextmanager
    def locked(self, seconds: float) -> Iterator[None]:
        with explained("keep the conversation's state"), locked(self._folder / "lock", seconds):
            yield

    def read_state(self) -> Any:
        """Creates nothing. Raises OSError or ValueError."""
        path = self.locations.private / _CONVERSATIONS / self.key / "state.json"
        return {} if path.is_symlink() else json.loads(path.read_bytes())

    def write_state(self, content: str) -> None:
        self._write(self._folder / "state.json", content)

    # What the user has yet to be told

    def post_notice(self, text: str) -> None:
        """Each notice is a file, which the hook that prints it removes."""
        path = private_folder(self.locations, _NOTICES) / f"{self.key}-{digest(text)}"
        self._write(path, text[: _NOTICE_ROOM // 2])

    def notices(self, *, from_any: bool) -> list[tuple[str, str]]:
        """Each file and its text, oldest first. `from_any` adds those of other conversations."""
        found: list[tuple[str, str]] = []
        room = _NOTICE_ROOM
        with suppress(OSError):
            names = os.listdir(self.locations.private / _NOTICES)
            own = [name for name in names if from_any or name.startswith(self.key)]
            paths = [private_folder(self.locations, _NOTICES) / name for name in own]
            for path in sorted(paths, key=lambda path: path.lstat().st_mtime_ns):
                text = read_bytes(path).decode(errors="replace")
                if (room := room - len(text) - len("mdmem: \n")) < 0:
                    break
                found.append((str(path), "\n".join(map(printable, text.split("\n")))))
        return found

    def _write(self, path: Path, text: str) -> None:
        write_atomically(path, text.encode(), draft=self._folder / "draft", flush=False)


def remove_old_conversations(locations: Locations) -> None:
    import shutil

    oldest = time.time() - _KEPT_DAYS * DAY
    for folder in private_folder(locations, _CONVERSATIONS).iterdir():
        with suppress(OSError):
            if folder.lstat().st_mtime < oldest:
                shutil.rmtree(folder)


def digest(text: str) -> str:
    """Safe as a file name, whatever the text."""
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:20]


def printable(line: str) -> str:
    """A notice quotes memories and file names, and the host shows it in a terminal."""
    return "".join(char if char.isprintable() else " " for char in line)
