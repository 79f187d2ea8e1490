"""The header's keys, and how the value of each is read. To add one, add a field to `Fields`.

Parsing, defaults, `Memory`, JSON, the flags of `add`, the MCP arguments, the page's form and the
table in docs/format.md all come from there.
"""

import re
import unicodedata
from collections.abc import Callable, Mapping
from datetime import date
from functools import lru_cache
from typing import Annotated, Any, Literal, NamedTuple

from mdmem.files.dates import iso_date
from mdmem.files.errors import InvalidInputError

TYPES = ("convention", "preference", "decision", "gotcha", "fact", "todo", "summary")

# A comma inside braces belongs to a glob: *.{ts,tsx}
_ITEM = re.compile(r"(?:\{[^{}]*\}|[^,;，；、])+")
_FLAGS = {
    **dict.fromkeys(("true", "yes", "y", "on", "1", "是"), True),
    **dict.fromkeys(("false", "no", "n", "off", "0", "否"), False),
}
_LAYERS = {"long": "long", "l3": "long", "长期": "long"}
_LAYERS |= {"short": "short", "l2": "short", "短期": "short"}
_DONE = ("done", "closed", "complete", "completed", "完成", "已完成")


# Readers. Every scalar arrives as text, and ValueError says what the value must be.


def split_items(typed: str) -> list[str]:
    """A list typed on one line, with or without brackets."""
    if typed[:1] + typed[-1:] in ("[]", "［］", "【】"):
        typed = typed[1:-1]
    return [unquoted(item.strip()) for item in _ITEM.findall(typed)]


def unquoted(typed: str) -> str:
    """Without its quotes, even the curly ones that word processors and input methods put in."""
    inner = typed[1:-1]
    is_quoted = len(typed) > 1 and typed[0] + typed[-1] in ('""', "''", "“”", "‘’")
    return inner if is_quoted and typed[-1] not in inner else typed


def read_text(value: Any) -> str:
    if not isinstance(value, str):
        raise ValueError("must be one value, not a list or a mapping")
    return value


def folded(value: Any) -> str:
    return unicodedata.normalize("NFKC", read_text(value)).strip().lower()


def _word(value: Any) -> str:
    """Without the full stop that people and models put after a last word."""
    return folded(value).rstrip(".。")


def read_items(value: Any) -> list[str]:
    items = split_items(value) if isinstance(value, str) else value
    if not isinstance(items, list) or not all(isinstance(item, str) for item in items):
        raise ValueError("must be a plain list. Write it like [one, two]")
    return list(dict.fromkeys(filter(None, map(str.strip, items))))


def read_tags(value: Any) -> list[str]:
    tags: list[str] = []
    for item in read_items(value):
        tags += re.split(r"(?:^|\s)#+", item) if item.startswith("#") else [item]
    return read_items(tags)


def read_paths(value: Any) -> list[str]:
    r"""`app/\[id\]/**` needs no escapes here, and any other backslash is Windows's separator."""
    return [
        re.sub(r"\\([][() ])", r"\1", glob) if re.search(r"\\[])]|/.*\\ ", glob) else glob
        for glob in read_items(value)
    ]


def read_ids(value: Any) -> list[str]:
    """Also as `[[name]]`, which YAML reads as a list within a list."""
    items = [_unwrapped(item) for item in value] if isinstance(value, list) else value
    return read_items([item.strip("[]").removesuffix(".md") for item in read_items(items)])


def _unwrapped(item: Any) -> Any:
    return _unwrapped(item[0]) if isinstance(item, list) and len(item) == 1 else item


def read_lines(value: Any) -> list[str]:
    """Commands and errors hold commas, so only brackets make a list of one line."""
    if isinstance(value, str):
        value = value[1:-1].split(",") if value[:1] + value[-1:] == "[]" else [value]
    return read_items(value)


def read_fraction(value: Any) -> float:
    typed = _word(value).replace(",", ".")
    try:
        number = float(typed[:-1]) / 100 if typed.endswith("%") else float(typed)
    except ValueError:
        number = -1
    if not 0 <= number <= 1:
        raise ValueError("must be a number from 0 to 1, like 0.8")
    return number


def read_flag(value: Any) -> bool:
    if _word(value) not in _FLAGS:
        raise ValueError("must be true or false")
    return _FLAGS[_word(value)]


def is_true(value: Any) -> bool:
    """For a key of the user's own, which may hold anything."""
    return isinstance(value, str) and _FLAGS.get(_word(value), False)


def read_layer(value: Any) -> str:
    if _word(value) not in _LAYERS:
        raise ValueError("must be long or short")
    return _LAYERS[_word(value)]


def read_type(value: Any) -> str:
    return _word(value) if _word(value) in TYPES else read_text(value)


def read_status(value: Any) -> str:
    word = _word(value)
    return "done" if word in _DONE else "open" if word == "open" else read_text(value)


def read_date(value: Any) -> str:
    return iso_date(read_text(value).strip())


def read_expiry(value: Any) -> str | None:
    return None if _word(value) in ("never", "none", "永不", "永久") else read_date(value)


# The keys


class Key(NamedTuple):
    """One key. An item of `lines` may hold commas; in `list` and `ids` a comma ends an item."""

    kind: Literal["text", "choice", "flag", "number", "date", "list", "ids", "lines"]
    read: Callable[[Any], Any]  # takes text, or a list of it; raises ValueError with the remedy
    meaning: str  # one line, for help, hints and tool descriptions
    default: Any = None
    machine_default: Any = None  # the default of a machine-written memory, if it differs
    detail: str = ""  # what the docs add to the meaning
    choices: tuple[str, ...] = ()  # the usual values
    flag: str = ""  # a shorter flag for `add`, beside the key's own name
    mcp_tools: tuple[str, ...] = ()  # the tools that take it; each costs tokens in every prompt
    always_written: bool = False
    in_form: bool = True

    @property
    def is_list(self) -> bool:
        return self.kind in ("list", "ids", "lines")

    def default_for(self, source: str) -> Any:
        if self.machine_default is not None and is_machine(source):
            return self.machine_default
        return [] if self.is_list else self.default


class Problem(NamedTuple):
    """Something wrong with a file. The message ends with the remedy."""

    line: int
    code: str
    message: str


_SAVING_TOOLS = ("remember", "update")


class Fields(NamedTuple):
    """The fields of `Memory`. Each one with a `Key` is a key of the header."""

    id: str
    scope: str
    folder: str  # the scope's folder
    text: str
    tags: Annotated[
        list[str],
        Key(
            "list",
            read_tags,
            "Labels to filter by",
            flag="tag",
            mcp_tools=_SAVING_TOOLS,
            always_written=True,
        ),
    ]
    source: Annotated[
        str,
        Key(
            "text",
            read_text,
            "Where it comes from. One that starts with `agent` marks it machine-written",
            default="user",
            always_written=True,
        ),
    ]
    confidence: Annotated[
        float,
        Key(
            "number",
            read_fraction,
            "How sure, from 0 to 1",
            default=0.9,
            machine_default=0.6,
            always_written=True,
        ),
    ]
    importance: Annotated[
        float,
        Key(
            "number",
            read_fraction,
            "How much it matters, from 0 to 1",
            default=0.5,
            always_written=True,
        ),
    ]
    pinned: Annotated[
        bool,
        Key(
            "flag",
            read_flag,
            "Opens every conversation",
            default=False,
            detail="It never fades and is never cleaned up",
            flag="pin",
            mcp_tools=_SAVING_TOOLS,
            always_written=True,
        ),
    ]
    type: Annotated[
        str,
        Key(
            "text",
            read_type,
            ", ".join(TYPES),
            default="fact",
            detail="Your own word works too",
            choices=TYPES,
            mcp_tools=("remember",),
            always_written=True,
        ),
    ]
    layer: Annotated[
        str,
        Key(
            "choice",
            read_layer,
            "`long` never fades; `short` does",
            default="long",
            machine_default="short",
            detail="`L3` and `L2` mean the same",
            choices=("long", "short"),
            always_written=True,
        ),
    ]
    created: Annotated[
        str | None,
        Key(
            "date",
            read_date,
            "When it was written. `add` sets today",
            always_written=True,
            in_form=False,
        ),
    ]
    confirmed: Annotated[
        str | None,
        Key("date", read_date, "When a person last vouched for it", in_form=False),
    ]
    expires: Annotated[
        str | None,
        Key("date", read_expiry, "The last date, or the time, until which it holds"),
    ]
    keywords: Annotated[
        list[str],
        Key(
            "list",
            read_items,
            "Other words to search by",
            flag="keyword",
            mcp_tools=_SAVING_TOOLS,
        ),
    ]
    paths: Annotated[
        list[str],
        Key(
            "list",
            read_paths,
            "Files or globs it is about",
            detail="As in .gitignore, from the folder that holds the store. "
            "`*.{ts,tsx}` and `app/[locale]/**` work",
            flag="path",
            mcp_tools=_SAVING_TOOLS,
        ),
    ]
    supersedes: Annotated[
        list[str],
        Key("ids", read_ids, "Ids it makes outdated", detail="`[[name]]` works too"),
    ]
    superseded_by: Annotated[
        list[str],
        Key("ids", read_ids, "Ids that make it outdated", detail="Either key is enough"),
    ]
    status: Annotated[
        str,
        Key(
            "choice",
            read_status,
            "For a todo: `open` or `done`",
            default="open",
            detail="On any memory, `superseded`, `deprecated`, `rejected` or `archived` "
            "[retires it](life-cycle.md#retiring)",
            choices=("open", "done"),
            mcp_tools=("update",),
        ),
    ]
    session: Annotated[
        str | None, Key("text", read_text, "The conversation it came from", in_form=False)
    ]
    branch: Annotated[str | None, Key("text", read_text, "The branch it came from", in_form=False)]
    triggers: Annotated[
        list[str],
        Key(
            "lines",
            read_lines,
            "Commands or errors that should bring it",
            detail="A line without brackets is one trigger. "
            "With none, those that its text quotes count",
            flag="trigger",
            mcp_tools=_SAVING_TOOLS,
        ),
    ]
    extra: dict[str, Any]  # keys that mdmem does not know, such as title
    problems: list[Problem]
    revision: str  # changes whenever the file's bytes do
    # For a shared memory, its store: a path from the repository's root, or a name.
    # For a source, its file: a path from the project.
    origin: str = ""
    line: int = 0  # for a source, the line of its file at which the text starts


KEYS: dict[str, Key] = {
    name: field.__metadata__[0]
    for name, field in Fields.__annotations__.items()
    if hasattr(field, "__metadata__")
}
LIST_KEYS = frozenset(name for name, key in KEYS.items() if key.is_list)
# Names that callers try, and that would otherwise be written as keys that do nothing.
_NOT_KEYS = {
    "text": "Use `mdmem add TEXT --replace ID`",
    "scope": "Use `mdmem promote`, or add it again with --scope and forget this one",
    "id": "Rename the file",
    "pin": "Use pinned",
    "ttl": "Use expires, with a date",
}


def kind_of(name: str) -> str:
    """A key of the user's own counts as text."""
    return KEYS[name].kind if name in KEYS else "text"


def is_machine(source: str) -> bool:
    return source.lower().startswith("agent")


def with_defaults(given: Mapping[str, Any]) -> dict[str, Any]:
    source = given.get("source", "")
    return {name: key.default_for(source) for name, key in KEYS.items()} | dict(given)


@lru_cache(maxsize=1024)
def known_key(spelling: str) -> str | None:
    key = re.sub("[ -]", "_", folded(spelling))
    return key if key in KEYS else None


@lru_cache(maxsize=1024)
def misspelled_key(spelling: str) -> str | None:
    """The known key that is one edit away. Any other key is the user's own."""
    from rapidfuzz.distance import OSA

    spelling = spelling.lower()
    if spelling == "trigger":  # a key of Windsurf's rule files
        return None
    return next((key for key in KEYS if OSA.distance(spelling, key) == 1), None)


def checked(given: Mapping[str, Any]) -> dict[str, Any]:
    """Values from a caller, typed or as text, made ready to write. None means no value."""
    return dict(_checked(spelling, value) for spelling, value in given.items())


def _checked(spelling: str, value: Any) -> tuple[str, Any]:
    key = known_key(spelling)
    if value is None or value == "":
        return key or spelling, None
    value = _as_text(value)
    if key is None:
        if advice := _NOT_KEYS.get(spelling.lower()):
            raise InvalidInputError(f"{spelling} is not a key of the header. {advice}.")
        if meant := misspelled_key(spelling):
            raise InvalidInputError(f"There is no key {spelling!r}. Did you mean {meant!r}?")
        if not re.fullmatch(r"\w[\w .-]{0,62}\w|\w", spelling):
            raise InvalidInputError(f"{spelling!r} cannot be a key. Use letters, digits, - and _.")
        return spelling, value
    try:
        return key, KEYS[key].read(value)
    except ValueError as error:
        raise InvalidInputError(f"{key}: {shortened(value)} {error}.") from None


def _as_text(value: Any) -> Any:
    if isinstance(value, list | tuple | set):
        return [_as_text(item) for item in value]
    if isinstance(value, Mapping):
        return {str(name): _as_text(item) for name, item in value.items()}
    if isinstance(value, bool):
        return str(value).lower()
    return value.isoformat() if isinstance(value, date) else str(value)


def shortened(value: Any) -> str:
    shown = repr(value)
    return shown if len(shown) <= 40 else shown[:39] + "…"
