"""Untrusted Markdown, shown safely: HTML stays text, images do not load, and few links are live."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import lru_cache
from html import escape
from typing import NamedTuple
from urllib.parse import urlencode

from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markdown_it.utils import EnvType, OptionsDict

from mdmem.search.passages import LONGEST_PASSAGE, highlights
from mdmem.text.markdown import WIKI_LINK

LONGEST_RENDERED = 20_000  # longer text is shown as it is typed

_LIVE_LINK = re.compile(r"https?://|mailto:", re.IGNORECASE)
_LONGEST_LINK = 1000  # a reference repeats its address at each use
_CODE = ("code_inline", "code_block", "fence")
_OWN_RENDERING = ("text", *_CODE, "image", "link_open", "wiki_link", "td_open", "th_open")
_LEAD = 90  # characters that may come before a snippet's first match
_MOST_CACHED = 2000
_WIKI_LINK = re.compile(WIKI_LINK)
_NOTE_LINK = re.compile(
    r"\[([^\[\]\n]{1,300})\]\((?:<([^<>#]{1,300})|([^\s()#]{1,300}))[^()\n]{0,300}\)"
)
# Stars and underscores that Markdown would take for emphasis, but that are part of a name.
_NAME_PUNCTUATION = re.compile(
    r"""
      __\w{1,80}?__(?!\w)               # __init__.py, but not __two words__
    | (?<!\w)_\w{1,80}_(?=[./]\w)       # _version_.py, but not _so_.
    | (?<![^\s/(\[{"'=!,：，])\*\*?(?=/)  # **/dist, but not **this**/that
    | (?<=/)(?:\*\*(?![\w`])|\*(?!\*))  # dist/** and src/*, but not this/**that**
    | (?<!\*)\*(?=\.\w)                 # *.ts, but not **.env**
    """,
    re.VERBOSE,
)

Stretch = tuple[str, bool]  # some words, and whether they are code


class Piece(NamedTuple):
    text: str
    is_match: bool
    is_code: bool = False


def _render(
    _: RendererHTML, tokens: Sequence[Token], at: int, __: OptionsDict, env: EnvType
) -> str:
    """For the kinds of token in `_OWN_RENDERING`."""
    token = tokens[at]
    if token.type == "image":
        described = f"{token.content} ({token.attrs['src']})".strip()
        return f'<span class="image">Image not loaded: {escape(described)}</span>'
    if token.type == "link_open":
        target = escape(str(token.attrs["href"]))
        return f'<a href="{target}" title="{target}" target="_blank" rel="noopener noreferrer">'
    if token.type in ("td_open", "th_open"):
        # The page's policy forbids the style attribute that would align a column.
        side = str(token.attrs.get("style", "left")).removeprefix("text-align:")
        return f'<{token.tag} class="align-{side}">'
    text = "".join(
        f"<mark>{escape(piece.text)}</mark>" if piece.is_match else escape(piece.text)
        for piece in marked(token.content, env["terms"])
    )
    if token.type in _CODE:
        return f"<pre><code>{text}</code></pre>\n" if token.block else f"<code>{text}</code>"
    if token.type == "text" or token.info not in (env["links"] or ()):
        return text
    if address := env["links"][token.info]:
        return f'<a href="/?{urlencode({"id": address}, errors="replace")}">{text}</a>'
    return f'<span class="dead-link" title="No memory has this name">{text}</span>'


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:  # noqa: N802
        return len(url) <= _LONGEST_LINK and bool(_LIVE_LINK.match(url))


def _name_punctuation(state: StateInline, silent: bool) -> bool:
    found = _NAME_PUNCTUATION.match(state.src, state.pos, state.posMax)
    if not found or (found[0] == "**" and _closes_bold(state)):
        return False
    if not silent:
        state.pending += found[0]
    state.pos = found.end()
    return True


def _closes_bold(state: StateInline) -> bool:
    """As in **https://** or **under src/**, where the last marker opened bold text."""
    last = state.delimiters[-1] if state.delimiters else None
    return bool(last and last.marker == ord("*") and last.length == 2 and last.open)


def _wiki_link(state: StateInline, silent: bool) -> bool:
    found = _WIKI_LINK.match(state.src, state.pos, state.posMax)
    # Within an ordinary link it stays text, as does the shell's `[[ -f x ]]`.
    if not found or silent or state.linkLevel or found[1] != found[1].strip():
        return False
    token = state.push("wiki_link", "", 0)
    token.info = found[1].removesuffix(".md")
    token.content = found[2].partition("|")[2] or found[1] + found[2]
    state.pos = found.end()
    return True


def _note_link(state: StateInline, silent: bool) -> bool:
    """A Markdown link to another memory. Any other relative link stays text.

    In a row, a title or a card, links are not looked up, so any to a Markdown file gives its words.
    """
    found = _NOTE_LINK.match(state.src, state.pos, state.posMax)
    if not found or silent or state.linkLevel:
        return False
    target, links = found[2] or found[3], state.env.get("links")
    if not (target.endswith(".md") if links is None else target in links):
        return False
    token = state.push("wiki_link", "", 0)
    token.info, token.content = target, found[1].replace("`", "")
    state.pos = found.end()
    return True


_PARSER = _Parser("commonmark", {"html": False})
for _kind in _OWN_RENDERING:
    _PARSER.add_render_rule(_kind, _render)
_PARSER.enable(["table", "strikethrough"])
_PARSER.inline.ruler.before("emphasis", "name_punctuation", _name_punctuation)
_PARSER.inline.ruler.after("link", "wiki_link", _wiki_link)
_PARSER.inline.ruler.after("link", "note_link", _note_link)
_PARSER.parse("Rules are compiled on first use, which two threads must not share.")


def html(
    text: str, terms: Collection[str] = (), links: Mapping[str, str | None] | None = None
) -> str:
    """Marks the words that give one of `terms`. `links` has the address of each `[[name]]`."""
    if len(text) > LONGEST_RENDERED:
        return f'<pre class="plain">{escape(text)}</pre>'
    rendered: str = _PARSER.render(text, {"terms": terms, "links": links})
    return rendered


def inline(line: str, terms: Collection[str] = ()) -> list[Piece]:
    """A title without its markup."""
    return _pieces(_line_stretches(line), terms)


def snippet(text: str, terms: Collection[str] = (), *, title: str = "") -> list[Piece]:
    """The words on one line, without their markup or the title, starting near the first match."""
    pieces = _pieces(_text_stretches(text[: 2 * LONGEST_PASSAGE], title), terms)
    first = next((at for at, piece in enumerate(pieces) if piece.is_match), 0)
    lead = "".join(piece.text for piece in pieces[:first])
    if len(lead) <= _LEAD:
        return pieces
    return [Piece("… " + lead[-_LEAD // 2 :].split(" ", 1)[-1], False), *pieces[first:]]


# Each keystroke of a search, and each refresh, shows mostly the same texts again.
@lru_cache(maxsize=_MOST_CACHED)
def _line_stretches(line: str) -> tuple[Stretch, ...]:
    return tuple(_stretches(_PARSER.parseInline(line)[0].children or []))


@lru_cache(maxsize=_MOST_CACHED)
def _text_stretches(text: str, title: str) -> tuple[Stretch, ...]:
    tokens = _PARSER.parse(text)
    opens_with_title = len(tokens) > 1 and title and tokens[1].content == title
    return tuple(_stretches(tokens[3:] if opens_with_title else tokens))  # a block is three tokens


def _pieces(stretches: Sequence[Stretch], terms: Collection[str]) -> list[Piece]:
    return [
        piece._replace(is_code=is_code)
        for words, is_code in stretches
        for piece in marked(words, terms)
    ]


def _stretches(tokens: Sequence[Token]) -> Iterator[Stretch]:
    for token in tokens:
        if token.children:
            yield from _stretches(token.children)
        elif token.content:
            yield token.content, token.type in _CODE
        if token.type == "heading_close":
            yield "· ", False
        elif token.type in ("inline", "softbreak", "hardbreak", "code_block", "fence"):
            yield " ", False


def marked(text: str, terms: Collection[str]) -> list[Piece]:
    pieces, position = [], 0
    for start, end in highlights(text, terms) if terms else ():
        pieces += [Piece(text[position:start], False), Piece(text[start:end], True)]
        position = end
    return [piece for piece in (*pieces, Piece(text[position:], False)) if piece.text]
