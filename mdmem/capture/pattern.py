"""Phrases to look for in a sentence. tests/capture/test_pattern.py has each pattern's examples.

Phrases are separated by commas or line breaks, and are matched word by word, whatever the case.
They are not regular expressions, because every prompt would wait while those compile.

    use/prefer   either word                 ^    the start of the sentence
    make_sure    two words as one choice     $    its end
    (please)     may be absent               |    the start or end of any clause
    prefer*      any ending; only comes last :    a colon or a dash
    ...          any words in between        ?    a question mark

Fillers that open a clause ("ok so", "另外") are skipped. Traditional Chinese reads as simplified.
"""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from mdmem.text.scripts import simplified

# Chinese is read by the character, except fillers and words that only look like a sign (用户).
_WHOLE_WORDS = "另外|对了|还有|麻烦|所以|请[求假]|用户|[报出]错|不必要"
_TOKEN = rf"[A-Za-z0-9_]+(?:['.-][A-Za-z0-9_]+)*|{_WHOLE_WORDS}|[^\s.!。！]"
_FILLERS = """ok okay so also and but oh btw please pls plz fyi hey just actually ugh alright well
anyway seriously thanks hmm 另外 对了 还有 麻烦 所以 请 哦"""
_SKIPPED = frozenset([*_FILLERS.split(), "|", ":"])
_SPELLINGS = {"u": "you", "ur": "your", "？": "?"} | dict.fromkeys(",;，；()（）", "|")
_SPELLINGS |= dict.fromkeys("：—–-", ":")
_LONGEST = 1000  # of a sentence; the rest is not read
_BOUNDARIES = ("^ ", "| ", ": ", "$ ", "? ")

_Choices = tuple[str, ...]
_Phrase = list[list[_Choices]]  # the runs of words between its gaps


class Pattern(NamedTuple):
    phrases: str
    unless: str = ""  # phrases that overrule it, anywhere in the sentence

    def matches(self, sentence: str) -> bool:
        return self.around(sentence) is not None

    def around(self, sentence: str) -> tuple[str, str] | None:
        """The text before and after the match. Of several, the first and longest counts."""
        words, places = _words(sentence)
        spans = _spans(self.phrases, words)
        if not spans or _spans(self.unless, words):
            return None
        start, end = min(spans, key=lambda span: (span[0], -span[1]))
        first, last = words.count(" ", 0, start), words.count(" ", 0, end) - 2
        return sentence[: places[first][0]], sentence[places[last][1] :]


@lru_cache(maxsize=64)
def _words(sentence: str) -> tuple[str, list[tuple[int, int]]]:
    """The sentence as phrases spell it, and where each of those words stands in the original."""
    words, places = ["^"], [(0, 0)]
    for token in re.finditer(_TOKEN, simplified(sentence[:_LONGEST])):
        word = _plain(token[0].lower())
        word = _SPELLINGS.get(word, "_" if word in "^$|" else word)
        if word == ":" and words[-1] == "|":  # as in "Remember (private):"
            words[-1], places[-1] = word, (places[-1][0], token.end())
        elif word not in _SKIPPED or words[-1] not in "^|:":
            words.append(word)
            places.append(token.span())
    return f" {' '.join(words)} $ ", [*places, (len(sentence), len(sentence))]


def _plain(word: str) -> str:
    """People leave out apostrophes, but "id" and "were" are words of their own."""
    return word if word in ("i'd", "we'll", "we're") else word.replace("'", "")


def _spans(phrases: str, words: str) -> list[tuple[int, int]]:
    found = (_span(phrase, words) for phrase in _parsed(phrases, is_ascii=words.isascii()))
    return [span for span in found if span]


def _span(phrase: _Phrase, words: str) -> tuple[int, int] | None:
    starts, end = [], 1
    for run in phrase:
        rest, found = words[end - 1 :], [" "]
        for choices in run:
            found = [head + word for head in found for word in choices if head + word in rest]
            if not found:
                return None
        best = min(found, key=lambda text: (rest.index(text), -len(text)))
        starts.append(end - 1 + rest.index(best))
        end = words.index(" ", starts[-1] + len(best) - 1) + 1
    return starts[0], end


@cache
def _parsed(phrases: str, *, is_ascii: bool) -> list[_Phrase]:
    listed = filter(str.strip, phrases.replace("\n", ",").split(","))
    parsed = (
        [[_choices(word, is_ascii) for word in run.split()] for run in phrase.split("...")]
        for phrase in listed
    )
    return [phrase for phrase in parsed if all(map(all, phrase))]


@cache
def _choices(word: str, is_ascii: bool) -> _Choices:
    """An ASCII sentence is spared the work of the other choices."""
    choices = [""] if word.startswith("(") else []
    for choice in word.strip("()").split("/"):
        choice = " ".join(map(_plain, choice.split("_")))
        if choice.isascii():
            choices += _BOUNDARIES if choice == "|" else [f"{choice} ".replace("* ", "")]
        elif not is_ascii:
            choices.append(" ".join(re.findall(_TOKEN, simplified(choice))) + " ")
    return tuple(choices)
