"""The values and parameters that a change rewrites, and whether a memory's sentence states them."""

import re
from collections.abc import Collection, Iterator
from functools import lru_cache
from itertools import groupby, islice
from typing import NamedTuple

from rapidfuzz import fuzz, process
from rapidfuzz.distance import Levenshtein

from mdmem.code import claims, mentions, source

_LONGEST_LINE = 400
_MOST_VALUES = 500  # in one file; more are a table of data
_SAME_LINE = 60  # of 100
_NEAR = 40  # characters on each side of a value that may say what it is the value of
_DATE = r"\d{4}-\d\d-\d\d(?:[T ]\d\d:[\d:.+-]++)?"  # one value, not a day and a month
_DIGITS = r"\d[\d_]*+(?:,\d{3}\b)*+(?:\.\d++)*+"
_NUMBER = rf"(?<![\w#.])(?<![A-Za-z]-)(?<!\$(?=\d\b))v?({_DATE}|{_DIGITS})"
_VALUE = re.compile(
    rf"""{_NUMBER}|"([^"\n]*+)"|'([^'\n]*+)'|\b([Tt]rue|[Ff]alse)\b"""
    r"|(?:(?<==)|(?<=: ))([a-z][\w./:-]*+(?<!:)$|#[0-9A-Fa-f]{6}\b)",  # unquoted: YAML, .env, CSS
    re.ASCII,
)
_STATED = re.compile(
    rf"""{_NUMBER}|[A-Za-z][\w./:-]*\w|(?<=["'`“「])[^\s"'`“”「」$]{{2,80}}+(?=["'`”」])""",
    re.ASCII,
)
_ARROW = re.compile(r"\d[` ]*+(?:→|->)[` ]*+v?\d")
_SWITCH = {"on": "true", "enabled": "true", "off": "false", "disabled": "false"}
# Such a value needs no word beside it: 8080, eu-west-1, a URL, 支付失败. Not 2024, 1024 or 5000.
_UNMISTAKABLE = re.compile(
    r"(?!19|20|1024|4096)\d{4,}(?<!00)|(?=.*\d)[a-z][\w./:-]{7,}|\w+://.+|[^\x00-\x7f]{4,}"
    r"|#(?!(.)\1\1)[0-9a-f]{6}"
)
_TRIVIAL = ("0", "1", "true", "false")
_WORD = re.compile(r"[A-Za-z_]\w{2,}", re.ASCII)
_IS_SET = re.compile(r"""(?:=|\w["']?:) *+$""")
_TYPE = re.compile(r": [\w&]++ = $")
_WORD_PART = re.compile(r"[A-Z]{3,}(?![a-z])|[A-Za-z][a-z]{2,}")
_COMMON_WORDS = frozenset(["the", "and", "for", "not", "cons", "fina", "stat", "retu", "this"])
_FUNCTION = re.compile(r"(?:def|function|fn|fun|func) (\w++)", re.ASCII)
_PARAMETERS = r"(?:<[^()\n]{0,80}>)?\(((?:[^()]++|\([^()]*+\))*+)\)"
_NESTED = re.compile(r"\([^()]*+\)|\[[^][]*+\]|<[^<>]*+>|[:=] ?\{[^{}]*+\}")


class Setting(NamedTuple):
    """A value with the name just before it, as in `timeout=30`."""

    key: str
    value: str


class Stated(NamedTuple):
    """A value that a memory states."""

    value: str  # as in a Setting
    spelling: str
    near: str
    sentence: str


class Rewrite(NamedTuple):
    """A line of the old code that no longer holds."""

    path: str
    line: str
    context: str  # the line, and those that open the blocks around it


class Signature(NamedTuple):
    """A function that loses a parameter, or gains a required one."""

    rewrite: Rewrite
    stated: set[str]  # a sentence that has all of these words is in doubt


class _Definition(NamedTuple):
    context: str
    lines: list[str]  # of its signature
    parameters: dict[str, bool]  # whether each is required


class Edit:
    """One file's code before and after, without its comments."""

    def __init__(self, path: str, old: bytes, new: bytes) -> None:
        self._path = path
        self._old, self._new = source.code_of(path, old), source.code_of(path, new)
        before, after = _lines(self._old), _lines(self._new)
        self._added = [after[key] for key in after if key not in before]
        self._dropped = [before[key] for key in before if key not in after]

    def values(self) -> Iterator[tuple[Setting, Rewrite]]:
        """Those that their key no longer has anywhere in the file, since it has another."""
        added = "\n".join(self._added)
        old = ((each, line) for line in self._dropped for each in _settings(line))
        suspects = list(islice((p for p in old if p[0].key and p[0].key in added), _MOST_VALUES))
        keys = {setting.key for setting, _ in suspects}
        new = (line for line in self._added if any(key in line for key in keys))
        starts = {_start(line, each.key) for line in new for each in _settings(line) if each.key}
        rewritten = [(each, line) for each, line in suspects if _start(line, each.key) in starts]
        kept, lowered = settings_in(self._new, {each for each, _ in rewritten}), self._new.lower()
        for setting, line in rewritten:
            is_word = setting.value[:1].isalpha() and setting.value not in _TRIVIAL
            if setting not in kept and not (is_word and setting.value in lowered):
                yield setting, Rewrite(self._path, line, _context(self._old, self._old.find(line)))

    def signatures(self, names: set[str]) -> Iterator[tuple[str, Signature]]:
        changed = source.definitions(self._path, "\n".join(self._dropped))
        for name in names & changed.union(_FUNCTION.findall(self._old)):
            # Of overloads, only the last counts.
            before, after = (dict(self._defined(name, code)) for code in (self._old, self._new))
            for owner in before.keys() & after.keys():
                (context, lines, old), (_, _, new) = before[owner], after[owner]
                for word in filter(mentions.is_name, old.keys() - new.keys()):
                    line = next((each for each in lines if word in each), lines[0])
                    yield name, Signature(Rewrite(self._path, line, context), {word})
                if old and any(new[word] for word in new.keys() - old.keys()):
                    yield name, Signature(Rewrite(self._path, lines[0], context), set(old))

    def _defined(self, name: str, code: str) -> Iterator[tuple[frozenset[str], _Definition]]:
        """Each definition of the function, with the names of what it is defined in."""
        for match in re.finditer(re.escape(name) + _PARAMETERS, code):
            context = _context(code, match.start())
            line, _, around = context.partition("\n")
            # A constructor's parameters often change while its class keeps its purpose.
            if (
                name in source.definitions(self._path, line)
                and f"class {name}" not in around + line
            ):
                lines = [line, *match[0].split("\n")[1:]]
                owner = frozenset(source.definitions(self._path, around))
                yield owner, _Definition(context, lines, _parameters(match[1]))


def _start(line: str, key: str) -> str:
    return _unspaced(line.partition(key)[0] + key)


def _parameters(listed: str) -> dict[str, bool]:
    for _ in range(3):
        listed = _NESTED.sub("", listed)
    return {
        word: not re.search(r"[=?*]|\.\.\.", each)
        for each in listed.split(",")
        for word in re.findall(r"\w+", re.split("[:=]", each)[0])[-1:]
        if word not in ("self", "cls", "this")
    }


def _context(code: str, position: int) -> str:
    """The line at the position, then each line above it that is indented less than the last."""
    start = code.rfind("\n", 0, position) + 1
    found = [code[start : start + _LONGEST_LINE].partition("\n")[0]]
    depth = len(found[0]) - len(found[0].lstrip())
    while depth and start:
        end, start = start - 1, code.rfind("\n", 0, start - 1) + 1
        line = code[start:end]
        if line.strip()[:1] not in ("", "{", ")", "]") and len(line) - len(line.lstrip()) < depth:
            found.append(line)
            depth = len(line) - len(line.lstrip())
    return "\n".join(found)


def stated_values(text: str, wanted: Collection[str]) -> Iterator[Stated]:
    for match in _STATED.finditer(text) if wanted else ():
        (start, end), value = match.span(), _plain(match[1]) if match[1] else match[0].lower()
        if text.endswith((" is ", " are "), 0, start):
            value = _SWITCH.get(value, value)
        sentence = claims.at(text, start, end) if value in wanted else ""
        # "2.1 → 3.0" records a step, which a further one does not undo. "2. " numbers a list.
        if sentence and not (_ARROW.search(sentence) or sentence.startswith(f"{match[0]}. ")):
            near = text[max(start - _NEAR, 0) : end + _NEAR]
            yield Stated(value, match[1] or match[0], near, sentence)


def is_tied(setting: Setting, near: str, is_short: bool, is_its_file: bool) -> bool:
    """Whether the words near a value in a memory tie it to the key that it has in the code."""
    key, value = setting
    if _UNMISTAKABLE.fullmatch(value) or (mentions.is_code_shaped(key) and key in near):
        return True
    if value in _TRIVIAL or not is_short:
        return False
    if shared := _stems(key) & _stems(near) - _stems(value):
        return len(value) > 1 or 2 * len(shared) >= len(_stems(key))
    return is_its_file and value[0].isdigit() and len(value) > 1


def settings_in(code: str, wanted: set[Setting]) -> set[Setting]:
    """An unmistakable value counts with any key."""
    keys = {each.key for each in wanted if each.key in code}
    lines = [line for line in code.split("\n") if len(line) <= _LONGEST_LINE] if keys else []
    holding = {line for key in keys for line in lines if key in line}
    found = wanted.intersection(setting for line in holding for setting in _settings(line))
    unmistakable = [each for each in wanted if _UNMISTAKABLE.fullmatch(each.value)]
    lowered = code.lower() if unmistakable else ""
    return found.union(each for each in unmistakable if each.value in lowered)


def changed_line(old: bytes, new: bytes, code: str) -> tuple[int | None, str, str]:
    """For the first changed line with this code: its place in the new file, and its two versions.

    The new version is empty if the line is removed.
    """
    before, after = (source.decoded(each).split("\n") for each in (old, new))
    edits = Levenshtein.opcodes(before, after)
    for is_same, group in groupby(edits, key=lambda edit: edit.tag == "equal"):
        hunk = list(group)
        dropped = before[hunk[0].src_start : hunk[-1].src_end]
        if not is_same and (was := next((line for line in dropped if code in line), "").strip()):
            start, end = hunk[0].dest_start, hunk[-1].dest_end
            added = [line.strip() for line in after[start:end]]
            if now := process.extractOne(was, added, scorer=fuzz.ratio, score_cutoff=_SAME_LINE):
                return start + now[2] + 1, was, now[0]
            return max(min(start + 1, len(after) - 1), 1), was, ""
    return None, code.strip(), ""


def _lines(code: str) -> dict[str, str]:
    """The lines, each under a key that lacks its spacing and any final comma."""
    keys = f"{_unspaced(code)}\n".replace(",\n", "\n").split("\n")
    pairs = zip(keys, code.split("\n"), strict=False)
    return {key: line for key, line in pairs if key and len(line) <= _LONGEST_LINE}


def _unspaced(code: str) -> str:
    return code.replace(" ", "").replace("\t", "")


def _plain(number: str) -> str:
    return number.replace("_", "").replace(",", "")


def _settings(line: str) -> Iterator[Setting]:
    """A string also gives the numbers in it, and a version its start: ^18.2.0 gives 18 and 18.2."""
    for match in _VALUE.finditer(line):
        if match[1] is None and line.startswith(":", match.end()):  # a key in quotes
            continue
        literal = match[match.lastindex or 0]
        key = _last_word(line[: match.start()])
        is_word = literal.isascii() and literal.isalpha()
        if not match[1] and (not is_word or _IS_SET.search(line, 0, match.start())):
            yield Setting(key, literal.lower())
        for number in re.finditer(_NUMBER, literal, re.ASCII):
            parts = _plain(number[1]).split(".")
            for end in range(1 if len(parts) > 2 else len(parts), len(parts) + 1):
                yield Setting(_last_word(literal[: number.start()]) or key, ".".join(parts[:end]))


def _last_word(text: str) -> str:
    """A type is passed over, as in `MAX_DEPTH: usize =`."""
    words = _WORD.findall(_TYPE.sub("", text[-80:]))
    return words[-1] if words else ""


@lru_cache(maxsize=4096)
def _stems(text: str) -> frozenset[str]:
    """The starts of words and of identifiers' parts, so that retries meets MAX_RETRY."""
    return frozenset(part[:4].lower() for part in _WORD_PART.findall(text)) - _COMMON_WORDS
