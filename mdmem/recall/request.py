"""What memories are wanted for. The hook, `mdmem context` and Preview all send one of these."""

import os
import re
from collections.abc import Sequence
from typing import NamedTuple

from mdmem.hosts.base.prompts import LONGEST_PROMPT, human_words
from mdmem.state.conversation import Conversation
from mdmem.text.private import without_private

_MOST_NAMED_FILES = 50
# Chinese text runs right up to a path, so a plain path is taken to be ASCII.
_PLAIN_PATH = r"[-./\\\w]+"
_URL = r"//|[\w-]+(?:\.[\w-]+)+/"  # the scheme's colon has ended a word
_PATH = r'@"([^"\n]{1,300})"|@([^\s，。；：、？！,;:#)]{1,300})|' + f"({_PLAIN_PATH})"


class Request(NamedTuple):
    prompt: str = ""  # as the host sent it, with the host's additions and any private spans
    paths: Sequence[str] = ()
    command: str = ""
    error: str = ""
    cwd: str = ""  # of the paths in the prompt and the command; by default, the project
    opens: bool = False  # adds the opening to what the other fields bring
    holds: bool = False  # the call has yet to run, and only what holds it is wanted
    limit: int | None = None
    budget: int | None = None
    semantic: bool | None = None  # overrides the user's setting
    preview: bool = False  # does not count as use
    seen: frozenset[str] = frozenset()  # `Context.marks`, for a caller with no `conversation`
    conversation: Conversation | None = None  # a hook's
    until: float | None = None  # the time when a hook stops waiting

    @property
    def marks(self) -> frozenset[str]:
        """Of all that the agent has been given."""
        return self.conversation.given if self.conversation else self.seen


def files_of(request: Request, cwd: str) -> list[str]:
    """Those given, those that the prompt names, and those that the command writes or reads."""
    paths = list(request.paths)
    paths += filter(os.path.isfile, _named_in(request.prompt, cwd).values())
    if request.command:
        from mdmem.recall import shell

        places = shell.places(request.command, cwd)
        paths += [*places.written, *(() if request.holds else places.read)]
    return paths


def new_files_of(request: Request, cwd: str) -> list[str]:
    """Those that the prompt names and that are yet to be written."""
    return [path for name, path in _named_in(request.prompt, cwd).items() if _is_new(name, path)]


def _named_in(prompt: str, cwd: str) -> dict[str, str]:
    """By name, the paths of what may be files. A host attaches `@file`, and no hook reports it."""
    if not prompt:
        return {}
    prompt = without_private(human_words(prompt))
    words = []
    for quoted, attached, plain in re.findall(_PATH, prompt[:LONGEST_PROMPT], re.ASCII):
        words += [quoted, attached, *re.findall(_PLAIN_PATH, attached, re.ASCII)]
        if "/" in plain or "." in plain.rstrip("."):
            words.append(plain)
    names = dict.fromkeys(filter(None, (word.rstrip(".?!") for word in words)))
    return {name: os.path.join(cwd, name) for name in list(names)[:_MOST_NAMED_FILES]}


def _is_new(name: str, path: str) -> bool:
    """Whether a name that is not on disk is meant as a file, unlike Node.js, e.g. or a URL."""
    folder, file = os.path.split(name.replace("\\", "/"))
    if os.path.lexists(path) or re.match(_URL, name) or not file:
        return False
    if not re.search(r"\w\.[a-z][a-z\d]{0,7}$", file):
        return bool(folder.strip("./")) and os.path.isdir(os.path.dirname(path))
    return bool(folder) or not re.fullmatch(r"[A-Z][a-z]+\.js|\w\.\w", file)
