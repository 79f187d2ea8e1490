"""Rules that name a step of the work in plain words: "Never push without asking", "不要擅自推送".

They come when a command takes that step, or already when a prompt asks for it.
Only commands with consequences are listed. Most subcommands, such as add, run and checkout, are
everyday words that rules use for other things.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from mdmem.files.memory import Memory
from mdmem.recall.packing import Candidate, offered_for
from mdmem.search.document import LEADING
from mdmem.state.store_state import StoreState
from mdmem.text.markdown import without_code
from mdmem.text.sentences import is_order, states_duty

if TYPE_CHECKING:
    from mdmem.recall.shell import Action

_MOST_IN_FULL, _MOST_RULES = 3, 4  # for one step
_LONGEST_NOTE = 20_000
_NEAR = 30  # characters of the same clause, on each side of the words

_NEVER = (
    r"(?:\b(?:never|don't|don’t|do not|must not|avoid)\b"
    r"|不[要能可得准许]|(?<![特分区级类识个])别|禁止|严禁)"
)
_WARNED = rf"(?:{_NEVER}|\b(?:before|creat\w+|open\w*)\b)(?: [\w-]+){{0,2}} ?[^\x00-\x7f]{{0,6}}$"
_CLAUSE_END = r"[.;:!?] |[\n。；：！？]"
_PHRASE_END = rf"{_CLAUSE_END}|[,，、]|\b(?:and|then|with|to|into|for)\b|然后|(?<!合)并|再"
# In `git push origin release` and `mkdir deploy`, the word is only a name.
_TASK = r"(?!(?:git|mkdir|rm|cp|mv|touch) )(?:\S+ (?:[a-z]\S* )?)?(?:\w[\w:-]*[:_-])?"


class _Step(NamedTuple):
    command: str  # matches the start of an action
    words: str  # how a rule says it, in lower case
    other_sense: str = ""  # near those words, this shows that something else is meant


class _Mention(NamedTuple):
    """The lesser of two is the surer."""

    is_in_text: bool  # and not in the title
    is_passing: bool  # and not about taking the step: "never push", "PR creation", "推送前"
    is_free: bool  # of any duty in its clause
    place: int
    words: str


# "Pushed" and "merged" tell what happened, and so are left out unless they follow "be".
_STEPS = (
    _Step(
        r"git push",
        r"(?<!force[- ])\bpush(?:es|ing)?\b(?! -)|\bbe pushed|(?<!强制)推送|推[到上](?:远|去)",
        r"notification|push (?:messag|token|back)|\b(?:web|apns|fcm|array|stack)\b|通知|消息",
    ),
    _Step(r"git push.* (?:-f|--force|\+)", r"\bforce[- ]push|\bpush (?:-f|--force)|强推|强制推送"),
    _Step(
        r"git commit",
        r"\bcommit(?:s|ting)?\b|\bbe committed|提交",
        r"transaction|\bsession\b|\.commit|事务|表单|订单|按钮",
    ),
    _Step(r"git commit.* --amend", r"\bamend"),
    _Step(r"(?:git|gh pr|glab mr) merge(?!-)", r"\bmerg(?:e|es|ing)\b|\bbe merged|合并|合入"),
    _Step(r"git (?:rebase|pull.* --rebase)", r"\brebas(?:e|ing)|变基"),
    _Step(r"git stash", r"\bstash"),
    _Step(r"git reset.* --hard", r"\bhard[- ]reset|\breset --hard|\bgit reset"),
    _Step(r"git worktree add", r"\bworktree"),
    _Step(
        r"git (?:checkout -b|switch -c|branch \w)",
        r"\bbranch(?:es)? (?:nam|off|from)|\b(?:new|name|creat\w+) (?:a )?branch"
        r"|分支命?名|[建开]新?分支",
    ),
    _Step(
        r"(?:gh pr|glab mr) (?:create|edit)",
        r"(?<!-)\b(?:[pm]rs?|(?:pull|merge) requests?)\b(?! ?#?\d)|合并请求|拉取请求",
        r"\breview|\b(?:is|was) (?:merged|pushed|open)|评审|审查",
    ),
    _Step(rf"{_TASK}deploy\b", r"\bdeploy|部署|上线"),
    _Step(
        rf"{_TASK}(?:publish|release)\b|git tag \S",
        r"\bpublish|\breleas(?:e|es|ing)\b|发布|发版",
    ),
    _Step(rf"{_TASK}migrate\b|alembic (?:up|down)grade", r"\bmigrat|迁移"),
    _Step(
        r"(?:npm|pnpm|yarn|bun|pip3?|uv(?: pip)?|poetry|cargo|go|gem|bundle|composer)"
        r" (?:add|install|i|get|require)(?: -[^re]\S*)* [\w@]",
        r"\b(?:add|install|introduc|new)\w* (?:\w+ ){0,2}(?:dependenc|package|librar)"
        r"|(?:新增|添加|安装|引入)\S{0,6}(?:依赖|包|库)",
    ),
    _Step(
        r"rm |git (?:rm|clean)",
        r"\bdelet\w+ (?:\w+ ){0,2}(?:files?|folders?|director\w+)\b|删除?\S{0,6}(?:文件|目录)",
    ),
    _Step(r"p?kill", r"\bkill|杀\S{0,4}进程"),
    # Many rules mention these three, so only one that forbids them counts.
    _Step(
        rf"{_TASK}(?:test|pytest|vitest|jest)\b",
        rf"{_NEVER}(?: run (?:\w+ ){{0,3}}tests?\b|\S{{0,4}}(?:跑|运行)\S{{0,4}}测试)",
    ),
    _Step(
        rf"{_TASK}build\b",
        rf"{_NEVER}(?: run (?:\w+ ){{0,2}}builds?\b|\S{{0,4}}(?:构建|编译|打包))",
    ),
    _Step(
        rf"{_TASK}(?:dev|start|serve|runserver)\b",
        rf"{_NEVER}(?: (?:run|start|restart) (?:\w+ ){{0,2}}servers?\b|\S{{0,4}}启动\S{{0,4}}服务)",
    ),
)


def about_steps_taken(state: StoreState, actions: "Sequence[Action]") -> list[Candidate]:
    # A commit message or a query is no part of what is run.
    lines = [
        " ".join(word for word in action.words if " " not in word).lower()
        for action in actions
        if not action.only_looks
    ]
    steps = [step for step in _STEPS if any(re.match(step.command, line) for line in lines)]
    return [each._replace(reason=f"command: {each.reason}") for each in _rules(state, steps)]


def about_steps_asked(state: StoreState, prompt: str) -> list[Candidate]:
    steps = [step for step in _STEPS if any(_mentions(prompt, step, is_in_text=False))]
    return list(_rules(state, [step for step in steps if _stands_alone(step, prompt)]))


def _stands_alone(step: _Step, prompt: str) -> bool:
    """Before a subject, as in "merge these two functions", the word has another sense."""
    from mdmem.recall.subject import Subject

    for phrase in re.split(_PHRASE_END, prompt.lower(), flags=re.ASCII):
        _, *after = re.split(f"(?:{step.words})[a-z]*", phrase, flags=re.ASCII)
        if after and ((subject := Subject(after[-1])).is_workflow or not subject.words):
            return True
    return False


def _rules(state: StoreState, steps: Sequence[_Step]) -> Iterator[Candidate]:
    """For each step, the most surely meant first."""
    leading = [m for m in state.indexes.having(LEADING) if m.is_claim] if steps else []
    for step in steps:
        mentions = ((_mention(memory.title, memory.text, step), memory) for memory in leading)
        found = [(mention, m) for mention, m in mentions if mention and state.is_live(m)]
        # Of a memory that is no rule, only a duty in its title counts.
        found = [
            (each, m) for each, m in found if _is_rule(m) or not (each.is_in_text or each.is_free)
        ]
        found.sort(key=lambda pair: (not pair[1].is_standing_rule, pair[0]))
        for place, (mention, memory) in enumerate(found[:_MOST_RULES]):
            is_clear = place < _MOST_IN_FULL and (_is_rule(memory) or not mention.is_passing)
            yield offered_for(memory, mention.words, mention.words, is_pointer=not is_clear)


def _is_rule(memory: Memory) -> bool:
    """A file that was written by hand seldom has a type."""
    return memory.is_standing_rule or is_order(memory.title)


@lru_cache(maxsize=8192)
def _mention(title: str, text: str, step: _Step) -> _Mention | None:
    """Outside the title, a mention in passing does not count."""
    in_text = (each for each in _mentions(text, step, is_in_text=True) if not each.is_passing)
    return min(_mentions(title, step, is_in_text=False), default=None) or next(in_text, None)


def _mentions(text: str, step: _Step, is_in_text: bool) -> Iterator[_Mention]:
    text = text[:_LONGEST_NOTE].lower()
    if not re.search(step.words, text, re.ASCII):
        return
    text = without_code(text)  # a quoted command is compared word for word, elsewhere
    for found in re.finditer(step.words, text, re.ASCII):
        before = re.split(_CLAUSE_END, text[max(found.start() - _NEAR, 0) : found.start()])[-1]
        after = re.split(_CLAUSE_END, text[found.end() : found.end() + _NEAR])[0]
        clause = before + found[0] + after
        if step.other_sense and re.search(step.other_sense, clause, re.ASCII):
            continue
        is_meant = (
            re.search(_WARNED, before, re.ASCII)
            or re.match(_NEVER, found[0], re.ASCII)
            or re.match(r" ?之?前(?!端)| creation", after)
        )
        yield _Mention(is_in_text, not is_meant, not states_duty(clause), found.start(), found[0])
