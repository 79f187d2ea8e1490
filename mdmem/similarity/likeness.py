"""How alike two memories are: duplicates, in conflict, merely similar, or unrelated.

This only ever advises a person. Merging is decided by `fold`, never by a score.
"""

import re
import zlib
from functools import lru_cache
from typing import NamedTuple

from mdmem.files.memory import Memory
from mdmem.similarity.changes_of_mind import gives_up_what_is_banned, outdates
from mdmem.similarity.statements import Reading, Statement, read, split_heading, without_heading
from mdmem.similarity.verdicts import Verdict, judge
from mdmem.similarity.vocabulary import LIGHT
from mdmem.text.credentials import find_credentials
from mdmem.text.scripts import HAN
from mdmem.text.sentences import sentences

WORTH_JUDGING = 0.4  # the overlap below which two texts are neither duplicates nor in conflict
_SIMILAR = 0.4
_SIMILAR_WHEN_RELATED = 0.35
_SIMILAR_CLAIMS = 0.6
_LONGEST_JUDGED = 1_500  # characters
_LONGEST_SAMPLE = 2_000
_SENTENCE = rf"(?:\S++\s++){{2}}\S|\S*?[{HAN}]{{6}}"  # more than a bare value


class Likeness(NamedTuple):
    relation: str  # duplicate, conflict or similar
    score: float  # 0 to 1: how much wording the two share
    reason: str

    @property
    def verb(self) -> str:
        """What one memory of a conflict, or of two duplicates, may do to the other."""
        return "contradict" if self.relation == "conflict" else "repeat"


def compare(a: Memory, b: Memory) -> Likeness | None:
    """Memories from one source that share a tag need fewer words in common to be similar."""
    shares_tag = not {tag.casefold() for tag in a.tags}.isdisjoint(map(str.casefold, b.tags))
    return compare_texts(a.text, b.text, related=shares_tag and a.source == b.source)


def compare_texts(a: str, b: str, *, related: bool = False) -> Likeness | None:
    first, second = read(a), read(b)
    if clash := duplicate_or_conflict(a, b, first, second):
        return clash
    score = overlap(first, second)
    if verdict := outdates(a, b) or outdates(b, a):
        return _likeness(verdict, score, a, b)
    least = _SIMILAR_WHEN_RELATED if related else _SIMILAR
    if _dice(first.whole, second.whole) < least and score < _SIMILAR_CLAIMS:
        return None
    if first.whole.terms & second.whole.terms <= LIGHT:
        return None
    reason = "many words in common" if score >= _SIMILAR else "same source, tag and some words"
    return Likeness("similar", round(score, 2), reason)


def duplicate_or_conflict(a: str, b: str, first: Reading, second: Reading) -> Likeness | None:
    """Like `compare_texts` without "similar", for a caller that has read both texts already."""
    if a == b:
        return Likeness("duplicate", 1.0, "the same text") if a.strip() else None
    clash = _clash_despite_headings(a, b, first, second)
    is_conflict = clash is not None and clash.relation == "conflict"
    if is_conflict and (gives_up_what_is_banned(a, b) or gives_up_what_is_banned(b, a)):
        return None
    return clash


def _clash_despite_headings(a: str, b: str, first: Reading, second: Reading) -> Likeness | None:
    """The notes under one heading all share its words, and would pass for rival answers to it.

    And a rule is the same rule when someone states it again without its heading.
    """
    one, other = split_heading(a), split_heading(b)

    def clash_of(x: str, y: str) -> Likeness | None:
        return _clash(x, y, first if x == a else read(x), second if y == b else read(y))

    wholes, bodies = (one.whole, other.whole), (one.body, other.body)
    is_path = one.is_path or other.is_path
    if one.heading and one.heading == other.heading:
        # In "Default runner: Jest" the heading is the subject, and the rest only a value.
        is_subject = not (is_path or all(re.match(_SENTENCE, body) for body in bodies))
        return clash_of(*wholes) if is_subject else clash_of(*bodies)
    if bool(one.heading) != bool(other.heading) and one.is_mere_label and other.is_mere_label:
        return clash_of(*bodies) if is_path else clash_of(*wholes) or clash_of(*bodies)
    clash = clash_of(*wholes)
    if clash and is_path and one.heading and other.heading:
        # Words and numbers in two different paths say nothing about the facts below them.
        in_bodies = clash_of(*bodies)
        return clash if in_bodies and in_bodies.relation == clash.relation else None
    return clash


@lru_cache(maxsize=64)  # an editor compares each keystroke with the same few neighbours
def sample(text: str) -> str:
    """A long note's sentences, chosen by hash, so that similar notes give similar samples."""
    if len(text) <= _LONGEST_SAMPLE:
        return text
    drawn = sorted(_sentences(text), key=lambda each: zlib.crc32(each.encode(errors="replace")))
    return " ".join(drawn)[:_LONGEST_SAMPLE]


def _sentences(text: str) -> dict[str, None]:
    """The distinct ones, in order. Line by line, so that a code block is not one sentence."""
    return dict.fromkeys(each for line in text.splitlines() for each in sentences(line))


def says_more(a: str, b: str) -> bool:
    """Whether `a` has every term of `b`, and others."""
    return read(without_heading(a)).whole.terms > read(without_heading(b)).whole.terms


def _clash(a: str, b: str, first: Reading, second: Reading) -> Likeness | None:
    score = overlap(first, second)
    if score < WORTH_JUDGING:
        return None
    is_long = max(len(a), len(b)) > _LONGEST_JUDGED
    verdict = _judge_long(a, b) if is_long else _judge_short(first, second)
    return verdict and _likeness(verdict, score, a, b)


def _likeness(verdict: Verdict, score: float, a: str, b: str) -> Likeness:
    # A reason quotes the words that differ, and ends up in CI logs.
    is_secret = verdict.relation != "duplicate" and find_credentials(f"{a}\n{b}")
    return Likeness(
        verdict.relation, round(score, 2), "they differ" if is_secret else verdict.reason
    )


def overlap(a: Reading, b: Reading) -> float:
    """The share of terms in common, in the whole texts or in their opening claims."""
    whole = _dice(a.whole, b.whole)
    return max(whole, _dice(a.claim, b.claim)) if _have_claims(a, b) else whole


def _dice(a: Statement, b: Statement) -> float:
    return 2 * len(a.terms & b.terms) / (len(a.terms) + len(b.terms) or 1)


def _have_claims(a: Reading, b: Reading) -> bool:
    """Whether the opening claims are worth comparing apart: "Note." and "Hi there!" are not."""
    if a.claim is a.whole and b.claim is b.whole:
        return False
    return len(a.claim.terms) > 2 and len(b.claim.terms) > 2


def _judge_short(a: Reading, b: Reading) -> Verdict | None:
    is_one_topic = len(a.claim.terms & b.claim.terms) > 2 or _dice(a.whole, b.whole) >= 1 / 3
    if is_one_topic and _have_claims(a, b) and a.claim.units != b.claim.units:
        opening = _judge_close(a.claim, b.claim)
        if opening and opening.relation == "conflict":
            return opening
    return _judge_close(a.whole, b.whole)


def _judge_close(a: Statement, b: Statement) -> Verdict | None:
    return judge(a, b) if _dice(a, b) >= WORTH_JUDGING else None


def _judge_long(a: str, b: str) -> Verdict | None:
    """Two long notes are judged by the few sentences, if so, in which they differ."""
    first, second = _sentences(a), _sentences(b)
    only_first = " ".join(sentence for sentence in first if sentence not in second).strip()
    only_second = " ".join(sentence for sentence in second if sentence not in first).strip()
    if max(len(only_first), len(only_second)) > _LONGEST_JUDGED / 3:
        return None
    if not only_first or not only_second:
        return Verdict("duplicate", "the same sentences")
    return _judge_close(read(only_first).whole, read(only_second).whole)
