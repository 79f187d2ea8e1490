"""The files that a prompt names. A host attaches `@file` unasked, and no tool hook tells of it."""

import os
import re

_MOST_WORDS = 50
# Chinese text runs right up to a path, so a plain path is taken to be ASCII.
_WORDS = re.compile(r'@"([^"\n]{1,300})"|@([^\s，。；：、？！,;:#)]{1,300})|([-./\\\w]+)', re.ASCII)
_PLAIN = re.compile(r"[-./\\\w]+", re.ASCII)


def mentioned_files(prompt: str, cwd: str) -> list[str]:
    words = []
    for quoted, attached, plain in _WORDS.findall(prompt):
        words += [quoted, attached, *_PLAIN.findall(attached)]
        words += [plain] * ("/" in plain or "." in plain.rstrip("."))
    names = dict.fromkeys(filter(None, (word.rstrip(".?!") for word in words)))
    paths = [os.path.join(cwd, name) for name in names][:_MOST_WORDS]
    return list(filter(os.path.isfile, paths))
