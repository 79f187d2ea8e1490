"""What the user unmistakably established in a conversation: requests, rules, decisions and todos.

An explicit request to remember is saved whole, or the user is told why not.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, takewhile
from typing import NamedTuple

from mdmem.capture import phrases, prose
from mdmem.capture.pattern import Pattern
from mdmem.capture.prose import joined, says_something, size
from mdmem.capture.transcripts import Turn
from mdmem.hosts.base.prompts import LONGEST_PROMPT, human_words
from mdmem.text.private import recordable
from mdmem.text.sentences import is_order

LONGEST_REQUEST = 4000
_LONGEST_REMARK = 500  # with more prose than this, a prompt is a specification or holds a paste
_MOST_READ = 20  # lines or sentences, when looking for a paste or an order
_LONGEST_ANSWER = 120
_LONGEST_LIST = 10
_PUNCTUATION = " ,:;，：；、—–"
_POLITE_OPENING = (
    r"(?i)^(?:(?:ok(?:ay)?|so|also|and|oh|btw|fyi|please|pls|remember to)[, ]+"
    r"|(?:nice|great|good|cool|thanks|no|ugh), |另外，?|对了，)+"
)


class Finding(NamedTuple):
    text: str
    kind: str  # request, confirmed, instruction, decision or todo
    type: str = ""  # a memory's type
    personal: bool = False  # about this person rather than the project
    turn: int = 0  # its place among the turns
    refusal: str = ""  # why it cannot be saved
    audience: str = ""  # team or private, if the user said which


class _Rule(NamedTuple):
    kind: str
    pattern: Pattern
    is_label: bool = False  # the pattern's words are no part of the fact
    fits_a_task: bool = False  # beside an order, the same words would only specify that order


_RULES = (
    _Rule("todo", phrases.TODO, is_label=True),
    _Rule("instruction", phrases.LABELLED_RULE, is_label=True, fits_a_task=True),
    _Rule("instruction", phrases.ORDER_FROM_NOW_ON),
    _Rule("instruction", phrases.ALWAYS_OR_NEVER, fits_a_task=True),
    _Rule("decision", phrases.LABELLED_DECISION, is_label=True),
    _Rule("decision", phrases.WE_DECIDED),
)


class _Place(NamedTuple):
    """Where a sentence stands in its prompt."""

    earlier: list[str]  # the sentences that stated nothing
    previous: str
    later: list[str]  # on the same line
    lines: list[prose.Line]
    row: int
    is_pasted: bool
    is_remark: bool

    def follows_order(self) -> bool:
        return any(map(phrases.ERRAND.matches, self.earlier[:_MOST_READ]))

    def is_beside_work(self) -> bool:
        if not self.is_remark or len(self.earlier) > 2 or self.follows_order():
            return True
        return any(_is_work(each) for line in self.lines for each in line.sentences())


def findings(turns: Sequence[Turn]) -> list[Finding]:
    """Each fact once, in the order said."""
    found: dict[str, Finding] = {}
    for index, turn in enumerate(turns):
        if turn.role != "user":
            continue
        before = turns[index - 1] if index else turn
        answered = before.text if before.role == "assistant" else ""
        for each in _established(human_words(turn.text), answered):
            text, type = prose.as_sentence(each.text), _memory_type(each.kind, each.text)
            if text.lower() not in found or each.kind == "request":
                personal = type == "preference"
                found[text.lower()] = each._replace(
                    text=text, type=type, personal=personal, turn=index
                )
    return list(found.values())


def _established(prompt: str, answered: str) -> list[Finding]:
    # A gap shows where private words stood within a sentence, so that the rest does not mislead.
    prompt = recordable(prompt, gap="…")[:LONGEST_PROMPT]
    if "…" in prompt:
        prompt = re.sub(r"(?m)(?:^|(?<=[.!?。！？])) ?…", "", prompt)
    agreed = [Finding(rule, "confirmed") for rule in _agreed(answered, prompt)] if answered else []
    stated = [each for each in _statements(prompt) if not (agreed and may_be_assent(each.text))]
    found = agreed + stated
    # It is not always clear which sentence such a wish is about, so it covers them all.
    is_for_team = all(each.audience == "team" for each in found)
    if found and asks_for_privacy(prompt, is_for_team=is_for_team):
        return [each._replace(audience="private") for each in found]
    return found


def asks_for_privacy(text: str, *, is_for_team: bool = False) -> bool:
    """Where the team is named, "never share keys with anyone" is a rule for it."""
    return any(
        phrases.KEEP_PRIVATE.matches(each) or (not is_for_team and phrases.SECRECY.matches(each))
        for each in prose.sentences(text)
    )


def _memory_type(kind: str, fact: str) -> str:
    if kind in ("decision", "todo"):
        return kind
    if kind != "confirmed" and phrases.PERSONAL.matches(fact):
        return "preference"
    if kind != "request" or phrases.DIRECTIVE.matches(fact) or is_order(fact):
        return "convention"
    return "gotcha" if phrases.PITFALL.matches(fact) else "fact"


def _is_work(sentence: str) -> bool:
    return _matches_any(sentence, phrases.ERRAND, phrases.QUESTION)


def _matches_any(sentence: str, *patterns: Pattern) -> bool:
    return any(each.matches(sentence) for each in patterns)


def _trimmed(fact: str) -> str:
    """Without "from now on", which a memory implies, and without fillers at either end."""
    fact = re.sub(_POLITE_OPENING, "", fact.strip(_PUNCTUATION))
    before, after = phrases.ONWARDS.around(fact) or (fact, "")
    if not (before and after.strip(".!。！")):
        fact = before or after.removeprefix("都")
    plain = re.sub(_POLITE_OPENING, "", fact.strip(_PUNCTUATION)).rstrip(".!?。！？")
    return re.sub(r"(?i)(?:,? please|, (?:pls|thanks|ok))$", "", plain).strip(_PUNCTUATION)


# What one prompt states


def _statements(prompt: str) -> Iterator[Finding]:
    lines = list(prose.lines(prompt))
    is_remark = (
        len(prompt) <= LONGEST_REQUEST and sum(len(x.text) for x in lines) <= _LONGEST_REMARK
    )
    own, previous, taken = own_rows(lines), "", ""
    earlier: list[str] = []
    for row, line in enumerate(lines):
        sentences = line.sentences()
        for index, sentence in enumerate(sentences, 1):
            if sentence.rstrip(".!。！") in taken:
                continue
            found = []
            if is_remark or ":" in sentence or "：" in sentence:
                is_buried = len(earlier) > _MOST_READ and row < len(lines) - 1
                is_pasted = is_buried or row not in own
                place = _Place(
                    earlier, previous, sentences[index:], lines, row, is_pasted, is_remark
                )
                found = _requested(sentence, place) or _stated(sentence, place)
            yield from found
            if found:
                previous, taken = "", "\n".join(each.text for each in found)
            else:
                previous = sentence
                earlier.append(sentence)


def own_rows(lines: list[prose.Line]) -> range:
    """Nothing shows where an unfenced paste ends, so it is taken to run to the end."""
    rows = [row for row, line in enumerate(lines) if line.text]
    last = lines[rows[-1]].text if len(rows) > 2 else ""
    if _is_work(last) and phrases.PASTE.matches(last):
        return range(rows[-1], len(lines))
    for row in rows[:-1][:_MOST_READ]:
        line = lines[row]
        is_fenced = any(each.raw.startswith(("```", ">")) for each in lines[row + 1 : row + 3])
        is_lead = not line.is_item and (len(line.text) < 60 or line.text.endswith((":", "：")))
        introduces = line.raw.startswith(("# ", "## ")) or (
            is_lead and phrases.PASTE.matches(line.text)
        )
        if introduces and not is_fenced and not phrases.REQUEST_WITH_COLON.matches(line.text):
            return range(row + 1)
    return range(len(lines))


def _requested(sentence: str, place: _Place) -> list[Finding]:
    labelled = phrases.REQUEST_WITH_COLON.around(sentence)
    around = labelled or phrases.REQUEST_WITHOUT_COLON.around(sentence)
    if not around or (
        phrases.REPORTED.matches(around[0]) and not phrases.CONDITION.matches(around[0])
    ):
        return []
    before, after = around
    if not labelled and not _trimmed(after):  # "We squash. Remember that."
        facts = [_trimmed(before) or _trimmed(place.previous)]
    else:
        facts = _facts_after(before, after, place)
    if labelled and sentence.endswith(("?", "？")) and phrases.QUESTION.matches(_trimmed(after)):
        return [Finding(_trimmed(after), "request", refusal="it is a question")]
    if _trimmed(before):
        place = place._replace(earlier=[*place.earlier[:_MOST_READ], before])
    audience = _audience(sentence[len(before) : len(sentence) - len(after)], place.later)
    found = [
        Finding(part, "request", refusal=_refusal(part, sentence, place), audience=whose)
        for fact in facts
        for part, whose in _parts(fact, audience)
    ]
    # Without a colon it is as often a reminder about the work at hand, which only earns a hint.
    is_clear = all(phrases.ASSERTION.matches(each.text) and not each.refusal for each in found)
    return found if labelled or (is_clear and not place.is_beside_work()) else []


def _audience(request: str, later: list[str]) -> str:
    is_named = phrases.NAMES_THE_TEAM.matches(request) or any(map(phrases.SHARE_IT.matches, later))
    return "team" if is_named else ""


def _parts(fact: str, audience: str) -> list[tuple[str, str]]:
    """What the user goes on to say of themselves is not for the team, as the request is."""
    later = prose.sentences(fact)[1:] if audience else []
    aside = next(filter(phrases.PERSONAL.matches, later), None)
    at = fact.find(aside, 1) if aside else -1
    if at < 0:
        return [(fact, audience)]
    return [(_trimmed(fact[:at].rstrip()), audience), (_trimmed(fact[at:]), "")]


def _facts_after(before: str, after: str, place: _Place) -> list[str]:
    """The rest of the paragraph, up to the next order or question. Each item of a list is one."""
    is_needed = phrases.CONDITION.matches(before) or phrases.DANGLING.matches(after)
    lead = (_trimmed(before) + "," if _trimmed(before) else place.previous) if is_needed else ""
    after, *cut = phrases.NEXT_REQUEST.around(after) or [after]
    parts = [lead, after.lstrip(" :：,，"), *takewhile(_goes_on, [] if cut else place.later)]
    is_open = not _trimmed(joined(*parts)) or parts[-1].endswith((":", "："))
    if cut or len(parts) - 2 < len(place.later):
        return [_trimmed(joined(*parts))]
    block = _block(islice(place.lines, place.row + 1, None), is_awaited=is_open)
    if block and not _trimmed(joined(*parts)) and all(line.is_item for line in block):
        return [_trimmed(line.text) for line in block]
    if all(line.text and not line.is_item for line in block):
        return [_trimmed(joined(*parts, *(line.text for line in block)))]
    return ["\n".join([joined(*parts), *(line.raw for line in block)]).strip()]


def _goes_on(sentence: str) -> bool:
    if phrases.ERRAND.matches(sentence) and not phrases.STEP.matches(sentence):
        return False
    requests = (phrases.REQUEST_WITH_COLON, phrases.REQUEST_WITHOUT_COLON)
    return not _matches_any(sentence, phrases.SHARE_IT, phrases.QUESTION, *requests)


def _block(below: Iterator[prose.Line], *, is_awaited: bool) -> list[prose.Line]:
    """The lines that continue a request. A blank line ends them, except in a list or in code."""
    block: list[prose.Line] = []
    in_fence = after_blank = False
    for line in below:
        if not (line.raw.strip() or in_fence):
            after_blank = bool(block) or not is_awaited
            continue
        is_next = phrases.EXCEPTION.matches(line.text) or (
            line.is_item and block and block[0].is_item
        )
        is_sentence = line.text and not line.is_item and (block or not is_awaited)
        if (after_blank and not is_next) or (is_sentence and not _goes_on(line.text)):
            break
        block.append(line)
        in_fence, after_blank = in_fence ^ (line.raw.count("```") % 2 == 1), False
    return block


def _refusal(fact: str, sentence: str, place: _Place) -> str:
    alone = "send it as a prompt of its own"
    if place.is_pasted:
        return f"it seems to be part of a pasted text; {alone}"
    if len(fact) > LONGEST_REQUEST:
        return f"it is over {LONGEST_REQUEST:,} characters; shorten it, or use `mdmem add -`"
    if not says_something(fact) or (size(fact) < 30 and phrases.DANGLING.matches(fact)):
        return "it does not say by itself what to remember"
    if size(fact) < 60 and phrases.TEMPORARY.matches(fact):
        return "it seems to hold only for now; if it should last, use `mdmem add`"
    follows_work = place.follows_order() or size("".join(place.earlier)) > 30
    is_detail = phrases.DETAIL.matches(fact) and not phrases.GENERAL.matches(sentence)
    if (follows_work and is_detail) or (place.follows_order() and not place.is_remark):
        return f"it seems to be a detail of the task; if it should last, {alone}"
    return ""


def _stated(sentence: str, place: _Place) -> list[Finding]:
    matching = (rule for rule in _RULES if rule.pattern.matches(sentence))
    rule = next(matching, None) if place.is_remark and not place.is_pasted else None
    if not (rule and (around := rule.pattern.around(sentence))):
        return []
    is_doubted = (
        _matches_any(sentence, phrases.QUESTION, phrases.HEDGE)
        or phrases.HEDGE.matches(joined(*place.later))
        or (rule.kind != "todo" and phrases.TEMPORARY.matches(sentence))
    )
    is_quoted = place.previous.endswith((":", "：")) or phrases.PASTE.matches(place.previous)
    is_detail = rule.fits_a_task and (place.follows_order() or len(place.earlier) > 1)
    if is_doubted or is_quoted or is_detail or phrases.REPORTED.matches(around[0]):
        return []
    exceptions = takewhile(phrases.EXCEPTION.matches, place.later)
    fact = around[1] if rule.is_label else sentence
    fact = _trimmed(joined((phrases.NEXT_REQUEST.around(fact) or [fact])[0], *exceptions))
    if phrases.DANGLING.matches(fact):
        is_explained = says_something(place.previous) and _goes_on(place.previous)
        fact = joined(place.previous, fact) if is_explained else ""
    return [Finding(fact, rule.kind)] if says_something(fact) else []


# A yes to what the assistant proposed


def may_be_assent(reply: str) -> bool:
    answer = _answer(reply)
    return (
        phrases.ASSENT.matches(answer) or phrases.ADOPTION.matches(answer)
    ) and not phrases.RESERVATION.matches(answer)


def _agreed(message: str, reply: str) -> list[str]:
    """The rules that the reply accepts. A yes answers the last thing said, and nothing before."""
    if not may_be_assent(reply):
        return []
    said = [
        (sentence, line.is_item)
        for line in prose.lines(message)
        for sentence in ([line.text] if line.is_item else line.sentences())
    ]
    is_rule = phrases.ADOPTION.matches(_answer(reply))
    if said and phrases.CLOSING.matches(said[-1][0]) and not _content(said[-1][0]):
        is_rule |= phrases.LASTING.matches(said.pop()[0])
    items = [text for text, _ in takewhile(lambda each: each[1], reversed(said))][::-1]
    if len(items) == len(said) or len(items) > _LONGEST_LIST:
        return []
    proposal = said[-len(items) - 1][0]
    if not (phrases.PROPOSAL.matches(proposal) and (is_rule or phrases.LASTING.matches(proposal))):
        return []
    return list(filter(says_something, map(_trimmed, items) if items else [_content(proposal)]))


def _answer(reply: str) -> str:
    """The reply's first two sentences, but for a question that opens the next subject."""
    first, second, *_ = [*prose.sentences(reply[: 4 * _LONGEST_ANSWER]), "", ""]
    answer = first if second.endswith(("?", "？")) else f"{first.rstrip('.!。！')}, {second}"
    return answer if len(first) <= _LONGEST_ANSWER else ""


def _content(proposal: str) -> str:
    """Empty for "Shall we adopt that?", which proposes nothing of its own."""
    content = proposal
    while around := phrases.PROPOSAL.around(content):
        content = around[1]
    if content == proposal or (
        (closing := phrases.CLOSING.around(content)) and not closing[0].strip()
    ):
        return ""
    content = _trimmed(closing[0] if closing else content).removesuffix("吗").strip()
    return "" if phrases.DANGLING.matches(content) else content
