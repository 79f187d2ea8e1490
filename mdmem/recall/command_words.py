"""Standing rules that name a command in plain words: "Never push without asking", "不要擅自推送".

Only commands with consequences are listed. Most subcommands, such as add, run and checkout, are
everyday words that rules use for other things.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from mdmem.files.memory import Memory
from mdmem.recall.shell import Action
from mdmem.search.document import LEADING
from mdmem.state.store_state import StoreState
from mdmem.text.markdown import without_code
from mdmem.text.sentences import is_order

_MOST_RULES = 4  # for one kind of command
_LONGEST_NOTE = 20_000
_NEAR = 30  # characters of the same clause, on each side of the words

_NEVER = (
    r"(?:\b(?:never|don't|don’t|do not|must not|avoid)\b"
    r"|不[要能可得准许]|(?<![特分区级类识个])别|禁止|严禁)"
)
_WARNED = rf"(?:{_NEVER}|\bbefore\b)(?: [\w-]+){{0,2}} ?[^\x00-\x7f]{{0,6}}$"
_CLAUSE_END = r"[.;:!?] |[\n。；：！？]"
# In `git push origin release` and `mkdir deploy`, the word is only a name.
_TASK = r"(?!(?:git|mkdir|rm|cp|mv|touch) )(?:\S+ (?:[a-z]\S* )?)?(?:\w[\w:-]*[:_-])?"


class _Kind(NamedTuple):
    command: str  # matches the start of an action
    words: str  # how a rule says it, in lower case
    other_sense: str = ""  # near those words, this shows that something else is meant


class _Mention(NamedTuple):
    """The lesser of two is the surer."""

    is_in_text: bool  # and not in the title
    is_passing: bool  # and no warning
    place: int
    words: str


# "Pushed" and "merged" tell what happened, and so are left out unless they follow "be".
_KINDS = (
    _Kind(
        r"git push",
        r"(?<!force[- ])\bpush(?:es|ing)?\b(?! -)|\bbe pushed|(?<!强制)推送|推[到上](?:远|去)",
        r"notification|push (?:messag|token|back)|\b(?:web|apns|fcm|array|stack)\b|通知|消息",
    ),
    _Kind(r"git push.* (?:-f|--force|\+)", r"\bforce[- ]push|\bpush (?:-f|--force)|强推|强制推送"),
    _Kind(
        r"git commit",
        r"\bcommit(?:s|ting)?\b|\bbe committed|提交",
        r"transaction|\bsession\b|\.commit|事务|表单|订单|按钮",
    ),
    _Kind(r"git commit.* --amend", r"\bamend"),
    _Kind(r"(?:git|gh pr|glab mr) merge(?!-)", r"\bmerg(?:e|es|ing)\b|\bbe merged|合并|合入"),
    _Kind(r"git (?:rebase|pull.* --rebase)", r"\brebas(?:e|ing)|变基"),
    _Kind(r"git stash", r"\bstash"),
    _Kind(r"git reset.* --hard", r"\bhard[- ]reset|\breset --hard|\bgit reset"),
    _Kind(r"git worktree add", r"\bworktree"),
    _Kind(
        r"git (?:checkout -b|switch -c|branch \w)",
        r"\bbranch(?:es)? (?:nam|off|from)|\b(?:new|name|creat\w+) (?:a )?branch"
        r"|分支命?名|[建开]新?分支",
    ),
    _Kind(
        r"(?:gh pr|glab mr) (?:create|edit)",
        r"(?<!-)\b(?:[pm]rs?|(?:pull|merge) requests?)\b(?! ?#?\d)|合并请求|拉取请求",
        r"\breview|评审|审查",
    ),
    _Kind(rf"{_TASK}deploy\b", r"\bdeploy|部署|上线"),
    _Kind(
        rf"{_TASK}(?:publish|release)\b|git tag \S",
        r"\bpublish|\breleas(?:e|es|ing)\b|发布|发版",
    ),
    _Kind(rf"{_TASK}migrate\b|alembic (?:up|down)grade", r"\bmigrat|迁移"),
    _Kind(
        r"(?:npm|pnpm|yarn|bun|pip3?|uv(?: pip)?|poetry|cargo|go|gem|bundle|composer)"
        r" (?:add|install|i|get|require)(?: -[^re]\S*)* [\w@]",
        r"\b(?:add|install|introduc|new)\w* (?:\w+ ){0,2}(?:dependenc|package|librar)"
        r"|(?:新增|添加|安装|引入)\S{0,6}(?:依赖|包|库)",
    ),
    _Kind(
        r"rm |git (?:rm|clean)",
        r"\bdelet\w+ (?:\w+ ){0,2}(?:files?|folders?|director\w+)\b|删除?\S{0,6}(?:文件|目录)",
    ),
    _Kind(r"p?kill", r"\bkill|杀\S{0,4}进程"),
    # Many rules mention these three, so only one that forbids them counts.
    _Kind(
        rf"{_TASK}(?:test|pytest|vitest|jest)\b",
        rf"{_NEVER}(?: run (?:\w+ ){{0,3}}tests?\b|\S{{0,4}}(?:跑|运行)\S{{0,4}}测试)",
    ),
    _Kind(
        rf"{_TASK}build\b",
        rf"{_NEVER}(?: run (?:\w+ ){{0,2}}builds?\b|\S{{0,4}}(?:构建|编译|打包))",
    ),
    _Kind(
        rf"{_TASK}(?:dev|start|serve|runserver)\b",
        rf"{_NEVER}(?: (?:run|start|restart) (?:\w+ ){{0,2}}servers?\b|\S{{0,4}}启动\S{{0,4}}服务)",
    ),
)


def rules_naming(state: StoreState, actions: Sequence[Action]) -> Iterator[tuple[Memory, str]]:
    """Each rule with its words for the command, the most surely meant first."""
    # A commit message or a query is no part of what is run.
    lines = [
        " ".join(word for word in action.words if " " not in word).lower()
        for action in actions
        if not action.only_looks
    ]
    kinds = [kind for kind in _KINDS if any(re.match(kind.command, line) for line in lines)]
    leading = state.indexes.having(LEADING) if kinds else []
    # A file that was written by hand seldom has a type.
    rules = [m for m in leading if m.is_standing_rule or (m.is_claim and is_order(m.title))]
    for kind in kinds:
        found = [(mention, m) for m in rules if (mention := _mention(m.title, m.text, kind))]
        found.sort(key=lambda pair: pair[0])
        yield from [(m, each.words) for each, m in found if state.is_live(m)][:_MOST_RULES]


@lru_cache(maxsize=8192)
def _mention(title: str, text: str, kind: _Kind) -> _Mention | None:
    """Outside the title only a warning counts: "never push", "before pushing", "推送前"."""
    in_text = (each for each in _mentions(text, kind, is_in_text=True) if not each.is_passing)
    return min(_mentions(title, kind, is_in_text=False), default=None) or next(in_text, None)


def _mentions(text: str, kind: _Kind, is_in_text: bool) -> Iterator[_Mention]:
    text = text[:_LONGEST_NOTE].lower()
    if not re.search(kind.words, text, re.ASCII):
        return
    text = without_code(text)  # a quoted command is compared word for word, elsewhere
    for found in re.finditer(kind.words, text, re.ASCII):
        before = re.split(_CLAUSE_END, text[max(found.start() - _NEAR, 0) : found.start()])[-1]
        after = re.split(_CLAUSE_END, text[found.end() : found.end() + _NEAR])[0]
        if kind.other_sense and re.search(kind.other_sense, before + found[0] + after, re.ASCII):
            continue
        is_warning = (
            re.search(_WARNED, before, re.ASCII)
            or re.match(_NEVER, found[0], re.ASCII)
            or re.match(r" ?之?前(?!端)", after)
        )
        yield _Mention(is_in_text, not is_warning, found.start(), found[0])
