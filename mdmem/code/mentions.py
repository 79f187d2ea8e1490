"""What in a memory's text may be a file, an identifier or a value. The repository decides.

Identifiers are ASCII, so that 调用getUser函数 names getUser.
"""

import keyword
import re
from bisect import bisect
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice

from mdmem.code.source import DEFINED, QUOTED, USED, names_in, parts_of
from mdmem.text.scripts import HAN
from mdmem.text.sentences import sentence_ends

_SHORTEST = 3
_MOST_PLACES = 20
# Any code may hold these, so they say nothing about the code that a memory is about.
_LANGUAGE_WORDS = frozenset(
    [word.lower() for word in keyword.kwlist]
    + ["null", "nil", "undefined", "void", "self", "this", "super", "new", "const", "let", "var"]
    + ["function", "constructor", "static", "public", "private", "export", "default", "throw"]
    + ["catch", "switch", "case", "any", "str", "int", "bool", "string", "number", "boolean"]
)
_QUALIFIED = re.compile(r"(?<![\w/-])[A-Z]\w*[a-z]\w*+(?:\.|::|#)[A-Za-z_]\w++", re.ASCII)
_DASHED = re.compile(r"(?<![\w-])-{0,2}+\w++(?:-\w++)*+", re.ASCII)
_CODE_SPAN = re.compile(r"`([^`]++)`")
_FENCED = re.compile(r"^ *+```[\s\S]*?(?:^ *+```|\Z)", re.MULTILINE)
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
_SAME_CLAUSE = r"(?:(?!\b(?:is|are|now|must|should|because|so)\b|[;—；，]|: ).)*"
_PAST_BEFORE = re.compile(
    r"(?:(?:^|[.;:*-] |\n|\b(?:we|i|and) )(?:removed|deleted|dropped|renamed):?(?: the)?(?: old)?"
    r"|(?:删除|移除|删掉|去掉)了)[ `]*+\Z"
    r"|(?:\b(?:was|were|previously|formerly|originally|no longer)\b|曾经|以前|原先|不再"
    r"|\b(?:(?:never|not|don't) use|avoid|instead of|rather than)\b"
    r"|(?:禁止|不要|不得)使?用)"
    rf"{_SAME_CLAUSE}\Z",
    re.IGNORECASE,
)
_PAST_AFTER = re.compile(
    r"[`/() ]*+(?:has been (?:removed|deleted|renamed)|is gone|no longer exists"
    r"|已经?被?(?:删除|移除))"
    rf"|{_SAME_CLAUSE}\b(?:was|were)\b"
)
# The write-up of a bug tells under these how the code was before the fix.
_PAST_HEADING = re.compile(
    r"##+ (?:(?:the )?(?:problem|symptoms?|root cause|incident)|what (?:didn't|did not) work"
    r"|what (?:happened|went wrong)|history|问题|现象|根因)[ :：]*$",
    re.IGNORECASE | re.MULTILINE,
)
_MOVED_BEFORE = re.compile(r"\b(?:move|rename)[sd]\b", re.IGNORECASE)
_ARROW_AFTER = re.compile(r"[`/ ]*+(?:→|->)")
_NAME_LIKE = re.compile(
    r"""[\w.@+\[\]-]*+/[\w.@+\[\]/-]*+ | [\w.-]+\.[a-z]{1,4}\b    # src/cart, cart.py
      | [^\x00-\x7f]++\.[a-z]{1,4}\b                              # 计费.py
      | (?<=`)[A-Za-z]\w*+(?=`) | \b\w++(?=\(\)) | --[\w-]++      # `total`, total(), --dry-run
      | \b(?=\w*(?:[A-Za-z]_|[a-z][A-Z]))\w++                     # compute_total, getUser
    """,
    re.ASCII | re.VERBOSE,
)
_QUOTED_FILE = re.compile(r"(?<=`)[^\s`/]++/[^`\n]{1,200}\.[a-z]{1,4}(?=`)")  # may hold spaces
_LINK = re.compile(r"\[\[[^\[\]\n]++\]\]")


def identifiers(text: str, files: Iterable[str] = ()) -> dict[str, int]:
    """Each with the evidence that it needs: USED, or DEFINED if it looks like an ordinary word.

    A name keeps its class, as in Cart.total. `files` are the spellings that were found to be
    files, whose parts are no identifiers.
    """
    text = _LINK.sub(" ", _URL.sub(" ", text))
    for spelling in sorted(files, key=len, reverse=True):
        text = text.replace(spelling, "/")
    # An example is full of local variables and libraries' names.
    examples = _needs("\n".join(_FENCED.findall(text)))
    return dict.fromkeys(examples, DEFINED) | _needs(_FENCED.sub("\n", text))


def _needs(text: str) -> dict[str, int]:
    found = dict(_in_prose(text))
    for span in _CODE_SPAN.findall(text):
        # In a whole command or statement, plain words are mostly the language's own.
        plain = USED if _ONE_NAME_OR_CALL.fullmatch(span.strip()) else DEFINED
        plain = QUOTED if re.fullmatch("[A-Za-z][a-z]++", span) else plain
        for name in _names(span):
            # A name with dashes, as of a CSS class or a header, is mostly a library's.
            need = USED if is_code_shaped(name) else DEFINED if "-" in name else plain
            found[name] = min(need, found.get(name, DEFINED))
    qualified = Counter(_QUALIFIED.findall(text))
    members = Counter(parts_of(name)[-1] for name in qualified.elements())
    for name in qualified:
        found[name] = USED if is_code_shaped(parts_of(name)[-1]) else DEFINED
    for member, count in members.items():
        if text.count(member) == count:  # it never stands alone
            found.pop(member, None)
    return {name: need for name, need in found.items() if is_name(parts_of(name)[-1])}


def is_name(word: str) -> bool:
    """Not a language's own word or __init__, the option -xvf, or the end of app-{os}-android."""
    is_dunder = word.startswith("__") and word.endswith("__") and word.islower()
    is_common = is_dunder or word in _LANGUAGE_WORDS or word in ("True", "False", "None", "NULL")
    return len(word) >= _SHORTEST and (word[0] != "-" or word[1] == "-") and not is_common


def pattern_of(name: str) -> re.Pattern[str]:
    """Finds the name where it stands whole."""
    return re.compile(rf"(?<!\w){re.escape(name)}(?!\w)", re.ASCII)


def quoted_names(text: str) -> set[str]:
    """Those that are in code spans or shaped like code."""
    spans = " ".join(_CODE_SPAN.findall(text))
    return names_in(spans) | set(filter(is_code_shaped, names_in(text)))


def classes_of(word: str, text: str) -> set[str]:
    """Those that the text gives the word, as Cart in Cart.total."""
    return {parts[0] for parts in map(parts_of, _QUALIFIED.findall(text)) if parts[-1] == word}


def claims_about(text: str, name: str) -> list[str]:
    """The sentences that speak of the name in the present."""
    return list(filter(None, (claim_at(text, *place) for place in _places(text, name))))


def tells_of_past(text: str, name: str) -> bool:
    """As in "we removed a.py" and "the bug was in a.py"; not "never delete a.py".

    Such a note stays true, and is often written before the commit that it tells of.
    """
    return bool(_places(text, name)) and not claims_about(text, name)


def _places(text: str, name: str) -> list[tuple[int, int]]:
    return [match.span() for match in islice(pattern_of(name).finditer(text), _MOST_PLACES)]


def claim_at(text: str, start: int, end: int) -> str:
    """The sentence around a name or a value. Empty if it tells of the past there."""
    cuts = _sentence_cuts(text)
    at = bisect(cuts, start)
    first, last = cuts[at - 1], max(cuts[at], end)
    before, after = text[max(start - 80, first) : start], text[end : min(end + 100, last)]
    headings = _headings(text)
    is_past = (
        _PAST_HEADING.match(text, headings[bisect(headings, start) - 1])
        or _PAST_BEFORE.search(before)
        or _PAST_AFTER.match(after)
        or (_MOVED_BEFORE.search(before) and _ARROW_AFTER.match(after))
    )
    return "" if is_past else text[first:last].strip()


@lru_cache(maxsize=16)
def _headings(text: str) -> list[int]:
    return [0, *(match.start() for match in re.finditer("^##+ ", text, re.MULTILINE))]


@lru_cache(maxsize=16)
def _sentence_cuts(text: str) -> list[int]:
    return [0, *sentence_ends(text), len(text)]


@lru_cache(maxsize=20_000)
def is_code_shaped(name: str) -> bool:
    return bool(_CODE_SHAPE.search(name) or _HUMPS.match(name))


def _names(span: str) -> list[str]:
    if "/" in span and " " not in span:  # a path, which is followed as a file
        return []
    return [name for name in _DASHED.findall(span) if not name[0].isdigit()]


def _in_prose(text: str) -> Iterator[tuple[str, int]]:
    """A name may come twice. The later one then has the weaker requirement, and wins."""
    for name in (*_POINTED_AT.findall(text), *_INTRODUCED.findall(text)):
        yield name, DEFINED
    for name in dict.fromkeys(_PROSE_WORD.findall(text)):
        if "-" in name.strip("-") and not name.startswith("--"):
            yield name, DEFINED
            parts = name.split("-")  # as in "getUser-based"
            yield from ((part, USED) for part in parts if _CODE_SHAPE.search(part))
        elif not (name.islower() and name.isalpha()) and is_code_shaped(name):
            # Products are spelt like classes: GitHub, InMemory.
            yield name, USED if _CODE_SHAPE.search(name) else DEFINED
    yield from ((name, USED) for name in _CALLED.findall(text))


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
