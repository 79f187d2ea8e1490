"""A header that a Markdown formatter took for text, as mdformat does without its plugin.

The first --- becomes a rule. The second makes a heading of the lines above it, joined into one, or
after a list it becomes another rule.
"""

import re

from mdmem.files.keys import known_key
from mdmem.text.lines import lines_of, newline_of

_RULE = r"(?:_{3,}+|\*{3,}+|-{3,}+)[ \t]*+(?:\r?\n|\Z)"
_KEY = r"[^\W\d][\w-]{0,63}+:(?=\s|$)"
_FLATTENED = (
    rf"\s*+{_RULE}\r?\n(?P<lines>(?:.*+\n){{0,200}}?)"
    rf"(?:## (?P<joined>{_KEY}.{{0,20000}}+)(?:\n|\Z)|{_RULE})"
)
# Quotes and brackets are passed over, since a key cannot start inside them.
# The pairs of quotes inside it have lost their backslashes.
_QUOTED = rf'"[^"]*+(?:"[^"]*+"[^"]*+){{0,20}}?"(?= {_KEY}|$)|"[^"]*+"'
_PIECE = rf"""(?<=: )(?:{_QUOTED}|'[^']*+'|\[[^\]]{{0,2000}}+\])|(?:^|(?<= ))({_KEY})"""
_ESCAPE = r"\\([*_\[\]<>`#&\\])"
_USUAL_KEYS = (
    *("title", "name", "description", "aliases", "metadata", "archived", "deprecated"),
    *("distinct_from", "allow_credentials", "imported"),
    *("category", "date", "updated", "modified", "author", "owner"),
)
_SENTENCE_KEYS = ("title", "description")


def with_header_restored(content: str) -> str:
    """The content as it is, unless it opens with such a header."""
    if not content.lstrip().startswith(("___", "***", "---")):
        return content
    found = re.match(_FLATTENED, content)
    # Between two lines of ---, keys are a header as they stand.
    if not found or (content.lstrip()[0] == "-" and not found["joined"]):
        return content
    kept = [line.strip() for line in lines_of(found["lines"]) if line.strip()]
    lines = [_as_typed(line) for line in (*kept, *_split(found["joined"] or ""))]
    keys = [line.partition(":")[0] for line in lines if re.match(_KEY, line)]
    is_all_keys = all(re.match(f"{_KEY}|[-#] ", line) for line in lines)
    if not (is_all_keys and any(known_key(key) == key or key in _USUAL_KEYS for key in keys)):
        return content
    newline = newline_of(content)
    return newline.join(["---", *lines, "---", content[found.end() :]])


def _as_typed(line: str) -> str:
    line = re.sub(_ESCAPE, r"\1", line)
    quoted = re.fullmatch(rf'({_KEY} ")(.*)"', line)
    return quoted[1] + re.sub(r'(?<!\\)"', r'\\"', quoted[2]) + '"' if quoted else line


def _split(joined: str) -> list[str]:
    """In a sentence, only a key that mdmem knows starts a new line."""
    starts: list[int] = []
    above = ""
    for piece in re.finditer(_PIECE, joined):
        key = (piece[1] or "").removesuffix(":")
        if not key and starts and piece.start() == starts[-1] + len(f"{above}: "):
            above = "" if piece[0][0] in "\"'" else above  # a quoted sentence ends with its quote
        elif key and (above not in _SENTENCE_KEYS or known_key(key) == key or key in _USUAL_KEYS):
            starts.append(piece.start())
            above = key
    ends = [*starts, len(joined)][1:]
    return [joined[start:end].strip() for start, end in zip(starts, ends, strict=True)]
