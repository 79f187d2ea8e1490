"""Markdown files in a store that are no memories: templates, and what its `.ignore` names."""

import re
from collections.abc import Callable

from mdmem.files.globs import gitignore
from mdmem.files.reading import read_or_empty
from mdmem.text.markdown import without_code
from mdmem.text.scripts import composed

IGNORE_FILE = ".ignore"

_TEMPLATE_PLACE = r"(?i)(?:^|/)(?:[\W\d_]*(?:templates?|模板)/|[^/]*(?:template|模板)\.md$)"
# A name is not enough: templates/escaping.md may well be about the project's templates.
_PLACEHOLDER = (
    r"\{\{(?:title|date|time)(?::[^}\n]{1,40})?\}\}|<%[-_*]? ?tp\."  # Obsidian's, and Templater's
    r"|^(?:#++ (?:[\w-]{1,12}[.:] )?|(?i:title|date|created|status): [\"']?)"
    r"(?:\{.*\}|<.*>|\[[^\]]*\]|YYYY-MM-DD|(?i:title))[\"']?\s*$"
)
_CERTAIN_TEMPLATE = r"(?i)(?:^|/)(?:_templates?/|(?:_|adr-|0+-(?:adr-)?)template\.md$)"


def is_left_out(folder: str, id: str, data: bytes) -> bool:
    return is_template(f"{id}.md", data) or ignored_by(ignore_rules(folder))(id)


def is_template(relative: str, data: bytes) -> bool:
    if "template" not in relative.lower() and "模板" not in relative:
        return False
    if re.search(_CERTAIN_TEMPLATE, relative):
        return True
    text = without_code(data[:4000].decode("utf-8-sig", "replace"))
    return bool(re.search(_TEMPLATE_PLACE, relative) and re.search(_PLACEHOLDER, text, re.M))


def ignore_rules(folder: str) -> bytes:
    return read_or_empty(f"{folder}/{IGNORE_FILE}")


def ignored_by(rules: bytes) -> Callable[[str], bool]:
    """A test for an id. Without rules, pathspec is not imported."""
    if not rules.strip():
        return lambda id: False
    matches = gitignore(tuple(composed(rules.decode("utf-8-sig", "replace")).splitlines()))
    return lambda id: matches(composed(id if id.endswith("/") else f"{id}.md"))
