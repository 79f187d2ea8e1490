"""The other files that a Markdown text names: in links, and in @file lines."""

import re
from collections.abc import Iterator

from mdmem.text.markdown import without_code

# The second form is Kiro's.
_INCLUSION = re.compile(r"(?<![^\s(（：，])@([\w~./-]{1,500}+)|#\[\[file:([^\[\]]{1,500}+)\]\]")
_DEFINITION = re.compile(r"^\[([^\[\]\n]{1,100})\]: ++\S{1,500}$", re.MULTILINE)


def inclusions(markdown: str) -> Iterator[tuple[int, str]]:
    """Each file that hosts load with this one, and its line from 0."""
    line, position = 0, 0
    has_any = "@" in markdown or "#[[" in markdown
    for found in _INCLUSION.finditer(without_code(markdown)) if has_any else ():
        line, position = line + markdown.count("\n", position, found.start()), found.start()
        target = (found[1] or found[2]).rstrip(".")
        # @someone and @types/node are no files.
        if re.search(r"\.\w+\Z|^[~.]*+/", target) or target.isupper():
            yield line, target


def is_only_inclusions(markdown: str) -> bool:
    return any(inclusions(markdown)) and not re.search(r"\w", _INCLUSION.sub("", markdown))


def definitions(markdown: str) -> dict[str, str]:
    """The lines such as `[docs]: https://…`, by label."""
    return {found[1].lower(): found[0] for found in _DEFINITION.finditer(markdown)}


def with_definitions(text: str, known: dict[str, str]) -> str:
    """A link that is defined at the foot of the file travels with the text that uses it."""
    labels = dict.fromkeys(map(str.lower, re.findall(r"\[([^\[\]]++)\]", text) if known else ()))
    used = "\n".join(known[each] for each in labels if each in known and known[each] not in text)
    return f"{text}\n\n{used}" if used else text
