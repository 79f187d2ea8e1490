"""Retiring one memory in favour of another, which keeps what it had or says what is dropped."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from mdmem.changes import validation
from mdmem.changes.plan import Plan
from mdmem.changes.privacy import may_name
from mdmem.files.editing import compose
from mdmem.files.errors import InvalidInputError, MdmemError, UnknownIdError
from mdmem.files.keys import LIST_KEYS, checked
from mdmem.files.memory import OVERRULED, RENAMED, Memory
from mdmem.files.names import new_name
from mdmem.files.parsing import UNREAD, parse_memory
from mdmem.similarity.likeness import compare
from mdmem.state import chains, links, provenance
from mdmem.state.remedies import Remedy, Step
from mdmem.state.store_state import StoreState

_CARRIED_LISTS = sorted(LIST_KEYS - set(links.MARKS))
# Keys that tell of one file, not of the fact.
_OWN_KEYS = (
    UNREAD,
    RENAMED,
    OVERRULED,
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


def supersede(plan: Plan, old: Memory, new: Memory) -> Memory:
    """Returns the new memory. If it only repeats the old one, it takes over the old one's keys."""
    likeness = compare(old, new)
    if likeness and likeness.relation == "duplicate":
        return merge(plan, old, new)
    plan.notes += left_behind(old, new)
    return mark(plan, old, new)


def merge(plan: Plan, loser: Memory, keeper: Memory) -> Memory:
    """The loser stays as history, superseded by the keeper."""
    # To no new reader, so a credential in the keys is no new leak.
    return mark(plan, loser, take_over(plan, loser, keeper, allow=True))


def take_over(plan: Plan, loser: Memory, keeper: Memory, *, allow: bool = False) -> Memory:
    """Gives the keeper the keys that only the loser has, and notes those that it cannot take."""
    inherited = inheritance(loser, keeper)
    plan.notes += inherited.notes(loser, keeper)
    if not inherited.carried:
        return keeper
    keeper = plan.current(keeper)
    values = validation.changed_keys(keeper, inherited.carried, plan.state.locations.project)
    return plan.edit(keeper, values, allow=allow)


def mark(plan: Plan, old: Memory, new: Memory) -> Memory:
    """Marks each file that may name the other, and returns the new memory."""
    chains.refuse_cycle(old, new, plan.state.indexes)
    if may_name(new.scope, old.scope):
        new = _add_mark(plan, new, "supersedes", old)
        # One mark is enough, so an old file that cannot be edited does not stop the change.
        with suppress(MdmemError):
            if may_name(old.scope, new.scope):
                _add_mark(plan, old, "superseded_by", new)
    elif may_name(old.scope, new.scope):
        _add_mark(plan, old, "superseded_by", new)
    else:
        override(plan, old, new)
    return new


def _add_mark(plan: Plan, memory: Memory, key: str, other: Memory) -> Memory:
    memory = plan.current(memory)
    ids = getattr(memory, key)
    if links.names(ids, memory, other, plan.state.indexes):
        return memory
    marks = {key: [*ids, _reference_to(plan.state, other, memory)]}
    return plan.edit(memory, marks | _checksums(memory, [other] if key == "supersedes" else []))


def _checksums(memory: Memory, replaced: list[Memory]) -> dict[str, Any]:
    """A teammate who renames one of these cannot mend the mark in a private file."""
    own = {
        old.id: old.checksum for old in replaced if (memory.scope, old.scope) == ("local", "team")
    }
    return {OVERRULED: memory.overruled | own} if own else {}


def checked_marks(
    state: StoreState, memory: Memory, values: Mapping[str, Any]
) -> tuple[dict[str, Any], list[tuple[Memory, Memory]]]:
    """The values, with each new mark checked and spelled as a whole id, and each (old, new).

    A mark that a user file may not hold is left out of the values: it needs an `override`.
    """
    marked, pairs = dict(values), []
    for key in links.MARKS:
        ids = []
        for reference in values.get(key) or ():
            if reference in getattr(memory, key):
                ids.append(reference)
                continue
            other = _meant(state, reference, memory, key)
            old, new = (other, memory) if key == "supersedes" else (memory, other)
            chains.refuse_cycle(old, new, state.indexes)
            pairs.append((old, new))
            if may_name(memory.scope, other.scope):
                ids.append(_reference_to(state, other, memory))
            elif memory.scope == "team":
                raise InvalidInputError(
                    f"{other.id} is private, so the team's {memory.id} cannot name it. "
                    f"For yourself alone, run: {chains.superseding_step(old, new).command}"
                )
        if values.get(key):
            marked[key] = list(dict.fromkeys(ids)) or None
    return marked | _checksums(memory, [old for old, new in pairs if new is memory]), pairs


def _meant(state: StoreState, reference: str, holder: Memory, key: str) -> Memory:
    try:
        found = links.referenced(reference, holder, state.indexes)
        return found or state.find(reference)
    except UnknownIdError as error:
        raise UnknownIdError(f"{key} was not set. {error}") from None


def _reference_to(state: StoreState, memory: Memory, holder: Memory) -> str:
    found = links.referenced(memory.id, holder, state.indexes)
    return memory.id if found and found.address == memory.address else memory.address


def override(plan: Plan, old: Memory, new: Memory) -> None:
    """Between a user and a team memory, a local file holds the marks: they are for here alone."""
    state = plan.state
    earlier = chains.successors(old, state.indexes)
    if any(new.address in each.superseded_by for each in earlier):
        return
    values = {
        "type": chains.OVERRIDE,
        "created": state.today,
        "supersedes": [old.address],
        "superseded_by": [new.address],
    }
    text = f"In this project, [[{new.address}]] takes the place of [[{old.address}]]."
    data = validation.encoded(compose(text, values))
    id, folder = new_name(f"override {old.name}"), str(state.locations.folder("local"))
    plan.save(parse_memory(data, id=id, scope="local", folder=folder), None, data)


def merging_steps(loser: Memory, keeper: Memory) -> Remedy:
    carried = inheritance(loser, keeper).carried
    retire = chains.superseding_step(loser, keeper)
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
        if added := validation.with_items(key, held, getattr(loser, key))[len(held) :]:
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
