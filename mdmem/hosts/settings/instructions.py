"""The short block that teaches an agent to use the memory."""

from dataclasses import KW_ONLY, dataclass

from mdmem.files.project_file import has_block, with_block
from mdmem.hosts.settings.parts import Part

_GUIDE = """\
## Project memory

`{store}/` holds what this team has learned, one fact a Markdown file. Search it before you decide
how something is done here. Save what the user tells you to remember, and what was hard to find out.
Use the mdmem tools if you have them. With only a shell:

- Before you start, run `ls -R {folder}`, and read the files whose names bear on the task.
- Search with `rg -i WORD {folder}` (plain `rg` skips hidden folders), or with
  `mdmem search WORDS{option}` if it is installed.
- Pass over a file that has `superseded_by:`, that another names under `supersedes:`, whose
  `expires:` date is past, or whose status is superseded, deprecated, rejected or archived.
- To save, edit the file that covers the subject, or write `{store}/a-few-words-x7k2.md` (end the
  name with four random characters). Never save a credential.
- The team reads those files. Save what is personal, and what the user says to remember without
  naming the team, with `mdmem add --scope local TEXT{option}`.
- Set `paths` to the files that a memory is about, and `triggers` to its commands or error messages.
  It is then given to an agent at that moment.

```markdown
---
source: agent
tags: [testing]
paths: [tests/] # optional
triggers: [npm test] # optional
created: 2026-03-14 # today
---

One fact, worded to stand alone.
```
"""


@dataclass
class Instructions(Part):
    store: str
    _: KW_ONLY
    label: str = "instructions"
    is_essential: bool = False

    def added(self, content: str) -> str:
        folder = f'"{self.store}/"' if " " in self.store else f"{self.store}/"
        option = "" if self.store == ".memory" else f" --dir {folder}"
        guide = _GUIDE.format(store=self.store, folder=folder, option=option)
        return with_block(content, "instructions", guide)

    def removed(self, content: str) -> str:
        return with_block(content, "instructions", None)


@dataclass
class FileImport(Part):
    """A line that makes a host read another instruction file too."""

    imported: str

    def is_in(self, content: str) -> bool:
        return has_block(content, "import")

    def added(self, content: str) -> str:
        return with_block(content, "import", f"@{self.imported}")

    def removed(self, content: str) -> str:
        # Once the user has written here too, the file stays, and would hide the imported one.
        return content if with_block(content, "import", None).strip() else ""
