"""Changes of mind. "We upgraded to Node 22" shares few words with the fact that it outdates."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from mdmem.similarity.statements import (
    Unit,
    Units,
    denied_terms,
    is_a_name,
    read,
    spelled,
    weight,
    without_heading,
)
from mdmem.similarity.verdicts import Verdict
from mdmem.similarity.vocabulary import CASES, are_antonyms, are_rivals
from mdmem.text.scripts import simplified
from mdmem.text.sentences import first_sentence

_LONGEST_FACT = 400  # characters; of a longer note, only the opening sentence is read
_MOST_OWN_WORDS = 3  # an old fact with more is about something besides what changed

_MOVED = (
    r"switched|moved|migrated|upgraded|downgraded|bumped|updated|changed|raised|lowered|increased"
    r"|decreased|reduced|extended|shortened|reverted|ported|converted|went|rolled back|cut"
    r"|switching|migrating|upgrading|moving"
)
_DROPPED = r"dropped|removed|ditched|abandoned|retired|deprecated|discontinued|gave up on"
_DROPPING = read("drop remove ditch abandon retire deprecate replace switch migrate").whole.terms
# "Files are moved to the trash" tells how something works, not that it has changed.
_DONE = r"(?<!\bis )(?<!\bare )(?<!\bbe )(?<!\bget )(?<!\bgets )\b"
_WAS = r"(?:was|were|ha(?:s|ve) been|got)"
_HAN_MOVED = r"(?:改|换|迁移?|切换?|升级?|降级?|调整?|更新|变更?|搬|提高|降低|延长|缩短|改名|更名)"
# Each form names what is given up (old), what takes its place (new), and the subject around them.
# They are compiled on first use, since every write imports this module.
_FORMS = (
    # We switched the tests from Jest to Vitest.
    rf"(?P<a>.*?){_DONE}(?:{_MOVED}|renamed)\b(?P<b>.*?) from (?P<old>.+?) to (?P<new>.+)",
    rf"(?P<a>.*?){_DONE}(?:{_MOVED})\b(?P<b>.*?) to (?P<new>.+?) from (?P<old>.+)",
    # Jest was replaced by Vitest. Vitest replaces Jest. We replaced Jest with Vitest.
    rf"(?P<old>.+?) {_WAS} (?:replaced|renamed|superseded) (?:by|with|to) (?P<new>.+)",
    rf"(?P<a>.*?){_DONE}(?:replaced|swapped(?: out)?|renamed|{_DROPPED})"
    r" (?!support)(?P<old>.+?) (?:with|by|for|to|in favou?r of) (?P<new>.+)",
    r"(?P<new>.+?) (?:has|have) replaced (?P<old>.+)",
    r"(?P<new>\S+(?: \S+)?) replaces (?P<old>(?!the |an? )\S+(?: \S+)?(?: (?:for|as) .+)?)\Z",
    # We no longer use Jest. Jest was removed.
    r"(?P<old>.+?) (?:is|are) (?:no longer (?:used|needed|supported|required)|gone)\b(?P<b>.*)",
    r"(?P<a>.*?)\b(?:no longer|stopped(?= \w+ing)) (?P<old>.+)",
    r"(?P<a>.*?)(?:n['’]t|\bnot) (?P<old>.+?) any ?(?:more|longer)",
    rf"(?P<old>.+?) {_WAS} (?:{_DROPPED})\b(?P<b>.*)",
    rf"(?P<a>.*?){_DONE}(?:{_DROPPED}|(?:{_MOVED}) (?:away from|off(?: of)?))"
    r" (?:support for )?(?P<old>.+)",
    # We upgraded to Node 22. Tests now run on Vitest. Tests run on Vitest now.
    rf"(?P<a>.*?){_DONE}(?:{_MOVED})\b(?P<b>.*?) to (?P<new>.+)",
    r"(?P<new>.+?) (?:instead of|rather than) (?P<old>.+?) now\Z",
    r"(?P<new>.+?) (?<!for )(?<!right )(?:now|from now on|going forward)\Z",
    r"(?P<a>.*?)\b(?<!for )(?<!right )(?:now|from now on|going forward)\b(?P<new>.+)",
    # 测试从 Jest 换成了 Vitest。用 Vitest 替换了 Jest。测试改用 Vitest。不再使用 Jest。
    rf"(?P<a>.*?)[从由](?P<old>.+?){_HAN_MOVED}[成到为為用至回](?P<new>.+)",
    r"(?P<a>.*?)用(?P<new>.+?)(?:替换|代替|取代|替代)(?P<old>.+)",
    r"(?P<a>.*?)(?:不再|弃用了?|停用了?|放弃了|去掉了|移除了)(?P<old>.{2,})",
    r"(?P<a>.*?)不用(?P<old>.{2,})了",
    r"(?P<old>.+?)已经?(?:弃用|废弃|停用|下线|移除)",
    rf"(?P<a>.*?)(?:{_HAN_MOVED}[成到为為用至回]|现在|从现在起|今后)(?P<new>.+)",
)
_CLAUSE_END = re.compile(
    r"[.!?;,:](?:\s|\Z)|[。！？；，：\n]| [—–-] | (?:because|since|so|but) |\("
)
_NOT_YET = re.compile(
    r"\b(?:if|when|once|after|before|until|unless|will|would|might|may|could|should|plan\w*|tried"
    r"|consider\w*|never|avoid|also)\b|(?:\bnot|n['’]t) (?:\w+ ){0,2}\w+(?:ed|ing) "
    r"|如果|计划|打算|考虑|可能|准备|不要|还没|尚未|[时后前则]$",
    re.IGNORECASE,
)
_CIRCUMSTANCE = re.compile(r"(?<=\S) (?=(?:for|in|as|across|with) )")
_WHEN = re.compile(
    r"\b(?:(?:last|this) (?:week|month|year|sprint|quarter)|yesterday|today|recently|finally|just"
    r"|already|back|over|now|instead|(?:on |in |as of )?\d{4}-\d\d(?:-\d\d)?|in (?:20\d\d|Q\d))\b"
    r"|我们|咱们|已经?|最近|上周|昨天|今天|现在|全部|都|把",
    re.IGNORECASE,
)


class Change(NamedTuple):
    subject: Units
    old: Units
    new: Units


def outdates(text: str, other: str) -> Verdict | None:
    """A conflict if the other states what has changed; similar if it is only about that."""
    changes = changes_in(text)
    units = read(_opening(other)).whole.units if changes else ()
    verdicts = [verdict for change in changes if (verdict := _judged(change, units))]
    # Two reports of the same change do not conflict.
    known = {_terms(change.old) for change in changes_in(other) if change.old} if verdicts else ()
    if any(_terms(change.old) in known for change in changes):
        return None
    return min(verdicts, key=lambda verdict: verdict.relation != "conflict", default=None)


def gives_up_what_is_banned(text: str, other: str) -> bool:
    """For example, "We dropped moment" agrees with "Never use moment"."""
    denied = denied_terms(read(_opening(other)).whole.units)
    return denied.isdisjoint(_DROPPING) and any(
        change.old and _terms(change.old) <= denied and denied.isdisjoint(_terms(change.new))
        for change in changes_in(text)
    )


@lru_cache(maxsize=256)
def changes_in(text: str) -> tuple[Change, ...]:
    found = []
    for clause in _CLAUSE_END.split(_opening(text)):
        tried = (re.match(form, clause.strip(), re.IGNORECASE) for form in _FORMS)
        form = next(filter(None, tried), None)
        if form and not (_NOT_YET.search(clause) or text.rstrip().endswith(("?", "？"))):
            parts = {name: _WHEN.sub(" ", part) for name, part in form.groupdict("").items()}
            old, *old_rest = _CIRCUMSTANCE.split(parts.get("old", "").strip(), maxsplit=1)
            new, *new_rest = _CIRCUMSTANCE.split(parts.get("new", "").strip(), maxsplit=1)
            subject = " ".join([parts.get("a", ""), parts.get("b", ""), *old_rest, *new_rest])
            found.append(
                Change(*(_content(read(part).whole.units) for part in (subject, old, new)))
            )
    return tuple(found)


def _opening(text: str) -> str:
    text = without_heading(simplified(text[: 2 * _LONGEST_FACT]))
    return text if len(text) <= _LONGEST_FACT else first_sentence(text[:_LONGEST_FACT])


def _judged(change: Change, units: Units) -> Verdict | None:
    denied = denied_terms(units)
    said = tuple(unit for unit in _content(units) if unit.term not in denied)
    terms, subject = _terms(said), _terms(change.subject)
    old, new = _terms(change.old), _terms(change.new)
    cases, its_cases = (subject | old | new) & CASES, terms & CASES
    if (new and new <= terms) or (cases and its_cases and not cases & its_cases):
        return None
    shared = weight([unit for unit in change.subject if unit.term in terms])
    is_on_subject = shared > 0 and shared >= weight(change.subject) / 2
    own = weight([unit for unit in said if unit.term not in subject | old | new])
    # A passage that says much else only mentions the thing, and is not replaced by its change.
    is_near = own <= 2 * _MOST_OWN_WORDS
    given_up = _given_up(change, said)
    if given_up and (is_on_subject or any(unit.kind == "word" for unit in given_up)):
        is_sure = is_on_subject or not subject or own <= len(given_up) - len(old)
        reason = f"{spelled(given_up)} may have been given up"
        return Verdict("conflict" if is_sure and is_near else "similar", reason)
    if not is_on_subject or (old and not new):
        return None
    own_kinds = _kinds_of_value(unit for unit in said if unit.term not in subject | new)
    new_kinds = _kinds_of_value(unit for unit in change.new if unit.term not in terms)
    is_whole_subject = subject <= terms and not old
    if own <= _MOST_OWN_WORDS and is_whole_subject and new_kinds and own_kinds == new_kinds:
        return Verdict("conflict", f"{spelled(change.subject)} has changed")
    return Verdict("similar", f"{spelled(change.subject)} has changed") if is_near else None


def _given_up(change: Change, said: Units) -> Units:
    """What the other text has in the new thing's place: the old one, another version or a rival."""
    terms, new = _terms(said), _terms(change.new)
    if change.old:
        old = _terms(change.old)
        return change.old if old <= terms and old - new else ()
    named = (*change.subject[-1:], *change.new)
    for name, number in pairwise(named):
        if (name.kind, number.kind) == ("word", "number") and number.term not in terms:
            for pair in pairwise(said):
                if (pair[0].term, pair[1].kind) == (name.term, "number"):
                    return pair
    for unit in said:
        rivals = (
            are_rivals(unit.term, term) or are_antonyms(unit.term, term) for term in new - terms
        )
        is_tool_or_on_subject = _terms(change.subject) & terms or len(change.new) == 1
        if unit.term not in new and is_tool_or_on_subject and any(rivals):
            return (unit,)
    return ()


def _kinds_of_value(units: Iterable[Unit]) -> set[str]:
    """Numbers and names. Only values of one kind can be rivals."""
    return {unit.kind for unit in units if unit.kind == "number" or is_a_name(unit)}


def _content(units: Units) -> Units:
    return tuple(unit for unit in units if unit.kind in ("word", "number"))


def _terms(units: Units) -> frozenset[str]:
    return frozenset(unit.term for unit in units)
