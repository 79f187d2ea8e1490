"""Corrections, preferences and decisions in the user's prompts, found by the hints' patterns."""

import math
from collections import Counter, defaultdict
from collections.abc import Container, Iterator
from typing import NamedTuple

from mdmem.capture import prose
from mdmem.capture.findings import own_rows
from mdmem.capture.hints import THRESHOLD
from mdmem.learn.candidates import Candidate, Evidence
from mdmem.learn.signs import EXPLICIT_WEIGHT, signs_in, weight
from mdmem.search.words import terms
from mdmem.similarity.likeness import compare_texts
from mdmem.text.credentials import credential_spans, find_credentials
from mdmem.text.lines import one_line
from mdmem.text.scripts import is_cjk

_KINDS = {
    "correction": ("said before", "rebuke", "no"),
    "decision": ("decision",),
    "todo": ("put off",),
    "preference": ("speaks of the future", "always or never", "convention or preference"),
}
_BESIDE = 0.6  # the worth of a sign in a neighbouring sentence
_LEAST_SCORE = 1.5
_LEAD = 100  # of what was said in several conversations
_USUAL_SIZE = 300  # bytes of prose
_SHORT, _LONGEST_PASSAGE = 150, 600  # bytes
_MOST_SENTENCES = 60  # of one prompt
_SAME_WORDS = 0.6
# These say that something should last, and not what.
_FRAMING = frozenset(
    terms(
        """always never ever remember please again stop told said already keep sure make use need
        want must future forward going now time note rule learning add agents.md claude.md ok
        okay yes just like think let dont prefer decided really also
        记住 以后 今后 一律 必须 永远 应该 已经 说过 记得 统一 自己"""
    )
)
_PARTICLES = frozenset(
    "的了都也就还不要别用请你我们把在是和这个吗吧"
)  # a pair with one is seldom a word


class Statement(NamedTuple):
    """A sentence that bears a sign of lasting."""

    sentence: str
    score: float  # of the sentence alone
    passage_score: float
    kind: str
    evidence: Evidence  # its text is the passage around the sentence


def subject_terms(text: str) -> frozenset[str]:
    """What a text is about. In Chinese, pairs of characters stand for words."""
    words = (term for term in terms(text) if len(term) > 1 or not is_cjk(term))
    return frozenset(filter(_PARTICLES.isdisjoint, words)) - _FRAMING


def statements(prompt: Evidence) -> Iterator[Statement]:
    lines = list(prose.lines(prompt.text))
    said = [(row, each) for row in own_rows(lines) for each in lines[row].sentences()]
    said = [(row, each) for row, each in said if prose.says_something(each)]
    del said[_MOST_SENTENCES // 2 : -_MOST_SENTENCES // 2]
    signs = [signs_in(each) for _, each in said]
    # A short prompt says little else, and a long one matches by chance.
    strength = (1 + prose.size("".join(each for _, each in said)) / _USUAL_SIZE) ** -0.5
    scores = list(map(weight, signs))
    if max(scores, default=0) <= 0:
        return
    # The words that show a value to be a credential may stand outside the passage.
    secrets = [prompt.text[start:end][:8] for _, start, end in credential_spans(prompt.text)]
    passages: dict[int, tuple[range, str]] = {}
    for at in sorted(range(len(said)), key=lambda at: -scores[at]):
        if scores[at] <= 0:
            break
        if at not in passages:
            span, text = _passage(prompt.text, said, at, passages)
            passages |= dict.fromkeys(span, (span, text))
        span, text = passages[at]
        found = set().union(*signs[span.start : span.stop])
        score = strength * (scores[at] + _BESIDE * weight(found - signs[at]))
        if len(subject_terms(text)) < 2 and "asks to record" in found:
            score *= _BESIDE  # "add this to AGENTS.md" does not say what
        is_sign = score >= _LEAST_SCORE or scores[at] >= THRESHOLD  # the latter, if it recurs
        if is_sign and not any(each in text for each in secrets) and not find_credentials(text):
            kind = next((k for k, names in _KINDS.items() if found.intersection(names)), "")
            kind = kind or ("correction" if "prohibition" in found else "preference")
            # Claude Code keeps the backslash that was typed to start a new line.
            sentence = one_line(prose.revealed(said[at][1]).removesuffix("\\"), _LONGEST_PASSAGE)
            yield Statement(sentence, scores[at], score, kind, prompt._replace(text=text))


def _passage(
    prompt: str, said: list[tuple[int, str]], at: int, taken: Container[int]
) -> tuple[range, str]:
    """All of a short prompt. Of a long one, the sentence and what fits of its neighbours."""
    if prose.size(prompt) <= _LONGEST_PASSAGE:
        return range(len(said)), prompt.strip()
    start, stop = at, at + 1
    for near in (at - 1, at + 1, at - 2, at + 2):
        if near in (start - 1, stop) and 0 <= near < len(said) and near not in taken:
            wider = said[min(start, near) : max(stop, near + 1)]
            if prose.size("".join(each for _, each in wider)) <= _LONGEST_PASSAGE:
                start, stop = min(start, near), max(stop, near + 1)
    text = prose.revealed(" ".join(each for _, each in said[start:stop]))
    return range(start, stop), one_line(text, _LONGEST_PASSAGE)


def candidates(found: list[Statement]) -> Iterator[Candidate]:
    """One for each sentence that was said in several conversations, and for each other passage."""
    by_passage: dict[Evidence, list[Statement]] = defaultdict(list)
    for each in found:
        by_passage[each.evidence].append(each)
    shown: set[str] = set()
    quoted: set[str] = set()  # passages of which one sentence is shown
    for group in sorted(_grouped(found), key=_score, reverse=True):
        best, passage = group[0], group[0].evidence.text
        if _score(group) < _LEAST_SCORE:
            break
        if passage in shown or (passage in quoted and best.score < THRESHOLD):
            continue
        if _score(group) > _LEAD and prose.size(passage) > _SHORT:
            quoted.update(each.evidence.text for each in group)
            evidence = [each.evidence._replace(text=each.sentence) for each in group]
            claims = [best.sentence]
        else:
            shown.update(each.evidence.text for each in group)
            evidence = [each.evidence for each in group]
            claims = [
                each.sentence
                for each in by_passage[best.evidence]
                if each is best or each.score >= THRESHOLD
                if len(subject_terms(each.sentence)) > 1
            ]
        yield Candidate(best.kind, evidence[0].text, _score(group), evidence, claims or [passage])


def _score(group: list[Statement]) -> float:
    """A long prompt that is sent twice, word for word, was only tried again."""
    best, count = group[0], len({each.evidence.place for each in group})
    is_resent = len({each.evidence.text for each in group}) == 1 and count == 2
    is_long = prose.size(best.evidence.text) > _SHORT
    is_retry = is_resent and is_long and best.score < EXPLICIT_WEIGHT
    # A faint sign, in a long prompt, may come twice by chance.
    clear = {each.evidence.place for each in group if each.passage_score >= _LEAST_SCORE}
    leads = count > 2 or (len(clear) > 1 and not is_retry)
    return best.passage_score + (_LEAD * count if leads else 0)


def _grouped(found: list[Statement]) -> list[list[Statement]]:
    """Those that say the same, the clearest first. Each is compared with the first of a group."""
    groups: list[list[Statement]] = []
    sizes: list[int] = []
    having: dict[str, list[int]] = defaultdict(list)
    for each in sorted(found, key=lambda each: (-each.passage_score, -each.score)):
        words = subject_terms(each.sentence) if each.score >= THRESHOLD else frozenset()
        shared = Counter(number for word in words for number in having[word])
        for number, count in shared.most_common(5):
            is_close = count >= _SAME_WORDS * math.sqrt(len(words) * sizes[number])
            is_enough = count > 1 or len(words) == sizes[number]
            if is_close and is_enough and agree(each.sentence, groups[number][0].sentence):
                groups[number].append(each)
                break
        else:
            for word in words:
                having[word].append(len(groups))
            groups.append([each])
            sizes.append(len(words))
    return groups


def agree(a: str, b: str) -> bool:
    likeness = compare_texts(a, b)
    return not likeness or likeness.relation != "conflict"
