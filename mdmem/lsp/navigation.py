"""Hover, definition and references: what the name under the cursor stands for."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from lsprotocol import types

from mdmem.code import mentions
from mdmem.code.lookup import cached_references, memories_naming_identifier
from mdmem.code.references import Reference
from mdmem.files import globs
from mdmem.files.keys import KEYS, known_key
from mdmem.files.memory import Memory
from mdmem.lsp.completion import KEY_AND_COLON, entry_on
from mdmem.lsp.workspace import Document, Opened, memory_in
from mdmem.state import chains, links
from mdmem.text.hidden import revealed
from mdmem.text.lines import one_line
from mdmem.text.markdown import markdown_targets, wiki_links

_LONGEST_TEXT = 1200
_LONGEST_EXCERPT = 300
_MOST_SHOWN = 5
# Neovim shows each backslash, so an underscore within a name gets none. It is no emphasis there.
_MARKUP = re.compile(r"[][\\`*~<>&$]|(?<![^\W_])_|_(?![^\W_])")


class Named(NamedTuple):
    """A memory that a text names, and where."""

    start: int
    end: int
    memory: Memory


def named_in(at: Opened, document: Document, holder: Memory) -> Iterator[Named]:
    """By `[[link]]`, by Markdown link, or under a key that holds ids."""
    text, indexes = document.text, at.state.indexes
    for link in wiki_links(text):
        if found := links.linked(link[1].removesuffix(".md"), holder, indexes):
            yield Named(*link.span(1), found)
    by_target = dict(links.markdown_links(holder, indexes))
    for link in markdown_targets(text):
        if found := by_target.get(link[1] or link[2]):
            yield Named(*link.span(link.lastindex or 0), found)
    for key in links.ID_KEYS:
        for id in links.items_under(key, holder):
            found = links.referenced(id, holder, indexes)
            for start, end in _places(text, id) if found else ():
                entry = entry_on(text, document.position(start).line)
                if found and entry and text[start - 2 : start] != "[[":
                    yield Named(start, end, found)


def _places(text: str, name: str) -> Iterator[tuple[int, int]]:
    whole = rf"(?<![\w-]){re.escape(name)}(?![\w-])"
    return (match.span() for match in re.finditer(whole, text, re.ASCII))


def link_at(at: Opened, cursor: int) -> Named | None:
    found = named_in(at, at.document, at.memory) if at.memory else ()
    return next((each for each in found if each.start - 2 <= cursor <= each.end + 1), None)


def word_at(document: Document, cursor: int) -> str:
    before = re.search(r"\w*\Z", document.text[max(cursor - 200, 0) : cursor], re.ASCII)
    after = re.match(r"\w*", document.text[cursor : cursor + 200], re.ASCII)
    return before[0] + after[0] if before and after else ""


def code_at(at: Opened, memory: Memory, cursor: int) -> Reference | None:
    """What `verify` found there; or else, for unsaved text, what the name looks like."""
    locations, text = at.state.locations, at.document.text
    known = cached_references(locations, at.saved)[0].get(memory.address, [])
    line = at.document.lines[at.document.position(cursor).line]
    for name in (*mentions.files(line), *memory.paths):
        path = Path(os.path.realpath(locations.project / name.replace("\0", "")))
        if (inside := globs.within_project(str(path), locations.root)) and os.path.isfile(path):
            known.append(Reference(name, "file", inside))
    for reference in sorted(known, key=lambda each: -len(each.name)):
        if any(start <= cursor <= end for start, end in _places(text, reference.name)):
            return reference
    word = word_at(at.document, cursor)
    return Reference(word, "identifier", "") if mentions.is_identifier_in(line, word) else None


def naming(at: Opened, identifier: str) -> list[Memory]:
    found = memories_naming_identifier(at.state.locations, at.state.indexes, identifier)
    return [each for each in found if each.is_claim and at.state.is_live(each)]


def hover(at: Opened, cursor: int) -> str:
    """Markdown, in which all that a memory says stands in a code block."""
    if not at.memory:
        word = word_at(at.document, cursor)
        found = naming(at, word)
        shown = [_shown(at, each, _excerpt(each, word)) for each in found[:_MOST_SHOWN]]
        return "\n\n".join([*shown, *_more(found)])
    if link := link_at(at, cursor):
        return _described(at, link.memory)
    line = at.document.position(cursor).line
    if key := KEY_AND_COLON.match(at.document.lines[line]):
        name, is_on_key = known_key(key[1]), cursor < at.document.starts[line] + key.end()
        if name and is_on_key and entry_on(at.document.text, line):
            meaning = (KEYS[name].meaning, KEYS[name].detail)
            return f"**{name}**: " + " ".join(f"{each}." for each in meaning if each)
    if (code := code_at(at, at.memory, cursor)) and code.path:
        place = f"{code.name}: in {code.path}" if code.kind == "identifier" else code.path
        return _fenced(code.sentence if code.is_gone else place, "text")
    return _backlinks(at, at.memory) if line == 0 else ""


def _described(at: Opened, memory: Memory) -> str:
    text = memory.readable_text
    text = text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]}…"
    if memory.has_title and memory.title not in text:
        text = f"{memory.title}\n\n{text}"
    parts = [_shown(at, memory, text), _backlinks(at, memory)]
    if successors := chains.successors(memory, at.state.indexes):
        parts.insert(0, f"**Superseded** by {_listed(at, successors)}")
    elif not at.state.is_live(memory):
        parts.insert(0, "**Retired**")
    return "\n\n".join(filter(None, parts))


def _excerpt(memory: Memory, word: str) -> str:
    """A short memory whole. Of a long one, its title and the words around the name."""
    text = " ".join(memory.readable_text.split())
    if len(text) <= _LONGEST_EXCERPT and word in text:
        return text
    place = next(_places(text, word), None)
    if word in memory.title or not place:
        return one_line(memory.title, _LONGEST_EXCERPT)
    start = text.rfind(" ", 0, max(place[0] - 80, 0)) + 1
    start = max(start, place[0] - 120)  # Chinese has no spaces
    around = "…" * bool(start) + one_line(text[start:], _LONGEST_EXCERPT)
    return f"{one_line(memory.title, 160)}\n\n{around}"


def _shown(at: Opened, memory: Memory, text: str) -> str:
    return f"{_listed(at, [memory])}\n{_fenced(text, 'markdown')}"


def _backlinks(at: Opened, memory: Memory) -> str:
    found = links.backlinks(memory, at.state.indexes)
    return f"Linked from {_listed(at, found)}" if found else ""


def _listed(at: Opened, memories: Sequence[Memory]) -> str:
    def link(memory: Memory) -> str:
        name = one_line(revealed(memory.id if memory.scope == "team" else memory.address), 200)
        label = _MARKUP.sub(r"\\\g<0>", name)
        return f"[{label}]({at.workspace.uri_of(memory.path)})"

    return ", ".join([*map(link, memories[:_MOST_SHOWN]), *_more(memories)])


def _more(memories: Sequence[Memory]) -> list[str]:
    return [f"and {len(memories) - _MOST_SHOWN} more"] if len(memories) > _MOST_SHOWN else []


def _fenced(text: str, language: str) -> str:
    """The fence is longer than any in the text, so nothing can end it early."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{revealed(text)}\n{fence}"


def references(at: Opened, memory: Memory, cursor: int) -> list[types.Location]:
    """On an identifier, the memories that name it. Elsewhere, all that points to a memory."""
    link, found = link_at(at, cursor), []
    if not link and (code := code_at(at, memory, cursor)) and code.kind == "identifier":
        for holder in naming(at, code.name):
            document = at.workspace.document(holder.path)
            found += [(document, *place) for place in _places(document.text, code.name)]
    else:
        target, indexes = link.memory if link else memory, at.state.indexes
        holders = links.backlinks(target, indexes)
        holders += (each for key in links.MARKS for each in links.naming(target, key, indexes))
        holders += filter(None, (memory_in(at.state, each) for each in at.workspace.documents()))
        for holder in {each.address: each for each in holders}.values():
            document = at.workspace.document(holder.path)
            named = named_in(at, document, holder)
            found += [(document, a, b) for a, b, each in named if each.address == target.address]
    return [types.Location(each.uri, each.range(start, end)) for each, start, end in found]
