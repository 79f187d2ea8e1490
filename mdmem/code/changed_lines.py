"""The lines that a change rewrites, and which of their names and values a memory states."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property, lru_cache
from typing import NamedTuple

from mdmem.code import mentions, source

_LONGEST_LINE = 400
_NEAR = 40  # characters on each side of a value that may say what it is the value of
_FEW_NAMES = 3
_SHORT_TEXT = 600  # characters
_NUMBER = r"(?<![\w#.])(?<![A-Za-z]-)v?(\d[\d_]*+(?:,\d{3}\b)*+(?:\.\d++)*+)"
_VALUE = re.compile(
    rf"""{_NUMBER}|"([^"\n]*+)"|'([^'\n]*+)'|\b([Tt]rue|[Ff]alse)\b"""
    r"|(?:(?<==)|(?<=: ))([a-z][\w./:-]*+)(?<!:)$",  # unquoted, as in YAML and .env
    re.ASCII,
)
_STATED = re.compile(
    rf"""{_NUMBER}|[A-Za-z][\w./:-]*\w|(?<=["'`“「])[^\s"'`“”「」]{{2,80}}+(?=["'`”」])""", re.ASCII
)
# Such a value needs no word beside it: 8080, eu-west-1, a URL, 支付失败. Not 2024, 1024 or 5000.
_UNMISTAKABLE = re.compile(
    r"(?!19|20|1024|4096)\d{4,}(?<!00)|(?=.*\d)[a-z][\w./:-]{7,}|\w+://.+|[^\x00-\x7f]{4,}"
)
_TRIVIAL = ("0", "1", "true", "false")
_WORD = re.compile(r"[A-Za-z_]\w{2,}", re.ASCII)
_IS_SET = re.compile(r"""(?:=|\w["']?:) *+$""")
_DIGITS = re.compile(r"\d+")
_TYPE = re.compile(r": [\w&]++ = $")
_WORD_PART = re.compile(r"[A-Z]{3,}(?![a-z])|[A-Za-z][a-z]{2,}")
_COMMON_WORDS = frozenset(["the", "and", "for", "not", "cons", "fina", "stat", "retu", "this"])


class Cause(NamedTuple):
    """Why a change puts a memory in doubt."""

    # Of an identifier: removed, edited or used. Of a file: deleted, moved or changed. Or: value.
    kind: str
    name: str
    detail: str = ""  # the file that holds or held it, or that it is moved to


class Setting(NamedTuple):
    """A value with the name just before it, as in `timeout=30`."""

    key: str
    value: str


class _Edit:
    """One file's code before and after. Lines are compared without their spacing."""

    def __init__(self, path: str, old: bytes, new: bytes) -> None:
        self.path, self.code = path, source.code_of(path, new)
        before, self._after = _lines(source.code_of(path, old)), _lines(self.code)
        self.added = {line: self._after[line] for line in self._after.keys() - before.keys()}
        self.dropped = {line: before[line] for line in before.keys() - self._after.keys()}

    @cached_property
    def _rewrapped(self) -> str:
        return re.sub(r",(?=[)\]}])", "", _unspaced(self.code).replace("\n", ""))

    def is_rewrapped(self, line: str) -> bool:
        return not line[-1].isalnum() and line in self._rewrapped

    def _values_of(self, key: str, lines: Mapping[str, str]) -> set[str]:
        found = (each for text in lines.values() if key in text for each in _settings(text))
        return {each.value for each in found if each.key == key}

    def is_replaced(self, setting: Setting, line: str) -> bool:
        """Whether the value is replaced, or removed with its key, and stands nowhere else."""
        key, value = setting
        if value.isalpha() and value not in _TRIVIAL and value in self.code.lower():
            return False
        if key not in self.code:
            return True
        # One digit, as in `width: 8`, counts only where the rest of its line stayed the same.
        is_slight = len(value) == 1 and not mentions.is_code_shaped(key)
        if is_slight and _DIGITS.sub("", line) not in {_DIGITS.sub("", new) for new in self.added}:
            return False
        has_new_value = bool(self._values_of(key, self.added))
        return has_new_value and value not in self._values_of(key, self._after)

    @cached_property
    def _defined(self) -> set[str]:
        return source.definitions(self.path, "\n".join(self.added.values()))

    def redefines(self, name: str, text: str) -> bool:
        return name in self._defined and name in source.definitions(self.path, text)

    def is_constructor(self, name: str, text: str) -> bool:
        """A constructor's arguments often change while its class keeps its purpose."""
        return f"{name}(" in text and bool(re.search(rf"class {re.escape(name)}\b", self.code))


class _Line(NamedTuple):
    path: str
    unspaced: str
    edit: _Edit

    @property
    def text(self) -> str:
        return self.edit.dropped[self.unspaced]


class ChangedLines:
    """The lines that a change rewrote, leaving out comments, spacing, moved lines and tests."""

    def __init__(self, names: set[str]) -> None:
        """`names` are the identifiers that any memory names."""
        self._names = names
        self._by_value: defaultdict[str, list[tuple[_Line, Setting]]] = defaultdict(list)
        self._by_name: defaultdict[str, list[_Line]] = defaultdict(list)
        self._added: set[str] = set()

    def add(self, path: str, old: bytes, new: bytes) -> None:
        if source.is_test(path) or not new:
            return
        edit = _Edit(path, old, new)
        self._added.update(edit.added)
        for unspaced, text in edit.dropped.items():
            line = _Line(path, unspaced, edit)
            for setting in _settings(text):
                self._by_value[setting.value].append((line, setting))
            for name in source.names_in(text) & self._names:
                self._by_name[name].append(line)

    def _is_changed(self, line: _Line) -> bool:
        return line.unspaced not in self._added and not line.edit.is_rewrapped(line.unspaced)

    def identifiers(self, names: Mapping[str, int], files: set[str]) -> Iterator[Cause]:
        """`names` are a memory's identifiers, and `files` the changed files that it is about.

        For a memory with many names only a definition counts, or nearly any change would match.
        """
        specific = set(filter(mentions.is_code_shaped, names))
        for name in self._by_name.keys() & names:
            if name not in specific and names[name] != source.USED:
                continue
            for line in self._by_name[name]:
                # A key in JSON may be any word.
                is_certain = (name in specific or line.path in files) and ".json" not in line.path
                if line.edit.redefines(name, line.text):
                    kind = "edited" if is_certain else "used"
                elif name in specific and len(specific) <= _FEW_NAMES:
                    kind = "used"
                else:
                    continue
                if self._is_changed(line) and not line.edit.is_constructor(name, line.text):
                    yield Cause(kind, name, line.path)

    def values(self, text: str, files: set[str]) -> Iterator[tuple[Cause, Setting]]:
        for match in _STATED.finditer(text) if self._by_value else ():
            if lines := self._by_value.get(_plain(match[1]) if match[1] else match[0].lower()):
                near = text[max(match.start() - _NEAR, 0) : match.end() + _NEAR]
                for line, setting in lines:
                    is_tied = _is_about(setting, near) or (
                        len(text) <= _SHORT_TEXT
                        and _may_be_about(setting, near, line.path in files)
                    )
                    if (
                        is_tied
                        and self._is_changed(line)
                        and line.edit.is_replaced(setting, line.unspaced)
                    ):
                        yield Cause("value", match[1] or match[0], line.path), setting


def settings_held(wanted: set[Setting], path: str, data: bytes) -> set[Setting]:
    """Those that a file's code has. Comments are slow to take out, so that comes last."""
    held = _settings_among(wanted, source.decoded(data))
    return held and _settings_among(held, source.code_of(path, data))


def _settings_among(wanted: set[Setting], text: str) -> set[Setting]:
    if not (keys := {each.key for each in wanted if each.key and each.key in text}):
        return set()
    lines = [line for line in text.split("\n") if len(line) <= _LONGEST_LINE]
    holding = {line for key in keys for line in lines if key in line}
    return wanted.intersection(setting for line in holding for setting in _settings(line))


def _is_about(setting: Setting, near: str) -> bool:
    """Whether the words near a value in a memory tie it to the key that it has in the code."""
    key, value = setting
    if _UNMISTAKABLE.fullmatch(value) or (mentions.is_code_shaped(key) and key in near):
        return True
    is_slight = len(value) == 1 or value.isalpha()
    return not is_slight and bool(_stems(key)) and _stems(key) <= _stems(near)


def _may_be_about(setting: Setting, near: str, is_its_file: bool) -> bool:
    """A looser test, for short memories only. In a long one, some number passes it by chance."""
    key, value = setting
    if value in _TRIVIAL:
        return False
    if shared := _stems(key) & _stems(near) - _stems(value):
        return len(value) > 1 or 2 * len(shared) >= len(_stems(key))
    return is_its_file and value[0].isdigit() and len(value) > 1


def _lines(code: str) -> dict[str, str]:
    """The lines, each under a key that lacks its spacing and any final comma."""
    keys = f"{_unspaced(code)}\n".replace(",\n", "\n").split("\n")
    pairs = zip(keys, code.split("\n"), strict=False)
    return {key: line for key, line in pairs if key and len(line) <= _LONGEST_LINE}


def _unspaced(code: str) -> str:
    return code.replace(" ", "").replace("\t", "").replace("\r", "")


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
