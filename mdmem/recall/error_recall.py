"""The memories that quote or describe an error, or list it under `triggers`.

Errors share most of their words with each other and with any note on debugging. So a word counts
fully only as part of a run of words that both texts have, or if it is a code such as NU1903.
A note that describes the failure in its own words is found as for a prompt, and gets a pointer.
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

from mdmem.files.memory import Memory
from mdmem.recall import block
from mdmem.recall.gate import Gate
from mdmem.recall.packing import Candidate, offered_for
from mdmem.recall.prompt_recall import considered
from mdmem.recall.subject import Subject
from mdmem.search.document import HAS_TRIGGERS
from mdmem.search.indexes import Indexes
from mdmem.search.words import terms
from mdmem.state.store_state import StoreState

# Evidence, where a word that only one memory has is worth 1.
IN_FULL, AS_POINTER = 2.1, 0.85
USUAL_SIZE = 15  # distinct words; a longer message meets a memory by chance more often
TRAILING_SHARE = 0.5  # of the best evidence
RUN_WORTH = (0.3, 0.7, 1.0, 1.2, 1.5)  # of a word in a shared run of one word, two, and so on
CODE_WORTH = 2.2
BOILERPLATE_WORTH = 0.25
LOCATION_WORTH = 0.3  # a file or a stack frame says where it failed, not what failed
MOST_LOCATION_EVIDENCE = 0.4
QUOTE_WORTH = 2.0  # for a whole quotation that is found in the error

_READ_PART = 20_000  # characters at each end of the output
_MOST_LINES, _LONGEST_LINE = 16, 400
_MOST_SEARCHED = 20  # words
_CONSIDERED, _MOST_GIVEN, _MOST_IN_FULL = 6, 3, 2
_LEAST_SCORE = 0.4  # of the best hit's; reading a long note is slow
_WINDOW = 80  # words: those that are pages apart are no evidence together
_LONGEST_NOTE = 50_000

_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_WORD = re.compile(r"[0-9A-Za-z_\u00c0-\u052f]+|[^\W\d]")  # Chinese goes by characters
# A path, a file with its line, or the namespace of an exception.
_LOCATION = re.compile(
    r"""(?<![^\s'"(])[^\s'"(]*[/\\][^\s'")]*|(?<![\w.-])[\w.-]+\.\w{1,6}[:(][\d:,]+"""
    r"|(?<![\w.])[\w.]+\.(?=\w+(?:Error|Exception|Warning))"
)
_QUOTED_FILE = re.compile(r"""[/\\]([^\s/\\'"]+)['"]""")  # what a message is about: open 'a/b.json'
_FRAME = re.compile(r"""\s*(?:at \S.*[)\d]$|File ".*", line \d|Traceback )""")
_ERROR_WORD = re.compile(
    r"err|fail|fatal|exception|panic|warn|denied|refused|cannot|can't|unable|\bnot\b|\bno\b|invalid"
    r"|missing|timed? ?out|exceed|abort|✘|✖|错误|錯誤|失败|失敗|异常|无法|échec|impossible"
)
# TS2345, ERR_PNPM_X, EADDRINUSE, DbUpdateException
_CODE = re.compile(r"[A-Z]+\d{3,}|[A-Z]+_[A-Z_\d]+|E[A-Z]{5,}|(?:[A-Z][a-z]+_?){3,}")
_QUOTATION = re.compile(
    r"`[^`\n]{6,300}`|[\"“「«][^\"“”「」«»\n]{6,300}[\"”」»]|(?<!\w)'[^'\n]{6,300}'(?!\w)"
)
# What tools say of any failure.
_BOILERPLATE_WORDS = """
error errors err fail failed failure failing fatal exception warning warn info exit exited code
status command process script line file files directory found find cannot unable expected received
got actual test tests passed run running build type value module name object string number
undefined null none true false unknown invalid missing unexpected occurred message ms enoent
typeerror valueerror keyerror syntaxerror runtimeerror assertionerror referenceerror attributeerror
function method property properties attribute argument defined read reading npm pnpm yarn bun node
python git src
"""
_BOILERPLATE = frozenset(_BOILERPLATE_WORDS.split())


def about_error(state: StoreState, error: str) -> list[Candidate]:
    """The best first."""
    triggered = list(_triggered(state.indexes, error))
    lines = _relevant_lines(error)
    message = _Message(lines, state.indexes)
    judged = []
    for memory, likelihood in _nearest(state, lines):
        quoted, words = message.evidence(memory)
        judged.append((quoted + likelihood / message.chance, quoted, words, memory))
    judged.sort(key=lambda each: -each[0])
    return triggered + [
        offered_for(
            memory,
            " ".join(words),
            f"error: {' '.join(words[:8])}" if words else "the error",
            is_pointer=quoted < IN_FULL or place >= _MOST_IN_FULL,
        )
        for place, (evidence, quoted, words, memory) in enumerate(judged[:_MOST_GIVEN])
        if evidence >= max(AS_POINTER, TRAILING_SHARE * judged[0][0])
    ]


def _nearest(state: StoreState, lines: list[str]) -> list[tuple[Memory, float]]:
    """What a search finds, each with how likely it would be needed if the error were a prompt."""
    indexes = state.indexes
    rarities = {
        word: max((indexes.distinctness(term) for term in terms(word)), default=0)
        for word in " ".join(lines).split()
        if word.lower().strip(":.,") not in _BOILERPLATE
    }
    rarest = sorted(rarities, key=rarities.__getitem__)[-_MOST_SEARCHED:]
    query = " ".join(word for word in rarities if word in rarest and rarities[word])
    hits = [hit for hit in considered(state, query, None) if hit.memory.is_claim]
    gate = Gate(Subject(" ".join(rarities)), indexes, hits, None)
    likelihoods = {
        v.hit.memory.address: v.likelihood for v in gate.verdicts() if gate.is_note(v.hit)
    }
    near = (hit.memory for hit in hits[:_CONSIDERED] if hit.score >= _LEAST_SCORE * hits[0].score)
    return [(memory, likelihoods.get(memory.address, 0)) for memory in near]


def _triggered(indexes: Indexes, error: str) -> Iterator[Candidate]:
    memories = [memory for memory in indexes.having(HAS_TRIGGERS) if not memory.is_done_todo]
    output = _COLOUR.sub("", error).lower() if memories else ""
    for memory in memories:
        for trigger in filter(str.strip, memory.triggers):
            words = trigger.lower().split()
            pattern = r"\s+".join(map(re.escape, words))
            whole = rf"(?<![a-z\d]){pattern}(?![a-z\d])" if trigger.isascii() else pattern
            if all(word in output for word in words) and re.search(whole, output):
                yield offered_for(memory, trigger, f"error: {trigger}")._replace(is_asked_for=True)
                break


def _relevant_lines(error: str) -> list[str]:
    """All of a short output. Of a long one, each line that looks like an error and the next."""
    output = _COLOUR.sub("", f"{error[:_READ_PART]}\n{error[_READ_PART:][-_READ_PART:]}")
    lines = [line[:_LONGEST_LINE] for line in dict.fromkeys(output.splitlines()) if line.strip()]
    if len(lines) > _MOST_LINES // 2:
        lines = [line for line in lines if not _FRAME.match(line)]
    if len(lines) <= _MOST_LINES // 2:
        return lines
    places = [at for at, line in enumerate(lines) if _ERROR_WORD.search(line.lower())]
    kept = sorted({*places, *(at + 1 for at in places), len(lines) - 1} - {len(lines)})
    if len(kept) > _MOST_LINES:
        kept = kept[: _MOST_LINES // 2] + kept[-_MOST_LINES // 2 :]
    return [lines[at] for at in kept]


class _Message:
    def __init__(self, lines: list[str], indexes: Indexes) -> None:
        self._worths: dict[str, float] = {}  # by word
        self._codes: set[str] = set()
        self._spoken: set[str] = set()  # the words outside locations
        self._pairs: set[tuple[str, str]] = set()
        sequences = []
        for line in lines:
            said = [_LOCATION.sub(" ", line), *_QUOTED_FILE.findall(line)]
            spoken = set() if _FRAME.match(line) else set(_WORD.findall(" ".join(said)))
            self._spoken.update(map(str.lower, spoken))
            self._codes.update(each.lower() for each in spoken if _CODE.fullmatch(each))
            spellings = _WORD.findall(line)
            sequences.append(words := [spelling.lower() for spelling in spellings])
            self._pairs.update(pairwise(words))
            for spelling, word in zip(spellings, words, strict=True):
                worth = indexes.distinctness(next(iter(terms(spelling)), ""))
                if word in _BOILERPLATE or (word.isdigit() and len(word) < 3):
                    worth *= BOILERPLATE_WORTH
                elif spelling not in spoken:
                    worth *= LOCATION_WORTH
                elif len(word) == 1:
                    worth *= 0.5
                self._worths[word] = max(worth, self._worths.get(word, 0))
        self._text = "\n".join(f" {' '.join(words)} " for words in sequences)
        size = sum(worth > 0 for worth in self._worths.values())
        self.chance = math.sqrt(max(size / USUAL_SIZE, 1))

    def evidence(self, memory: Memory) -> tuple[float, list[str]]:
        """Of the title with the best stretch of the text, and the words that gave it."""
        title = {word: worth for _, word, worth in self._shared(memory.stated_title)}
        windows: dict[int, dict[str, float]] = defaultdict(title.copy)  # they overlap by half
        for place, word, worth in self._shared(memory.text[:_LONGEST_NOTE]):
            number = 2 * place // _WINDOW
            for window in (windows[number], windows[number + 1]):
                window[word] = max(worth, window.get(word, 0))
        best = max(windows.values(), key=self._total, default=title)
        least = max(best.values(), default=0) / 5
        words = [word for word in self._worths if best.get(word, 0) > least]
        return self._total(best) / self.chance + self._quoted(memory), words

    def _total(self, worths: dict[str, float]) -> float:
        location = sum(worths[word] for word in worths if word not in self._spoken)
        return sum(worths.values()) - max(location - MOST_LOCATION_EVIDENCE, 0)

    def _shared(self, text: str) -> Iterator[tuple[int, str, float]]:
        """The place, the word and its worth there, for each word that the error has too."""
        words = _words_of(text)
        runs: list[list[int]] = []
        for at in [at for at, word in enumerate(words) if word in self._worths]:
            if at and (words[at - 1], words[at]) in self._pairs:
                runs[-1].append(at)
            else:
                runs.append([at])
        for run in runs:
            share = RUN_WORTH[min(len(run), len(RUN_WORTH)) - 1]
            for at in run:
                word, worth = words[at], self._worths[words[at]]
                if worth and len(run) + len(word) > 2:  # a lone character says nothing
                    yield at, word, worth * (CODE_WORTH if word in self._codes else share)

    def _quoted(self, memory: Memory) -> float:
        """A short memory that quotes this very message is about it, however plain its words."""
        text = memory.text if len(memory.text) <= block.LONGEST_TEXT else memory.title
        for quotation in _QUOTATION.finditer(text):
            words = _words_of(quotation[0])
            is_message = (
                len(words) > 2
                or _ERROR_WORD.search(quotation[0].lower())
                or self._codes.intersection(words)
            )
            if is_message and f" {' '.join(words)} " in self._text and set(words) - _BOILERPLATE:
                return QUOTE_WORTH
        return 0


@lru_cache(maxsize=64)
def _words_of(text: str) -> list[str]:
    return _WORD.findall(text.lower())
