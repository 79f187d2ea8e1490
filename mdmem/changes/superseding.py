"""Retiring one memory in favour of another, which keeps what it had or says what is dropped."""

from contextlib import suppress
from typing import Any, NamedTuple

from mdmem.changes import changing, key_edits, privacy, validation
from mdmem.changes.privacy import may_name
from mdmem.files.errors import InvalidInputError, MdmemError
from mdmem.files.keys import LIST_KEYS, checked
from mdmem.files.memory import Memory
from mdmem.files.parsing import UNREAD
from mdmem.similarity.likeness import compare
from mdmem.state import links, provenance, succession
from mdmem.state.remedies import Remedy, Step
from mdmem.state.store_state import StoreState

_CARRIED_LISTS = sorted(LIST_KEYS - set(links.MARKS))
# Keys that tell of one file, not of the fact.
_OWN_KEYS = (
    UNREAD,
    "name",
    "metadata",
    provenance.KEY,
    links.DISTINCT_FROM,
    validation.ALLOW_CREDENTIALS,
)
_DELIVERY_KEYS = ("pinned", "paths+", "triggers+")


class Merged(NamedTuple):
    memory: Memory
    notes: list[str]  # what it took over, and what was dropped


class Inheritance(NamedTuple):
    carried: dict[str, Any]  # changes to the keeper, as `update` takes them
    dropped: list[str]  # in words

    def notes(self, loser: Memory, keeper: Memory) -> list[str]:
        carried = ", ".join(_in_words(key, value) for key, value in self.carried.items())
        notes = [f"{keeper.id} takes over {carried}."] if carried else []
        if self.dropped:
            notes.append(f"Dropped with {loser.id}: {', '.join(self.dropped)}.")
        return notes


def supersede(state: StoreState, old: Memory, new: Memory) -> Memory:
    """Returns the new memory. If it only repeats the old one, it takes over the old one's keys."""
    return merge(state, old, new).memory if repeats(old, new) else mark(state, old, new)


def repeats(old: Memory, new: Memory) -> bool:
    likeness = compare(old, new)
    return likeness is not None and likeness.relation == "duplicate"


def merge(state: StoreState, loser: Memory, keeper: Memory) -> Merged:
    """The loser stays as history, superseded by the keeper."""
    succession.refuse_cycle(loser, keeper, state.indexes)
    inherited = inheritance(loser, keeper)
    if inherited.carried:  # to no new reader, so a credential in them is no new leak
        keeper = changing.update(state, keeper, keys=inherited.carried, allow_credentials=True)
    return Merged(mark(state, loser, keeper), inherited.notes(loser, keeper))


def mark(state: StoreState, old: Memory, new: Memory) -> Memory:
    """Marks each file that may name the other, and returns the new memory."""
    succession.refuse_cycle(old, new, state.indexes)
    if may_name(new.scope, old.scope):
        new = _add_mark(state, new, "supersedes", old)
        # One mark is enough, so an old file that cannot be edited does not undo the change.
        with suppress(MdmemError):
            if may_name(old.scope, new.scope):
                _add_mark(state, old, "superseded_by", new)
    elif may_name(old.scope, new.scope):
        _add_mark(state, old, "superseded_by", new)
    else:
        privacy.override(state, old, new)
    return new


def _add_mark(state: StoreState, memory: Memory, key: str, other: Memory) -> Memory:
    def marked(fresh: Memory) -> dict[str, Any]:
        ids = getattr(fresh, key)
        if links.names(ids, fresh, other, state.indexes):
            return {}
        return {key: [*ids, privacy.reference_to(state, other, fresh)]}

    with changing.locked(state, memory) as writer:
        return changing.rewrite(state, writer, memory, marked)


def merging_steps(loser: Memory, keeper: Memory) -> Remedy:
    carried = inheritance(loser, keeper).carried
    retire = succession.superseding_step(loser, keeper)
    return [Step("set", keeper, carried), retire] if carried else [retire]


def inheritance(loser: Memory, keeper: Memory) -> Inheritance:
    """Keys follow the rule for ids: nothing moves to a file that more people or projects read."""
    keys, dropped = _lacking(loser, keeper), []
    if not may_name(keeper.scope, loser.scope):
        keys, dropped = {}, [_in_words(key, value) for key, value in keys.items()]
    if loser.expires and loser.expires != keeper.expires:
        dropped.append(_in_words("expires", loser.expires[:10]))
    elif keeper.expires and not loser.expires:
        dropped.append(f"that it never expires ({keeper.id} does, on {keeper.expires[:10]})")
    if loser.type not in ("fact", keeper.type, keys.get("type")) and keeper.type != "fact":
        dropped.append(_in_words("type", loser.type))
    for key, value in loser.extra.items():
        if key not in _OWN_KEYS and keeper.extra.get(key, keys.get(key)) != value:
            dropped.append(_in_words(key, value))
    return Inheritance(keys, list(dict.fromkeys(dropped)))


def left_behind(old: Memory, new: Memory) -> list[str]:
    """For a successor that agents would not be given where they were given the old memory."""
    lacking = {key: value for key, value in _lacking(old, new).items() if key in _DELIVERY_KEYS}
    if not lacking:
        return []
    had = ", ".join(_in_words(key, value) for key, value in lacking.items())
    return [f"{old.id} had {had}. To keep that: {Step('set', new, lacking).command}"]


def _lacking(loser: Memory, keeper: Memory) -> dict[str, Any]:
    keys: dict[str, Any] = {}
    if loser.pinned and not keeper.pinned:
        keys["pinned"] = True
    for key in _CARRIED_LISTS:
        held = getattr(keeper, key)
        if added := key_edits.with_items(key, held, getattr(loser, key))[len(held) :]:
            keys[f"{key}+"] = added
    if loser.importance > max(keeper.importance, 0.5):
        keys["importance"] = loser.importance
    if keeper.type == "fact" and loser.type not in ("fact", "summary", "todo"):
        keys["type"] = loser.type
    if (loser.layer, keeper.layer) == ("long", "short") and not loser.is_guess:
        keys["layer"] = "long"
    if keeper.is_guess and not loser.is_guess and loser.confidence > keeper.confidence:
        keys["confidence"] = loser.confidence
    own = keeper.extra.keys() | _OWN_KEYS
    extra = {key: value for key, value in loser.extra.items() if key not in own}
    return keys | {key: value for key, value in extra.items() if _can_be_set(key, value)}


def _can_be_set(key: str, value: Any) -> bool:
    try:
        return checked({key: value}) == {key: value}
    except InvalidInputError:
        return False


def _in_words(key: str, value: Any) -> str:
    if key == "pinned":
        return "the pin"
    if key.endswith("+"):
        return f"{key[:-1]} [{', '.join(value)}]"
    return f"{key} {value}" if key in Memory._fields else f"its {key}"
