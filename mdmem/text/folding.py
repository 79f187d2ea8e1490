"""Reduce a text to what it says, so that an exact restatement can be recognised.

Equal folds are merged without asking, and a wrong merge loses a fact. So only spacing, sentence
punctuation, articles and the case of prose words are folded, and only where they are surely that.
"""

import re
import unicodedata

from mdmem.text.scripts import HAN, KANA
from mdmem.text.stop_words import STOP_WORDS

# Code and quotations, in which every character may matter.
_VERBATIM = (
    r"(```(?s:.*?)(?:```|\Z)|~~~(?s:.*?)(?:~~~|\Z)|(?<=\n\n)(?:(?: {4}|\t).*\n?)+"
    r"|``[^\n]{1,500}?``|`[^`]++`|\"[^\"\n]*+\"|“[^“”\n]*+”"
    r"|(?<!\w)'[^'\n]*+'(?!\w))"
)
_HALF_WIDTH = {code: chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)} | str.maketrans(
    {"，": ", ", "、": ", ", "。": ". ", "；": "; ", "：": ": ", "！": ". ", "？": "? ", "’": "'"}
)
_PROSE_WORD = r"\(?[^\W\d_]+(?:['-][^\W\d_]+)*\)?\??"
# Any other word in capitals may be a constant, a variable or an HTTP verb.
_CAPITALS = """
ALWAYS NEVER NOT NO DO DON'T MUST SHOULD ONLY EVER BEFORE AFTER THE
API APIs CDN CI CLI CPU CSS CSV DNS HTML HTTP HTTPS JSON JWT PDF PR PRs SDK SQL SSH TLS UI UTC YAML
"""
_PROSE_IN_CAPITALS = frozenset(_CAPITALS.split())
_LITERALS = ("True", "False", "None")
_ANSWERS = ("no", "not", "never", "don't", "不", "别")  # "No, use tabs" is not "no use tabs"


def fold(text: str) -> str:
    """Two texts say exactly the same if, and only if, their folds are equal."""
    text = unicodedata.normalize("NFC", text).removeprefix("\ufeff").replace("\r\n", "\n").strip()
    shouted = text.isupper() and text.isascii() and len(text.split()) > 2
    parts = re.split(_VERBATIM, text)
    folded: list[str] = []
    for position, part in enumerate(parts):
        if position % 2:
            folded.append(part)
        else:
            # A backtick marks the code on each side, so that "the `x`." keeps its shape.
            before = "`" if position > 0 else ""
            after = " `" if position < len(parts) - 1 else ""
            words = _fold_prose(_chunks(before + part + after), shouted)
            folded += [word for word in words if word != "`"]
    return " ".join(folded)


def _chunks(prose: str) -> list[str]:
    """Split at spaces and around each Chinese character, where spaces are a matter of taste."""
    if not prose.isascii():
        prose = prose.translate(_HALF_WIDTH)
        prose = re.sub(rf"([{KANA}{HAN}](?:[,;:?]|[.!](?![A-Za-z0-9./=]))?)", r" \1 ", prose)
    return prose.split()


def _fold_prose(chunks: list[str], shouted: bool) -> list[str]:
    has_letter_names = any(
        re.fullmatch(r"[B-HJ-Zb-z]\W?", each) for each in chunks if len(each) < 3
    )
    spellings = {chunk.rstrip(".,;:!") for chunk in chunks}
    return [
        chunk  # most words need nothing, and an import folds the whole store
        if chunk.isalpha() and chunk.islower()
        else _fold_case(_unpunctuated(chunk, after), before, shouted, spellings)
        for before, chunk, after in zip(["", *chunks], chunks, [*chunks[1:], ""], strict=False)
        if not _is_article(before, chunk, after, has_letter_names)
    ]


def _is_article(before: str, word: str, after: str, has_letter_names: bool) -> bool:
    if not after or not after.isascii():
        return False
    if word in ("the", "The", "THE", "an", "An"):
        return True
    if has_letter_names or not (word == "a" or (word == "A" and _starts_sentence(before))):
        return False
    # In "plan a is", "a = 1" and "a few" the letter carries meaning.
    is_noun_phrase = after[0].isalnum() or after == "`"
    return is_noun_phrase and after not in STOP_WORDS and after not in ("little", "record")


def _unpunctuated(chunk: str, after: str) -> str:
    """The dot of `git add .` and the bang of "call save! first" are not sentence punctuation."""
    word = chunk.rstrip(".,;:!")
    marks = chunk[len(word) :]
    if not word or not (word[-1].isalnum() or word[-1] in "`)]%+#?") or marks == "::":
        return chunk
    if marks.startswith("!") and word.isascii() and after[:1].islower():
        return chunk
    return f"{word}," if marks and after and word.lower() in _ANSWERS else word


def _fold_case(word: str, before: str, shouted: bool, spellings: set[str]) -> str:
    if word.islower() or word in _LITERALS or not re.fullmatch(_PROSE_WORD, word):
        return word
    is_unit = before[-1:].isdigit() and len(word) <= 3  # 5 Mb, 5 MB
    if is_unit or (len(word) == 1 and word != "I"):
        return word
    if word.lower() in spellings and not _starts_sentence(before):
        return word  # "rename Button to button"
    is_capitalised = word == "I" or all(part.istitle() or part.islower() for part in _parts(word))
    return word.lower() if shouted or is_capitalised or word in _PROSE_IN_CAPITALS else word


def _starts_sentence(before: str) -> bool:
    return not before or before.endswith((".", "!", "?"))


def _parts(word: str) -> list[str]:
    return re.split("['-]", word)
