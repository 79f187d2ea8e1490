"""Whether a status says that a note no longer holds: in a header, or as decision records say it."""

import re
from collections.abc import Iterator

from mdmem.text.markdown import without_fences

# What people write, under the word that mdmem shows for it.
_WORDS = {
    "superseded": r"super[sc]eded|replaced(?= by)"
    r"|已?(?:被|由)[^，。；]{0,200}?(?:取代|替代)|已(?:取代|替代|替换)$",
    "deprecated": r"deprecated|obsoleted?|outdated|retired"
    r"|已?(?:废弃|廢棄|弃用|棄用|作废|废止)|已过时|已失效",
    "rejected": r"rejected|withdrawn|已?被?(?:拒绝|否决|驳回)|已撤回",
    "archived": r"archived|已?(?:归档|歸檔)",
}
_ANY_WORD = "|".join(f"(?P<{name}>{words})" for name, words in _WORDS.items())
_THIS_RECORD = r"(?i:this (?:adr|decision|record|document) (?:is|was|has been) )"
# The word opens the status or follows an earlier one, and no sentence goes on from it.
_RETIRING = (
    r"[\W\d_]*+(?:(?:accepted|approved|已接受|已采纳)[\W\d]*?(?:[,;，；→]|->|then|later|now)\W*+)?"
    rf"{_THIS_RECORD}?(?:(?:then|later|now|fully) )?(?:{_ANY_WORD})"
    r"(?= *$| *[^\w ?/]| +\d| +/ +[^a-z]| +(?:by|on|in|as of|since|and|see|with)\b)"
)
_IN_PART = r"[^.;—。；]{0,60}?(?:\bin part\b|\bpart(?:ial|ly)|部分)"
_MAY_RETIRE = (
    *("superseded", "superceded", "replaced by", "deprecated", "obsolete", "retired", "rejected"),
    *("outdated", "withdrawn", "archived", *"代换弃棄废时效拒否驳撤档檔"),
)
_LABELS = ("Status", "STATUS", "status:", "status*", "状态", "狀態")
_NEAR = 1000  # characters from a label to its value

_LABEL = r"(?:(?:ADR|Decision|Document) [Ss]tatus|Status|STATUS|(?:文档|决策|当前)?(?:状态|狀態))"
_STATUS_LINE = (
    rf"(?:^(?! {{2}})[^\w|\n]*|[·|•] +){_LABEL}(?: *[:：]| [—–-] )(.*)|^[-+] status *:(.*)"
)
# A line or a banner may name the successor, while the status stays "accepted".
_SUCCESSOR_LINE = (
    rf"(?m)^(?! {{2}})[^\w\n]*+"
    rf"(?:(?i:superseded by) *[:|]|(?:{_THIS_RECORD}s|S)uperseded by(?! \d))"
    r" *((?:\[|(?i:ADR)\W?\d|\d).*)"
)
_RECORD_HEADING = r"(?i)[\W\d]*(?:context|decision|背景|决策)\W*$"
_STATUS_HEADING = rf"[\W\d]*{_LABEL}\W*$"
_DETAILS_HEADING = r"(?i)[\W\d]*(?:metadata|(?:document |adr )?information|元数据|基本信息)\W*$"
_HEADING = r"(?m)^(?:(#{1,6}) +(.*)|(\w.*)\n(=|-)\4{2,} *$)"
_LONGEST_READ = 20_000


def retiring_word(status: str) -> str:
    """Superseded, deprecated, rejected or archived. Empty for any other, and for "in part"."""
    plain = re.sub(r"\]\([^()]*\)", "]", _plain(status[:500])).strip().lower()
    found = re.match(_RETIRING, plain)
    return found.lastgroup or "" if found and not re.match(_IN_PART, plain) else ""


def stated_retirement(text: str) -> str:
    """From the status of the note as a whole. That of one item or section in it does not count."""
    text = text[:_LONGEST_READ]
    # Nearly every note is ruled out first, since the patterns are slow to compile.
    labelled = (part[:_NEAR].lower() for label in _LABELS for part in text.split(label)[1:])
    has_word = any(word in part for part in labelled for word in _MAY_RETIRE)
    if not (has_word or "superseded" in text[:_NEAR].lower()):
        return ""
    words = [retiring_word(each) for each in _own_statuses(without_fences(text))]
    return words[0] if words and all(words) else ""


def _plain(markdown: str) -> str:
    """Without emphasis, and without what is struck out, as an earlier status often is."""
    markdown = re.sub(r"[^\S\n]", " ", markdown)
    return re.sub(r"(?m)~~[^~\n]*~~|^\*(?= )|[*`]|(?<!\w)_+|(?<!_)_++(?!\w)", "", markdown)


def _own_statuses(text: str) -> list[str]:
    """Those above the first section, or else that of the only Status section."""
    (_, _, opening), *sections = _sections(_plain(text))
    levels = [level for level, _, _ in sections]
    # A heading with others of its level is one of a list of items, unless those are its parts.
    peers = [heading for level, heading, _ in sections[1:] if level <= levels[0]]
    is_title = levels and (levels[0] == 1 or not peers or re.match(_RECORD_HEADING, peers[0]))
    if is_title and not re.match(_STATUS_HEADING, sections[0][1]):
        if levels[0] in levels[1:] and len(re.findall(_STATUS_LINE, _plain(text), re.M)) > 1:
            return []
        opening += sections.pop(0)[2]
    if sections and re.match(_DETAILS_HEADING, sections[0][1]):
        opening += sections[0][2]
    if successor := re.search(_SUCCESSOR_LINE, opening):
        return [f"superseded by {successor[1]}"]
    if labelled := list(_labelled(opening)):
        return labelled
    top = min((level for level, _, _ in sections), default=0)
    stated = [
        (level, inline[1] if inline else body)
        for level, heading, body in sections
        if re.match(_STATUS_HEADING, heading) or re.match(_STATUS_LINE, heading)
        for inline in [re.match(rf"\W*{_LABEL} *[:：] *(\S.*)", heading)]
    ]
    if len(stated) != 1 or (stated[0][0] != top and sections[0][0] != stated[0][0]):
        return []
    return list(_labelled(stated[0][1])) or _latest(stated[0][1])


def _sections(text: str) -> list[tuple[int, str, str]]:
    """Level, heading and body. The first is what stands above any heading."""
    headings = list(re.finditer(_HEADING, text))
    ends = [*(each.start() for each in headings), len(text)]
    return [(0, "", text[: ends[0]])] + [
        (len(each[1] or "") or (1 if each[4] == "=" else 2), each[2] or each[3] or "", body)
        for each, end in zip(headings, ends[1:], strict=True)
        for body in [text[each.end() : end]]
    ]


def _labelled(text: str) -> Iterator[str]:
    """The value of each `Status:` line, table row, and column of a table with one row."""
    lines = [line.rstrip() for line in text.split("\n") if line.strip()]
    for at, line in enumerate(lines):
        if found := re.search(_STATUS_LINE, line):
            # After a colon, it is an example of what something else says.
            is_example = at and lines[at - 1].endswith((":", "："))
            yield "" if is_example else found[1] or found[2] or "".join(lines[at + 1 : at + 2])
            continue
        cells = _cells(line)
        columns = [n for n, cell in enumerate(cells) if re.fullmatch(f"{_LABEL}[:：]?", cell)]
        below = [_cells(each) for each in lines[at + 1 : at + 4]] if columns else []
        rows = [row for row in below if row]
        is_header = bool(rows) and not rows[0][0].strip(":-")
        # In a header row, "Superseded by" is the name of a column.
        is_pair = not is_header or (retiring_word(cells[-1]) and cells[-1][-3:].lower() != " by")
        if columns == [0] and len(cells) == 2 and is_pair:
            yield cells[1]
        elif is_header and len(rows) == 2:
            yield "".join(rows[1][columns[0] : columns[0] + 1])


def _cells(line: str) -> list[str]:
    return [cell.strip() for cell in line.strip("| ").split("|")] if line.startswith("|") else []


def _latest(section: str) -> list[str]:
    """Its first line, unless a later one names a successor, as adr-tools adds it."""
    lines = [line for line in section.split("\n") if re.search(r"\w", line)]
    lines = [line for line in lines if not re.match(r"\W*\[ \]", line)]  # boxes not ticked
    successors = [line for line in lines if re.match(r"(?i)[\W\d]*super[sc]eded by .*[\d\[]", line)]
    return [re.sub(r"^\W*\[[xX]\]", "", line) for line in (successors or lines)[:1]]
