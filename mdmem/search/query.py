"""Planning a query: each word with its typo repairs, prefixes and synonyms."""

import os
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain, pairwise
from typing import NamedTuple

from mdmem.search.everyday_words import everyday_terms
from mdmem.search.indexes import Indexes
from mdmem.search.words import Token, stem, stem_all, tokens
from mdmem.text.scripts import is_cjk, simplified, unaccented
from mdmem.text.stop_words import (
    CHINESE_STOP_WORDS,
    STOP_WORDS,
    has_hiragana,
    language_of,
    without_korean_endings,
)

KIND_WEIGHTS = {"word": 1.0, "whole": 1.0, "character": 1.0, "pair": 0.3, "stop": 0.2}
TYPO_WEIGHTS = {1: 0.9, 2: 0.6}  # by number of edits
INFLECTION_WEIGHT = 0.9
PREFIX_WEIGHT = 0.6
SYNONYM_WEIGHT = 0.6
TRANSLATION_WEIGHT = 0.9  # between Chinese and English
EVERYDAY_DISCOUNT = 0.7  # for everyday words and fragments, which long notes hold by chance

SHORTEST_TYPO = 5  # at four letters, jest would find test
SHORTEST_DOUBLE_TYPO = 8
SHORTEST_PREFIX = 4

# A pasted page keeps its rarest words. Only a short query gets prefixes and synonyms.
MOST_CONCEPTS = 128
MOST_EXPANDED = 48
MOST_REPAIRS = 6
MOST_FORMS = 6
_LONGEST_PHRASE = 4  # words of a synonym
_LONGEST_CHINESE = 8


class Form(NamedTuple):
    """One way in which a memory can match a word of the query."""

    terms: tuple[str, ...]  # the memory must hold them all
    points: float  # weight times rarity
    how: str  # exact, typo, prefix or synonym
    spelling: str


class Concept(NamedTuple):
    """A word of the query. A memory scores for its best form only."""

    word: str
    kind: str
    forms: list[Form]


class Query(NamedTuple):
    text: str
    concepts: list[Concept]
    neighbours: list[tuple[int, int]]  # positions in `concepts` of words that stood side by side
    long_share: float  # the share of memories that are not one-liners


class Synonyms:
    """Other ways to say a word."""

    def __init__(self, groups: Sequence[Sequence[str]]) -> None:
        # Tokenising all entries would double a command's time, so keys are just stemmed.
        entries = [(entry, group) for group in groups for entry in group]
        spaced = "\n".join(entry for entry, _ in entries).casefold()
        for joiner in "-_/.":
            spaced = spaced.replace(joiner, " ")
        keys = " ".join(stem_all(spaced.replace("\n", " \n ").split(" "))).split(" \n ")
        self._groups: dict[str, list[tuple[str, Sequence[str]]]] = {}
        for key, entry in zip(keys, entries, strict=False):
            self._groups.setdefault(key, []).append(entry)

    def knows(self, term: str) -> bool:
        return term in self._groups

    def found_in(self, text: str, found: Sequence[Token]) -> Iterator[tuple[str, list[str]]]:
        """Each entry that the text holds, by its key, with the other entries of its groups."""
        for key in dict.fromkeys(_synonym_keys(text, found)):
            if groups := self._groups.get(key):
                yield key, [other for entry, group in groups for other in group if other != entry]


def plan(
    wordings: Sequence[str], indexes: Indexes, synonyms: Synonyms, *, unfinished: bool = False
) -> Query:
    """Rewordings are fused into one query, so a memory that answers several scores for each."""
    found, languages = zip(*map(query_tokens, wordings), strict=True)
    meant = [[t for t in each if t.kind != "stop"] or each for each in found]
    distinct: dict[str, Token] = {}
    for token in chain.from_iterable(meant):
        distinct.setdefault(token.term, token)
    is_short = len(distinct) <= MOST_EXPANDED
    forms = {term: list(_exact(token, indexes)) for term, token in distinct.items()}

    unknown = [distinct[term] for term in forms if not forms[term]]
    for token in [token for token in unknown if _may_be_typo(token)][:MOST_REPAIRS]:
        if not synonyms.knows(token.term):
            forms[token.term] = _repairs(token, indexes)
    if is_short:
        for term, token in distinct.items():
            is_being_typed = unfinished and [token] == found[0][-1:]
            forms[term] += _inflected(token, languages[0], forms[term], indexes)
            forms[term] += _prefixed(token, forms[term], indexes, is_being_typed)
        for wording, each in zip(wordings, found, strict=True):
            for key, others in synonyms.found_in(wording, each):
                known = forms.setdefault(key, [])
                distinct.setdefault(key, Token(key, key, "phrase"))
                known += _synonyms(key, others, known, indexes)

    matched = [term for term in forms if forms[term]]
    long_share = sum(index.bodies for index in indexes.all) / (len(indexes) or 1)
    if long_share:
        everyday, weight = everyday_terms(languages[0]), 1 - EVERYDAY_DISCOUNT * long_share
        for term in matched:
            if term in everyday or _is_fragment(distinct[term]):
                forms[term] = [form._replace(points=weight * form.points) for form in forms[term]]
    rarest = set(sorted(matched, key=lambda term: -forms[term][0].points)[:MOST_CONCEPTS])
    places = {term: place for place, term in enumerate(t for t in matched if t in rarest)}
    concepts = [Concept(*distinct[t][1:], forms[t]) for t in places]
    return Query(" ".join(wordings), concepts, _neighbours(meant, places), long_share)


def query_tokens(text: str) -> tuple[list[Token], str]:
    """The tokens and their language, whose function words count as stop words."""
    found = tokens(without_korean_endings(text))
    language, function_words = language_of({token.word for token in found}, STOP_WORDS)
    if not text.isascii():
        function_words = function_words | {each.word for each in found if has_hiragana(each.word)}
    if function_words:
        found = [t._replace(kind="stop") if t.word in function_words else t for t in found]
    return found, language


def _is_fragment(token: Token) -> bool:
    """A lone Chinese character, or a pair that most likely spans two words."""
    if token.kind == "pair":
        return not CHINESE_STOP_WORDS.isdisjoint(token.word)
    return token.kind == "character"


def _neighbours(meant: list[list[Token]], places: dict[str, int]) -> list[tuple[int, int]]:
    pairs = {
        (places[first.term], places[second.term])
        for each in meant
        for first, second in pairwise(each)
        if first.term in places and second.term in places and first.kind == second.kind
    }
    return sorted(pairs)


def _exact(token: Token, indexes: Indexes) -> Iterator[Form]:
    if indexes.frequency(token.term):
        points = KIND_WEIGHTS[token.kind] * indexes.rarity(token.term)
        yield Form((token.term,), points, "exact", token.word)


def _may_be_typo(token: Token) -> bool:
    return (
        token.kind in ("word", "whole")
        and len(token.word) >= SHORTEST_TYPO
        and token.word.isalpha()
    )


def _repairs(token: Token, indexes: Indexes) -> list[Form]:
    known = [index.spellings for index in indexes.all if index.slots]
    edits, words = 1, [word for each in known for word in each.near(token.word, 1)]
    words = words or [word for each in known for word in each.near_inflection(token.word)]
    if not words and len(token.word) >= SHORTEST_DOUBLE_TYPO:
        edits, words = 2, [word for each in known for word in each.near(token.word, 2)]
    forms = _forms(words, TYPO_WEIGHTS[edits], "typo", [], indexes)
    # The commonest word is the likeliest to be meant, so no rarer one may be worth more.
    return forms[:1] + [form._replace(points=0.9 * forms[0].points) for form in forms[1:]]


def _inflected(token: Token, language: str, known: list[Form], indexes: Indexes) -> list[Form]:
    """The index stems Latin letters as English, which leaves supprimez and supprimons apart."""
    if language == "english" or token.kind != "word" or not token.word.isascii():
        return []
    root = stem(token.word, language)
    if len(root) < SHORTEST_PREFIX:
        return []
    alike = [word for index in indexes.all for word in index.spellings.starting_with(root)]
    words = [word for word in alike if stem(word, language) == root]
    return _forms(words, INFLECTION_WEIGHT, "prefix", known, indexes)


def _prefixed(
    token: Token, known: list[Form], indexes: Indexes, is_being_typed: bool
) -> list[Form]:
    """config finds configuration, and the other way round."""
    is_long_word = token.kind == "word" and len(token.word) >= SHORTEST_PREFIX
    if not token.word.isalpha() or not (is_long_word or is_being_typed):
        return []
    root = token.term if len(token.term) > SHORTEST_PREFIX else token.word
    shorter = [token.word[:end] for end in range(SHORTEST_PREFIX, len(token.word))]
    words = []
    for index in indexes.all:
        words += index.spellings.starting_with(root)[: 4 * MOST_FORMS]
        words += [word for word in shorter if word in index.spellings]
    return _forms(words, PREFIX_WEIGHT, "prefix", known, indexes)


def _forms(
    words: list[str], weight: float, how: str, known: list[Form], indexes: Indexes
) -> list[Form]:
    """A form for each word, the commonest first. None is worth more than the word itself."""
    spellings = {stem(word): word for word in sorted(words, reverse=True)}
    for form in known:
        spellings.pop(form.terms[0], None)
    likeliest = sorted((indexes.rarity(term), term) for term in spellings)[:MOST_FORMS]
    return [
        Form((term,), weight * min(rare, _most_points(known)), how, spellings[term])
        for rare, term in likeliest
    ]


def _synonyms(key: str, entries: list[str], known: list[Form], indexes: Indexes) -> list[Form]:
    forms = []
    taken = {form.terms for form in known if form.how != "prefix"}
    for entry in entries:
        if is_cjk(entry) and not (entry[0] in CHINESE_STOP_WORDS or indexes.frequency(entry[0])):
            continue  # it cannot match, and tokenising Chinese first loads a table
        terms = _terms_of_entry(entry)
        if terms and terms not in taken and all(map(indexes.frequency, terms)):
            taken.add(terms)
            rare = max(map(indexes.rarity, terms))
            if is_cjk(key) != is_cjk(entry):
                # No limit: a Chinese word also scores by its characters, and its English cannot.
                points = TRANSLATION_WEIGHT * rare
            else:
                points = SYNONYM_WEIGHT * min(rare, _most_points(known))
            forms.append(Form(terms, points, "synonym", entry))
    return forms


def _most_points(known: list[Form]) -> float:
    return known[0].points if known and known[0].how == "exact" else float("inf")


def _synonym_keys(text: str, found: Sequence[Token]) -> Iterator[str]:
    # Keys are stemmed as English, which leaves words in other scripts as they are.
    words = [t.term if t.word.isascii() else t.word for t in found if t.kind in ("word", "stop")]
    yield from (token.term for token in found if token.kind == "whole")
    for start in range(len(words)):
        for end in range(start + 1, min(start + _LONGEST_PHRASE, len(words)) + 1):
            yield " ".join(words[start:end])
    if not text.isascii():
        text = simplified(unicodedata.normalize("NFKC", text).casefold())
        for start in range(len(text)):
            for end in range(start + 1, min(start + _LONGEST_CHINESE, len(text)) + 1):
                if not text[start:end].isascii():
                    yield text[start:end]


@lru_cache(maxsize=4096)
def _terms_of_entry(entry: str) -> tuple[str, ...]:
    """The terms that a memory must all hold to say this."""
    found = tokens(entry)
    if found and found[0].kind == "whole" and " " not in entry:
        return (found[0].term,)
    if any(token.kind == "pair" for token in found):
        return tuple(token.term for token in found if token.kind not in ("character", "stop"))
    kept = tuple(token.term for token in found if token.kind != "stop")
    # "log in" without its stop word would match every "log".
    return () if len(kept) == 1 < len(found) else kept


@lru_cache(maxsize=4)
def vocabulary(own: tuple[tuple[str, ...], ...], builtin: bool) -> Synonyms:
    """The team's own groups, and those of synonyms.txt."""
    groups: list[Sequence[str]] = [
        [simplified(unaccented(" ".join(entry.split()))) for entry in group] for group in own
    ]
    if builtin:
        path = os.path.join(os.path.dirname(__file__), "synonyms.txt")
        with open(path, encoding="utf-8") as file:
            groups += [line.strip().split(", ") for line in file if line[0] not in "#\n"]
    return Synonyms(groups)
