"""What a shell command runs and reads. It is only ever split into words, never run."""

import os
import re
from collections.abc import Iterator

LONGEST_COMMAND = 4000

_READERS = {
    *("cat", "bat", "nl", "tac", "head", "tail", "less", "more", "diff"),
    *("sed", "awk", "jq", "yq", "grep", "egrep", "rg", "ag"),
    *("get-content", "gc", "select-string", "type"),  # PowerShell
}
# These run the command that follows them.
_WRAPPERS = {
    *("sudo", "nohup", "time", "timeout", "nice", "env", "exec", "command", "xargs", "$"),
    *("if", "then", "else", "do", "while", "until", "!", "{"),
}
_SHELLS = {"sh", "bash", "zsh"}
_MOST_FILES = 50

_HERE_DOCUMENT = re.compile(r"""<<-?\s*["']?(\w+)["']?([^\n]*)\n.*?(?:^\s*\1$|\Z)""", re.M | re.S)
# Unlike shlex, this takes an open quote, a Windows path and a <placeholder> as people write them.
_PIECE = re.compile(
    r"""(?P<comment>\#[^\n]*)
    |(?P<word>(?:<[^\s<>;|&][^<>;|&\n]{0,40}(?<!\s)>|"(?:\\.|[^"\\])*"|'[^']*'|\\\S|\\[ ]
        |(?!\d+>)[^\s;|&()<>])+)
    |(?P<redirection>(?:\d*|&)>+[ ]*[^\s;|()]*)
    |(?P<separator>[;|&()\n])""",
    re.VERBOSE | re.DOTALL,
)
_QUOTING = re.compile(r""""((?:\\.|[^"\\])*)"|'([^']*)'|\\([ ()\[\]$&;])""", re.DOTALL)


def simple_commands(command: str) -> Iterator[list[str]]:
    """Each as its program and its arguments, less variables, wrappers and where output goes."""
    text = _HERE_DOCUMENT.sub(r"\2", command[:LONGEST_COMMAND]).replace("\\\n", " ")
    words: list[str] = []
    for piece in _PIECE.finditer(f"{text}\n"):
        if word := piece["word"]:
            if words or not _leads_in(word):
                words.append(_QUOTING.sub(lambda part: part[part.lastindex or 0], word))
        elif piece["separator"] and words:
            if len(words) > 2 and program_of(words) in _SHELLS and words[1] in ("-c", "-lc"):
                yield from simple_commands(words[2])
            else:
                yield words
            words = []


def _leads_in(word: str) -> bool:
    """A wrapper, its option or number, or a variable: `timeout 60`, `CI=1`."""
    return word in _WRAPPERS or bool(re.match(r"\w+=|-|\d+[smh]?$", word))


def program_of(words: list[str]) -> str:
    return words[0].replace("\\", "/").rpartition("/")[2].lower().removesuffix(".exe")


def files_read_by(command: str, cwd: str) -> list[str]:
    """Any argument of a reading program that is a file counts; a pattern or a flag seldom is."""
    paths = []
    folder = cwd
    for words in simple_commands(command):
        if program_of(words) == "cd":
            # Claude Code's cwd is the one after the command, when the folder is already entered.
            entered = os.path.join(folder, words[-1])
            folder = entered if os.path.isdir(entered) else folder
        elif program_of(words) in _READERS:
            paths += [os.path.normpath(os.path.join(folder, word)) for word in words[1:]]
    return list(filter(os.path.isfile, list(dict.fromkeys(paths))[:_MOST_FILES]))


def only_reads(command: str) -> bool:
    """What such a command prints is a file's content, even if it quotes an error."""
    return all(program_of(words) in {*_READERS, "cd"} for words in simple_commands(command))
