"""Just enough grammar to tell what a statement is about from what it says of that.

"Receipts go through Postmark" and "Receipts go through SendGrid" differ in the value, so they
conflict. "Receipts go through Postmark" and "Alerts go through Postmark" differ in the subject.
"""

from collections.abc import Iterable
from itertools import groupby

from mdmem.similarity.statements import Unit
from mdmem.similarity.vocabulary import FILLERS, terms_of

Units = tuple[Unit, ...]

CONDITIONS = terms_of("if unless while during until also")
_VERBS = terms_of("is must should can may will has have need use")
_MEANS = terms_of("use prefer choose with via by to as every")
_PLACES = terms_of("in on at from below")
_CIRCUMSTANCES = terms_of("for of before after") | CONDITIONS
_PHRASE_OPENERS = _CIRCUMSTANCES | terms_of("in as with to")
_ADDITIVE = terms_of("depend need support allow accept include contain")
_SYMMETRIC = terms_of("and or is")
_NUMBERED = terms_of("step phase stage part wave round sprint task issue bug pr rule option 第")
_LONGEST_SWAP = 40


def denied_terms(units: Units) -> set[str]:
    """The words and numbers that occur only under a negation."""
    denied: set[str] = set()
    affirmed: set[str] = set()
    for is_boundary, clause in groupby(units, _ends_negation):
        if not is_boundary:
            clause_affirmed, clause_denied = _polarity(clause)
            affirmed |= clause_affirmed
            denied |= clause_denied
    return denied - affirmed


def _ends_negation(unit: Unit) -> bool:
    return unit.kind == "break" or unit.term in ("but", "becaus", "so")


def _polarity(clause: Iterable[Unit]) -> tuple[set[str], set[str]]:
    """The terms that one clause affirms, and those that it denies."""
    affirmed: set[str] = set()
    denied: set[str] = set()
    negated = False
    turns_at: tuple[str, ...] = ()  # "prefer A over B" denies B; "moved from A to B" affirms it
    for unit in clause:
        if unit.kind == "not" or unit.term in turns_at:
            negated = not negated
            turns_at = ("to",) if unit.spelling.endswith(" from") else ()
        elif unit.term in ("prefer", "choos") and not negated:
            turns_at = ("over", "to")
        elif unit.kind in ("word", "number"):
            (denied if negated else affirmed).add(unit.term)
    # A negation with nothing after it denies what came before: "force pushes are not allowed".
    return (denied, affirmed) if negated and not denied else (affirmed, denied)


def is_swapped(a: Units, b: Units) -> bool:
    """Whether two things changed places around the same words: A before B, B before A."""
    a, b = (units[:-1] if units[-1].kind == "break" else units for units in (a, b))
    start, end = common_ends(a, b)
    x, y = ([unit.term for unit in units[start : len(units) - end]] for units in (a, b))
    if len(x) != len(y) or len(x) > _LONGEST_SWAP:
        return False
    return any(
        x[head:-tail] == y[tail:-head] and _has_direction(x[head:-tail])
        for head in range(1, len(x) - 1)
        if x[:head] == y[-head:]
        for tail in range(1, len(x) - head)
        if x[-tail:] == y[:tail]
    )


def is_value(units: Units, first: int, last: int) -> bool:
    """Whether these units answer "which one?" about a subject named elsewhere in the clause."""
    before, after = _clause_around(units, first, last)
    earlier = [unit.term for unit in before]
    is_name = any(map(is_a_name, units[first : last + 1]))
    if not before:
        if first and units[first - 1].term == ":":
            return not after and all(unit.term == "." for unit in units[last + 1 : last + 2])
        return len(after) > 1 and _names_a_role(after)
    if before[-1].spelling == "=":
        return True
    if not _PHRASE_OPENERS.isdisjoint(unit.term for unit in units[first:last]):
        return False  # "temperature in Celsius" against "pressure in kPa" is two changes
    if _in_circumstance(earlier) or any(unit.term in _VERBS for unit in after[:3]):
        return False
    if _is_one_of_many(earlier):
        return False
    if earlier[-1] in _PLACES:
        return _MEANS.isdisjoint(earlier)  # in "use Redis in tests" the place is a circumstance
    if earlier[-1] in _MEANS:
        return True
    ends_clause = not after or after[0].kind == "link"
    if earlier[-1] == "is":
        return is_name or not (after or units[last].spelling.endswith("ed"))
    return is_name and (before[-1].kind == "light" or (ends_clause and len(before) > 1))


def is_label(units: Units, at: int) -> bool:
    """Whether a number says which thing is meant, as in "shard 2 is in Dublin"."""
    before, after = _clause_around(units, at, at)
    opens_item = not (before or after) and (at == 0 or units[at - 1].term != ":")
    if opens_item or (before and before[-1].term in _NUMBERED and len(before) < 3):
        return True
    if "." in units[at].term or any(unit.term in _VERBS or unit.kind != "word" for unit in before):
        return False
    if len(before) > 1 or not (before or units[at].spelling.startswith("v")):
        return False
    is_subject = any(unit.term in _VERBS or unit.spelling.endswith("s") for unit in after[:3])
    return is_subject and len([unit for unit in after if unit.kind in ("word", "number")]) > 1


def _is_one_of_many(earlier: list[str]) -> bool:
    """After "depends on" or "can be exported as", one value does not rule out another."""
    if "can" in earlier or "add" in earlier:
        return True
    return earlier[-1] not in _MEANS and not _ADDITIVE.isdisjoint(earlier[-2:])


def _names_a_role(predicate: Units) -> bool:
    """Whether only one thing can be the subject: "is our default runner", "owns billing"."""
    verb, following = predicate[:2]
    if verb.term == "own" or verb.spelling == "is the":
        return True
    return verb.term == "is" and following.term in ("our", "default")


def _has_direction(between: list[str]) -> bool:
    """Whether it matters what stands on which side of these terms."""
    if {",", ";", ":", "."}.isdisjoint(between):
        return not _SYMMETRIC.issuperset(between)
    return "then" in between


def _in_circumstance(earlier: list[str]) -> bool:
    """Whether "for", "if" or the like has opened a phrase that no verb has closed since."""
    for term in reversed(earlier):
        if term in _CIRCUMSTANCES:
            return True
        if term in _VERBS or term in _MEANS:
            return False
    return False


def _clause_around(units: Units, first: int, last: int) -> tuple[Units, Units]:
    breaks = [at for at, unit in enumerate(units) if unit.kind == "break"]
    start = max((at + 1 for at in breaks if at < first), default=0)
    end = min((at for at in breaks if at > last), default=len(units))
    before, after = (
        tuple(unit for unit in part if unit.term not in FILLERS)
        for part in (units[start:first], units[last + 1 : end])
    )
    return before, after


def is_a_name(unit: Unit) -> bool:
    return unit.spelling.isascii() and not (unit.spelling.isalpha() and unit.spelling.islower())


def common_ends(a: tuple[Unit, ...], b: tuple[Unit, ...]) -> tuple[int, int]:
    """How many units at the start, and how many of the rest at the end, are the same in both."""
    shortest = min(len(a), len(b))
    start = next((at for at in range(shortest) if a[at].term != b[at].term), shortest)
    rest = shortest - start
    return start, next((at for at in range(rest) if a[~at].term != b[~at].term), rest)
