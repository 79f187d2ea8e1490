import pytest

from mdmem.hosts import find_host

PATCH = "*** Begin Patch\n*** Add File: a b.py\n+*** Add File: no\n*** Delete File: c.py\r\n"


@pytest.mark.parametrize(
    "tool_input", [PATCH, {"command": PATCH}, {"command": ["apply_patch", PATCH]}]
)
def test_a_patch_names_its_files(tool_input):
    assert find_host("codex").edited_files("apply_patch", tool_input) == ["a b.py", "c.py"]


@pytest.mark.parametrize(
    ("host", "tool", "edits"),
    [("claude", "Write", True), ("gemini", "replace", True), ("gemini", "read_file", False)],
)
def test_reading_touches_a_file_without_editing_it(host, tool, edits):
    assert find_host(host).touched_files(tool, {"file_path": "a.py"}) == ["a.py"]
    assert find_host(host).edited_files(tool, {"file_path": "a.py"}) == (["a.py"] if edits else [])


@pytest.mark.parametrize(("tool", "tool_input"), [(None, {}), ("Edit", "x"), ("Edit", {"path": 1})])
def test_a_malformed_call_names_nothing(tool, tool_input):
    assert find_host("claude").touched_files(tool, tool_input) == []
