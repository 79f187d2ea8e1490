"""What needs a person, each with the reason and the remedy."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from mdmem.changes import superseding
from mdmem.changes.cleanup import lapse_reason
from mdmem.changes.validation import ALLOW_CREDENTIALS
from mdmem.checks import clashes
from mdmem.checks.check import errors_by_memory
from mdmem.checks.verify import Stale, verify
from mdmem.code.project_files import ProjectFiles
from mdmem.files.errors import InvalidInputError
from mdmem.files.globs import is_absolute
from mdmem.files.memory import SCOPES, Memory
from mdmem.search.filters import Filters, accepting
from mdmem.search.indexes import Indexes
from mdmem.similarity.likeness import compare, says_more
from mdmem.similarity.pairs import Pair
from mdmem.state import links, succession
from mdmem.state.remedies import Remedy, Step, as_command
from mdmem.state.store_state import StoreState
from mdmem.text.credentials import find_credentials

KINDS = (
    *("broken", "conflict", "broken-link", "outdated", "duplicate", "stale-path", "dead-link"),
    *("guess", "idle", "todo", "promote"),
)

_TEAM_TYPES = ("convention", "decision", "gotcha")
_OFTEN_USED = 3
_MOST_NAMED = 3
_ALIKE_NAMES = 85  # of 100
_PRIVATE_TAGS = frozenset({"private", "personal"})
_PERSONAL = re.compile(
    r"\b(?:I|[Mm]y|me|mine|[Tt]his (?:machine|laptop))\b|我(?!们)|本机|~/|/home/|/Users/|:\\Users\\"
)


class ReviewItem(NamedTuple):
    memory: Memory
    kind: str  # one of KINDS
    reason: str
    remedy: Remedy
    other: Memory | None = None  # the second of a pair
    dismissal: Remedy = ()  # for when the alarm is false
    notes: Sequence[str] = ()  # what the remedy carries over, and what it drops

    @property
    def command(self) -> str:
        return as_command(self.remedy)

    @property
    def dismiss(self) -> str | None:
        return as_command(self.dismissal) or None

    def to_json(self) -> dict[str, Any]:
        own = {key: getattr(self, key) for key in ("kind", "reason", "command", "dismiss")}
        other = self.other and self.other.to_json()
        return self.memory.to_json() | own | {"other": other, "notes": list(self.notes)}


def review_queue(
    state: StoreState, kinds: Sequence[str] | None = None, filters: Filters | None = None
) -> list[ReviewItem]:
    """The most harmful kinds first. A pair passes the filters if either memory does."""
    wanted = set(kinds or KINDS)
    if unknown := wanted.difference(KINDS):
        raise InvalidInputError(f"There is no kind {min(unknown)!r}. Use {', '.join(KINDS)}.")
    accepts = accepting(filters or {}, state.now, state.locations.project)
    indexes = state.indexes
    chosen = list(filter(accepts, indexes.memories()))
    live = list(filter(state.is_live, chosen))
    items = [item for each in live for item in _unattended(state, each)]
    if wanted & {"conflict", "duplicate", "promote"}:
        items += _pairs_and_promotions(state, live)
    if "broken" in wanted:
        items += _failing_check(state, chosen)
    if "broken-link" in wanted:
        items += (item for each in chosen for item in _broken_links(indexes, each))
    if wanted & {"outdated", "stale-path"}:
        stale = _with_missing_references(state, live)
        # A path that was renamed is rewritten, not dropped.
        renamed = {each.memory.address for each in stale if each.can_rewrite}
        files = ProjectFiles(state.locations)
        items += map(_outdated, stale)
        items += (
            item
            for each in live
            if each.address not in renamed
            for item in _stale_paths(each, files)
        )
    if "dead-link" in wanted:
        items += (item for each in live for item in _dead_links(indexes, each))
    return [item for kind in KINDS if kind in wanted for item in items if item.kind == kind]


def broken_links(indexes: Indexes) -> list[ReviewItem]:
    """Also of retired memories: `check` fails on those too, and a broken link may hide one."""
    return [item for memory in indexes.memories() for item in _broken_links(indexes, memory)]


def _pairs_and_promotions(state: StoreState, chosen: list[Memory]) -> list[ReviewItem]:
    """A private memory that clashes with another is not yet one to share."""
    pairs = clashes.open_clashes(state.live(), {each.address for each in chosen})
    paired = {each.address for pair in pairs for each in (pair.first, pair.second)}
    unpaired = (each for each in chosen if each.address not in paired)
    return [
        *(_clash(state, pair) for pair in pairs),
        *(item for each in unpaired for item in _promotion(state, each)),
    ]


def _failing_check(state: StoreState, memories: list[Memory]) -> Iterator[ReviewItem]:
    for memory, errors in errors_by_memory(state, memories):
        # Marks that lead nowhere are items of their own, with a remedy that needs no editor.
        errors = [each for each in errors if each.code not in ("dangling-id", "cycle")]
        if not errors:
            continue
        reason = "; ".join(f"line {line}: {message}" for line, _, message in errors[:_MOST_NAMED])
        is_secret = any(each.code == "credential" for each in errors)
        allow = [Step("set", memory, {ALLOW_CREDENTIALS: "true"})] if is_secret else []
        yield ReviewItem(memory, "broken", reason, [Step("edit", memory)], dismissal=allow)


def _with_missing_references(state: StoreState, chosen: list[Memory]) -> list[Stale]:
    if len(chosen) == len(state.live()):
        return verify(state).stale  # which also renews what hooks know
    claims = [each.address for each in chosen if each.is_claim]
    return verify(state, claims).stale if claims else []


def _outdated(stale: Stale) -> ReviewItem:
    memory = stale.memory
    settle = Step("verify" if stale.can_rewrite else "edit", memory)
    return ReviewItem(
        memory, "outdated", stale.reason, [settle], dismissal=[Step("confirm", memory)]
    )


def _dead_links(indexes: Indexes, memory: Memory) -> Iterator[ReviewItem]:
    dead = [name for name, found in links.links_of(memory, indexes) if found is None]
    if not dead:
        return
    reasons = [f"[[{name}]] {_why_dead(indexes, name)}" for name in dead[:_MOST_NAMED]]
    more = [f"and {len(dead) - _MOST_NAMED} more"] if len(dead) > _MOST_NAMED else []
    edit, unlink = ([Step(verb, memory)] for verb in ("edit", "unlink"))
    yield ReviewItem(memory, "dead-link", "; ".join(reasons + more), edit, dismissal=unlink)


def _why_dead(indexes: Indexes, name: str) -> str:
    from rapidfuzz import fuzz, process

    if links.in_scopes(name, SCOPES[1:], indexes):
        return "names a private memory, which the team does not have"
    ids = list(indexes.scopes["team"].index.slots)
    close = process.extract(name, ids, scorer=fuzz.ratio, score_cutoff=_ALIKE_NAMES, limit=2)
    return f"leads nowhere (is it {close[0][0]}?)" if len(close) == 1 else "leads nowhere"


def _clash(state: StoreState, pair: Pair) -> ReviewItem:
    relation = pair.likeness.relation

    def rank(memory: Memory) -> tuple[Any, ...]:
        # Dates are days, so the ledger orders those of one day.
        standing = *clashes.standing(memory), state.usage(memory).first_seen or 0
        if relation != "duplicate":
            return standing
        is_fuller = any(says_more(memory.text, each.text) for each in (pair.first, pair.second))
        return memory.scope == "team", memory.pinned, not memory.is_guess, is_fuller, *standing

    old, new = sorted((pair.first, pair.second), key=rank)
    # Again, so that the figures in the reason come in the order in which the two are shown.
    again = compare(old, new)
    likeness = again if again and again.relation == relation else pair.likeness
    reason = f"may {likeness.verb} {new.id}: {likeness.reason}"
    dismissal = [clashes.telling_apart(old, new)]
    if relation == "conflict":
        remedy: Remedy = [succession.superseding_step(old, new)]
        notes = superseding.left_behind(old, new)
    else:
        remedy = superseding.merging_steps(old, new)
        notes = superseding.inheritance(old, new).notes(old, new)
    return ReviewItem(old, relation, reason, remedy, new, dismissal, notes)


def _broken_links(indexes: Indexes, memory: Memory) -> Iterator[ReviewItem]:
    for key, code, message in succession.broken_links(memory, indexes):
        if code == "dangling-id" or links.names(getattr(memory, key), memory, memory, indexes):
            yield _dangling(indexes, memory, key, message)
            continue
        cycle = succession.chain(memory, indexes)
        if memory == max(cycle, key=lambda each: (clashes.standing(each), each.address)):
            yield ReviewItem(memory, "broken-link", message, _unlinking(indexes, *cycle[:2]))


def _dangling(indexes: Indexes, memory: Memory, key: str, message: str) -> ReviewItem:
    if succession.is_override(memory):
        reason = f"{message.partition('. ')[0]}. Without this override, the other counts again"
        return ReviewItem(memory, "broken-link", reason, [Step("forget", memory)])
    ids = succession.mended(memory, key, indexes)
    settle = [Step("set", memory, {key: ids})]
    is_live = not succession.is_superseded(memory, indexes)
    if ids or is_live or key == "supersedes" or succession.successors(memory, indexes):
        return ReviewItem(memory, "broken-link", message, settle)
    reason = f"{message}. Without the mark, this memory counts as true again"
    return ReviewItem(memory, "broken-link", reason, settle, None, [Step("forget", memory)])


def _unlinking(indexes: Indexes, old: Memory, new: Memory) -> Remedy:
    """Either file's key is enough to make a link, so both must go."""
    steps = []
    for holder, key, named in ((old, "superseded_by", new), (new, "supersedes", old)):
        ids = getattr(holder, key)
        kept = [id for id in ids if links.referenced(id, holder, indexes) != named]
        if kept != ids:
            steps.append(Step("set", holder, {key: kept}))
    return steps


def _stale_paths(memory: Memory, files: ProjectFiles) -> Iterator[ReviewItem]:
    # A user memory's paths may be about any project.
    if memory.scope == "user" or memory.is_done_todo:
        return
    if stale := files.stale(memory):
        reason = f"no file matches {', '.join(stale)}"
        kept = [path for path in memory.paths if path not in stale]
        yield ReviewItem(memory, "stale-path", reason, [Step("set", memory, {"paths": kept})])


def _unattended(state: StoreState, memory: Memory) -> Iterator[ReviewItem]:
    if memory.is_open_todo:
        yield ReviewItem(memory, "todo", "still open", [Step("set", memory, {"status": "done"})])
    elif memory.is_guess and not memory.is_done_todo:
        reason = f"an unconfirmed guess by {memory.source}, confidence {memory.confidence:g}"
        confirm, forget = ([Step(verb, memory)] for verb in ("confirm", "forget"))
        yield ReviewItem(memory, "guess", reason, confirm, dismissal=forget)
    # A user memory that is idle here may be used every day in another project.
    elif memory.scope != "user" and state.is_idle(memory) and not lapse_reason(state, memory):
        reason = f"not used on this machine in {state.idle_days(memory):.0f} days"
        verb = "confirm" if memory.is_claim else "forget"
        yield ReviewItem(memory, "idle", reason, [Step(verb, memory)])


def _promotion(state: StoreState, memory: Memory) -> Iterator[ReviewItem]:
    indexes = state.indexes
    if memory.scope != "local" or memory.type == "summary" or indexes.get("team", memory.id):
        return
    if _PRIVATE_TAGS.intersection(memory.tags) or find_credentials(memory.text):
        return
    overridden = [old for old in succession.predecessors(memory, indexes) if old.scope == "team"]
    if overridden:
        reason = f"overrides the team's {overridden[0].id}, but only for you"
    elif _is_team_knowledge(state, memory):
        reason = f"a private {memory.type} that the team could use"
    else:
        return
    promote = [Step("promote", memory)]
    keep = [Step("set", memory, {"tags+": ["private"]})]
    yield ReviewItem(memory, "promote", reason, promote, next(iter(overridden), None), keep)


def _is_team_knowledge(state: StoreState, memory: Memory) -> bool:
    if memory.is_guess or _PERSONAL.search(memory.text):
        return False
    if any(map(is_absolute, memory.paths)):
        return False
    is_proven = bool(memory.paths) or state.usage(memory).uses >= _OFTEN_USED
    return memory.type in _TEAM_TYPES or (memory.type == "fact" and is_proven)
