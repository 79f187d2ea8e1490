"""What memories are wanted for. The hook, `mdmem context` and Preview all send one of these."""

import os
import re
from collections.abc import Sequence
from typing import NamedTuple

from mdmem.state.conversation import Conversation
from mdmem.text.private import without_private
from mdmem.text.prompts import LONGEST_PROMPT, human_words

_MOST_NAMED_FILES = 50
# Chinese text runs right up to a path, so a plain path is taken to be ASCII.
_PLAIN_PATH = r"[-./\\\w]+"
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


def files_of(request: Request, cwd: str) -> list[str]:
    """Those given, those that the prompt names, and those that the command writes or reads."""
    paths = list(request.paths)
    if request.prompt:
        paths += files_named_in(without_private(human_words(request.prompt)), cwd)
    if request.command:
        from mdmem.recall import shell

        places = shell.places(request.command, cwd)
        paths += [*places.written, *(() if request.holds else places.read)]
    return paths


def files_named_in(prompt: str, cwd: str) -> list[str]:
    """A host attaches `@file` by itself, and no tool hook reports that."""
    words = []
    for quoted, attached, plain in re.findall(_PATH, prompt[:LONGEST_PROMPT], re.ASCII):
        words += [quoted, attached, *re.findall(_PLAIN_PATH, attached, re.ASCII)]
        if "/" in plain or "." in plain.rstrip("."):
            words.append(plain)
    names = dict.fromkeys(filter(None, (word.rstrip(".?!") for word in words)))
    paths = [os.path.join(cwd, name) for name in names][:_MOST_NAMED_FILES]
    return list(filter(os.path.isfile, paths))
