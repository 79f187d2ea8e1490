"""Characters that an agent reads but a reviewer does not see, or sees in another order."""

import re
import unicodedata
from collections.abc import Iterator

from mdmem.text.lines import lines_of
from mdmem.text.scripts import HAN

_DIRECTION = "\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069"
_INVISIBLE = re.compile(
    f"[{_DIRECTION}\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\xad\u034f\u115f\u1160\u17b4\u17b5"
    "\u180b-\u180f\u200b-\u200d\u2028\u2029\u2060-\u2065\u206a-\u206f\u3164\ufe00-\ufe0f\ufeff"
    "\uffa0\ufff0-\ufffb\U0001bca0-\U0001bca3\U0001d173-\U0001d17a\U000e0000-\U000e0fff]"
)

_EMOJI = "[\xa9\xae\u203c\u2049\u2122-\u2bff\u3030\u303d\u3297\u3299\U0001f000-\U0001faff]"
_RIGHT_TO_LEFT = "[\u05d0-\u05f4\u0620-\u06ff]"
_JOINING_LETTER = "[\u0620-\u06ff\u0900-\u0dff]"  # Persian and Indic spelling need the joiners
_FLAGS = "|".join(
    "".join(chr(0xE0000 + ord(letter)) for letter in region)
    for region in ("gbeng", "gbsct", "gbwls")
)
# Each of these changes how its neighbours are drawn, so it is not hidden.
_IN_HONEST_USE = re.compile(
    rf"(?<={_EMOJI})(?:\ufe0f?\u200d(?={_EMOJI})|[\ufe0e\ufe0f])"
    r"|(?<=[0-9#*])\ufe0f(?=\u20e3)"
    rf"|(?<=\U0001f3f4)(?:{_FLAGS})\U000e007f"
    rf"|(?<={_JOINING_LETTER})[\u200c\u200d]"
    rf"|(?<={_RIGHT_TO_LEFT})[\u061c\u200e\u200f]|[\u061c\u200e\u200f](?={_RIGHT_TO_LEFT})"
    rf"|(?<=[{HAN}])[\ufe00-\ufe02\U000e0100-\U000e011f]"
)


def invisible_characters(content: str) -> Iterator[tuple[int, int, str]]:
    """The line, the column from 0 and a message, for the first such character of each line."""
    if not _INVISIBLE.search(content):
        return
    for number, line in enumerate(lines_of(content), 1):
        if found := _INVISIBLE.search(_without_honest_uses(line)):
            name = f"U+{ord(found[0]):04X} {unicodedata.name(found[0], '')}".strip()
            reorders = re.match(f"[{_DIRECTION}]", found[0])
            effect = "changes the direction of text" if reorders else "is invisible"
            column = found.start()
            yield number, column, f"{name} in column {column + 1} {effect}. Delete it"


def revealed(text: str) -> str:
    """With each such character written out as its number."""
    places = {found.start() for found in _INVISIBLE.finditer(_without_honest_uses(text))}
    return "".join(f"<U+{ord(c):04X}>" if at in places else c for at, c in enumerate(text))


def _without_honest_uses(text: str) -> str:
    return _IN_HONEST_USE.sub(lambda used: " " * len(used[0]), text)
