"""Who sees a new memory, and reminding the agent of private ones that could help the team."""

import os
import re

from mdmem.capture.findings import asks_for_privacy
from mdmem.changes import privacy
from mdmem.files.memory import Memory
from mdmem.recall import block, shell
from mdmem.state import chains, provenance
from mdmem.state.store_state import StoreState
from mdmem.text.private import PATH_START

NEVER_SHARING_MODES = ("private", "off")
_MOST_NAMED = 5
_PUBLISHING = (("git", "commit"), ("gh", "pr", "create"), ("glab", "mr", "create"))
# /api/users is a route. A path starts at a folder that machines have, or that this one has.
_USUAL_ROOTS = frozenset(
    {"home", "Users", "root", "tmp", "var", "etc", "opt", "usr", "mnt", "srv", "private"}
    | {"Volumes", "workspace", "workspaces"}
)
_FIRST_FOLDER = PATH_START + r"/([\w.-]+)/[\w.]"
_OTHER_ABSOLUTE = PATH_START + r"(?:~/|[A-Za-z]:[\\/]\w|\\\\[\w.-]+\\\w)"


def choose_scope(mode: str, text: str, *, is_for_team: bool, is_personal: bool) -> tuple[str, str]:
    """The scope, and why it is not the team's where the user may have expected that."""
    if mode in NEVER_SHARING_MODES:
        return "local", f"capture.mode is {mode}" if is_for_team else ""
    if not is_for_team and mode != "team":
        return "local", ""
    reason = privacy.why_private(text)
    if not (is_for_team or reason):
        reason = "it is about you" if is_personal else ""
        reason = reason or ("it holds an absolute path" if _holds_absolute_path(text) else "")
    return ("local", reason) if reason else ("team", "")


def _holds_absolute_path(text: str) -> bool:
    return bool(re.search(_OTHER_ABSOLUTE, text)) or any(
        folder in _USUAL_ROOTS or os.path.isdir(f"/{folder}")
        for folder in re.findall(_FIRST_FOLDER, text)
    )


def publishes(command: str) -> bool:
    """Whether a shell command commits, or opens a pull request."""
    if "commit" not in command and "create" not in command:
        return False
    actions = (each for words in shell.simple_commands(command) for each in shell.forms(words))
    return any(
        name[: len(wanted)] == wanted and not {"--dry-run", "--help"} & set(arguments)
        for name, arguments in actions
        for wanted in _PUBLISHING
    )


def worth_sharing(state: StoreState, session: str) -> list[Memory]:
    """The private memories of this branch or conversation that could help the team."""
    if state.settings.capture_mode in NEVER_SHARING_MODES:
        return []
    branch = state.locations.branch
    branches = (branch, None) if branch in (None, "main", "master") else (branch,)
    return [
        memory
        for memory in state.indexes.memories("local")
        if (memory.branch in branches or memory.session == session)
        and state.is_live(memory)
        and memory.type not in ("summary", "todo", "preference", chains.OVERRIDE)
        and not provenance.origin_of(memory)  # an import brings hundreds; `review` has those
        and privacy.could_help_the_team(state, memory)
        and not asks_for_privacy(memory.text)
    ]


def reminder(memories: list[Memory]) -> str:
    newest = sorted(memories, key=lambda memory: -memory.timestamp)[:_MOST_NAMED]
    more = len(memories) - len(newest)
    names = " ".join(f"[{memory.id}]" for memory in newest)
    names += f" and {more} more in `mdmem list --scope local`" if more else ""
    return block.inert(
        f"mdmem: these private memories from this branch could help the team: {names}. Ask the "
        "user; on their word, share each with `update` (scope team) or `mdmem promote ID`, "
        "and commit its file."
    )
