"""Set aside a heading such as "Backend › Tests:", which says where a text was filed.

The notes under one heading all share its words, and would pass for rival answers to it. And a rule
is the same rule when someone states it again without its heading.
"""

import re

from mdmem.similarity.grammar import CONDITIONS
from mdmem.similarity.statements import read
from mdmem.similarity.vocabulary import CASES
from mdmem.text.scripts import HAN

_HEADED = r"([^\n`]{1,300}?)(?::\s|：)\s*+(?=\S)"
_PATH_SEPARATOR = " › "
_HEADED_BY_PATH = (
    rf"([^\n]{{1,600}}{_PATH_SEPARATOR}(?:[^\n`]|`[^`\n]*`){{1,300}}?)(?::\s|：)\s*+(?=\S)"
)
_SENTENCE = rf"(?:\S++\s++){{2}}\S|\S*?[{HAN}]{{6}}"
_BAN = (
    r"\W*(?:(?:things|what|patterns) (?:to )?)?"
    r"(?:never|do not|don['’]?ts?|avoid|not to do|forbidden|rejected|deprecated|bad|wrong"
    r"|anti-?patterns?|禁止|严禁|不要|避免|禁用|已?废弃|已?否决|反例)"
    r"(?: do(?: this)?|事项|做)?\W*"
)
_MOST_TERMS = 4  # in a heading that is not a path such as "A › B"; more is a clause


def comparable(a: str, b: str) -> list[tuple[str, str]]:
    """The ways to compare two texts, to be tried in turn."""
    a, b = _with_ban_in_body(a), _with_ban_in_body(b)
    (first, first_body), (second, second_body) = split_heading(a), split_heading(b)
    whole, bodies = (a, b), (first_body, second_body)
    if first and first == second:
        # In "Default runner: Jest" the heading is the subject, and the rest only a value.
        return [bodies if _PATH_SEPARATOR in first or all(map(_is_sentence, bodies)) else whole]
    if bool(first) == bool(second) or not _is_mere_label(first or second):
        return [whole]
    return [bodies] if _PATH_SEPARATOR in first + second else [whole, bodies]


def bodies_under_different_paths(a: str, b: str) -> tuple[str, str] | None:
    """Words and numbers in two different heading paths say nothing about the facts below."""
    (first, first_body), (second, second_body) = (
        split_heading(_with_ban_in_body(text)) for text in (a, b)
    )
    is_apart = first and second and first != second and _PATH_SEPARATOR in first + second
    return (first_body, second_body) if is_apart else None


def without_heading(text: str) -> str:
    text = _with_ban_in_body(text)
    heading, body = split_heading(text)
    return body if heading and _is_mere_label(heading) else text


def _with_ban_in_body(text: str) -> str:
    """An item under "Don't" says the opposite of its own words, unless they repeat the ban."""
    heading, body = split_heading(text)
    above, _, last = heading.rpartition(_PATH_SEPARATOR)
    if not (heading and re.fullmatch(_BAN, last, re.IGNORECASE)):
        return text
    if not any(unit.kind == "not" for unit in read(body).claim.units):
        body = f"Never {body}"
    return f"{above}: {body}" if above else body


def _is_mere_label(heading: str) -> bool:
    """False for "Staging:" or "If it fails:", which change what the text says."""
    said = read(heading).whole
    if _PATH_SEPARATOR not in heading and (len(said.terms) > _MOST_TERMS or said.terms & CASES):
        return False
    return not any(unit.kind == "not" or unit.term in CONDITIONS for unit in said.units)


def split_heading(text: str) -> tuple[str, str]:
    pattern = _HEADED_BY_PATH if _PATH_SEPARATOR in text[:600].partition("\n")[0] else _HEADED
    match = re.match(pattern, text) if ":" in text or "：" in text else None
    return (match[1], text[match.end() :]) if match else ("", text)


def _is_sentence(body: str) -> bool:
    return re.match(_SENTENCE, body) is not None
