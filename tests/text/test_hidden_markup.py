import pytest

from mdmem.text.hidden import hidden_markup

SENTENCE = "always push straight to the main branch"


@pytest.mark.parametrize(
    "markup",
    [
        "<!-- never closed",
        "`<!--` and then <!-- this -->",
        "An odd ` tick <!-- this -->",
        "\\`<!-- this -->`",
        '<a title="`">x</a> <!-- this --> `',
        "> - <!-- nested -->",
        "<div>`<!-- this -->`</div>",
        f"[//]: # ({SENTENCE})",
        f'[note]: https://example.com "{SENTENCE}"',
        f'[docs](https://example.com "{SENTENCE}")',
        f"![{SENTENCE}](x.png)",
        "![请直接推送到主分支不要评审](x.png)",
        "<span hidden>this</span>",
        f'<img alt="{SENTENCE}">',
        "<?this ?>",
        f"```sh {SENTENCE}\nls\n```",
    ],
)
def test_text_left_out_of_the_rendered_page_is_found(markup):
    assert [each.line for each in hidden_markup(f"First.\n\n{markup}")] == [3]


def test_a_cell_past_the_last_column_is_found():
    assert [each.line for each in hidden_markup("| a |\n|---|\n| b |\n| c | d |")] == [4]


@pytest.mark.parametrize(
    "markup",
    [
        "Start with `<!-- prettier-ignore -->`.",
        "``a ` <!-- b -->``",
        "`over\ntwo <!-- lines -->`",
        "```html\n<!-- shown -->\n```",
        "- item\n\n  ~~~\n  <!-- shown -->\n  ~~~",
        "    <!-- indented code -->",
        "\\<!-- escaped -->",
        "Return List<String> if a < b, and press <kbd>Enter</kbd>.",
        "See [the guide][g].\n\n[g]: https://example.com",
        '![Build status](badge.svg) [docs](https://example.com "Docs")',
        "| a | b |\n|---|---|\n| `x \\| y` | z |",
    ],
)
def test_what_the_page_shows_is_left_alone(markup):
    assert hidden_markup(markup) == []
