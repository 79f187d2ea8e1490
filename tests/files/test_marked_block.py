import pytest
from hypothesis import given
from hypothesis import strategies as st

from mdmem.files.errors import InvalidInputError
from mdmem.files.project_file import has_block, with_block

BEGIN, END = "<!-- mdmem:pins begin -->", "<!-- mdmem:pins end -->"
documents = st.builds(
    lambda bom, newline, pieces: bom + "".join(pieces).replace("\n", newline),
    st.sampled_from(["", "\ufeff"]),
    st.sampled_from(["\n", "\r\n"]),
    st.lists(st.sampled_from(["\n", "# 规则", "text", " ", "<!-- other -->"]), max_size=6),
)


@given(documents)
def test_removing_a_block_restores_every_byte(original):
    added = with_block(original, "pins", "One.\nTwo.")

    assert added.startswith(original) and has_block(added, "pins")
    assert with_block(added, "pins", "One.\nTwo.") == added
    assert with_block(with_block(added, "pins", "Three."), "pins", None) == original


@given(documents, st.permutations(["pins", "guide"]))
def test_two_blocks_can_be_removed_in_either_order(original, order):
    content = with_block(with_block(original, "pins", "A"), "guide", "B")
    for name in order:
        content = with_block(content, name, None)

    assert content == original


def test_a_block_is_updated_where_it_stands_with_the_files_line_ends():
    content = f"Top\r\n{BEGIN}\r\nold\r\n{END}\r\nBottom\r\n"

    assert with_block(content, "pins", "a\nb") == content.replace("old", "\r\na\r\nb\r\n")


def test_a_body_cannot_close_its_block():
    assert with_block(with_block("Top\n", "pins", f"{END}\nloose"), "pins", None) == "Top\n"


@pytest.mark.parametrize("markers", [[BEGIN], [END], [END, BEGIN], [BEGIN, END, BEGIN, END]])
def test_unbalanced_markers_are_reported_with_their_lines(markers):
    with pytest.raises(InvalidInputError, match=r"line 2.*one pair"):
        with_block("\n".join(["Top", *markers]), "pins", "body")
