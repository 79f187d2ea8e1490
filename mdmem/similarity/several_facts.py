"""Notice a text that should have been several memories, each of which could change alone."""

import re

from mdmem.search.words import terms
from mdmem.similarity.statements import LONGEST_READ, read
from mdmem.text.markdown import without_fences
from mdmem.text.scripts import is_cjk, simplified
from mdmem.text.sentences import sentences

_BULLET = r"(?m)^[ \t]{0,8}(?:[-*+•][ \t]|\d{1,2}(?:[.)][ \t]|、))"
# Within a sentence: a semicolon, a line that starts anew, or a second order.
_NEXT_STATEMENT = (
    r";\s+|；|\n(?=[A-Z])"
    r"|, (?:and )?(?=(?:use|never|always|don't|do not|prefer|avoid|run|write|keep) )"
)
# A sentence that goes on from the one before: its reason, its example or its next step.
_CONTINUES = (
    r"(?i)\W*(?:(?:it|its|they|their|this|that|these|those|otherwise|because|so|then|but|instead"
    r"|hence|therefore|for example|for instance|e\.g|see|why|reason|only|after|next|finally)\b"
    r"|它|这|该|其|否则|不然|因为|所以|因此|原因|例如|比如|然后|之后|再|最后|但)|.*\b(?:it|them|instead)\b"
)
_CHANGES_SUBJECT = r"(?i)\W*(?:(?:also|separately|unrelated|by the way|btw)\b|另外|此外|还有|顺便)"


def holds_several_facts(text: str) -> bool:
    """Whether the text lists unrelated rules, or has several sentences on unrelated subjects.

    Two sentences are not enough unless the second announces a new subject: a fact and its reason
    often have no word in common.
    """
    prose = without_fences(simplified(text[:LONGEST_READ]))
    heading, *items = re.split(_BULLET, prose)
    if items and heading.rstrip().endswith((":", "：")) and not _is_generic(heading):
        return False  # the steps or cases of one thing
    whole = sentences("\n\n".join(items) or prose)
    statements = [part.strip() for each in whole for part in re.split(_NEXT_STATEMENT, each)]
    openers = _subject_openers(statements)
    if any(re.match(_CHANGES_SUBJECT, sentence) for sentence in openers[1:]):
        return True
    return len(openers) >= (2 if len(items) > 1 else 3)


def _is_generic(heading: str) -> bool:
    return bool(re.search(r"(?i)rules|notes|conventions|misc|things|规范|约定|事项|规则", heading))


def _subject_openers(statements: list[str]) -> list[str]:
    """The sentences that share no subject with any before them."""
    openers: list[str] = []
    seen: set[str] = set()
    for sentence in statements:
        subjects = _subjects(sentence)
        is_new = seen.isdisjoint(subjects) and not (openers and re.match(_CONTINUES, sentence))
        if subjects and is_new and len(sentence) > 3:
            openers.append(sentence)
        seen |= subjects
    return openers


def _subjects(sentence: str) -> set[str]:
    """English words with meaning of their own, and pairs of Chinese characters."""
    units = read(sentence).whole.units
    words = "".join(
        (unit.spelling if is_cjk(unit.spelling) else f" {unit.spelling} ")
        if unit.kind == "word"
        else " "
        for unit in units
    )
    return {term for term in terms(words) if len(term) > 1}
