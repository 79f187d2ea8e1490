"""What a shell command runs, reads and writes. It is only ever split into words, never run."""

import glob
import os
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice, pairwise, takewhile
from typing import NamedTuple

from mdmem.files.paths import local_path

LONGEST_COMMAND = 20_000  # without its here-documents

_READERS = {
    *("cat", "bat", "nl", "tac", "head", "tail", "less", "more", "diff"),
    *("sed", "awk", "jq", "yq", "grep", "egrep", "rg", "ag"),
    *("get-content", "gc", "select-string", "type"),  # PowerShell
}
# These change each file that they are given. The copiers change only the last.
_WRITERS = {
    *("tee", "touch", "rm", "unlink", "truncate", "mv", "git mv", "git rm", "git restore"),
    *("set-content", "add-content", "out-file", "tee-object", "remove-item", "move-item"),
}
_COPIERS = {"cp", "mv", "git mv", "install", "ln", "rsync", "copy-item", "move-item"}
_IN_PLACE_EDITORS = {"sed", "gsed", "perl", "ruby", "awk", "gawk", "yq"}
_IN_PLACE = re.compile(r"-[Eanplrsw0-9]*i|--in-?place")
_OUTPUT_OPTIONS = {"curl": ("-o", "--output"), "wget": ("-O",), "sort": ("-o",)}
_OPTIONS_WITH_VALUE = {"-s", "-m", "--source", "-value", "-encoding"}  # of truncate, install, git
# These run the command that follows them. Each has its options that take the next word as a value.
_WRAPPERS = {
    "sudo": r"-\w*[ugpCDRTU]|--(?:user|group|prompt|chdir|chroot)",
    "doas": "-[uC]",
    "env": "-[uC]|--unset|--chdir",
    "time": "-[fo]|--format|--output",
    "timeout": "-[sk]|--signal|--kill-after",
    "xargs": "-[adEILnPs]|--arg-file|--delimiter",
    "stdbuf": "-[ioe]",
    "ionice": "-[cn]|--class",
    "exec": "-a",
    **dict.fromkeys(("nohup", "nice", "setsid", "command", "caffeinate", "rtk", "$"), ""),
    **dict.fromkeys(("if", "then", "else", "do", "while", "until", "!", "{"), ""),
}
_SHELLS = {"sh", "bash", "zsh"}
_MOST_FILES, _MOST_COMMANDS, _MOST_FORMS = 50, 200, 4

_HERE_DOCUMENT = re.compile(
    r"""(?<!<)<<-?[ ]*["'\\]?(\w++)["']?([^\n]{0,2000}+)\n.*?(?:^[ \t]*\1\r?$|\Z)""", re.M | re.S
)
# Unlike shlex, this takes an open quote, a Windows path and a <placeholder> as people write them.
_PIECE = re.compile(
    r"""(?P<comment>\#[^\n]*)
    |(?P<word>(?:<[^\s<>;|&][^<>;|&\n]{0,40}(?<!\s)>|"(?:\\.|[^"\\])*"|'[^']*'|\\\S|\\[ ]
        |(?!\d+>)[^\s;|&()<>])+)
    |(?:\d*|&)>(?:&[\d-]+|(?P<redirection>[>|&]?))
    |(?P<separator>[;|&()\n])""",
    re.VERBOSE | re.DOTALL,
)
_QUOTING = re.compile(r""""((?:\\.|[^"\\])*)"|'([^']*)'|\\([ ()\[\]$&;"'])""", re.DOTALL)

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
    r"|sleep|true|test|\[+|ps|pgrep|lsof|for|done|fi|export|cd|get-\w+"
    r"|git (?:status|log|diff|show|blame|grep|ls-\w+|rev-\w+|shortlog|describe|reflog|merge-base"
    r"|check-ignore|(?:stash|remote) show|(?:branch|tag(?! -a)|remote)"
    r"(?: -[alnrv]+| --(?:show|list|all|sort|format|contains|points-at|(?:no-)?merged)\S*)?$)"
    r"|gh (?:pr (?:checks|diff)|search)|kubectl (?:get|describe|logs)|docker (?:ps|logs|images)"
    r"|.* (?:list|ls|view|status|--version|--info))(?: |$)"
)
_ONLY_CHECKS = re.compile(
    r"(?!git )(?:\S+ )?(?:(?:py|vi)?test|jest|lint|typecheck|mypy|tsc|build)\b"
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
        if _edits_in_place(self.words) or "-delete" in self.arguments:
            return False
        start = " ".join([*self.name, *self.arguments[:1]])
        is_trial = "--help" in self.arguments or "--dry-run" in self.arguments
        return is_trial or self.name[0] in _READERS or bool(_ONLY_LOOKS.match(start))

    @property
    def only_checks(self) -> bool:
        return bool(_ONLY_CHECKS.match(" ".join(self.name)))

    def is_named(self, name: tuple[str, ...]) -> bool:
        """`git push` names `git push -u origin`, and so does `git push origin`."""
        words = [self.name[0], *filter(_SUBCOMMAND.fullmatch, self.words[1:])]
        return tuple(words[: len(name)]) == name

    def has_all_of(self, other: "Action") -> bool:
        literal = {word for word in other.arguments if not _PLACEHOLDER.search(word)}
        return self.is_named(other.name) and literal <= set(self.arguments)


class Places(NamedTuple):
    read: list[str]
    written: list[str]  # these need not exist
    folders: list[str]  # that it enters, or tells a program to work in


def actions(command: str) -> Iterator[Action]:
    for words in simple_commands(command):
        yield from islice(forms(words), _MOST_FORMS)


def forms(words: list[str]) -> Iterator[Action]:
    """The command as it stands, and then what it launches."""
    while words:
        program, rest = program_of(words), words[1:]
        skipped = (*_PLACE_OPTIONS, "-c") if program == "git" else _PLACE_OPTIONS
        while rest[:1] == ["--no-pager"] or (len(rest) > 2 and rest[0] in skipped):
            rest = rest[1 if rest[0] == "--no-pager" else 2 :]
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


def simple_commands(command: str) -> list[list[str]]:
    """Each as its program and its arguments, less variables, wrappers and where output goes."""
    return [words for words, _ in _split(command) if words]


@lru_cache(maxsize=8)  # a call's command is asked about several times
def _split(command: str) -> list[tuple[list[str], list[str]]]:
    """Each simple command's words, and the files that its output goes to."""
    text = _HERE_DOCUMENT.sub(r"\2", command)[:LONGEST_COMMAND].replace("\\\n", " ")
    found: list[tuple[list[str], list[str]]] = []
    words: list[str] = []
    targets: list[str] = []
    is_target = False
    for piece in _PIECE.finditer(f"{text}\n"):
        if word := piece["word"]:
            plain = _QUOTING.sub(lambda part: part[part.lastindex or 0], word)
            (targets if is_target else words).append(plain)
        elif piece["separator"] and (words or targets):
            words = _unwrapped(words)
            if len(words) > 2 and program_of(words) in _SHELLS and words[1] in ("-c", "-lc"):
                found += _split(words[2])
                words = []
            found.append((words, targets))
            words, targets = [], []
        is_target = piece["redirection"] is not None
    return found[:_MOST_COMMANDS]


def _unwrapped(words: list[str]) -> list[str]:
    """Less the leading variables, and wrappers with their options: `CI=1 sudo -u ci timeout 60`."""
    takes_value, place = "", 0
    while place < len(words):
        word = words[place]
        if not re.match(r"\w+=|-|[\d.]+[smh]?$", word):
            if (program := program_of([word])) not in _WRAPPERS:
                break
            takes_value = _WRAPPERS[program]
        place += 2 if takes_value and re.fullmatch(takes_value, word) else 1
    return words[place:]


def program_of(words: Sequence[str]) -> str:
    return words[0].replace("\\", "/").rpartition("/")[2].lower().removesuffix(".exe")


def places(command: str, cwd: str) -> Places:
    """Any argument of a reading program that is a file counts; a pattern or a flag seldom is."""
    read, written, folders = [], [], []
    made: list[str] = []
    for words, targets in _split(command):
        program = program_of(words) if words else ""
        if program in ("cd", "pushd"):
            # Claude Code's cwd is the one after the command, when the folder is already entered.
            named = _paths(words[-1:], cwd)
            entered = [
                p for p in named if os.path.isdir(p) or p in made or os.path.isabs(words[-1])
            ]
            cwd = entered[0] if entered else cwd
            folders += entered
        elif program == "mkdir":
            made += _paths(words[1:], cwd)
        elif words[2:] and words[1] in _PLACE_OPTIONS:
            folders += filter(os.path.isdir, _paths(words[2:3], cwd))
        elif program in _READERS:
            read += _paths(words[1:], cwd)
        written += [*_paths(targets, cwd), *(_written_by(words, cwd) if words else ())]
    read, written = (list(dict.fromkeys(each))[:_MOST_FILES] for each in (read, written))
    return Places(list(filter(os.path.isfile, read)), written, folders)


def _written_by(words: list[str], cwd: str) -> list[str]:
    program, rest = program_of(words), words[1:]
    if program == "git" and rest:
        program, rest = f"git {rest[0]}", rest[1:]
    pairs = list(pairwise([program, *rest]))
    if program in _OUTPUT_OPTIONS:
        return _paths([word for flag, word in pairs if flag in _OUTPUT_OPTIONS[program]], cwd)
    if program == "dd":
        return _paths([word[3:] for word in rest if word.startswith("of=")], cwd)
    if _edits_in_place(words):
        return list(filter(os.path.isfile, _paths(rest, cwd)))  # one of the words is its script
    if program not in _WRITERS and program not in _COPIERS:
        return []
    operands = _paths([word for flag, word in pairs if not _takes_value(program, flag)], cwd)
    changed = operands if program in _WRITERS else operands[1:][-1:]
    if program in _COPIERS and changed and os.path.isdir(folder := changed[-1]):
        return [*changed[:-1], *(os.path.join(folder, os.path.basename(p)) for p in operands[:-1])]
    return changed


def _takes_value(program: str, flag: str) -> bool:
    return flag.lower() in _OPTIONS_WITH_VALUE and program not in ("ln", "cp")


def _edits_in_place(words: Sequence[str]) -> bool:
    return program_of(words) in _IN_PLACE_EDITORS and any(map(_IN_PLACE.match, words[1:]))


def _paths(words: list[str], cwd: str) -> list[str]:
    """As the shell would expand them, less options, devices, and those that hold a variable."""
    paths: list[str] = []
    for word in words[: 2 * _MOST_FILES]:
        if not word or word.startswith(("-", "/dev/")) or re.search("[$`\0\n]", word):
            continue
        path = local_path(word, cwd)
        folder, name = os.path.split(path)
        if "*" in name:  # in a folder's name, it could send the hook through a whole tree
            paths += islice(glob.iglob(os.path.join(glob.escape(folder), name)), _MOST_FILES)
        else:
            paths.append(path)
    return paths


def only_reads(command: str) -> bool:
    return all(program_of(words) in {*_READERS, "cd"} for words in simple_commands(command))
