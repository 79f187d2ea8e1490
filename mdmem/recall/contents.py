"""The list of what there is, from which an agent chooses what to open.

It depends on the files alone, not on use or the hour, so that a host can cache it.
"""

import re
from collections import Counter
from collections.abc import Container, Sequence
from itertools import chain
from typing import NamedTuple
from weakref import WeakKeyDictionary

from mdmem.files.memory import Memory
from mdmem.recall import block
from mdmem.recall.packing import CONTENTS_MARK, Contents, withheld_reason
from mdmem.search.document import GUESS, INDEX, LEADING, SUMMARY, link_facet
from mdmem.state.store_state import StoreState

_HEADING = (
    f"{block.CONTENTS_START} of this project's memory (open with `mdmem show ID` or MCP read)"
)
_GIVEN = "Pinned, and given above:"
_RULES = "Standing rules, which hold for every task:"
_OTHERS = "Other memories:"
_LONGEST_RULE_TITLE = 160
_MOST_READ = 10_000  # reading more would outlast a hook
_USUALLY_LISTED = 200
_COUNTS_TOKENS = 90
_LONGEST_GROUP_NAME = 30


class _Ordered(NamedTuple):
    version: object  # of the indexes
    rules: list[Memory]
    others: list[Memory]
    unread: list[str]  # ids
    expiring: list[Memory]
    written: dict[object, Contents]


_latest: WeakKeyDictionary[StoreState, _Ordered] = WeakKeyDictionary()


def contents(
    state: StoreState, room: int, *, given: Sequence[Memory] = (), only_rules: bool = False
) -> Contents:
    """In `room` tokens. Those that the block has `given` in full are named by id alone."""
    ordered = _ordered(state)
    key = room, only_rules, *(memory.address for memory in given)
    if key not in ordered.written:
        listed = ordered._replace(others=[], unread=[]) if only_rules else ordered
        ordered.written[key] = _written(state, listed, room, key[2:])
    return ordered.written[key]


def lists_everything(state: StoreState, marks: Container[str]) -> bool:
    """Whether the agent has had contents, of a store that is small enough to be named whole."""
    indexes = state.indexes
    return CONTENTS_MARK in marks and len(indexes) - indexes.frequency(SUMMARY) <= _USUALLY_LISTED


def _ordered(state: StoreState) -> _Ordered:
    """The watcher keeps this until a file changes or a memory expires."""
    indexes = state.indexes
    version = [(each.origin, each.changes) for each in indexes.searched]
    known = _latest.get(state)
    if known and known.version == version and all(map(state.is_live, known.expiring)):
        return known
    places = [(index, id) for index in indexes.all for id in sorted(index.slots)]
    read = chain(indexes.having(LEADING), (index.memory(id) for index, id in places[:_MOST_READ]))
    by_address = {memory.address: memory for memory in read}
    unlisted = {memory.address for facet in (GUESS, INDEX) for memory in indexes.having(facet)}
    memories = [
        memory
        for address, memory in by_address.items()
        if address not in unlisted and memory.is_claim and state.is_live(memory)
    ]

    def order(memory: Memory) -> tuple[object, ...]:
        # Most notes state no importance, but the ones that matter are linked to.
        links = indexes.frequency(link_facet("links", memory.id))
        weight = not memory.pinned, -memory.importance, bool(memory.origin)
        return *weight, -links, -memory.timestamp, memory.address

    memories.sort(key=order)
    read_ids = {memory.id for memory in by_address.values()}
    _latest[state] = _Ordered(
        version,
        rules=[memory for memory in memories if memory.is_standing_rule],
        others=[memory for memory in memories if not memory.is_standing_rule],
        unread=[id for _, id in places[_MOST_READ:] if id not in read_ids],
        expiring=[memory for memory in memories if memory.expires],
        written={},
    )
    return _latest[state]


def _written(state: StoreState, ordered: _Ordered, room: int, given: Container[object]) -> Contents:
    above = [memory for memory in ordered.rules if memory.address in given]
    rules = [memory for memory in ordered.rules if memory.address not in given]
    rules, others = (_without_withheld(state, each, room) for each in (rules, ordered.others))
    lines = [_HEADING, *([f"{_GIVEN} {' '.join(map(block.bracketed_id, above))}"] if above else [])]
    room -= block.tokens_of([*lines, _RULES, _OTHERS])

    spare = room - block.tokens_of_ids([*rules, *others])
    if spare < 0 and (room := room - _COUNTS_TOKENS) < 0:
        return Contents()
    # A rule's title is the rule. Yet a store that nearly fits is better listed whole.
    title_room = spare if spare >= 0 else min(-spare, room // 2)
    rules_room = min(block.tokens_of_ids(rules) + title_room, room)
    rule_lines, rule_count = block.listing(rules, _rule_line, rules_room)
    room -= block.tokens_of(rule_lines)
    if not all(line.startswith("- ") for line in rule_lines):
        room = min(room, block.tokens_of_ids(others))  # no other title while a rule lacks its own
    if spare < 0 and _are_numbered(others):
        other_lines = _titles(others, room)
        other_count = len(other_lines)
    else:
        other_lines, other_count = block.listing(others, block.pointer_line, room)

    lines += [_RULES, *rule_lines] if rule_lines else []
    lines += [_OTHERS] if other_lines and len(lines) > 1 else []
    lines += other_lines
    rest = [*rules[rule_count:], *others[other_count:]]
    if rest or ordered.unread:
        groups = [_group(m.id, m.tags) for m in rest] + [_group(id, ()) for id in ordered.unread]
        lines.append(_counted(groups))
    elif not (rules or others):
        return Contents()
    return Contents(lines, [*above, *rules[:rule_count], *others[:other_count]])


def _without_withheld(state: StoreState, memories: list[Memory], room: int) -> list[Memory]:
    """Looking for credentials is slow, and only a title is shown.

    So it reads only the start of a long note, and stops where not even ids would fit.
    """
    kept: list[Memory] = []
    for place, memory in enumerate(memories):
        if room < 0:
            return kept + memories[place:]
        start = memory.text[: block.LONGEST_TEXT]
        start += "" if start == memory.text else f"\n{memory.title}"
        if not withheld_reason(state, memory._replace(text=start)):
            kept.append(memory)
            room -= len(memory.id) // 4
    return kept


def _are_numbered(memories: list[Memory]) -> bool:
    """Ids such as note-17 say nothing, so a few titles are of more use than many of them."""
    first = memories[:_USUALLY_LISTED]
    return 4 * len({re.sub(r"\d", "", memory.name) for memory in first}) < len(first)


def _titles(memories: list[Memory], room: int) -> list[str]:
    lines = []
    for line in map(block.pointer_line, memories):
        if (room := room - block.tokens_of([line])) < 0:
            break
        lines.append(line)
    return lines


def _rule_line(memory: Memory) -> str:
    return block.pointer_line(memory, room=_LONGEST_RULE_TITLE)


def _group(id: str, tags: Sequence[str]) -> str:
    if "/" in id:
        return f"in {id.partition('/')[0][:_LONGEST_GROUP_NAME]}/"
    if tags:
        return f"tagged {tags[0][:_LONGEST_GROUP_NAME]}"
    # Most real stores are flat and have no tags, but their names start with an area.
    start = re.match(r"([^\W\d_]{2,30})[-_]", id)
    return f"named {start[1]}…" if start else ""


def _counted(groups: list[str]) -> str:
    """The line for the memories that are not listed, with as many of their groups as fit."""
    start, end = f"{len(groups)} more are not listed", ". `mdmem search` or MCP search finds them."
    for place, (group, count) in enumerate(Counter(filter(None, groups)).most_common()):
        longer = block.inert(f"{start}{',' if place else ':'} {count} {group}")
        if block.tokens_of([longer + end]) > _COUNTS_TOKENS:
            break
        start = longer
    return start + end
