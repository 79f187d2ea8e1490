"""Where coding agents keep instructions and notes. Paths have forward slashes."""

import re

# Patterns are compiled on first use, since every hook imports this module.
_ENTRY = (
    r"(?:^|/)((?:CLAUDE|AGENTS?|GEMINI|QWEN|WARP)(?:\.\w+)?\.(?i:md)"
    r"|\.github/copilot-instructions\.md|\.junie/guidelines\.md"
    r"|\.\w*rules(?:-[\w-]+)?|\.goosehints|\.gemini/styleguide\.md|\.cursor/BUGBOT\.md)\Z"
)
# Cursor, Claude Code, Windsurf, Roo (rules-MODE), Amazon Q, Augment, Continue, Trae and others
# all say `rules`. Kiro says `steering`, Copilot `instructions` and OpenHands `microagents`.
_RULE_FOLDER = r"rules(?:-[\w-]+)?|steering|instructions|microagents|guidelines"
_RULES = rf"(?:^|/)(\.\w+rules|\.[\w-]+/(?:{_RULE_FOLDER}))(?:/|\Z)"
# A plain `memory/` is most often code, so a folder must be hidden or name an agent.
_MEMORY = r"(?:[\w.]+[-_])?memor(?:y|ies)(?:[-_](?:local|bank))?"
_NOTES = (
    rf"(?:^|/)(?:\.[\w-]+/(?:projects/[^/]+/)?{_MEMORY}|\.(?!memory/){_MEMORY}"
    r"|(?:agents?|ai|claude|codex)[-_]memor(?:y|ies)|memory[-_]bank|cline_docs"
    r"|\.(?:agents?|ai|claude|codex|cursor)/notes)/"
)


def is_markdown(path: str) -> bool:
    return path.lower().endswith((".md", ".mdc", ".markdown"))


def is_entry_file(path: str) -> bool:
    """A file that an agent loads by its name, such as AGENTS.md or .cursorrules."""
    return re.search(_ENTRY, path) is not None


def instruction_name(path: str) -> str | None:
    """What makes hosts load the path: its file name, or the rule folder that it is in."""
    found = re.search(_RULES, path) or re.search(_ENTRY, path)
    return found[1] if found else None


def is_instruction_file(path: str) -> bool:
    name = path.rpartition("/")[2]
    is_text = is_markdown(name) or name.lower().endswith(".txt") or "." not in name
    return is_entry_file(path) or (is_text and instruction_name(path) is not None)


def subject_folder(path: str) -> str:
    """Instructions that are kept in a subfolder are about that folder. Empty for the top."""
    return re.split(r"(?:^|/)\.", path.rpartition("/")[0])[0]


def notes_folder(path: str) -> str | None:
    """The agent's folder of notes that the path is in, with a final slash."""
    found = re.search(_NOTES, path)
    return path[: found.end()] if found else None
