"""The checks. `check`, `review`, `tidy`, the page and `check_text` all read CHECKS, at the end.

To add one, write its finder here and give it a row.
"""

import posixpath
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from mdmem.changes import privacy, supersede
from mdmem.changes.trash import lapse_reason
from mdmem.changes.validation import ALLOW_CREDENTIALS, allows_credentials
from mdmem.checks import clashes
from mdmem.checks.snapshot import Snapshot, shown_path
from mdmem.checks.subject import Fault, FileText, Place, ReviewItem, Subject
from mdmem.files.keys import TYPES, misspelled_key
from mdmem.files.memory import SCOPES, Memory
from mdmem.files.parsing import MOST_PROBLEMS
from mdmem.search.indexes import Indexes
from mdmem.similarity.likeness import compare, says_more
from mdmem.similarity.pairs import Pair
from mdmem.state import chains, links
from mdmem.state.remedies import Remedy, Step
from mdmem.state.store_state import StoreState
from mdmem.text.hidden import hidden_markup, invisible_characters
from mdmem.text.lines import lines_of, some_of

# `check` fails on an error and reports a warning. Only an editor shows a note.
ERROR, WARNING, NOTE = "error", "warning", "note"

_TEAM_TYPES = ("convention", "decision", "gotcha")
_OFTEN_USED = 3
_MOST_NAMED = 3
_ALIKE_NAMES = 85  # of 100
_CREDENTIAL_ADVICE = (
    "Revoke it, and say where it is kept instead. "
    f"If it is no secret, add `{ALLOW_CREDENTIALS}: true` to the header"
)


class Answer(NamedTuple):
    """The words for a remedy or a dismissal."""

    verb: str  # keep, edit, retire, share, fix or done, each of which has a key in `review`
    effect: str  # what it does, beside that key and in the help
    purpose: str  # why one would choose it, beside its command


class Check(NamedTuple):
    kind: str  # as `review --kind` names it
    title: str
    find: Callable[[Subject], Iterable[ReviewItem]]
    remedies: Mapping[str, Answer]  # an item's first command, by its action
    dismissal: Answer = Answer("", "", "")  # its second command, if it has one
    codes: Mapping[str, str] = {}  # its faults' codes, each with its severity
    question: str = ""  # what `tidy` asks the agent; empty if only the user can decide
    # The page's buttons. A remedy or a dismissal has a label, and a message for afterwards.
    buttons: Mapping[str, str | tuple[str, str]] = {}
    is_pair: bool = False


def severity(code: str) -> str:
    """Any problem in reading a file is an error, unless the table says otherwise."""
    return next((each.codes[code] for each in CHECKS.values() if code in each.codes), ERROR)


def without_quoted_secrets(faults: Iterable[Fault]) -> list[Fault]:
    """Other messages may quote a line that holds a credential, and they end up in CI logs."""
    lines = [(each, (each.memory.address, each.place.line)) for each in faults]
    secret = {line for each, line in lines if each.code == "credential"}
    return [each for each, line in lines if each.code == "credential" or line not in secret]


def _broken(subject: Subject) -> Iterator[ReviewItem]:
    for memory in subject.memories:
        text = subject.text(memory)
        found = [Fault(memory, *each) for each in _faults_in_file(subject, memory, text)]
        if not (faults := without_quoted_secrets([*found, *_misspellings(memory, text)])):
            continue
        errors = sorted(
            (each.place.line, each.code, each.message)
            for each in faults
            if severity(each.code) == ERROR
        )
        reason = "; ".join(f"line {line}: {message}" for line, _, message in errors[:_MOST_NAMED])
        edit = [Step("edit", memory)] if errors else []
        is_secret = any(each.code == "credential" for each in faults)
        allow = [Step("set", memory, {ALLOW_CREDENTIALS: "true"})] if is_secret else []
        yield ReviewItem(memory, "broken", reason, edit, dismissal=allow, faults=faults)


def _faults_in_file(
    subject: Subject, memory: Memory, text: FileText
) -> Iterator[tuple[Place, str, str]]:
    for line, code, message in memory.problems:
        if code != "misspelled-key":
            yield text.on_line(line), code, message
    if memory.scope != "team" and not subject.scans_private_text:
        return
    for code, kind, start, end in privacy.leaks(text.content)[:MOST_PROBLEMS]:
        is_waived = allows_credentials(memory) and code != "private-span"
        if not is_waived and (memory.scope == "team" or code == "credential"):
            advice = _CREDENTIAL_ADVICE if code == "credential" else privacy.ADVICE[code]
            yield text.at(start, end), code, f"holds {kind}. {advice}"
    if all(problem.code != "encoding" for problem in memory.problems):
        yield from _unseen_text(text)
    if memory.scope == "team":
        yield from _private_in_team(subject, memory, text)
        for glob in islice(filter(subject.files.is_outside, memory.paths), MOST_PROBLEMS):
            message = f"paths: {glob} exists on one machine only. Write it from the project's root"
            yield text.of_key("paths", glob), "absolute-path", message
    if not (memory.readable_text or memory.problems):
        yield text.on_line(1), "empty", "the memory has no text. Write some, or delete it"
    if memory.address in subject.overflowing_pins:
        message = "this pin does not fit in a conversation's opening. Shorten or unpin some"
        yield text.of_key("pinned"), "pin-overflow", message


def _misspellings(memory: Memory, text: FileText) -> Iterator[Fault]:
    from rapidfuzz.distance import OSA

    for line, code, message in memory.problems:
        if code == "misspelled-key":
            place = text.on_line(line, r"\w[\w .$/-]*?(?=\W*[:：])")
            typed = "".join(text.lines[line - 1 : line])[slice(*place.span)]
            yield Fault(memory, place, code, message, misspelled_key(typed) or "")
    if memory.type not in TYPES:
        for meant in (each for each in TYPES if OSA.distance(memory.type.lower(), each) == 1):
            message = f"{memory.type} counts as a type of your own. If you mean {meant}, correct it"
            yield Fault(memory, text.of_key("type", memory.type), "misspelled-type", message, meant)


def _private_in_team(
    subject: Subject, memory: Memory, text: FileText
) -> Iterator[tuple[Place, str, str]]:
    if privacy.is_secret_name(memory.id):
        message = "its name holds what looks like a password or key. Rename it with `mdmem mv`"
        yield text.on_line(1), "secret-name", message
    if privacy.is_marked(memory):
        message = "it is marked private, but the team reads it. Remove the mark, or the file"
        yield text.of_key("tags"), "marked-private", message
    # Only this machine knows its private names, so this alone looks beyond the team's files.
    state = subject.state.whole if isinstance(subject.state, Snapshot) else subject.state
    if id := next(privacy.private_ids(state, memory), None):
        message = "it names a private memory, which the team does not have. Leave the name out"
        yield text.of_name(id) or text.of_opening(), "private-id", message


def _unseen_text(text: FileText) -> Iterator[tuple[Place, str, str]]:
    for line, column, message in islice(invisible_characters(text.content), MOST_PROBLEMS):
        yield Place(line, (column, column + 1)), "invisible-character", message
    # Apart, so that a fence opened in the header cannot pass the text off as code.
    header, body = text.header_and_body
    for part, above in ((header, 0), (body, len(lines_of(header)))):
        for line, is_comment, what in hidden_markup(part)[:MOST_PROBLEMS]:
            message = f"{what} hides text from the rendered page. Delete it, or put it in backticks"
            place = text.on_line(above + line, "<!--.*?(?:-->|$)" if is_comment else "")
            yield place, "html-comment" if is_comment else "hidden-text", message


def _clashes(relation: str, subject: Subject) -> Iterator[ReviewItem]:
    for pair in subject.pairs:
        if pair.likeness.relation == relation:
            shown = subject.shown_on(pair)
            other = pair.first if shown is pair.second else pair.second
            name = shown_path(subject.state, f"{other.id}.md") if other.scope == "team" else None
            message = (
                f"may {pair.likeness.verb} {name or other.address} ({pair.likeness.reason}). "
                "`mdmem review` helps to retire one. "
                f"To keep both, run `{clashes.telling_apart(shown, other).command}`"
            )
            fault = Fault(shown, subject.text(shown).of_opening(), relation, message)
            yield _clash(subject.state, pair)._replace(faults=[fault])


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
    remedy, notes = retiring(relation, old, new)
    return ReviewItem(old, relation, reason, remedy, new, [clashes.telling_apart(old, new)], notes)


def retiring(relation: str, old: Memory, new: Memory) -> tuple[Remedy, list[str]]:
    """The steps that retire one of a pair, and notes on what the other does not take over."""
    if relation == "conflict":
        return [chains.superseding_step(old, new)], supersede.left_behind(old, new)
    return supersede.merging_steps(old, new), supersede.inheritance(old, new).notes(old, new)


def _copies(subject: Subject) -> Iterator[ReviewItem]:
    for memory in subject.memories:
        if original := subject.state.original_of(memory):
            reason = f"a sync client's conflicted copy of {original.id}, which agents get instead"
            message = f"{reason}. Move what is newer into that, and delete this file"
            fault = Fault(memory, subject.text(memory).on_line(1), "conflicted-copy", message)
            forget, keep = [Step("forget", memory)], [clashes.telling_apart(memory, original)]
            yield ReviewItem(memory, "copy", reason, forget, original, keep, faults=[fault])


def _broken_links(subject: Subject) -> Iterator[ReviewItem]:
    """Also of retired memories, since a broken link may be what hides one."""
    indexes = subject.state.indexes
    for memory in subject.memories:
        for key, code, message in chains.broken_links(memory, indexes):
            if code == "dangling-id" or links.names(getattr(memory, key), memory, memory, indexes):
                item = _dangling(indexes, memory, key, message)
            else:
                # One remedy ends a cycle, so only its strongest memory carries it.
                cycle = chains.chain(memory, indexes)
                strongest = max(cycle, key=lambda each: (clashes.standing(each), each.address))
                remedy = _unlinking(indexes, *cycle[:2]) if memory == strongest else []
                item = ReviewItem(memory, "broken-link", message, remedy)
            fault = Fault(memory, subject.text(memory).of_key(key), code, message)
            yield item._replace(faults=[fault])


def _dangling(indexes: Indexes, memory: Memory, key: str, message: str) -> ReviewItem:
    if chains.is_override(memory):
        reason = f"{message.partition('. ')[0]}. Without this override, the other counts again"
        return ReviewItem(memory, "broken-link", reason, [Step("forget", memory)])
    ids = chains.mended(memory, key, indexes)
    settle = [Step("set", memory, {key: ids})]
    is_live = not chains.is_superseded(memory, indexes)
    if ids or is_live or key == "supersedes" or chains.successors(memory, indexes):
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


def _outdated(subject: Subject) -> Iterator[ReviewItem]:
    for stale in subject.stale:
        memory, text = stale.memory, subject.text(stale.memory)
        faults = [
            Fault(memory, text.of_name(each.name) or text.of_opening(), "outdated", each.sentence)
            for each in stale.missing
        ]
        fix = [Step("verify" if stale.can_rewrite else "edit", memory)]
        confirm = [Step("confirm", memory)]
        yield ReviewItem(memory, "outdated", stale.reason, fix, dismissal=confirm, faults=faults)


def _stale_paths(subject: Subject) -> Iterator[ReviewItem]:
    for memory in subject.live:
        # A user memory's paths may be about any project.
        if memory.scope == "user" or memory.is_done_todo:
            continue
        if not (stale := subject.files.stale(memory)):
            continue
        text, advice = subject.text(memory), "matches no file. Correct it, or retire the memory"
        faults = [
            Fault(memory, text.of_key("paths", glob), "stale-path", f"paths: {glob} {advice}")
            for glob in stale[:MOST_PROBLEMS]
            if not subject.files.is_outside(glob)
        ]
        # A path that was renamed is rewritten, not dropped.
        is_renamed = any(each.memory == memory and each.can_rewrite for each in subject.stale)
        kept = [path for path in memory.paths if path not in stale]
        drop = [] if is_renamed else [Step("set", memory, {"paths": kept})]
        reason = f"no file matches {', '.join(stale)}"
        yield ReviewItem(memory, "stale-path", reason, drop, faults=faults)


def _dead_links(subject: Subject) -> Iterator[ReviewItem]:
    indexes, locations = subject.state.indexes, subject.state.locations
    for memory in subject.live:
        if not links.dead_links(memory.text, memory, indexes, locations):
            continue
        text, faults = subject.text(memory), []
        header, body = text.header_and_body
        for link in links.dead_links(body, memory, indexes, locations)[:MOST_PROBLEMS]:
            typed, meant = body[slice(*link.span)], _likely_meant(indexes, link.name)
            if link.is_wiki:
                code, shown = "dead-link", f"[[{link.name}]]"
                corrected = typed.replace(link.name, meant, 1)
            else:
                code, shown = "dead-markdown-link", f"the link to {link.name}.md"
                target = posixpath.relpath(f"/{meant}", f"/{posixpath.dirname(memory.id)}")
                corrected = typed.replace(f"]({link.name}", f"]({target.replace(' ', '%20')}")
            place = text.at(*(len(header) + at for at in link.span))
            message = f"{shown} {_why_dead(indexes, link.name, meant)}"
            faults.append(Fault(memory, place, code, message, meant and corrected))
        reason = some_of((each.message for each in faults), _MOST_NAMED, "; ")
        edit, unlink = ([Step(verb, memory)] for verb in ("edit", "unlink"))
        yield ReviewItem(memory, "dead-link", reason, edit, dismissal=unlink, faults=faults)


def _likely_meant(indexes: Indexes, name: str) -> str:
    """Empty unless just one of the team's ids is close to it."""
    from rapidfuzz import fuzz, process

    ids = list(indexes.scopes["team"].index.slots)
    close = process.extract(name, ids, scorer=fuzz.ratio, score_cutoff=_ALIKE_NAMES, limit=2)
    return close[0][0] if len(close) == 1 else ""


def _why_dead(indexes: Indexes, name: str, meant: str) -> str:
    if links.in_scopes(name, SCOPES[1:], indexes):
        return "names a private memory, which the team does not have"
    return f"leads nowhere (is it {meant}?)" if meant else "leads nowhere"


def _guesses(subject: Subject) -> Iterator[ReviewItem]:
    for memory in subject.live:
        if memory.is_guess and memory.type != "todo":
            reason = f"an unconfirmed guess by {memory.source}, confidence {memory.confidence:g}"
            confirm, forget = ([Step(verb, memory)] for verb in ("confirm", "forget"))
            yield ReviewItem(memory, "guess", reason, confirm, dismissal=forget)


def _idle(subject: Subject) -> Iterator[ReviewItem]:
    state = subject.state
    for memory in subject.live:
        # A user memory that is idle here may be used every day in another project.
        if memory.scope == "user" or (memory.is_guess and not memory.is_done_todo):
            continue
        if state.is_idle(memory) and not lapse_reason(state, memory):
            reason = f"not used on this machine in {state.idle_days(memory):.0f} days"
            verb = "confirm" if memory.is_claim else "forget"
            yield ReviewItem(memory, "idle", reason, [Step(verb, memory)])


def _open_todos(subject: Subject) -> Iterator[ReviewItem]:
    for memory in subject.live:
        if memory.is_open_todo:
            finish = Step("set", memory, {"status": "done"})
            yield ReviewItem(memory, "todo", "still open", [finish])


def _promotions(subject: Subject) -> Iterator[ReviewItem]:
    """A private memory that clashes with another is not yet one to share."""
    paired = {each.address for pair in subject.pairs for each in (pair.first, pair.second)}
    for memory in subject.live:
        if memory.address not in paired:
            yield from _promotion(subject.state, memory)


def _promotion(state: StoreState, memory: Memory) -> Iterator[ReviewItem]:
    indexes = state.indexes
    if memory.scope != "local" or memory.type == "summary" or indexes.get("team", memory.id):
        return
    overridden = [old for old in chains.predecessors(memory, indexes) if old.scope == "team"]
    if overridden:
        reason = f"overrides the team's {overridden[0].id}, but only for you"
    elif _is_team_knowledge(state, memory):
        reason = f"a private {memory.type} that the team could use"
    else:
        return
    if privacy.why_private(memory.text) or privacy.why_kept_private(state, memory):
        return
    promote = [Step("promote", memory)]
    keep = [Step("set", memory, {"tags+": [privacy.PRIVATE_TAG]})]
    yield ReviewItem(memory, "promote", reason, promote, next(iter(overridden), None), keep)


def _is_team_knowledge(state: StoreState, memory: Memory) -> bool:
    is_proven = bool(memory.paths) or state.usage(memory).uses >= _OFTEN_USED
    is_lasting = memory.type in _TEAM_TYPES or (memory.type == "fact" and is_proven)
    return is_lasting and privacy.could_help_the_team(state, memory)


IN_EDITOR, TO_TRASH = "open it in your editor", "move it to the trash"
_NOT_A_PAIR = "{first} and {second} will not be paired again."
_MOST_HARMFUL_FIRST = (
    Check(
        "broken",
        "Failing the check",
        _broken,
        remedies={"edit": Answer("edit", IN_EDITOR, "to repair it")},
        dismissal=Answer("keep", "allow the value, as no secret", "if it is no secret"),
        codes={
            "credential": ERROR,
            "invisible-character": ERROR,
            "html-comment": ERROR,
            "absolute-path": ERROR,
            "private-span": ERROR,
            "secret-name": ERROR,
            "home-path": WARNING,
            "marked-private": WARNING,
            "private-id": WARNING,
            "hidden-text": WARNING,
            "misspelled-key": WARNING,
            "misspelled-type": WARNING,
            "misplaced-key": WARNING,
            "pin-overflow": WARNING,
            "empty": WARNING,
        },
        buttons={"dismissal": ("It is no secret", "{first} may keep that value.")},
    ),
    Check(
        "conflict",
        "Likely conflicts",
        partial(_clashes, "conflict"),
        remedies={
            "set": Answer("retire", "supersede the first by the second", "to retire the first")
        },
        dismissal=Answer("keep", "mark both as true", "if both are true"),
        codes={"conflict": WARNING},
        question="Which of the two does the code bear out? Both may be true.",
        buttons={"dismissal": ("Both are true", _NOT_A_PAIR)},
        is_pair=True,
    ),
    Check(
        "copy",
        "Conflicted copies",
        _copies,
        remedies={
            "forget": Answer(
                "retire", "move the copy to the trash", "once the original has what it adds"
            )
        },
        dismissal=Answer("keep", "mark it as no copy", "if it is no copy"),
        codes={"conflicted-copy": ERROR},
        buttons={
            "remedy": ("Forget the copy", "Moved {first} to the trash."),
            "dismissal": ("It is no copy", _NOT_A_PAIR),
        },
    ),
    Check(
        "broken-link",
        "Broken links between memories",
        _broken_links,
        remedies={
            "set": Answer("fix", "mend the superseding mark", "to mend the mark"),
            "forget": Answer("retire", "move the override to the trash", "to end the override"),
        },
        dismissal=Answer("retire", TO_TRASH, "if it is still out of date"),
        codes={"dangling-id": ERROR, "cycle": ERROR},
        buttons={"remedy": ("Mend the link", "Mended the link of {first}.")},
    ),
    Check(
        "outdated",
        "About code that is gone",
        _outdated,
        remedies={
            "verify": Answer("fix", "write the new names", "to write the new names"),
            "edit": Answer("edit", IN_EDITOR, "to correct it"),
        },
        dismissal=Answer("keep", "confirm that it still holds", "if it still holds"),
        codes={"outdated": NOTE},
        question="Is it still true without what is gone? If that was renamed, use the new name.",
        buttons={"confirm": "Still true"},
    ),
    Check(
        "duplicate",
        "Likely duplicates",
        partial(_clashes, "duplicate"),
        remedies={
            "set": Answer("retire", "merge the first into the second", "to retire the first")
        },
        dismissal=Answer("keep", "mark the two as different", "to keep both"),
        codes={"duplicate": WARNING},
        question="Do they say the same? If so, keep the fuller one, with the other's details.",
        buttons={"dismissal": ("They differ", _NOT_A_PAIR)},
        is_pair=True,
    ),
    Check(
        "stale-path",
        "About files that are gone",
        _stale_paths,
        remedies={"set": Answer("fix", "drop the paths that match no file", "to drop the path")},
        codes={"stale-path": WARNING},
        question="Where is that code now? Correct its paths.",
        buttons={"remedy": ("Remove these paths", "Removed the missing paths from {first}.")},
    ),
    Check(
        "dead-link",
        "Links to no memory",
        _dead_links,
        remedies={"edit": Answer("edit", IN_EDITOR, "to correct the link")},
        dismissal=Answer("fix", "make the dead links plain text", "to make it plain text"),
        codes={"dead-link": NOTE, "dead-markdown-link": WARNING},
        question="Which memory did the link mean? Correct it, or remove it.",
    ),
    Check(
        "guess",
        "Guesses to confirm",
        _guesses,
        remedies={"confirm": Answer("keep", "confirm that it is true", "if it is true")},
        dismissal=Answer("retire", TO_TRASH, "if it is not"),
        question="Does the code bear it out?",
        buttons={"confirm": "Confirm"},
    ),
    Check(
        "idle",
        "Long unused",
        _idle,
        remedies={
            "confirm": Answer("keep", "confirm that it still holds", "if it still holds"),
            "forget": Answer(
                "retire", "move a summary or a done todo to the trash", "to clear it away"
            ),
        },
        question="Is it still true?",
        buttons={"confirm": "Still true"},
    ),
    Check(
        "todo",
        "Open todos",
        _open_todos,
        remedies={"set": Answer("done", "mark it as done", "once it is done")},
        question="Has it been done?",
    ),
    Check(
        "promote",
        "Worth sharing with the team",
        _promotions,
        remedies={"promote": Answer("share", "promote it to the team", "to share it")},
        dismissal=Answer("keep", "tag it as private", "to keep it private"),
        buttons={"dismissal": ("Keep it private", "{first} stays private.")},
    ),
)
CHECKS = {check.kind: check for check in _MOST_HARMFUL_FIRST}
