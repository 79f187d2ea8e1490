"""The names that a file of the repository holds in its code. Comments and prose do not count.

Only ASCII names are looked for, so bytes that are not UTF-8 do no harm.
"""

import re
import stat
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

# How a file holds a name, the weakest evidence first. What it only imports, calls or reads from
# an object may be a library's. A plain word in backticks is QUOTED: it is listed if the code
# holds it, but only its definition can be gone.
BORROWED, USED, QUOTED, DEFINED = range(4)

LARGEST_SOURCE = 2 * 1024 * 1024
LARGEST_DATA = 256 * 1024

_NOT_CODE_ENDINGS = (
    *(".md", ".mdx", ".mdc", ".markdown", ".rst", ".adoc", ".po", ".pot", ".log", ".patch"),
    *(".lock", "-lock.json", "-lock.yaml", ".sum", ".min.js", ".min.css", ".map", ".snap"),
    *(".csv", ".tsv", ".jsonl", ".svg", ".png", ".jpg", ".gif", ".webp", ".pdf", ".zip"),
    *(".old", ".bak", ".backup", ".orig"),
)
NOT_CODE_FOLDERS = ("locales", "node_modules")
_PROSE_NAMES = ("changelog", "changes", "history", "news", "readme", "license", "copying")
_DATA_ENDINGS = (".json", ".txt", ".xml", ".html")

# These hold names that were copied in from other projects or, in migrations, are already history.
_NOT_OWN = re.compile(r"(?:^|/)(?:\.\w+/skills|vendor|third_party|dist|[Mm]igrations)/")
_TEST = re.compile(r"(?:^|[/_.-])(?:tests?|specs?|e2e|fixtures)[/_.-]|[a-z.]Tests?[./]")

_STRING = r""""(?:[^"\\\n]++|\\.){0,50}+"|'(?:[^'\\\n]++|\\.){0,50}+'"""
_TRIPLE_QUOTED = r'"""[\s\S]*?(?:"""|\Z)' + r"|'''[\s\S]*?(?:'''|\Z)"
_HASH = r"#(?<!\S#).*+"
_BLOCK = r"/\*(?<![\w*]/\*)[\s\S]*?(?:\*/|\Z)"
_SLASH = rf"//(?<![:\\]//).*+|{_BLOCK}"
_MARKUP = r"<!--[\s\S]*?(?:-->|\Z)"
_DOCSTRING = rf"(?<![(,=\[]\n)^[ \t]*+r?(?:{_TRIPLE_QUOTED})"
_COMMENTS_BY_EXTENSION = {
    extension: comments
    for extensions, comments in {
        "py pyi": f"{_DOCSTRING}|{_HASH}",
        "rb sh bash zsh fish pl r ex exs yml yaml toml mk cmake ps1 makefile dockerfile": _HASH,
        "c h cc cpp hpp m mm cs java kt kts scala groovy gradle go rs swift dart zig proto "
        "js jsx mjs cjs ts tsx mts cts json jsonc css scss less": _SLASH,
        "html xml plist xaml csproj props razor vue svelte astro": f"{_MARKUP}|{_SLASH}",
        "lua sql hs elm": rf"--\[\[[\s\S]*?(?:\]\]|\Z)|--.*+|{_BLOCK}",
        "clj cljs el lisp scm ini asm": f";.*+|{_HASH}",
    }.items()
    for extension in extensions.split()
}
_DEFINITION = re.compile(
    r"\b(?:def|class|function\*?|fn|fun|func(?: \([^()\n]{0,80}+\))?|struct|enum|interface|trait"
    r"|type|module|mixin|record|define)[ \t]++(\w++)"
    r"|^(?:export )?(?:(?:(?:pub )?const|let|var|final) )?(\w++)[ \t]*+(?::[^=\n]{0,80}+)?=(?!=)"
    r"|\b(\w++)\([^()\n]{0,200}+\)(?::[^={}()\n]{1,80}+|[ \t]*+(?:async )?)\{"
    r"|^[ \t]*+(?:public|private|protected|internal|static) "
    r"(?:(?!class |record )[\w<>\[\]?,.]++ ){0,6}"
    r"(\w++) ?[(={;:]"
    r"""|["'](?:-\w, )?(--[\w-]++)|(--[\w-]++)[):|]""",  # an option, or a variable of CSS
    re.ASCII | re.MULTILINE,
)
_IMPORT = r"^\s*(?:import|from|use|using) "
_MAKE_TARGET = re.compile(r"^([\w-]++):(?!=)", re.MULTILINE)
_JSON_KEY = re.compile(r'"([\w:-]++)"[ \t]*+:')
_NAME_BYTES = bytes(
    byte if chr(byte).isascii() and (chr(byte).isalnum() or chr(byte) in "_-") else ord(" ")
    for byte in range(256)
)
_NAME = re.compile(r"[\w-]++", re.ASCII)
_QUALIFIER = re.compile(r"\.|::|#")
_LONGEST_LINE = 1000
_FEW_NAMES = 30  # up to here, searching for each is quicker than splitting a file into words


class Removal(NamedTuple):
    """The removal of a file, a folder or an identifier."""

    commit: str | None  # None until it is committed
    path: str  # for an identifier, the file that held it
    moved_to: str | None
    evidence: int = DEFINED  # for an identifier, how that file held it
    line: str = ""  # and the line that held it, or defined it


class Names:
    """Identifiers to look for. Code holds Cart.total only if it has both Cart and total."""

    def __init__(self, names: Iterable[str]) -> None:
        self.by_word: defaultdict[str, set[str]] = defaultdict(set)
        for name in names:
            self.by_word[parts_of(name)[-1]].add(name)

    def ending_in(self, words: set[str]) -> set[str]:
        return {name for word in self.by_word.keys() & words for name in self.by_word[word]}

    def held_by(self, words: set[str]) -> set[str]:
        return {name for name in self.ending_in(words) if parts_of(name)[0] in words}

    def drop(self, name: str) -> None:
        word = parts_of(name)[-1]
        self.by_word[word].remove(name)
        if not self.by_word[word]:
            del self.by_word[word]


def parts_of(name: str) -> list[str]:
    """The class, if one is given, and the name itself."""
    return _QUALIFIER.split(name)


def is_code(path: str) -> bool:
    *folders, name = path.lower().split("/")
    if name.endswith(_NOT_CODE_ENDINGS) or name.removesuffix(".txt") in _PROSE_NAMES:
        return False
    return not any(folder in NOT_CODE_FOLDERS for folder in folders)


def is_test(path: str) -> bool:
    return bool(_TEST.search(path))


def read_file(path: Path) -> bytes:
    """Empty for a link, a device, and whatever is missing or too large to be source."""
    with suppress(OSError):
        status = path.lstat()
        if stat.S_ISREG(status.st_mode) and status.st_size <= LARGEST_SOURCE:
            return path.read_bytes()
    return b""


@lru_cache(maxsize=4)
def code_of(path: str, data: bytes) -> str:
    """The file without its comments. Empty for a binary file or a large table of data."""
    if not _is_source(path, data):
        return ""
    extension = path.rpartition("/")[2].rpartition(".")[2].lower()
    pattern = _strings_and_comments(_COMMENTS_BY_EXTENSION.get(extension, f"{_HASH}|{_SLASH}"))
    return "".join(filter(None, pattern.split(decoded(data))))


def decoded(data: bytes) -> str:
    return data.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")


def _is_source(path: str, data: bytes) -> bool:
    largest = LARGEST_DATA if path.endswith(_DATA_ENDINGS) else LARGEST_SOURCE
    return len(data) <= largest and b"\0" not in data[:8000]


@cache
def _strings_and_comments(comments: str) -> re.Pattern[str]:
    """The group takes code in long runs, and strings whole, so that "src/*" opens no comment."""
    is_python = _DOCSTRING in comments
    strings = f"{_TRIPLE_QUOTED}|{_STRING}" if is_python else _STRING
    openers = "#\n" if is_python else "#/<;-"
    return re.compile(f"{comments}|((?:[^\"'{openers}]++|{strings})++)", re.ASCII | re.MULTILINE)


def names_in(code: str) -> set[str]:
    """--dry-run counts as itself, as dry-run, and as dry and run."""
    # On whole files this is several times quicker than a pattern.
    names = set(code.encode(errors="replace").translate(_NAME_BYTES).decode().split())
    dashed = [name for name in names if "-" in name]
    names.update(" ".join(dashed).replace("-", " ").split(), [name.strip("-") for name in dashed])
    return names


def definitions(path: str, code: str) -> set[str]:
    if path.endswith(".json"):
        return names_in(" ".join(_JSON_KEY.findall(code)))
    found = {"".join(groups) for groups in _DEFINITION.findall(code)}
    if path.lower().endswith(("makefile", "justfile", ".mk")):
        found.update(_MAKE_TARGET.findall(code))
    return found


def find_holders(names: set[str], files: Iterable[tuple[str, bytes]]) -> dict[str, str]:
    """For each name, the first of the files whose code holds it."""
    found: dict[str, str] = {}
    pending = Names(names)
    for path, data in files if names else ():
        if _is_source(path, data) and _is_any_mentioned(pending, data):
            for name in pending.held_by(names_in(code_of(path, data))):
                found[name] = path
                pending.drop(name)
            if not pending.by_word:
                break
    return found


def _is_any_mentioned(names: Names, data: bytes) -> bool:
    """Comments included. They are slow to take out, so this comes first."""
    words = names.by_word
    if len(words) <= _FEW_NAMES and not any(word.encode() in data for word in words):
        return False
    return bool(names.held_by(names_in(decoded(data))))


def removed_names(
    path: str, old: bytes, new: bytes, names: Names, commit: str | None = None
) -> dict[str, Removal]:
    """Those of the names that the old version's code holds, and the new one's does not."""
    if _NOT_OWN.search(path):
        return {}
    before, after = code_of(path, old), code_of(path, new)
    old_lines, new_lines = set(before.split("\n")), set(after.split("\n"))
    dropped_words = names.by_word.keys() & names_in("\n".join(old_lines - new_lines))
    if not dropped_words or not (lost := dropped_words - names_in(after)):
        return {}
    dropped = sorted(line for line in old_lines - new_lines if len(line) < _LONGEST_LINE)
    added = [line.strip() for line in new_lines - old_lines]
    found, old_words = {}, names_in(before)
    for name in names.ending_in(lost) & names.held_by(old_words):
        word = parts_of(name)[-1]
        if is_test(path) and word.isalpha() and word.islower():
            continue
        lines = [line for line in dropped if word in line]
        if defining := [line for line in lines if word in definitions(path, line)]:
            # Callers may be switched to another function; only a definition shows a rename.
            new_word = _new_name(word, lines[:20], added, old_words)
            new_name = new_word and name.removesuffix(word) + new_word
            found[name] = Removal(commit, path, new_name, DEFINED, defining[0].strip())
        elif not (is_test(path) or name.startswith("--")):  # a mock, or another program's option
            evidence = BORROWED if all(_is_borrowed(word, line) for line in lines) else USED
            found[name] = Removal(commit, path, None, evidence, "".join(lines[:1]).strip())
    return found


def _is_borrowed(word: str, line: str) -> bool:
    """Whether the line only imports it, calls it, or takes it from another object."""
    member = rf"(?<!self)(?<!this)\.{word}\b"
    call = rf"(?:[=(,<] ?|\b(?:await|return|new) ){word}[(.]|^\s*{word}\(.*(?:[;)]|=> ?\{{)$"
    is_setting = word.isupper()  # as in process.env.API_KEY
    return not is_setting and bool(re.search(rf"{_IMPORT}|{member}|{call}", line))


def _new_name(name: str, lines: list[str], added: list[str], old_words: set[str]) -> str | None:
    """The one new word that stands where the name stood, on lines that are otherwise the same."""
    found = [set(_replacements(name, line.strip(), added)) for line in lines]
    candidates = set().union(*found) - old_words
    if len(lines) == 1 or len(candidates) > 1:
        candidates = {each for each in candidates if is_alike(name, each)}
    is_clear = len(candidates) == 1 and all(candidates <= each for each in found)
    return candidates.pop() if is_clear else None


def _replacements(name: str, line: str, added: list[str]) -> Iterator[str]:
    head, _, tail = line.partition(name)
    if len(head + tail) > 3:
        for other in added:
            word = other.startswith(head) and _NAME.match(other, len(head))
            if word and other == line.replace(name, word[0]):
                yield word[0]


def is_alike(name: str, other: str) -> bool:
    """Whether the names share a word. Without that, slight evidence shows no rename."""
    first, second = (
        {part.lower() for part in re.findall(r"[A-Z]{3,}|[A-Za-z][a-z]{2,}", each)}
        for each in (name, other)
    )
    return not first.isdisjoint(second)
