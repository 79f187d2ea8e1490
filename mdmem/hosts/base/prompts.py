"""Telling the human's words from what a host puts in the same prompt.

All hosts' marks are tried: one host may run another's hooks, and `mdmem context` is told no host.
"""

LONGEST_PROMPT = 100_000  # the rest of a longer one is not read

# Messages from other agents and from the host itself.
_DELIVERED = (
    "<task-notification",
    "<teammate-message",
    "<cross-session-message",
    "<agent-message",
    "<channel source=",
    "<scheduled-task",
    "<subagent_notification",
    "[SYSTEM NOTIFICATION",
    "Another Claude session sent a message",
)
_MACHINE_OPENINGS = (
    *_DELIVERED,
    "<command-name>",
    "<command-message>",
    "<local-command-",
    "<bash-",
    "<turn_aborted",
    "<user_shell_command",
    "<user_action",
    "<hook_prompt",
    "<skill>",
    "<state_snapshot",
    "[Request interrupted",
    "Stop hook feedback:",
    "Caveat: The messages below",
    "This session is being continued from",
    "Another language model started",
    "# AGENTS.md instructions",
    "System: Please continue",
)
_HOST_TAGS = (
    "mdmem-memories",
    "system-reminder",
    "system_reminder",
    "system_instruction",
    "ide_opened_file",
    "ide_selection",
    "ide_diagnostics",
    "user-prompt-submit-hook",
    "environment_context",
    "user_instructions",
    "hook_context",
    "session_context",
    "pasted_content",
)
_CODEX_EDITOR_CONTEXT = ("# Context from my IDE setup", "# Files mentioned by the user")
_CODEX_REQUEST = "## My request"
_GEMINI_ATTACHMENTS = "--- Content from referenced files ---"
_CURSOR_PLAN = "Implement the plan as specified, it is attached for your reference."


def human_words(prompt: str) -> str:
    """The prompt without the host's additions. Empty if a machine wrote it."""
    for tag in _HOST_TAGS:
        prompt = without_spans(prompt, f"<{tag}", f"</{tag}>")
    prompt = prompt.partition(_GEMINI_ATTACHMENTS)[0].partition(_CURSOR_PLAN)[0]
    prompt = prompt.lstrip("\ufeff").strip()
    if prompt.startswith(_CODEX_EDITOR_CONTEXT):
        prompt = prompt.partition(_CODEX_REQUEST)[2].partition(":")[2].strip()
    if prompt.startswith(_MACHINE_OPENINGS):
        return ""
    # A host may join what arrived meanwhile to what the user typed, and nothing marks its end.
    for opening in _DELIVERED:
        prompt = prompt.partition(f"\n{opening}")[0]
    return prompt.rstrip()


def without_spans(text: str, opening: str, closing: str) -> str:
    """A span that is never closed runs to the end, since hosts cut long ones short."""
    kept = []
    position = 0
    while (start := text.find(opening, position)) >= 0:
        kept.append(text[position:start])
        end = text.find(closing, start + len(opening))
        position = len(text) if end < 0 else end + len(closing)
    return "\n".join([*kept, text[position:]])
