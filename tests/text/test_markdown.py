import pytest
from markdown_it import MarkdownIt

from mdmem.text.markdown import heading_of, wiki_links

FENCES = [
    "```sh\n[[in]]\n```",
    "~~~\n[[in]]\n```\n[[in]]\n~~~",
    "````markdown\n```\n[[in]]\n```\n````",
    "````\n```sh\n[[in]]\n````",
    "```\n[[in]]\n`````",
    "- ```sh\n  [[in]]\n  ```",
    "1. ```sh\n   [[in]]\n   ```",
    "- Run:\n\n  ```sh\n  [[in]]\n  ```",
    "> ```\n> [[in]]\n> ```",
    "> ```\n> [[in]]",
    "> ~~~\n>\n> [[in]]\n> ~~~\n> [[quoted]]",
    "```\n> ```\n[[in]]\n```",
    "```npm test``` runs [[quoted]]",
]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("fence", FENCES)
def test_links_are_those_outside_what_commonmark_takes_for_code(fence, newline):
    text = f"[[before]]\n\n{fence}\n\n[[after]]\n".replace("\n", newline)
    prose = " ".join(each.content for each in MarkdownIt().parse(text) if each.type == "inline")

    names = [link[1] for link in wiki_links(text)]

    assert names == [name for name in ("before", "in", "quoted", "after") if f"[[{name}]]" in prose]
    assert "after" in names and "in" not in names


@pytest.mark.parametrize("closed", ["## Use C#", "## Use C# #", "## Use C# ##"])
def test_a_heading_is_without_its_closing_hashes(closed):
    assert heading_of(f"{closed}\n\nNot Java.") == "Use C#"
