"""The sentences that a writer says in their own voice: no code, logs or pasted text."""

import re
from collections.abc import Iterator

from mdmem.agents.capture.grammar import Pattern
from mdmem.agents.capture.prompts import without_spans

LONGEST_LINE = 4000  # nobody types more without a line break
LONGEST_SENTENCE = 500

# Quoted characters are shifted into a private plane, where no rule can match them.
_HIDDEN = 0xF0000
_QUOTED = (
    r'`[^`]{1,400}`|"[^"]{1,400}"|“[^“”]{1,400}”|「[^「」]{1,400}」|『[^『』]{1,400}』'
    r"|《[^《》]{1,99}》"
    r"|(?<![A-Za-z0-9])['‘][^'‘’]{1,400}['’](?![A-Za-z0-9])"
)
_BULLET = Pattern(
    r"^\s{0,8}(?:#{2,6} |[-*•+]\s+(?:\[ \]\s)?|\(?\d{1,2}[.)]\s+|[(（]?\d{1,2}[、）]\s*"
    r"|\d\.(?=[^\x00-\x7f]))"
)
_NOT_PROSE = Pattern(
    r"^(?: {4}|\t|[+-](?=[a-z\t]| {2}))"
    r"|^\s{0,3}(?:[>|$%{}<]|#(?!#)|@[@\w.]+(?:\(|$)|//|/\*|\*/|--|;;|\d+\s?[→|]|\[[^\]]{1,40}\]"
    r"|[⏺⎿│✓✗✖⚠]"
    r"|\d{4}[-/]\d\d[-/]\d\d[ T]\d|\d\d:\d\d:\d\d|[\w./-]{1,200}:\d+:|[0-9a-f]{7,40} "
    r"|(?-i:WARN|INFO|DEBUG|ERROR|FATAL|TRACE|NOTICE|FAIL|E  )|npm (?:warn|err|notice)"
    r"|(?:\w{0,40}(?:warning|error|exception)|hint|remote|help|fatal|assistant|user|claude|ai)"
    r"(?:\[\w+\])?:"
    r"|(?:警告|错误|提示)[:：]|[\w.]{1,60} ?[+:]?= |- \(\w+[^)]{0,40}\) )"
    r"|[{}]\s?$|\);$|\s(?://|/\*)\s|\[(?:\w+:)?[^\s\[\]]{1,120}-\w{4}\]$"
)
_INTRODUCES_PASTE = Pattern(
    r"\b(?:says?|said|wrote|writes|reads|sent|posted|translate|proofread|rewrite|reword"
    r"|summari[sz]e"
    r"|paste[d]?|cop(?:y|ied)|outputs?|prints?|printed|logs?|e-?mail|message|article|blog|readme"
    r"|docs?"
    r"|comment|ticket|prompt|text|transcript|excerpt|snippet|draft|example|sample|contents?|guide"
    r"|here(?:'s| is| are)|look at|review|found this|got this|explain|\w\.(?:md|txt))\b"
    r"|翻译|润色|总结|原文|写着|写道|写的|说|日志|输出|报错|邮件|文档|文案|文章|内容|这段|提示词"
    r"|消息|示例"
)
_PRESENTS = Pattern(
    r"^(?:here(?:'s| is| are)|below is|this is (?:our|the|from)|pasting|from the)\b[^,]*$"
    r"|^(?:下面|以下|这)是[^，]*$"
)
_SPEAKER = Pattern(
    r"^(?!remember|note|rule|decision|todo|also|important|convention|记|决定|待办|约定|注意|另外)"
    r"(?:(?-i:[A-Z][a-z]+(?: [A-Z][a-z]+)?)|[\u4e00-\u9fff]{2,3})"
    r"(?: \(?\d\d?:\d\d[ APM]*\)?)?[:：] ?\S"
)
_MENTIONS = Pattern(r"^(?:@\S+ +)+")
_ASKS_TO_KEEP = Pattern(r"remember|in mind|from now on|going forward|记住|记一下|记下|以后")
_ASKS_ABOUT_TEXT = Pattern(
    r"^(?:please |can you |请|帮我|把){0,2}(?:translate|proofread|rephrase|reword|翻译|润色)"
    r"|\b(?:the above|text above)\b|(?:上面|以上)(?:这段|的?内容|的?文字)"
)
_SENTENCE_END = Pattern(
    r"(?<=[.!?])(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)(?<!\betc\.)(?<![ :]\d\.)\s+|(?<=[。！？])"
    r"|(?<=[!?])(?=[\u4e00-\u9fff])"
)
_FULL_WIDTH = {code: code - 0xFEE0 for code in (*range(0xFF21, 0xFF3B), *range(0xFF41, 0xFF5B))}


class Line:
    """A line of prose, with its quotations hidden."""

    def __init__(self, text: str) -> None:
        self.is_item = bool(_BULLET.search(text))
        hidden = re.sub(_QUOTED, _hidden, _MENTIONS.removed_from(_BULLET.removed_from(text)))
        plain = hidden.translate(_FULL_WIDTH).replace("’", "'").replace("**", "")
        self.text = " ".join(plain.split())

    def sentences(self) -> list[str]:
        parts = (part.strip() for part in _SENTENCE_END.split(self.text))
        return [part for part in parts if 0 < len(part) <= LONGEST_SENTENCE]


def lines(text: str) -> Iterator[Line]:
    """The lines of prose, blank ones included."""
    rows = list(outside_blocks(text))
    in_paste = False
    for number, row in enumerate(rows, 1):
        # A log or listing holds plain sentences too. It ends at a blank line, or the last one.
        in_paste = not is_prose(row) or (in_paste and bool(row) and number < len(rows))
        if not in_paste:
            yield Line(row)


def is_prose(line: str) -> bool:
    return len(line) <= LONGEST_LINE and not _NOT_PROSE.search(line)


def own_lines(prompt: str) -> Iterator[Line]:
    """The lines of a prompt, less any that it introduces as someone else's text."""
    if _ASKS_ABOUT_TEXT.search(prompt[:100]) or _ASKS_ABOUT_TEXT.search(prompt[-100:]):
        return
    yield from lines(_without_pastes(prompt))


def revealed(text: str) -> str:
    """The text with its quotations as they were written."""
    if text.isascii():
        return text
    return "".join(chr(ord(c) - _HIDDEN) if _HIDDEN <= ord(c) <= 0xFD7FF else c for c in text)


def unquoted(text: str) -> str:
    """What is inside the marks, if the text is one quotation and nothing else."""
    plain = revealed(text)
    is_one = plain.startswith(('"', "“", "「")) and all(ord(c) >= _HIDDEN for c in text)
    return plain[1:-1].rstrip(".。") if is_one else text


def _hidden(quotation: re.Match[str]) -> str:
    return "".join(chr(ord(c) + _HIDDEN) if ord(c) < 0xD800 else c for c in quotation[0])


def _without_pastes(prompt: str) -> str:
    """Nothing shows where an unfenced paste ends, so it is taken to run to the end."""
    rows = prompt.splitlines()
    if len(speeches := [number for number, row in enumerate(rows) if _SPEAKER.search(row)]) > 1:
        rows = rows[: speeches[0]]
    for number, row in enumerate(rows):
        if _introduces_paste(row.rstrip()[-200:]):
            following = next((row for row in rows[number + 1 : number + 4] if row.strip()), "")
            if not following.lstrip().startswith(("```", "~~~", ">")):
                return "\n".join(rows[: number + 1])
    return "\n".join(rows)


def _introduces_paste(row: str) -> bool:
    pattern = _INTRODUCES_PASTE if row.endswith((":", "：")) else _PRESENTS
    return bool(pattern.search(row)) and not _ASKS_TO_KEEP.search(row)


def outside_blocks(text: str) -> Iterator[str]:
    closing = ""
    for line in without_spans(text, "<mdmem-memories", "</mdmem-memories>").splitlines():
        if closing:
            closing = "" if closing in line else closing
        elif closing := _block_closing(line):
            yield "" if line.lstrip().startswith(("<", '"', "“")) else line.partition(closing)[0]
        else:
            yield line.rstrip()


def _block_closing(line: str) -> str:
    """What ends the block that this line opens, if it opens one."""
    if fence := re.match(r"\s*(`{3,}|~{3,})[^`]*$", line):
        return fence[1]
    for mark in ("```", '"""', "'''"):
        if line.count(mark) % 2:
            return mark
    start = line.lstrip()
    if (tag := re.match(r"<([\w-]+)[^<>]*(?<!/)>", start)) and f"</{tag[1]}>" not in line:
        return f"</{tag[1]}>"
    if start.startswith('"') and line.count('"') == 1:
        return '"'
    for opening, closing in (("“", "”"), ("/*", "*/"), ("<!--", "-->")):
        if start.startswith(opening) and closing not in line:
            return closing
    return ""
