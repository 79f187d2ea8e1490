"""Set aside a heading such as "Backend › Tests:", which says where a text was filed.

The notes under one heading all share its words, and would pass for rival answers to it.
"""

import re

_HEADED = r"([^\n`]{1,300}?)(?::\s|：)\s*+(?=\S)"
_TRAIL = " › "
_SENTENCE = r"(?:\S++\s++){2}\S|\S*?[\u3400-\u9fff]{6}"


def without_headings(a: str, b: str) -> tuple[str, str] | None:
    """What to compare in place of the two texts, if their headings cannot tell them apart."""
    (first, first_body), (second, second_body) = _split(a), _split(b)
    if _TRAIL in first + second:
        is_set_aside = first == second or not (first and second)
    else:
        # In "Default runner: Jest" the heading is the subject, and the rest only a value.
        is_set_aside = first == second != "" and all(map(_is_sentence, (first_body, second_body)))
    return (first_body, second_body) if is_set_aside else None


def _split(text: str) -> tuple[str, str]:
    match = re.match(_HEADED, text) if ":" in text or "：" in text else None
    return (match[1], text[match.end() :]) if match else ("", text)


def _is_sentence(body: str) -> bool:
    return re.match(_SENTENCE, body) is not None
