"""Where in a text the match is: its best passage or sentences, and the words to highlight."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import NamedTuple

from mdmem.search.words import chunk_tokens
from mdmem.text.scripts import has_chinese, is_unspaced, simplified, unaccented
from mdmem.text.sentences import sentences

LONGEST_PASSAGE = 500
_LONGEST_ITEM = 300  # a longer list item is taken sentence by sentence
_MOST_MATCHING = 6
_FOLLOWING = 2
_REPEAT_WEIGHT = 0.25  # of a word that a chosen sentence has already
_WEAKEST_SENTENCE = 0.2  # of the best one's points

_PUNCTUATION = bytes(
    code for code in range(128) if chr(code) not in "+#" and not chr(code).isalnum()
)
_PUNCTUATION_AS_SPACE = bytes.maketrans(_PUNCTUATION, b" " * len(_PUNCTUATION))
_LIST_MARK = r"(?:[-*+]|\d+[.)]) "
# Fenced code, a heading, a table's row, or a paragraph or list item with its wrapped lines.
_BLOCK = (
    r"(?m)^[ \t]*(?:(```|~~~)(?s:.*?)(?:\n[ \t]*\1|\Z)|#{1,6} .*|\|.*"
    rf"|\S.*(?:\n[ \t]*(?!{_LIST_MARK}|#+ |\||```|~~~)\S.*)*)"
)


class _Sentence(NamedTuple):
    text: str  # or a list item, a table's row or fenced code
    paragraph: int

    @property
    def introduces(self) -> bool:
        """Whether it needs what follows, as "Run this:" does."""
        return self.text.rstrip("*").endswith((":", "："))


def best_passage(text: str, term_points: Mapping[str, float]) -> str:
    """One stretch of the text as it is written, with … where more is left out."""
    if len(text) <= LONGEST_PASSAGE:
        return text

    def points(span: tuple[int, int]) -> float:
        return sum(term_points[term] for term in finder.held(text[span[0] : span[1]]))

    finder = _TermFinder(term_points)
    start, end = max(_spans(text), key=points) if term_points else next(_spans(text))
    return f"{'… ' if start else ''}{text[start:end].strip()}{' …' if end < len(text) else ''}"


def best_sentences(text: str, term_points: Mapping[str, float], most_chars: int) -> str:
    """The whole sentences and list items that match best, or else the first, in the text's order.

    Headings are left out. Each sentence gets a line, and … marks a gap.
    """
    pieces = list(_sentences(text))
    matching = _best_first(pieces, term_points, most_chars)
    chosen, room = set[int](), most_chars

    def take(places: Iterable[int]) -> None:
        nonlocal room
        for place in places:
            if place not in chosen:
                if len(pieces[place].text) > room:
                    return
                chosen.add(place)
                room -= len(pieces[place].text) + len("\n… ")

    for place in matching:
        take(range(len(pieces))[place : place + (2 if pieces[place].introduces else 1)])
    if matching:  # what matches is often the symptom, and the rest of its paragraph the remedy
        rest = range(matching[0], len(pieces))[: 1 + _FOLLOWING]
        take(place for place in rest if pieces[place].paragraph == pieces[rest[0]].paragraph)
    else:
        take(range(len(pieces)))
    chosen = {at for at in chosen if at + 1 in chosen or not pieces[at].introduces} or chosen
    if pieces and not chosen:  # not even one sentence fits
        return best_passage(text, term_points)[: most_chars - 1].rstrip(" …") + "…"
    return "\n".join(
        ("" if place == min(chosen) or place - 1 in chosen else "… ") + pieces[place].text
        for place in sorted(chosen)
    )


def _best_first(
    pieces: list[_Sentence], term_points: Mapping[str, float], most_chars: int
) -> list[int]:
    """The places of the sentences that match. The one that adds most comes next."""
    finder = _TermFinder(term_points)
    held = {
        place: found
        for place, piece in enumerate(pieces)
        if len(piece.text) <= most_chars and (found := finder.held(piece.text))
    }
    weights, order, floor = dict(term_points), list[int](), 0.0
    while held and len(order) < _MOST_MATCHING:
        points, best = max((sum(map(weights.__getitem__, held[at])), -at) for at in held)
        if points < floor:
            break
        floor = floor or _WEAKEST_SENTENCE * points
        weights |= {term: _REPEAT_WEIGHT * term_points[term] for term in held.pop(-best)}
        order.append(-best)
    return order


def _sentences(text: str) -> Iterator[_Sentence]:
    paragraph = 0
    for block in re.finditer(_BLOCK, text):
        paragraph += text.endswith("\n\n", 0, block.start())
        piece = block[0].strip()
        if block[1]:
            yield _Sentence(piece, paragraph)
        elif re.match(r"#+ |[-|:*=_ ]+$", piece):
            continue
        elif piece[0] == "|" or (len(piece) <= _LONGEST_ITEM and re.match(_LIST_MARK, piece)):
            yield _Sentence(" ".join(piece.split()), paragraph)
        else:
            yield from (_Sentence(each, paragraph) for each in sentences(" ".join(piece.split())))


def _folded(text: str, is_chinese: bool) -> str:
    if not unicodedata.is_normalized("NFD", text):
        text = unaccented(text)
    return (simplified(text) if is_chinese else text).casefold()


class _TermFinder:
    """Finds terms by how their words begin, since tokenising a long note again is slow."""

    def __init__(self, terms: Collection[str]) -> None:
        self._is_chinese = any(map(has_chinese, terms))
        self._roots = [(term, _root(term)) for term in sorted(terms)]

    def held(self, text: str) -> list[str]:
        folded = _folded(text, self._is_chinese).encode(errors="replace")
        spaced = b" " + folded.translate(_PUNCTUATION_AS_SPACE)
        return [term for term, root in self._roots if root in spaced]


def _root(term: str) -> bytes:
    """A stem may end in an e or i that the word lacks. A short one must begin a word."""
    root = (term[:-1] if len(term) > 3 and term[-1] in "ei" else term).encode(errors="replace")
    root = root.translate(_PUNCTUATION_AS_SPACE)
    return b" " + root if len(term) <= 3 and term.isascii() else root


def _spans(text: str) -> Iterator[tuple[int, int]]:
    """Paragraphs, each with its heading. Long ones are cut at the best break there is."""
    start = 0
    while start < len(text):
        end = min(start + LONGEST_PASSAGE, len(text))
        paragraph = text.find("\n\n", start + 1, end)
        if text.startswith("#", start) and 0 < paragraph == text.find("\n", start, end):
            paragraph = text.find("\n\n", paragraph + 2, end)
        if paragraph > 0:
            end = paragraph + 2
        elif end < len(text):
            # Any good break will do, and finding true sentence ends would slow every search.
            marks = ("\n- ", ".\n", "。", ". ", "\n", "，", " ")
            cuts = (text.rfind(mark, start + 100, end) for mark in marks)
            end = next((cut + 1 for cut in cuts if cut > 0), end)
        yield start, end
        start = end


def highlights(text: str, matched: Collection[str]) -> list[tuple[int, int]]:
    """The start and end of each stretch of the text that gives one of the matched terms."""
    spans: list[tuple[int, int]] = []
    text = simplified(text)
    words = r"[A-Za-z\d\u00c0-\u06ff\u0900-\u0963\u0966-\u0dff]+(?:\+\+|#|(?:\.\d+)+)?|\S"
    for word in re.finditer(words, text):
        start, end = word.span()
        runs = (text[start : start + size] for size in (3, 2) if is_unspaced(word[0]))
        if run := next((run for run in runs if run in matched), ""):
            end = start + len(run)
        elif not any(token.term in matched for token in chunk_tokens(word[0])):
            continue
        if spans and start <= spans[-1][1]:
            start = spans.pop()[0]
        spans.append((start, end))
    return spans
