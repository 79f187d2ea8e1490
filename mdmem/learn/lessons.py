"""Gathering the evidence from conversations and commits, and putting it in order."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from mdmem.capture import prose
from mdmem.capture.pattern import Pattern
from mdmem.capture.transcripts import own_words
from mdmem.code.git import Git, GitError
from mdmem.files.errors import InvalidInputError
from mdmem.hosts.base.prompts import LONGEST_PROMPT
from mdmem.hosts.base.records import Entry
from mdmem.learn import failures, reverts, settled, statements
from mdmem.learn.candidates import Candidate, Evidence, Lesson
from mdmem.learn.conversations import Conversations
from mdmem.learn.statements import Statement
from mdmem.learn.task import NO_INSTRUCTIONS
from mdmem.state.queries import checked_limit
from mdmem.state.store_state import StoreState
from mdmem.text.credentials import find_credentials
from mdmem.text.private import recordable, without_private

_MOST_KEPT = 10_000  # statements, and failures
_MOST_EVIDENCE = 3
_LONGEST_REPLY = 200  # what is shown of the message that a short prompt answers
_FADING = 0.9  # for each further failure or revert, so that a long run of them hides nothing else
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
    candidates = [*statements.candidates(said), *_fading(failures.candidates(failed))]
    with suppress(GitError):
        candidates += _fading(reverts.candidates(Git.of(state.locations)))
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
        words = "".join(own_words(entry))
        if words and entry.role == "assistant":
            reply = words if counts else ""
        elif words:
            public = recordable(words, gap="…")
            # The assistant's words and commands may repeat what it was told in private.
            is_private = is_private or public != words
            if not public and (len(statements.subject_terms(words)) < 2 or _EARLIER.matches(words)):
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
    text = "" if find_credentials(reply) else " ".join(without_private(reply, "…").split())
    return text if len(text) <= _LONGEST_REPLY else f"…{text[-_LONGEST_REPLY:]}"


def _fading(candidates: Iterable[Candidate]) -> Iterator[Candidate]:
    for place, each in enumerate(sorted(candidates, key=lambda each: -each.score)):
        yield each._replace(score=each.score * _FADING**place)


def _lessons(state: StoreState, candidates: list[Candidate], everything: bool) -> Iterator[Lesson]:
    known = settled.Known(state)
    for each in candidates:
        if not everything and settled.is_dismissed(state, each):
            continue
        memory, since = known.said_by(each) or (None, 0)
        is_repeated = each.kind != "revert" and any(e.time > since for e in each.evidence)
        if everything or not memory or is_repeated:
            first = {e.place: e for e in reversed(each.evidence)}
            evidence = [e for e in each.evidence if first[e.place] is e][:_MOST_EVIDENCE]
            is_current = memory and memory.path.exists() and state.is_live(memory)
            address = memory.address if memory and is_current else ""
            yield Lesson(each.kind, each.text, each.conversations, evidence, address)
