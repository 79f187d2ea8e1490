"""Completion in a memory: a whole header, keys, their values, and links."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice

from lsprotocol import types

from mdmem.files import globs
from mdmem.files.editing import compose
from mdmem.files.header import Entry, layout_of
from mdmem.files.keys import KEYS, known_key
from mdmem.files.memory import Memory
from mdmem.lsp.workspace import Opened
from mdmem.state import links
from mdmem.text.lines import lines_of, one_line

Kind = types.CompletionItemKind
Choice = tuple[str, str]  # the text, and what it means

_MOST_OFFERED = 50
_OPEN_LINK = re.compile(r"\[\[([^\[\]|#]{0,250})\Z")
KEY_AND_COLON = re.compile(r"\s*(\w[\w -]*)[:：]")


def completions(at: Opened, memory: Memory, cursor: int) -> list[types.CompletionItem]:
    document = at.document
    number = document.position(cursor).line
    start, end = document.starts[number], document.starts[number + 1]
    before, after = document.text[start:cursor], document.text[cursor:end]

    if link := _OPEN_LINK.search(before):
        rest = re.match(r"[^\[\]|#\n]*(?=[|#][^\[\]]*\]\]|\]\])", after)
        choices = _memories(at, memory, link[1])
        place = document.range(cursor - len(link[1]), cursor + (rest.end() if rest else 0))
        return _items(choices, Kind.Reference, link[1], place, "{}" if rest else "{}]]")

    is_bare = re.fullmatch(r"\w*", before) and not after.strip()
    # A key that is half typed can make the header unreadable, so a whole one stands in for it.
    probe = (
        f"{document.text[:start]}type: fact\n{document.text[end:]}" if is_bare else document.text
    )
    if not (entry := entry_on(probe, number)):
        is_first = number == 0 and not before.strip("-") and not entry_on(document.text, 1)
        return [_header(at, cursor)] if is_first else []
    if is_bare:
        used = {known_key(line.partition(":")[0]) for line in document.lines}
        keys = ((name, key.meaning) for name, key in KEYS.items() if name not in used)
        place = document.range(start, cursor)
        return _items(_holding(before, keys), Kind.Property, before, place, "{}: ")

    head = KEY_AND_COLON.match(before)
    if not head and entry.line == number + 1:
        return []
    key = head[1] if head else entry.key or ""
    typed = re.split("[,，]", before[head.end() if head else 0 :])[-1].lstrip(" \t[\"'-")
    rest_of_word = re.split(r"[^\w./-]", after, maxsplit=1, flags=re.ASCII)[0]
    place = document.range(cursor - len(typed), cursor + len(rest_of_word))
    values = _values(at, memory, known_key(key) or key, typed)
    needs_space = before.removesuffix(typed).endswith((":", "-"))  # or YAML reads one word
    return _items(values, Kind.Value, typed, place, " {}" if needs_space else "{}")


def entry_on(text: str, line: int) -> Entry | None:
    """The header's entry that covers this line, which counts from 0."""
    with suppress(ValueError):
        for entry in layout_of(text).entries:
            if 0 <= line + 1 - entry.line < len(lines_of(entry.head + entry.rest)):
                return entry
    return None


def _items(
    choices: Iterable[Choice], kind: Kind, typed: str, place: types.Range, form: str
) -> list[types.CompletionItem]:
    """The filter and sort texts keep editors from dropping or reordering what search found."""
    return [
        types.CompletionItem(
            text,
            kind=kind,
            detail=one_line(meaning, 120) or None,
            filter_text=typed or None,
            sort_text=f"{rank:02}",
            text_edit=types.TextEdit(place, form.format(text)),
        )
        for rank, (text, meaning) in enumerate(islice(choices, _MOST_OFFERED))
    ]


def _header(at: Opened, cursor: int) -> types.CompletionItem:
    """A snippet, since of any other text Neovim inserts only the first line."""
    return types.CompletionItem(
        "--- header",
        kind=Kind.Snippet,
        insert_text_format=types.InsertTextFormat.Snippet,
        filter_text="---",
        detail="The keys that `mdmem add` writes",
        text_edit=types.TextEdit(
            at.document.range(0, cursor), compose("", {"created": at.state.today})[:-1]
        ),
    )


def _holding(typed: str, choices: Iterable[Choice]) -> list[Choice]:
    """Those that start with it come first."""
    wanted = typed.casefold()
    found = [each for each in choices if wanted in each[0].casefold()]
    return sorted(found, key=lambda each: not each[0].casefold().startswith(wanted))


def _values(at: Opened, memory: Memory, name: str, typed: str) -> Iterable[Choice]:
    if name in links.ID_KEYS:
        return _memories(at, memory, typed)
    if name == "paths":
        return _paths(at, typed)
    if not (key := KEYS.get(name)):
        return ()
    # A private memory's words are not put in a team file.
    others = (each for each in at.project.memories if each.scope in ("team", memory.scope))
    counts: Counter[str] = Counter()
    if name == "tags":
        counts.update(tag for each in others for tag in each.tags)
    elif name == "type":
        counts.update(each.type for each in others)
    usual = {"flag": ("true", "false"), "date": (at.state.today,)}.get(key.kind, key.choices)
    values = dict.fromkeys([*usual, *(value for value, _ in counts.most_common())])
    taken = set(memory.tags if name == "tags" else ()) - {typed}
    choices = ((v, f"{counts[v]} in use" if counts[v] else "") for v in values if v not in taken)
    return _holding(typed, choices)


def _memories(at: Opened, holder: Memory, typed: str) -> Iterator[Choice]:
    """By name first, then by search. Only those that a link from this file would lead to."""
    wanted, seen = typed.casefold().replace(" ", "-").replace("_", "-"), {holder.address}

    def searched() -> Iterator[Memory]:
        if typed.strip():
            hits = at.project.store.search(typed, 15, unfinished=True, semantic=False)
            yield from (hit.memory for hit in hits)

    named = [m for m in at.project.memories if wanted in m.id.casefold().replace("_", "-")]
    named.sort(key=lambda each: not each.name.casefold().startswith(typed.casefold()))
    for memory in chain(filter(at.state.is_live, named), searched()):
        for spelling in (memory.id, memory.address):
            found = links.linked(spelling, holder, at.state.indexes)
            if found and found.address == memory.address and memory.address not in seen:
                seen.add(memory.address)
                yield spelling, memory.title


def _paths(at: Opened, typed: str) -> list[Choice]:
    project, folder = at.state.locations.project, typed[: typed.rfind("/") + 1]
    if globs.within_project(os.path.realpath(project / folder), project) is None:
        return []
    with suppress(OSError, ValueError), os.scandir(project / folder) as entries:
        names = sorted(entry.name + "/" * entry.is_dir() for entry in entries)
        rest = typed.removeprefix(folder)
        shown = ((name, "") for name in names if rest.startswith(".") or name[0] != ".")
        return [(folder + name, "") for name, _ in _holding(rest, shown)]
    return []
