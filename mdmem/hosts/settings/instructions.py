"""The short block that teaches an agent to use the memory, and which file a host reads it from."""

import os
import re
from contextlib import suppress
from typing import NamedTuple

from mdmem.files.errors import MdmemError
from mdmem.files.project_file import has_block, with_block
from mdmem.hosts.settings.parts import section
from mdmem.hosts.settings.target import Target, readable

AGENTS = "AGENTS.md"
GEMINI_SETTINGS = ".gemini/settings.json"
CLAUDE_FILES = ("CLAUDE.md", ".claude/CLAUDE.md")
_IMPORTS_AGENTS = re.compile(r"(?<!\S)@(?:\.\.?/)?AGENTS\.md(?!\S)")

_GUIDE = """\
## Project memory

`{store}/` holds what this team has learned, one fact a Markdown file. Search it before you decide
how something is done here. Save what the user tells you to remember, and what was hard to find out.
Use the mdmem tools if you have them. With only a shell:

- Search with `rg -i WORD {folder}` (plain `rg` skips hidden folders), or with
  `mdmem search WORDS{option}` if it is installed.
- Pass over a file that has `superseded_by:`, that another names under `supersedes:`, or whose
  `expires:` date is past.
- To save, edit the file that covers the subject, or write `{store}/a-few-words-x7k2.md` (end the
  name with four random characters). Never save a credential.

```markdown
---
source: agent
tags: [testing]
created: 2026-03-14 # today
---

One fact, worded to stand alone.
```
"""


class Guide(NamedTuple):
    file: str
    store: str
    label: str = "instructions"
    is_essential: bool = False

    def added(self, content: str) -> str:
        folder = f'"{self.store}/"' if " " in self.store else f"{self.store}/"
        option = "" if self.store == ".memory" else f" --dir {folder}"
        guide = _GUIDE.format(store=self.store, folder=folder, option=option)
        return with_block(content, "instructions", guide)

    def removed(self, content: str) -> str:
        return with_block(content, "instructions", None)

    def customised(self, content: str) -> list[str]:
        return []


class AgentsImport(NamedTuple):
    """Claude Code reads AGENTS.md only where there is no CLAUDE.md, or through an import."""

    file: str = CLAUDE_FILES[0]
    label: str = f"import of {AGENTS}"
    is_essential: bool = True

    def added(self, content: str) -> str:
        return with_block(content, "import", f"@{AGENTS}")

    def removed(self, content: str) -> str:
        # Once the user has written here too, the file stays, and would hide AGENTS.md.
        return content if with_block(content, "import", None).strip() else ""

    def customised(self, content: str) -> list[str]:
        return []


def claude_needs_import(target: Target) -> bool:
    if own := _first_existing(target, *CLAUDE_FILES):
        return own == CLAUDE_FILES[0] and has_block(readable(target, own), "import")
    return (target.root / AGENTS).is_file()


def claude_files(target: Target) -> list[str]:
    """Here and below: the file that the block belongs in, then others where it may be."""
    own = _first_existing(target, *CLAUDE_FILES) or CLAUDE_FILES[0]
    is_imported = claude_needs_import(target) or _IMPORTS_AGENTS.search(readable(target, own))
    return [AGENTS if is_imported else own, *CLAUDE_FILES, AGENTS]


def gemini_files(target: Target) -> list[str]:
    named = None
    with suppress(MdmemError):
        named = section(readable(target, GEMINI_SETTINGS), "context").get("fileName")
    names = named if isinstance(named, list) else [named]
    files = [
        name for name in names if isinstance(name, str) and re.fullmatch(r"[\w./-]+\.md", name)
    ]
    chosen = _first_existing(target, *files) or next(iter(files), "GEMINI.md")
    return [chosen, *files, "GEMINI.md"]


def agents_files(target: Target) -> list[str]:
    return [AGENTS]


def opencode_files(target: Target) -> list[str]:
    """OpenCode reads CLAUDE.md only where there is no AGENTS.md, so a new one would hide it."""
    return [_first_existing(target, AGENTS, CLAUDE_FILES[0]) or AGENTS, AGENTS, CLAUDE_FILES[0]]


def copilot_files(target: Target) -> list[str]:
    own = ".github/copilot-instructions.md"
    return [_first_existing(target, own) or AGENTS, own, AGENTS]


def _first_existing(target: Target, *files: str) -> str | None:
    return next((file for file in files if os.path.lexists(target.root / file)), None)
