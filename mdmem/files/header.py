"""Splitting a file into its header and its text, and loading the header's values as text.

python-frontmatter splits and loads. What YAML would reject or change (`source: PR #123`,
`paths: *.ts`) is read here key by key, so one bad line costs only its own key.
"""

import re
from contextlib import suppress
from itertools import accumulate, takewhile
from typing import Any, NamedTuple

import yaml
from frontmatter.default_handlers import YAMLHandler

from mdmem.files.keys import LIST_KEYS, kind_of, known_key, split_items, unquoted
from mdmem.text.lines import lines_of, newline_of

LONGEST_HEADER = 64 * 1024
DEEPEST_NESTING = 8

# Blank lines and a title may stand above the header.
_OPENING = re.compile(
    r"(?:[ \t]*+(?:#[^\r\n]*+)?(?:\r\n?|\n)){0,20}?[ \t]*+(-{3,}+[ \t]*+(?:\r\n?|\n))"
)
_KEY = re.compile(r"""(\s*+)["']?(\w[\w .$/-]{0,63}?|<<)["']?[ \t]*+[:：]""")
_QUOTED = r"""(?:"(?:[^"\\]|\\.)*+"|'(?:[^']|'')*+')"""
# `PR #123` and `#auth` hold no comment: a hash starts one only between spaces.
_COMMENT = re.compile(rf"(?:^|(?<=[\s\[,])){_QUOTED}|(?:^|(?<=\s))(#(?:\s|$))")
_CLOSED_LIST = re.compile(rf"(\s*+\[(?:{_QUOTED}|[^\]])*+\])\s++#")
_BLOCK_ITEM = re.compile(r"([ \t]*)-(?!-)[ \t]*(.*)")
# Where YAML may read a value otherwise than its writer means: comments, tags, aliases, nulls,
# curly quotes, wide brackets, and Unicode's spaces and line breaks.
_YAML_MAY_CHANGE = re.compile(r"[#!&*~“‘【［]|null|[^\S \r\n]")
# In a list, also what YAML takes for a nested value, and separators that it does not know.
_YAML_MAY_CHANGE_LIST = re.compile(r"[:?{|>;，；、]|- +[-\[]")
_YAML_LOADER = yaml.CBaseLoader if yaml.__with_libyaml__ else yaml.BaseLoader


class UnreadableValueError(ValueError):
    """The message gives the cause and the remedy."""


class _Handler(YAMLHandler):
    FM_BOUNDARY = re.compile(r"(?<![^\r\n]) ?(?:-{3,}+|\.\.\.)[ \t]*+(?:\r\n?|\n|\Z)")

    def load(self, fm: str, **kwargs: object) -> Any:
        """Scalars stay text. Aliases and deep nesting are refused, since they can take minutes."""
        depth = 0
        for event in yaml.parse(fm, Loader=_YAML_LOADER):
            if getattr(event, "anchor", None):
                raise _uses_aliases()
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            if depth > DEEPEST_NESTING:
                raise _too_deep()
        return super().load(fm, Loader=_YAML_LOADER)


_HANDLER = _Handler()


class Entry(NamedTuple):
    """A key with the lines under it, or (with no key) a line that belongs to none."""

    key: str | None
    line: int
    head: str  # the first line, up to and with the colon
    rest: str  # all that follows, line ends included


class Layout(NamedTuple):
    """A file in four parts, which join to exactly its content."""

    opening: str  # a title or blank lines, then the first ---; empty without a header
    entries: list[Entry]
    closing: str  # empty if the header is never closed
    body: str

    @property
    def content(self) -> str:
        header = "".join(entry.head + entry.rest for entry in self.entries)
        return self.opening + header + self.closing + self.body

    @property
    def title(self) -> str:
        return self.opening.rstrip("- \t\r\n").strip()


def is_filler(line: str) -> bool:
    """Blank, or a comment."""
    return line.lstrip()[:1] in ("", "#")


def layout_of(content: str) -> Layout:
    """Raises ValueError for a header past the size limit."""
    headerless = Layout("", [], "", content)
    match = _OPENING.match(content)
    if match is None:
        return headerless
    opening = match[0]
    try:
        header, body = _HANDLER.split(content[match.start(1) :])
    except ValueError:  # it is never closed
        header, body = content[len(opening) :], ""
    closing = content[len(opening) + len(header) : len(content) - len(body)]
    # A doubled opening line, which would otherwise close an empty header.
    if not header.strip() and (key := _KEY.match(body)) and not key[1]:
        inner = layout_of(closing + body)
        if inner.closing and any(known_key(entry.key or "") for entry in inner.entries):
            below = len(lines_of(opening + header))
            moved = [entry._replace(line=entry.line + below) for entry in inner.entries]
            return Layout(opening + header + closing, moved, inner.closing, inner.body)
    entries = _entries(lines_of(header[:LONGEST_HEADER]), len(lines_of(opening)) + 1)
    keys = [entry.key for entry in entries if entry.key]
    strays = [at for at, entry in enumerate(entries) if not (entry.key or is_filler(entry.rest))]

    # Without a known key, two lines of --- are a header only if they hold nothing but keys.
    is_plain = closing and "#" not in opening and not strays and (keys or not header.strip())
    if not (any(map(known_key, keys)) or is_plain) or _opens_as_prose(opening, entries):
        return headerless
    if not closing or (strays and _is_prose_from(entries, strays[0])):
        return _unclosed(content, opening, entries) or headerless
    if len(header) > LONGEST_HEADER:
        raise ValueError(f"the header is over {LONGEST_HEADER // 1024} KiB. Move text below it")
    return Layout(opening, entries, closing, body)


def _opens_as_prose(opening: str, entries: list[Entry]) -> bool:
    """Whether the --- is a horizontal rule in a note, above lines such as `Status: accepted`."""
    above_keys = [entry.rest.strip() for entry in takewhile(lambda each: not each.key, entries)]
    if "#" in opening:
        return bool(above_keys)
    is_spaced = "" in above_keys
    return is_spaced and any(above_keys) and (not above_keys[0] or above_keys[0].startswith("##"))


def _is_prose_from(entries: list[Entry], stray: int) -> bool:
    """Whether the next --- is a horizontal rule in the text, and not the end of a header."""
    after_blank = stray == 0 or not lines_of(entries[stray - 1].rest or " ")[-1].strip()
    first_is_prose = stray == 0 and not (len(entries) > 1 and known_key(entries[1].key or ""))
    later_keys = any(known_key(entry.key or "") for entry in entries[stray:])
    return first_is_prose or (after_blank and not later_keys)


def _unclosed(content: str, opening: str, entries: list[Entry]) -> Layout | None:
    """A header that is never closed ends at its first blank line or line that is not a key."""
    kept = []
    for entry in entries:
        if entry.key is None:
            break
        lines = lines_of(entry.rest)
        blank = next((at for at, line in enumerate(lines) if at and not line.strip()), None)
        kept.append(entry._replace(rest="".join(lines[:blank])))
        if blank:
            break
    if not any(known_key(entry.key or "") for entry in kept):
        return None
    layout = Layout(opening, kept, "", "")
    return layout._replace(body=content[len(layout.content) :])


def _entries(lines: list[str], first_line: int) -> list[Entry]:
    starts: list[tuple[str | None, int, str]] = []
    rests: list[list[str]] = []
    margin = 0
    for number, line in enumerate(lines, first_line):
        match = _KEY.match(line)
        key, indent, head = (match[2], len(match[1]), match[0]) if match else (None, 0, "")
        under_key = bool(starts and starts[-1][0])
        if key and (
            not under_key or indent <= margin or _is_indented_by_mistake(key, rests[-1][0])
        ):
            margin = min(margin, indent) if under_key else indent
            starts.append((key, number, head))
            rests.append([line[len(head) :]])
        elif under_key and _continues(line, rests[-1][0]):
            rests[-1].append(line)
        else:
            starts.append((None, number, ""))
            rests.append([line])
    return [Entry(*start, "".join(rest)) for start, rest in zip(starts, rests, strict=True)]


def _continues(line: str, value_above: str) -> bool:
    """Whether the line belongs to the key above. A bullet under a complete value does not."""
    if line.startswith("-"):
        return is_filler(value_above) and not line.startswith("--")
    return line[0].isspace() or line[0] in "#]}"


def _is_indented_by_mistake(key: str, value_above: str) -> bool:
    """Whether it is a known key, under a value that is complete."""
    value = value_above.strip()
    is_open = (
        is_filler(value) or value[0] in "|>{&" or (value[0] in "\"'" and value[-1] != value[0])
    )
    return not is_open and known_key(key) is not None


def load_values(entries: list[Entry]) -> dict[Entry, Any]:
    """The values that YAML reads as they are meant. `read_value` reads each of the others."""
    plain = [entry for entry in entries if entry.key and not _yaml_may_change(entry)]
    with suppress(yaml.YAMLError, UnreadableValueError):
        loaded = plain and _HANDLER.load("".join(entry.head + entry.rest for entry in plain))
        if isinstance(loaded, dict) and list(loaded) == [entry.key for entry in plain]:
            return {entry: loaded[entry.key] for entry in plain}
    return {}


def _yaml_may_change(entry: Entry) -> bool:
    is_list = known_key(entry.key or "") in LIST_KEYS
    return bool(
        _YAML_MAY_CHANGE.search(entry.rest)
        or (is_list and _YAML_MAY_CHANGE_LIST.search(entry.rest))
    )


def read_value(key: str, typed: str) -> Any:
    """Text, a list or a mapping; None where there is no value. `typed` follows the colon."""
    first, *below = lines_of(typed) or [""]
    value = split_comment(first, key)[0].strip()
    meaningful = [line for line in below if not is_filler(line)]
    if not meaningful and not re.fullmatch(r"[|>][+\-\d]*", value):
        return _one_line(key, value)
    items = [block_item(line) for line in meaningful]
    if key in LIST_KEYS and not value and None not in items:
        return [_one_line(key, item or "", is_item=True) or "" for item in items]
    block = "".join(line.expandtabs(2) if line.lstrip(" ")[:1] == "\t" else line for line in below)
    try:
        return _load(key, " " + first.lstrip(" \t") + block)
    except yaml.YAMLError:
        lines = [value, *(split_comment(line)[0].strip() for line in meaningful)]
        if key in LIST_KEYS and (value[:1] != "[" or value.endswith("]")):
            raise UnreadableValueError("is not a list. Write it like [one, two]") from None
        return _literal(key, " ".join(lines).strip())


def _one_line(key: str, value: str, *, is_item: bool = False) -> Any:
    if value in ("", "~", "null"):
        return None
    is_plain_list = key in LIST_KEYS and not re.search(r"""["']|^&|\[\s*[\[&]""", value)
    if value[0] in "\"'[{&*" and not is_plain_list:
        with suppress(yaml.YAMLError):
            return _load(key, f" {value}")
    if value[0] == "*" and key != "paths" and re.fullmatch(r"\*\w+", value):
        raise _uses_aliases()
    return value if is_item else _literal(key, value)


def _literal(key: str, value: str) -> str | list[str]:
    """The value as it is typed, without YAML."""
    # YAML gives up on very deep brackets before it reports a single one of them.
    depths = accumulate((char in "[{") - (char in "]}") for char in value)
    if value.startswith(("[", "{")) and any(depth > DEEPEST_NESTING for depth in depths):
        raise _too_deep()
    for opener, closer in ("[]", "{}", "【】", "［］"):
        if value.startswith(opener) and value.count(opener) > value.count(closer):
            raise UnreadableValueError(f"has a {opener} that is never closed. Add the {closer}")
    return split_items(value) if kind_of(key) in ("list", "ids") else unquoted(value)


def _load(key: str, value: str) -> Any:
    if key == "paths" and re.search(r"(?:^|[\[,])\s*\*\w", value):
        raise yaml.YAMLError("a glob, not an alias")
    return _HANDLER.load(f"value:{value}")["value"]


def _too_deep() -> UnreadableValueError:
    return UnreadableValueError(f"nests over {DEEPEST_NESTING} levels deep. Flatten it")


def _uses_aliases() -> UnreadableValueError:
    return UnreadableValueError("uses a YAML anchor or alias. Write the value out, or quote it")


def split_comment(line: str, key: str = "") -> tuple[str, str]:
    """A line's value, and what follows it: spaces, a comment and the line end."""
    comment = next((match for match in _COMMENT.finditer(line) if match[1]), None)
    value = (line[: comment.start()] if comment else line).rstrip()
    # Where a hash cannot be part of the value, it needs no space after it.
    if kind_of(key) in ("number", "date", "flag") or key == "layer":
        value = re.split(r"(?<=\s)#", value)[0].rstrip()
    elif key in LIST_KEYS and (closed := _CLOSED_LIST.match(value)):
        value = closed[1]
    return value, line[len(value) :]


def block_item(line: str) -> str | None:
    """The text of a `- item` line."""
    match = _BLOCK_ITEM.match(line)
    return split_comment(match[2])[0] if match else None


# A header that a Markdown formatter took for text, as mdformat does without its plugin
#
# The first --- becomes a rule. The second makes a heading of the lines above it, joined into one,
# or after a list it becomes another rule.


_RULE = r"(?:_{3,}+|\*{3,}+|-{3,}+)[ \t]*+(?:\r?\n|\Z)"
_BARE_KEY = r"[^\W\d][\w-]{0,63}+:(?=\s|$)"
_FLATTENED = (
    rf"\s*+{_RULE}\r?\n(?P<lines>(?:.*+\n){{0,200}}?)"
    rf"(?:## (?P<joined>{_BARE_KEY}.{{0,20000}}+)(?:\n|\Z)|{_RULE})"
)
# Quotes and brackets are passed over, since a key cannot start inside them.
# The pairs of quotes inside it have lost their backslashes.
_REQUOTED = rf'"[^"]*+(?:"[^"]*+"[^"]*+){{0,20}}?"(?= {_BARE_KEY}|$)|"[^"]*+"'
_PIECE = rf"""(?<=: )(?:{_REQUOTED}|'[^']*+'|\[[^\]]{{0,2000}}+\])|(?:^|(?<= ))({_BARE_KEY})"""
_ESCAPE = r"\\([*_\[\]<>`#&\\])"
_USUAL_KEYS = (
    *("title", "name", "description", "aliases", "metadata", "archived", "deprecated"),
    *("distinct_from", "allow_credentials", "imported"),
    *("category", "date", "updated", "modified", "author", "owner"),
)
_SENTENCE_KEYS = ("title", "description")


def with_header_restored(content: str) -> str:
    """The content as it is, unless it opens with such a header."""
    if not content.lstrip().startswith(("___", "***", "---")):
        return content
    found = re.match(_FLATTENED, content)
    # Between two lines of ---, keys are a header as they stand.
    if not found or (content.lstrip()[0] == "-" and not found["joined"]):
        return content
    kept = [line.strip() for line in lines_of(found["lines"]) if line.strip()]
    lines = [_as_typed(line) for line in (*kept, *_split_joined(found["joined"] or ""))]
    keys = [line.partition(":")[0] for line in lines if re.match(_BARE_KEY, line)]
    is_all_keys = all(re.match(f"{_BARE_KEY}|[-#] ", line) for line in lines)
    if not (is_all_keys and any(known_key(key) == key or key in _USUAL_KEYS for key in keys)):
        return content
    newline = newline_of(content)
    return newline.join(["---", *lines, "---", content[found.end() :]])


def _as_typed(line: str) -> str:
    line = re.sub(_ESCAPE, r"\1", line)
    quoted = re.fullmatch(rf'({_BARE_KEY} ")(.*)"', line)
    return quoted[1] + re.sub(r'(?<!\\)"', r'\\"', quoted[2]) + '"' if quoted else line


def _split_joined(joined: str) -> list[str]:
    """In a sentence, only a key that mdmem knows starts a new line."""
    starts: list[int] = []
    above = ""
    for piece in re.finditer(_PIECE, joined):
        key = (piece[1] or "").removesuffix(":")
        if not key and starts and piece.start() == starts[-1] + len(f"{above}: "):
            above = "" if piece[0][0] in "\"'" else above  # a quoted sentence ends with its quote
        elif key and (above not in _SENTENCE_KEYS or known_key(key) == key or key in _USUAL_KEYS):
            starts.append(piece.start())
            above = key
    ends = [*starts, len(joined)][1:]
    return [joined[start:end].strip() for start, end in zip(starts, ends, strict=True)]
