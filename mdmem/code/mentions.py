"""What in a memory's text may be a file, an identifier or a value. The repository decides.

Identifiers are ASCII, so that 调用getUser函数 names getUser.
"""

import keyword
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache

from mdmem.code.source import BORROWED, DEFINED, QUOTED, USED, definitions, names_in, parts_of
from mdmem.text.markdown import FENCED, WIKI_LINK, without_fences
from mdmem.text.scripts import HAN

_SHORTEST = 3
_SHORT_TEXT = 300  # characters
# Any code may hold these, so they say nothing about the code that a memory is about.
_LANGUAGE_WORDS = {
    *keyword.kwlist,
    *("true", "false", "null", "NULL", "nil", "undefined", "void", "self", "this", "super", "new"),
    *("const", "let", "var", "function", "constructor", "static", "public", "private", "export"),
    *("default", "throw", "catch", "switch", "case", "any", "str", "int", "bool", "string"),
}
_QUALIFIED = re.compile(r"(?<![\w/-])[A-Z]\w*[a-z]\w*+(?:\.|::|#)[A-Za-z_]\w++", re.ASCII)
_DASHED = re.compile(r"(?<![\w-])-{0,2}+\w++(?:-\w++)*+", re.ASCII)
_CODE_SPAN = re.compile(r"`([^`\n]++(?:\n[^`\n]++)?+)`")
# Not a file such as pdm.lock or *.csproj.
_ONE_NAME_OR_CALL = re.compile(r"(?!\w+\.[a-z]{1,4}$)[^\s(=.*][^\s(=]*+(?<!:)(?: ?\(.*\);?)?")
_URL = re.compile(r"://[!-~]++")
_PATH = re.compile(r"[\w.@+\[\]/-]++")
_ASCII_PATH = re.compile(_PATH.pattern, re.ASCII)
_LEAD_IN = re.compile(r"^(?:\.{0,3}/|@/)++")  # ./a, ../a, /a, and the alias @/a
_FILE_SHAPE = re.compile(r"/|\.\w|^[A-Z][a-z]++(?<=file)$")
_CODE_SHAPE = re.compile(r"_|^--|^[a-z][a-z\d]++[A-Z]")
_HUMPS = re.compile(r"^[A-Z].*[a-z\d][A-Z]|^[A-Z]{2,}+[a-z]{2}")
_KINDS = "function|method|class|helper|hook|decorator|fixture|struct|interface|component|macro"
_VERBS = "is|has|does|must|should|can|cannot|needs"
# A word of prose that stands alone: no part of a path, and no number.
_START, _END = r"(?<![\w/-])(?!\d)", r"(?![\w/-])"
_PROSE_WORD = re.compile(rf"{_START}-{{0,2}}+\w++(?:-\w++)*+(?!/)", re.ASCII)
_CALLED = re.compile(rf"{_START}(\w++)\(\)", re.ASCII)
_POINTED_AT = re.compile(
    rf"""
    {_START}(?:
        (?:[A-Z][A-Z\d]++){_END}                                  # RETRIES
      | (?<=[a-z,][ ])[A-Z]\w*+{_END}                             # use Ledger
      | [A-Z]\w*+(?=[ ](?:{_VERBS})(?:n't)?\b|'s\b)               # Ledger is
      | (?<=\w\.)\w++{_END}                                       # cart.total
      | (?:(?<=[^\x00-\x7f])|(?<=[^\x00-\x7f][ ]))\w++{_END}      # 调用 reconcile
      | \w++(?=\(|\.\w|[ ](?:{_KINDS})\b|[ ]?[{HAN}])             # the reconcile function
    )""",
    re.ASCII | re.VERBOSE,
)
_INTRODUCED = re.compile(rf"\b(?i:{_KINDS}|calls?|calling|invokes?) (?=(\w++){_END})", re.ASCII)
_NAME_LIKE = re.compile(
    r"""[\w.@+\[\]-]*+/[\w.@+\[\]/-]*+ | [\w.-]+\.[a-z]{1,4}\b    # src/cart, cart.py
      | [^\x00-\x7f]++\.[a-z]{1,4}\b                              # 计费.py
      | (?<=`)[A-Za-z]\w*+(?=`) | \b\w++(?=\(\)) | --[\w-]++      # `total`, total(), --dry-run
      | \b(?=\w*(?:[A-Za-z]_|[a-z][A-Z]))\w++                     # compute_total, getUser
    """,
    re.ASCII | re.VERBOSE,
)
_QUOTED_FILE = re.compile(r"(?<=`)[^\s`/]++/[^`\n]{1,200}\.[a-z]{1,4}(?=`)")  # may hold spaces
_LINK = re.compile(WIKI_LINK)


def is_short(text: str) -> bool:
    """Loose evidence counts only for such a text. In a longer one, some word matches by chance."""
    return len(text) <= _SHORT_TEXT


def identifiers(text: str, files: Iterable[str] = ()) -> dict[str, int]:
    """Each with the evidence that it needs, which is DEFINED if it looks like an ordinary word.

    A name keeps its class, as in Cart.total. `files` are the spellings that were found to be
    files, whose parts are no identifiers.
    """
    text = _LINK.sub(" ", _URL.sub(" ", text))
    for spelling in sorted(files, key=len, reverse=True):
        text = text.replace(spelling, "/")
    # An example is full of local variables and libraries' names.
    examples = "\n".join(match["code"] for match in re.finditer(FENCED, text))
    used = filter(
        is_code_shaped, _needs(examples, is_loose=False).keys() - definitions("", examples)
    )
    prose = _needs(without_fences(text), is_loose=is_short(text))
    return dict.fromkeys(sorted(used), DEFINED) | prose


def is_identifier_in(text: str, word: str) -> bool:
    """Alone or with its class, as in Cart.total. The config of config.json is none."""
    if is_code_shaped(word):
        return bool(re.search(rf"(?<!\w){re.escape(word)}(?!\w)", text, re.ASCII))
    return any(
        word in parts_of(name)
        for name in identifiers(text, [each for each in files(text) if each.islower()])
    )


def _needs(text: str, *, is_loose: bool) -> dict[str, int]:
    """A short text is about its few names, even a library's. A long one has many in passing."""
    words = (*_POINTED_AT.findall(text), *_INTRODUCED.findall(text)) if is_loose else ()
    marked = BORROWED if is_loose else USED
    # Products are spelt like code: GitHub, macFUSE.
    found = dict.fromkeys(words, DEFINED) | {
        name: BORROWED if is_loose and _CODE_SHAPE.search(name) else DEFINED
        for name in _in_prose(text)
    }
    found |= dict.fromkeys(_CALLED.findall(text), marked)
    for span in _CODE_SPAN.findall(text):
        # A plain word of a command or among a call's arguments is seldom the project's. Nor is
        # a name with dashes, as of a CSS class or a header.
        subject = (
            _names(span.partition("(")[0]) if _ONE_NAME_OR_CALL.fullmatch(span.strip()) else ()
        )
        plain = QUOTED if re.fullmatch("[A-Za-z][a-z]++", span) else marked
        for name in _names(span):
            is_subject = name in subject and "-" not in name
            need = marked if is_code_shaped(name) else plain if is_subject else DEFINED
            found[name] = min(need, found.get(name, DEFINED))
    qualified = Counter(_QUALIFIED.findall(text))
    members = Counter(parts_of(name)[-1] for name in qualified.elements())
    for name in qualified:
        found[name] = marked if is_code_shaped(parts_of(name)[-1]) else DEFINED
    for member, count in members.items():
        if text.count(member) == count:  # it never stands alone
            found.pop(member, None)
    return {name: need for name, need in found.items() if is_name(parts_of(name)[-1])}


def is_name(word: str) -> bool:
    """Not a language's own word, __init__, the start of create_*, or the short option -xvf."""
    is_common = word in _LANGUAGE_WORDS or (word.endswith("_") and word.islower())
    return len(word) >= _SHORTEST and (word[0] != "-" or word[1] == "-") and not is_common


def arguments_of(name: str, text: str) -> set[str]:
    """The words in calls of the function. None for a plain name, which many classes may have."""
    calls = re.findall(rf"(?<!\w){re.escape(name)}\(([^()]*+)", text)
    return names_in(" ".join(calls)) if is_code_shaped(name) or parts_of(name)[1:] else set()


def classes_of(word: str, text: str) -> set[str]:
    """Those that the text gives the word, as Cart in Cart.total."""
    return {parts[0] for parts in map(parts_of, _QUALIFIED.findall(text)) if parts[-1] == word}


@lru_cache(maxsize=20_000)
def is_code_shaped(name: str) -> bool:
    return bool(_CODE_SHAPE.search(name) or _HUMPS.match(name))


def _names(span: str) -> list[str]:
    if "/" in span and " " not in span:  # a path is followed as a file, but for a.py::total
        span = "".join(re.findall(r"(?<=:)\w++(?=\(|$)", span))
    return [name for name in _DASHED.findall(span) if not name[0].isdigit()]


def _in_prose(text: str) -> Iterator[str]:
    for name in dict.fromkeys(_PROSE_WORD.findall(text)):
        if "-" in name.strip("-") and not name.startswith("--"):
            yield name
            yield from filter(_CODE_SHAPE.search, name.split("-"))  # as in "getUser-based"
        elif not (name.islower() and name.isalpha()) and is_code_shaped(name):
            yield name


def files(text: str) -> list[str]:
    """Spellings that may be a file or a folder. A bare word is neither."""
    text = _LINK.sub(" ", _URL.sub(" ", text)).replace("\\", "/")
    chunks = [chunk for chunk in text.split() if "/" in chunk or "." in chunk or "file" in chunk]
    words = _ASCII_PATH.findall(" ".join(chunks))
    words += _PATH.findall(" ".join([chunk for chunk in chunks if not chunk.isascii()]))
    shaped = filter(
        _FILE_SHAPE.search, [word.rstrip(".") for word in words] + _CODE_SPAN.findall(text)
    )
    return list(dict.fromkeys(_LEAD_IN.sub("", _unbracketed(each)).rstrip("/") for each in shaped))


def _unbracketed(word: str) -> str:
    """The text of a Markdown link is in brackets, and so is the folder in [id]/page.tsx."""
    if word.startswith("[") and word.find("]") in (-1, len(word) - 1):
        word = word[1:]
    return word if "[" in word else word.rstrip("]")


@lru_cache(maxsize=64)
def without_names(text: str) -> str:
    """On one line, less what `verify --fix` and `mv` rewrite: files, identifiers and links."""
    words = _QUOTED_FILE.sub("/", _LINK.sub("/", text)).split()
    return " ".join([w if w.islower() and w.isalpha() else _without_names(w) for w in words])


@lru_cache(maxsize=20_000)
def _without_names(word: str) -> str:
    return _NAME_LIKE.sub("/", word[:300]) + word[300:]


def is_rooted(text: str, spelling: str) -> bool:
    """Whether it is only written with a leading slash, as /login and /api/users/ are."""
    return not re.search(rf"(?<![\w/-])(?:[.@]+/)*+{re.escape(spelling)}(?![\w-])", text, re.ASCII)


def is_hard_to_delimit(path: str) -> bool:
    """Whether `files` may miss this path: nothing marks its ends in 规则在src/计费.py里."""
    return bool(_FILE_SHAPE.search(path)) and not _ASCII_PATH.fullmatch(path)
