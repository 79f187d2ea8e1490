"""Keeps what a real host saved of a conversation, for the tests of `learn`.

The files keep their places in the home folder. Paths are replaced, and the hosts' own long
instructions are left out. A database is kept as SQL.
"""

import json
import re
import shutil
import sqlite3
from contextlib import closing

from tests.support import DATA

PROMPT = "No, don't edit the changelog by hand, we have a script for that."
SUBAGENTS_TASK = "Never trust the cache in src/auth."
ERROR = "Error: the fixtures server is unreachable"
SCRIPT = f'if [ "$1" = --offline ]; then echo passed; exit; fi\necho "{ERROR}" >&2\nexit 1\n'

_FILES = {
    "claude": [".claude/projects/**/*.jsonl"],
    "codex": [".codex/sessions/**/*.jsonl"],
    "gemini": [".gemini/tmp/*/chats/**/*.jsonl", ".gemini/tmp/*/.project_root"],
    "copilot": [".copilot/session-state/*/events.jsonl", ".copilot/session-state/*/*.yaml"],
    "opencode": [".local/share/opencode/opencode.db"],
}
_LONGEST_STRING, _LONGEST_RECORD = 400, 3000
_TABLES = r"""(?:CREATE TABLE|INSERT INTO) [`"](?:session|message|part)[`"]"""


def slug(folder):
    return re.sub("[^A-Za-z0-9]", "-", str(folder))


def record(name, home, root):
    kept = DATA / "transcripts" / name
    shutil.rmtree(kept, ignore_errors=True)
    for path in (path for pattern in _FILES[name] for path in home.glob(pattern)):
        place = path.relative_to(home).as_posix().replace(slug(root), "SLUG")
        # Without its dot, so that no ignore rule or host takes the folder for settings.
        target = kept / (place[1:] + ".sql" * (path.suffix == ".db"))
        target.parent.mkdir(parents=True, exist_ok=True)
        text = _content(path).replace(str(root), "/project").replace(slug(root), "SLUG")
        target.write_text(re.sub(r"(?<![\w/])(file://)?/tmp/[\w./-]*", "/scratch", text), "utf-8")


def _content(path):
    if path.suffix == ".db":
        with closing(sqlite3.connect(path)) as database:
            return "".join(f"{line}\n" for line in database.iterdump() if re.match(_TABLES, line))
    if path.suffix != ".jsonl":
        return path.read_text("utf-8")
    records = (json.loads(line, object_hook=_shortened) for line in path.read_bytes().splitlines())
    lines = (json.dumps(each, ensure_ascii=False, separators=(",", ":")) for each in records)
    return "".join(f"{line}\n" for line in lines if len(line) <= _LONGEST_RECORD)


def _shortened(fields):
    """A long text that a host sends in the user's name keeps its opening, which marks it."""
    return {
        key: value[:40] if isinstance(value, str) and len(value) > _LONGEST_STRING else value
        for key, value in fields.items()
        if key != "osVersion"
    }


def lay_out(name, home, root):
    """Puts a recorded conversation into a home folder, as if it had taken place in `root`."""
    kept = DATA / "transcripts" / name
    for path in (path for path in kept.rglob("*") if path.is_file()):
        target = home / f".{path.relative_to(kept).as_posix().replace('SLUG', slug(root))}"
        target.parent.mkdir(parents=True, exist_ok=True)
        text = re.sub(r"(?<![\w.-])/project\b", root.as_posix(), path.read_text("utf-8"))
        if path.suffix == ".sql":
            with closing(sqlite3.connect(target.with_suffix(""))) as database:
                database.executescript(f"PRAGMA journal_mode = WAL;\n{text}")
        else:
            target.write_text(text, "utf-8")
