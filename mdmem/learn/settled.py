"""What was dealt with: a memory or a source says it, or it was dismissed."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import pairwise

from mdmem.changes import trash
from mdmem.code.git import Git, GitError
from mdmem.files.dates import DAY, moment
from mdmem.files.errors import InvalidInputError
from mdmem.files.locations import private_folder
from mdmem.files.memory import Memory
from mdmem.files.writing import explained, write_atomically
from mdmem.learn.candidates import ID_LENGTH, Candidate
from mdmem.learn.statements import agree, subject_terms
from mdmem.state import queries
from mdmem.state.store_state import StoreState
from mdmem.text.sentences import sentences

_DISMISSED = "dismissed"
_SAID_SHARE = 0.6  # of a claim's terms
_MOST_COMPARED = 8
_LONGEST_NOTE = 50_000


def dismiss(state: StoreState, ids: Sequence[str]) -> None:
    for id in ids:
        if not re.fullmatch(rf"[\da-f]{{{ID_LENGTH}}}", id, re.ASCII):
            raise InvalidInputError(f"{id[:50]!r} is no item's id. `mdmem learn` shows the ids.")
    with explained("note what was dismissed"):
        folder = private_folder(state.locations, _DISMISSED)
        for id in ids:
            write_atomically(folder / id, state.now.isoformat().encode())


def is_dismissed(state: StoreState, candidate: Candidate) -> bool:
    """Until it comes up again. Any of its ids counts, since its best wording may change."""
    latest = max(each.time for each in candidate.evidence)
    for id in {each.id for each in candidate.evidence}:
        with suppress(OSError, ValueError):
            when = (state.locations.private / _DISMISSED / id).read_text(encoding="ascii")
            if moment(when).timestamp() >= latest:
                return True
    return False


class Known:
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
