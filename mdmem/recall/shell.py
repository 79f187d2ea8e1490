"""What a shell command runs and reads. It is only ever split into words, never run."""

import os
import re
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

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

# Each runs the program or script that follows it: `uv run pytest`, `npx tsx build.ts`.
_LAUNCHER = re.compile(
    r"(?:(?:uv|poetry|pipenv|pdm|hatch) run|(?:pnpm|yarn|npm|bundle) (?:exec|dlx)|npx|bunx|uvx"
    r"|python[\d.]*|node|tsx|ts-node|ruby|bash|sh|pwsh"
    r"|(?:pnpm|yarn)(?! (?:add|install|remove|run|test|update|why) | -)(?= \S+ [a-z]+(?: |$))) "
)
_PLACE_OPTIONS = ("-C", "--dir", "--cwd", "--prefix", "--filter", "--workspace")  # where it runs
_SCRIPT_RUNNERS = ("npm", "pnpm", "yarn", "bun")  # `run` is optional for these
# These change nothing and are run all day, so only a memory that is about them counts.
_ONLY_LOOKS = re.compile(
    r"(?:ls|dir|pwd|echo|printf|wc|du|df|find|fd|tree|stat|file|which|sort|uniq|cut|tr|tee|date"
    r"|sleep|true|test|\[+|ps|for|done|fi|export|get-\w+"
    r"|git (?:status|log|diff|show|blame|grep|ls-files|rev-parse|shortlog)"
    r"|.* (?:list|ls|view|status|--version|--help|--info))(?: |$)"
)
_SUBCOMMAND = re.compile(r"[a-z][\w:-]*")
_PLACEHOLDER = re.compile(r"[<$*{]|\.\.\.|…")


class Action(NamedTuple):
    """One program's run: `gh pr create --fill` is named by its first three words."""

    name: tuple[str, ...]
    arguments: tuple[str, ...]

    @property
    def words(self) -> tuple[str, ...]:
        return *self.name, *self.arguments

    @property
    def only_looks(self) -> bool:
        start = " ".join([*self.name, *self.arguments[:1]])
        return only_reads(self.name[0]) or bool(_ONLY_LOOKS.match(start))

    def is_named(self, name: tuple[str, ...]) -> bool:
        """`git push` names `git push -u origin`, and so does `git push origin`."""
        words = [self.name[0], *filter(_SUBCOMMAND.fullmatch, self.words[1:])]
        return tuple(words[: len(name)]) == name

    def has_all_of(self, other: "Action") -> bool:
        literal = {word for word in other.arguments if not _PLACEHOLDER.search(word)}
        return self.is_named(other.name) and literal <= set(self.arguments)


def actions(command: str) -> Iterator[Action]:
    for words in simple_commands(command):
        yield from forms(words)


def forms(words: list[str]) -> Iterator[Action]:
    """The command as it stands, and then what it launches."""
    while words:
        program, rest = program_of(words), words[1:]
        while len(rest) > 2 and rest[0] in _PLACE_OPTIONS:
            rest = rest[2:]
        if program in _SCRIPT_RUNNERS and "run" in rest[:2]:
            rest = rest[rest.index("run") + 1 :]
        subcommands = list(takewhile(_SUBCOMMAND.fullmatch, rest[:2]))
        arguments = rest[len(subcommands) :]
        yield Action((program, *subcommands), tuple(word.removeprefix("./") for word in arguments))
        launcher = _LAUNCHER.match(" ".join([program, *words[1:4]]))
        launched = words[len(launcher[0].split()) :] if launcher else []
        while launched and launched[0].startswith("-"):
            launched = [] if launched[0] in ("-c", "-e") else launched[1:]
        words = launched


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
    return all(program_of(words) in {*_READERS, "cd"} for words in simple_commands(command))
