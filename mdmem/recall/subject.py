"""What a prompt is about: how much each of its words says, and whether any says enough."""

from mdmem.search.everyday_words import (
    EVERYDAY_CHINESE,
    GENERIC_TERMS,
    WORKFLOW_TERMS,
    everyday_terms,
)
from mdmem.search.query import query_tokens
from mdmem.search.words import Token
from mdmem.text.scripts import has_chinese
from mdmem.text.stop_words import CHINESE_STOP_WORDS

# What a shared token is worth. A Chinese word shows as a pair; a lone character is mostly chance.
KIND_WORTH = {"word": 1.0, "whole": 1.0, "pair": 0.7, "character": 0.15, "stop": 0.0}
# What a token adds to the prompt's size. Half of all pairs are seams, so characters count instead.
KIND_SIZE = {"word": 1.0, "whole": 1.0, "pair": 0.0, "character": 0.45, "stop": 0.0}
EVERYDAY_WORTH = 0.4
IDENTIFIER_WORTH = 1.6  # svc78 or load_user is not shared by chance
TRIPLE_WORTH = 0.3  # a Thai word gives about three runs of three letters


class Subject:
    def __init__(self, prompt: str) -> None:
        found, language = query_tokens(prompt)
        self.everyday = everyday_terms(language)
        self._plain_characters = _plain_characters(found)
        plain = [t for t in found if t.kind == "stop" or t.term in self.everyday]
        self._plain_words = {spelling for token in plain for spelling in (token.word, token.term)}
        # By spelling, as matches name them.
        self.tokens = {t.word: t for t in {t.term: t for t in reversed(found)}.values()}
        self.words = {word for word, token in self.tokens.items() if self._names_something(token)}
        self.is_chinese = has_chinese(prompt)

    @property
    def is_workflow(self) -> bool:
        """Whether it only says what to do with finished work, as "commit and push" does."""
        named = [self.tokens[word] for word in self.words]
        characters = {c for token in named if token.term in WORKFLOW_TERMS for c in token.word}
        return bool(characters) and all(
            token.term in WORKFLOW_TERMS
            or (has_chinese(token.word) and characters >= set(token.word))
            for token in named
        )

    def names(self, word: str) -> bool:
        """Whether a match on this word is about the subject. A lone Chinese character is not."""
        token = self.tokens.get(word)
        if token is None:  # several words that have a synonym, or a Chinese word that has
            return not (self._plain_words.issuperset(word.split()) or self._is_plain(word))
        return word in self.words and (token.kind != "character" or len(self.tokens) == 1)

    def is_specific(self, word: str) -> bool:
        token = self.tokens.get(word)
        return self.names(word) and not (token and token.term in GENERIC_TERMS)

    def worth(self, token: Token) -> float:
        """What it says when a memory has this token too."""
        worth = TRIPLE_WORTH if _is_triple(token) else KIND_WORTH[token.kind]
        return worth * self._weight(token)

    def size(self, token: Token) -> float:
        return (TRIPLE_WORTH if _is_triple(token) else KIND_SIZE[token.kind]) * self._weight(token)

    def _weight(self, token: Token) -> float:
        if token.word not in self.words or token.term in GENERIC_TERMS:
            return EVERYDAY_WORTH
        is_code = token.word.isascii() and not (token.word.isalpha() or token.word.isdigit())
        return IDENTIFIER_WORTH if is_code or token.kind == "whole" else 1

    def _is_plain(self, characters: str) -> bool:
        return self._plain_characters.issuperset(characters)

    def _names_something(self, token: Token) -> bool:
        word = token.word
        if token.kind == "stop" or token.term in self.everyday:
            return False
        if token.kind in ("character", "pair"):
            return not self._is_plain(word)
        if token.kind == "whole" and word.isalpha():  # follow-up, vas-y
            halves = ({word[:cut], word[cut:]} for cut in range(1, len(word)))
            return not any(map(self._plain_words.issuperset, halves))
        # "2", "3.1" and "B" point at something that the agent said.
        is_label = len(word) < 2 or all(len(n) < 3 and n.isdigit() for n in _numbers(word))
        return not is_label


def _numbers(word: str) -> list[str]:
    return word.replace("/", ".").split(".")


def _is_triple(token: Token) -> bool:
    return token.kind == "pair" and len(token.word) == 3


def _plain_characters(found: list[Token]) -> set[str]:
    """The Chinese characters that are everyday words, or part of one in this prompt."""
    units = (token.word for token in found if not token.word.isascii())
    return {c for u in units if u in EVERYDAY_CHINESE or u in CHINESE_STOP_WORDS for c in u}
