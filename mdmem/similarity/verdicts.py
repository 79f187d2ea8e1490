"""Decide whether two statements that share most of their words agree or contradict each other."""

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from mdmem.similarity.statements import (
    Statement,
    Unit,
    Units,
    denied_terms,
    is_a_name,
    spelled,
    weight,
)
from mdmem.similarity.vocabulary import (
    CASES,
    CONDITIONS,
    FILLERS,
    are_antonyms,
    are_rivals,
    terms_of,
)

_SECONDS = {"millisecond": 0.001, "second": 1, "minut": 60, "hour": 3600, "day": 86400}
_SECONDS["week"] = 7 * _SECONDS["day"]
_LONGEST_VALUE = 4  # units
_MOST_PAIRED = 8  # past this many unshared words, two texts are not rewordings of each other
_MOST_CHANGED = 3  # words, typos included
_LONGEST_SWAP = 40

_VERBS = terms_of("is must should can may will has have need use")
_MEANS = terms_of("use prefer choose with via by to as every")
_PLACES = terms_of("in on at from below")
_CIRCUMSTANCES = terms_of("for of before after") | CONDITIONS
_PHRASE_OPENERS = _CIRCUMSTANCES | terms_of("in as with to")
_ADDITIVE = terms_of("depend need support allow accept include contain")
_SYMMETRIC = terms_of("and or is")
_NUMBERED = terms_of("step phase stage part wave round sprint task issue bug pr rule option 第")


class Verdict(NamedTuple):
    relation: str
    reason: str


def judge(a: Statement, b: Statement) -> Verdict | None:
    """A duplicate, a conflict, or None when both can be true and neither repeats the other.

    One change makes a conflict. Two, such as another service and another port, make another fact.
    """
    if min(weight(_words(a)) - _shared(a, b), weight(_words(b)) - _shared(b, a)) > _MOST_CHANGED:
        return None
    return _Comparison(a, b).verdict()


def _words(statement: Statement) -> list[Unit]:
    return [unit for unit in statement.units if unit.kind == "word"]


def _shared(this: Statement, other: Statement) -> float:
    return weight([unit for unit in _words(this) if unit.term in other.terms])


class _Side:
    """One statement, and what it says that the other does not."""

    def __init__(self, this: Statement, other: Statement) -> None:
        self.units = this.units
        self.denied = denied_terms(this.units)
        self.own: list[int] = []  # the places of the units that the other lacks
        start, end = _common_ends(this.units, other.units)
        spare = Counter(unit.term for unit in other.units[start : len(other.units) - end])
        for at in range(start, len(this.units) - end):
            if spare[this.units[at].term]:
                spare[this.units[at].term] -= 1
            else:
                self.own.append(at)

    def unshared(self, kind: str) -> list[Unit]:
        return [self.units[at] for at in self.own if self.units[at].kind == kind]

    @property
    def names_a_case(self) -> bool:
        return any(unit.term in CASES for unit in self.unshared("word"))

    @property
    def letters(self) -> str:
        words = "".join(unit.spelling for unit in self.unshared("word"))
        numbers = "".join(f"<{unit.term}>" for unit in self.unshared("number"))
        return (words + numbers).lower().replace("-", "")

    @property
    def seconds(self) -> float | None:
        """What the unshared numbers stand for, so that an hour is 60 minutes."""
        terms = [unit.term for unit in self.unshared("number")]
        if len(terms) == 2 and terms[0].isdecimal() and len(terms[0]) < 10 and terms[1] in _SECONDS:
            return int(terms[0]) * _SECONDS[terms[1]]
        return None


class _Comparison:
    """Two statements, lined up."""

    def __init__(self, a: Statement, b: Statement) -> None:
        self.sides = self.first, self.second = _Side(a, b), _Side(b, a)
        self.antonyms = self._take_pairs(_are_opposed)
        self.rivals = self._take_pairs(lambda x, y: are_rivals(x.term, y.term))
        self.typos = self._take_pairs(_is_typo)
        for side, other in ((self.first, b), (self.second, a)):
            side.own = [at for at in side.own if _is_new(side.units[at], other)]
        if self.first.letters == self.second.letters:  # "web hook" and "webhook"
            self.first.own, self.second.own = [], []
        self.is_negated = _is_negated(a, b, self.first.denied, self.second.denied)
        # Counts of words: in both, and of its own on each side.
        self.shared = _shared(a, b)
        self.fewer, self.more = sorted(map(self._own_weight, self.sides))

    def verdict(self) -> Verdict | None:
        is_opposed = self.is_negated or self.antonyms or self.rivals
        # With more words of its own, a statement is about something else.
        room = _LONGEST_VALUE if self.fewer and self.shared else self.shared + len(self.rivals)
        if self.more > room or self._speak_of_different_cases():
            return None
        if self._numbers_differ():
            return None if self.fewer or is_opposed else self._changed_number()
        if self.fewer:
            return None if is_opposed else self._changed_value()
        if is_opposed:
            return self._opposed()
        if not (self.shared or self.typos):
            return None
        if _is_swapped(self.first.units, self.second.units):
            return Verdict("conflict", "the order is swapped")
        return self._restated()

    def _take_pairs(self, belong_together: Callable[[Unit, Unit], bool]) -> list[tuple[Unit, Unit]]:
        """Removes from both sides the units that explain each other, and returns them."""
        first, second = self.sides
        if min(len(first.own), len(second.own)) > _MOST_PAIRED:
            return []
        pairs = []
        for here in list(first.own):
            for there in second.own:
                if belong_together(first.units[here], second.units[there]):
                    pairs.append((first.units[here], second.units[there]))
                    first.own.remove(here)
                    second.own.remove(there)
                    break
        return pairs

    def _own_weight(self, side: _Side) -> float:
        """The tail of "use pnpm, not npm" adds nothing to "use pnpm"."""
        words = side.unshared("word")
        return weight([unit for unit in words if self.is_negated or unit.term not in side.denied])

    def _speak_of_different_cases(self) -> bool:
        """Staging against production, or a rule against its exception."""
        if all(side.names_a_case for side in self.sides):
            return True
        conditional = [s for s in self.sides if any(unit.term in CONDITIONS for unit in s.units)]
        return len(conditional) == 1 and bool(conditional[0].own)

    def _numbers_differ(self) -> bool:
        if not all(side.unshared("number") for side in self.sides):
            return False
        return self.first.seconds is None or self.first.seconds != self.second.seconds

    def _changed_number(self) -> Verdict | None:
        for side in self.sides:
            # "Admin sessions" are not all sessions.
            if side.names_a_case or (side.own[0] == 0 and side.units[0].kind == "word"):
                return None
        if all(_is_label(side.units, side.own[0]) for side in self.sides):
            return None
        return _against(self.first.unshared("number"), self.second.unshared("number"))

    def _changed_value(self) -> Verdict | None:
        for side in self.sides:
            # Two things can both be forbidden, so only what is affirmed can be a rival value.
            places = [at for at in side.own if side.units[at].term not in side.denied]
            first, last = places[0], places[-1]
            if last - first >= _LONGEST_VALUE or not _is_value(side.units, first, last):
                return None
        return _against(self.first.unshared("word"), self.second.unshared("word"))

    def _opposed(self) -> Verdict | None:
        if not (self.rivals or self.antonyms):
            has_two_subjects = self.first.own and self.second.own
            return None if has_two_subjects else Verdict("conflict", "one is negated")
        if len(self.antonyms) > 1:
            return None
        one, other = (self.rivals or self.antonyms)[0]
        denials = (one.term in self.first.denied) + (other.term in self.second.denied)
        if self.rivals:
            return None if denials else _against([one], [other])
        # Two reversals cancel: "not enabled" is "disabled", and "A before B" is "B after A".
        mirrored = tuple(one if unit is other else unit for unit in self.second.units)
        if denials == 1 or _is_swapped(self.first.units, mirrored):
            return None if self.more else Verdict("duplicate", "reworded")
        return None if self.is_negated else _against([one], [other])

    def _restated(self) -> Verdict | None:
        if self.more > self.shared / 3 or any(side.names_a_case for side in self.sides):
            return None
        if all(side.unshared("word") for side in self.sides):
            return None
        return Verdict("duplicate", "the same but for spelling" if self.typos else "reworded")


def _against(first: list[Unit], second: list[Unit]) -> Verdict:
    return Verdict("conflict", f"{spelled(first)} against {spelled(second)}")


def _is_negated(a: Statement, b: Statement, denied_a: set[str], denied_b: set[str]) -> bool:
    by_a, by_b = (denied_a - denied_b) & b.terms, (denied_b - denied_a) & a.terms
    if (by_a and by_b) or not (denied_a and denied_b):
        return bool(by_a or by_b)
    # "Never edit it" and "it must not be edited" negate different words, and still agree.
    negations_a, negations_b = (sum(unit.kind == "not" for unit in s.units) for s in (a, b))
    return negations_a != negations_b and bool(by_a if negations_a > negations_b else by_b)


def _is_new(unit: Unit, other: Statement) -> bool:
    return unit.kind == "number" or (unit.kind == "word" and unit.term not in other.terms)


def _are_opposed(a: Unit, b: Unit) -> bool:
    """The stemmer may cut "stable" and "unstable" differently, so spellings are tried too."""
    return are_antonyms(a.term, b.term) or are_antonyms(a.spelling.lower(), b.spelling.lower())


def _is_typo(a: Unit, b: Unit) -> bool:
    x, y = a.spelling.lower(), b.spelling.lower()
    if x[0] != y[0] or abs(len(x) - len(y)) > 1 or not (x + y).isalpha() or not x.isascii():
        return False
    if x == y or max(len(x), len(y)) < 5 or "not" in (a.kind, b.kind):
        return False
    from rapidfuzz.distance import OSA  # slow to import, and most prompts never get here

    return OSA.distance(x, y, score_cutoff=1) <= 1


# Just enough grammar to tell what a statement is about from what it says of that. "Receipts go
# through Postmark" conflicts with "… through SendGrid", and not with "Alerts go through Postmark".


def _is_swapped(a: Units, b: Units) -> bool:
    """Whether two things changed places around the same words: A before B, B before A."""
    a, b = (units[:-1] if units[-1].kind == "break" else units for units in (a, b))
    start, end = _common_ends(a, b)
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


def _is_value(units: Units, first: int, last: int) -> bool:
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


def _is_label(units: Units, at: int) -> bool:
    """Whether a number says which thing is meant, as in "shard 2 is in Dublin"."""
    before, after = _clause_around(units, at, at)
    opens_item = not (before or after) and (at == 0 or units[at - 1].term != ":")
    if opens_item or (before and before[-1].term in _NUMBERED and len(before) < 3):
        return True
    if len(before) != 1 or before[0].kind != "word" or "." in units[at].term:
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


def _common_ends(a: Units, b: Units) -> tuple[int, int]:
    """How many units at the start, and how many of the rest at the end, are the same in both."""
    shortest = min(len(a), len(b))
    start = next((at for at in range(shortest) if a[at].term != b[at].term), shortest)
    rest = shortest - start
    return start, next((at for at in range(rest) if a[~at].term != b[~at].term), rest)
