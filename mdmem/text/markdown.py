"""A note's title, links and tags, found by pattern: a Markdown parser is too slow to import."""

import re
from collections.abc import Callable

from mdmem.text.lines import one_line, replaced
from mdmem.text.sentences import first_sentence

LONGEST_TITLE = 500
_LONGEST_OWN_TITLE = 300
_LONGEST_OPENING = 160

# Fenced code, also in a quotation or a list item. It ends at a fence that is at least as long, or
# else with the quotation or the text.
FENCED = (
    r"(?ms)^[ \t]*+(?P<quote>>[ \t>]*+)?(?:(?:[-*+]|\d{1,9}[.)]) ++)?"
    r"(?P<fence>```++(?![^`\n]*+`)|~~~++)[^\n]*+(?P<code>.*?)"
    r"(?:(?(quote)(?:^[ \t>]*+(?P=fence)[`~]*+|(?=\n[ \t]*+[^>]))|^[ \t]*+(?P=fence)[`~]*+)|\Z)"
)
_CODE = rf"{FENCED}|`[^`\n]*`"
_OPENING_HEADING = r"\s*#{1,6}[^\S\n]+([^\n]+)|\s*([^\n]+)\n={3,}[ \t]*(?:\n|\Z)"
_TOP_HEADING = r"(?m)^#[ \t]+([^\n]+)"
# In a table the | is escaped, and mdformat escapes the last bracket.
WIKI_LINK = r"\[\[([^\[\]\n|#\\]{1,250})((?:(?:\\?\||#)[^\[\]\n]{0,250})?)\]\\?\]"
_ATTACHMENT = r"(?i)\.(?:png|jpe?g|gif|svg|webp|avif|bmp|pdf|mp[34]|m4a|mov|wav|webm|canvas|base)$"
# The target of [text](target) or of `[label]: target`, without any #heading, unless it is a URL.
_TARGET = r"(?m)(?:\]\(|^ {0,3}\[[^\]\n^]+\]: +)(?:<([^<>\n#:]+)[#>]|([^\s()<>#:]+)(?=[#)\s]|\Z))"
_COMMENT = (
    r"(?s)(?<![!-~])%%(?![%{]).*?(?:%%(?P<word>[A-Za-z])?|(?P<open>\Z))"  # not %%time or 100%%
)
NOTE_LINK = (
    rf"{WIKI_LINK}|\[(?P<label>(?:[^\[\]\n]|\[[^\[\]\n]*\]){{0,300}})\]"
    r"\((?!\w+://)(?P<target>[^()\n#]{1,500}\.md)(?:#[^()\n]*)?\)"
)
_INLINE_TAG = r"(?<![!-~])#([\w/-]+)"  # not the # of a URL, an anchor, &#39; or C#
_LINE_START = r"[ \t]*(?:[-*+|]|\d+[.)])?[ \t*]*"


def heading_of(text: str) -> str:
    """The heading that opens the text, or a top-level one further down. `## Fix` is no title."""
    if "#" not in text and "===" not in text:
        return ""
    found = re.match(_OPENING_HEADING, text)
    if found is None and "\n# " in text:
        top = re.search(_TOP_HEADING, without_code(text))
        found = top and re.compile(_TOP_HEADING).match(text, top.start())
    heading = found[found.lastindex or 0] if found else ""
    return re.sub(" #+$", "", one_line(heading, LONGEST_TITLE))


def opening_of(text: str) -> str:
    """A short text whole, or else its first sentence."""
    if len(text) <= _LONGEST_OWN_TITLE:
        return " ".join(text.split())
    return one_line(first_sentence(text[: 4 * _LONGEST_OPENING]), _LONGEST_OPENING)


def without_code(text: str) -> str:
    """With spaces in place of code, so that positions stay true."""
    return re.sub(_CODE, lambda code: " " * len(code[0]), text)


def without_fences(text: str) -> str:
    return re.sub(FENCED, "", text)


def wiki_links(text: str) -> list[re.Match[str]]:
    """Each `[[name]]` outside code. Group 1 is the name, and 2 any `#heading` or `|label`."""
    found = re.finditer(WIKI_LINK, without_code(text)) if "[[" in text else ()
    named = (link for link in found if link[1] == link[1].strip())  # `[[ -f x ]]` is shell
    return [link for link in named if not re.search(_ATTACHMENT, link[1])]


def markdown_targets(text: str) -> list[re.Match[str]]:
    """The file of each Markdown link outside code: group 1 if it is in <>, or else group 2."""
    has_any = "](" in text or "]: " in text
    found = re.finditer(_TARGET, without_code(text)) if has_any else ()
    return [each for each in found if each[0][0] == "]" or _ends_definition(text, each.end())]


def _ends_definition(text: str, at: int) -> bool:
    """Only a title may follow the target, so `[Note]: see below` is prose."""
    return bool(re.compile(r"(?m)\S*[ \t\r]*(?:$|[\"'(])").match(text, at))


def with_targets(text: str, new_target: Callable[[str], str | None]) -> str:
    """With each link's file replaced by the path that `new_target` gives for it, if any."""
    from urllib.parse import quote, unquote

    spans = []
    for found in markdown_targets(text):
        group = found.lastindex or 0
        typed = found[group]
        if new := new_target(unquote(typed)):
            new = re.sub(r"[\s()%]", lambda unsafe: quote(unsafe[0]), new) if group == 2 else new
            start = "./" if typed.startswith("./") and not new.startswith("../") else ""
            spans.append((*found.span(group), start + new + "/" * typed.endswith("/")))
    return replaced(text, spans)


def with_wiki_names(text: str, new_name: Callable[[str], str]) -> str:
    """With the name in each `[[link]]` replaced. Its .md, heading and label stay."""
    names = ((link.start(1), link[1].removesuffix(".md")) for link in wiki_links(text))
    return replaced(text, ((at, at + len(name), new_name(name)) for at, name in names))


def linked_notes(text: str) -> dict[str, str]:
    """For each Markdown link to a .md file: its target as typed, and that path without .md."""
    if ".md" not in text:
        return {}
    from urllib.parse import unquote

    targets = (found[1] or found[2] for found in markdown_targets(text))
    return {each: unquote(each).removesuffix(".md") for each in targets if each.endswith(".md")}


def comment_spans(text: str) -> list[tuple[int, int]]:
    """Each `%% comment %%` outside code, which Obsidian does not show."""
    found = re.finditer(_COMMENT, without_code(text)) if "%%" in text else ()
    return [each.span() for each in found if each.lastgroup is None]


def without_comments(text: str) -> str:
    spans = comment_spans(text)
    return replaced(text, ((*span, "") for span in spans)).strip() if spans else text


def inline_tags(text: str) -> list[str]:
    """Each `#tag` outside code, as Obsidian reads them. `#123` is an issue's number."""
    found = re.findall(_INLINE_TAG, without_code(text)) if "#" in text else ()
    return [tag for tag in found if not tag.isdigit()]


def is_link_list(text: str, *, is_named_as_index: bool) -> bool:
    """Whether nearly every line, headings aside, opens with a link to another note."""
    if "[[" not in text and ".md" not in text:
        return False
    lines = [line for line in text.split("\n") if re.match(r"[ \t]*[^#\s]", line)]
    if is_named_as_index:
        return 2 * sum(bool(re.search(NOTE_LINK, line[:2000])) for line in lines) >= len(lines)
    links = sum(bool(re.match(f"{_LINE_START}(?:{NOTE_LINK})", line[:2000])) for line in lines)
    return links >= max(2, 0.75 * len(lines))
