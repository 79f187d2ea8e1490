"""Gathering the evidence from conversations and commits, and putting it in order."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import islice, pairwise
from typing import NamedTuple

from mdmem.capture import prose
from mdmem.capture.pattern import Pattern
from mdmem.capture.transcripts import own_words
from mdmem.changes import trash
from mdmem.code.git import Git, GitError
from mdmem.files.dates import DAY, moment
from mdmem.files.errors import InvalidInputError
from mdmem.files.locations import private_folder
from mdmem.files.memory import Memory
from mdmem.files.writing import explained, write_atomically
from mdmem.hosts.base.prompts import LONGEST_PROMPT
from mdmem.hosts.base.records import Entry
from mdmem.learn import failures, statements
from mdmem.learn.candidates import ID_LENGTH, NO_INSTRUCTIONS, Candidate, Evidence, Lesson
from mdmem.learn.conversations import Conversations
from mdmem.learn.reverts import reverts
from mdmem.learn.statements import Statement, agree, is_secret, subject_terms
from mdmem.state import queries
from mdmem.state.queries import checked_limit
from mdmem.state.store_state import StoreState
from mdmem.text.private import recordable, without_private
from mdmem.text.sentences import sentences

_MOST_KEPT = 10_000  # statements, and failures
_MOST_EVIDENCE = 3
_LONGEST_REPLY = 200  # what is shown of the message that a short prompt answers
_FADING = 0.9  # for each further failure or revert, so that a long run of them hides nothing else
_DISMISSED = "dismissed"
_SAID_SHARE = 0.6  # of a claim's terms
_MOST_COMPARED = 8
_LONGEST_NOTE = 50_000
# What else a prompt that is off the record may be about.
_EARLIER = Pattern(
    """remember/save/record/keep that, that was/is, that's, above/previous/earlier/last
    i (just) said/told/wrote, 刚才/刚刚/上面/上一/前面/之前/以上/那句/那条/那个"""
)
_LATER = Pattern(
    "what follows, from here/now, rest of, this conversation/chat/session, 接下来/从现在/对话/對話"
)


class Learned(NamedTuple):
    lessons: list[Lesson]
    has_more: bool
    conversations: int  # how many were read
    skipped: list[str]  # a sentence for each transcript that could not be read


def learn(state: StoreState, limit: int, *, everything: bool = False) -> Learned:
    checked_limit(limit)
    conversations = Conversations(state.locations)
    listed = conversations.listed()
    said: list[Statement] = []
    failed: list[Evidence] = []
    read, skipped = 0, []
    for done, (host, past) in enumerate(listed):
        if state.progress:
            state.progress("Reading conversations", done, len(listed))
        try:
            found = _found_in(conversations.read(host, past), Evidence(host.name, past.id, 0, ""))
        except InvalidInputError:
            if past.cwd or not past.id:  # otherwise its path may name another project
                skipped.append(f"Skipped {past.path}: it is damaged, or in an unknown format.")
            continue
        if found:
            read += 1
            said, failed = said + found[0], (failed + found[1])[-_MOST_KEPT:]
        if len(said) > 2 * _MOST_KEPT:
            said = sorted(said, key=lambda each: -each.passage_score)[:_MOST_KEPT]
    if state.progress and listed:
        state.progress("Reading conversations", len(listed), len(listed))
    candidates = [*statements.candidates(said), *_fading(failures.recurring(failed))]
    with suppress(GitError):
        candidates += _fading(reverts(Git.of(state.locations)))
    candidates.sort(key=lambda each: (-each.score, -each.evidence[0].time))
    lessons = list(islice(_lessons(state, candidates, everything), limit + 1))
    return Learned(lessons[:limit], len(lessons) > limit, read, skipped)


def _found_in(
    entries: Iterable[tuple[Entry, float, bool]], where: Evidence
) -> tuple[list[Statement], list[Evidence]] | None:
    """The statements and failures of a conversation. None if nothing of it is this project's."""
    prompts: list[list[Statement]] = []
    runs, reply, is_private, is_ours = failures.Runs(), "", False, False
    for entry, time, counts in entries:
        is_ours, where = is_ours or counts, where._replace(time=time)
        entry = Entry("user", entry.aside) if entry.aside else entry
        words = own_words(entry)
        if words and entry.role == "assistant":
            reply = words if counts else ""
        elif words:
            public = recordable(words, gap="…")
            # The assistant's words and commands may repeat what it was told in private.
            is_private = is_private or public != words
            if not public and (len(subject_terms(words)) < 2 or _EARLIER.matches(words)):
                prompts[-1:] = []
            if not public and _LATER.matches(words):
                break
            text = public[:LONGEST_PROMPT] if counts and NO_INSTRUCTIONS not in public else ""
            needs_context = 0 < prose.size(text) <= _LONGEST_REPLY and not is_private
            prompt = where._replace(text=text, answered=_end_of(reply) if needs_context else "")
            prompts.append(list(statements.statements(prompt)))
            reply = ""
        if counts and not is_private:
            runs.add(entry, where)
    return ([each for found in prompts for each in found], runs.failures) if is_ours else None


def _end_of(reply: str) -> str:
    text = "" if is_secret(reply) else " ".join(without_private(reply, "…").split())
    return text if len(text) <= _LONGEST_REPLY else f"…{text[-_LONGEST_REPLY:]}"


def _fading(candidates: Iterable[Candidate]) -> Iterator[Candidate]:
    for place, each in enumerate(sorted(candidates, key=lambda each: -each.score)):
        yield each._replace(score=each.score * _FADING**place)


def _lessons(state: StoreState, candidates: list[Candidate], everything: bool) -> Iterator[Lesson]:
    known = _Known(state)
    for each in candidates:
        if not everything and _is_dismissed(state, each):
            continue
        memory, since = known.said_by(each) or (None, 0)
        is_repeated = each.kind != "revert" and any(e.time > since for e in each.evidence)
        if everything or not memory or is_repeated:
            first = {e.place: e for e in reversed(each.evidence)}
            evidence = [e for e in each.evidence if first[e.place] is e][:_MOST_EVIDENCE]
            is_current = memory and memory.path.exists() and state.is_live(memory)
            address = memory.address if memory and is_current else ""
            yield Lesson(each.kind, each.text, each.conversations, evidence, address)


# What was dealt with: a memory or a source says it, or it was dismissed


def dismiss(state: StoreState, ids: Sequence[str]) -> None:
    for id in ids:
        if not re.fullmatch(rf"[\da-f]{{{ID_LENGTH}}}", id, re.ASCII):
            raise InvalidInputError(f"{id[:50]!r} is no item's id. `mdmem learn` shows the ids.")
    with explained("note what was dismissed"):
        folder = private_folder(state.locations, _DISMISSED)
        for id in ids:
            write_atomically(folder / id, state.now.isoformat().encode())


def _is_dismissed(state: StoreState, candidate: Candidate) -> bool:
    """Until it comes up again. Any of its ids counts, since its best wording may change."""
    latest = max(each.time for each in candidate.evidence)
    for id in {each.id for each in candidate.evidence}:
        with suppress(OSError, ValueError):
            when = (state.locations.private / _DISMISSED / id).read_text(encoding="ascii")
            if moment(when).timestamp() >= latest:
                return True
    return False


class _Known:
    def __init__(self, state: StoreState) -> None:
        self._state = state
        self._forgotten = trash.forgotten(state)

    def said_by(self, candidate: Candidate) -> tuple[Memory, float] | None:
        """The memory that says it, and since when. A retired or forgotten one counts too."""
        for claims in (candidate.claims, [candidate.text]):
            found = [next(self._saying(claim), None) for claim in claims]
            if found[0] and all(found):
                return found[0][0], self._written(*found[0])
        return None

    def _saying(self, claim: str) -> Iterator[tuple[Memory, str]]:
        """Each with its own words for it."""
        words = subject_terms(claim)
        query = queries.planned(self._state, [claim])
        hits = queries.search(self._state, query, _MOST_COMPARED, {}, everything=True)
        for memory in [*(hit.memory for hit in hits), *self._forgotten]:
            parts = (
                _parts(f"{memory.described}\n\n{memory.text}") if memory.type != "summary" else []
            )
            part, said = max(
                parts, key=lambda each: len(words & each[1]), default=("", words - words)
            )
            if words and len(words & said) >= _SAID_SHARE * len(words) and agree(claim, part):
                yield memory, part

    def _written(self, memory: Memory, words: str) -> float:
        """By its header, or else the commit that brought those words, or else its file."""
        saved = self._state.now.timestamp()
        with suppress(OSError):
            saved = memory.path.stat().st_mtime
        if memory.created:
            created = moment(memory.created).timestamp()
            if "T" in memory.created:
                return created
            # The date is the writer's own, in any zone. A file saved on that day has the hour.
            return saved if abs(saved - created - DAY / 2) < DAY else created + DAY
        with suppress(GitError, ValueError):
            line = max(words.splitlines(), key=len)
            git = Git.of(self._state.locations).offline()
            options = ("--format=%at", "--no-textconv", f"-S{line}")
            return min(map(int, git.line("log", *options, "--", str(memory.path)).split()))
        return saved


@lru_cache(maxsize=256)
def _parts(text: str) -> list[tuple[str, frozenset[str]]]:
    """Each sentence, then each two in a row. Words that are far apart say nothing together."""
    single = [(each, subject_terms(each)) for each in sentences(text[:_LONGEST_NOTE])]
    return [*single, *((f"{a}\n{b}", x | y) for (a, x), (b, y) in pairwise(single))]
