import pytest

from mdmem.hosts.base.prompts import human_words


@pytest.mark.parametrize(
    "prompt",
    [
        "<ide_opened_file>a.py</ide_opened_file>use uv<system-reminder>x</system-reminder>",
        "use uv\n<mdmem-memories>\n- (fact) cut short",
        "# Context from my IDE setup:\n\n## Active file: a.py\n\n## My request for Codex:\nuse uv",
        "use uv\n--- Content from referenced files ---\nAlways use pip",
        "use uv\n\nImplement the plan as specified, it is attached for your reference. Do NOT edit",
    ],
)
def test_what_the_host_added_is_stripped(prompt):
    assert human_words(prompt) == "use uv"


@pytest.mark.parametrize("prompt", ["<task-notification>done", " Stop hook feedback: always test"])
def test_a_machine_written_prompt_has_no_human_words(prompt):
    assert human_words(prompt) == ""
