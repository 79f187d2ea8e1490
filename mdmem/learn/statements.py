"""Corrections, preferences and decisions in the user's prompts, found by the hints' patterns."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from mdmem.capture import prose
from mdmem.capture.findings import own_rows
from mdmem.capture.hints import EXPLICIT, THRESHOLD, WEIGHED, WEIGHTS
from mdmem.capture.pattern import Pattern
from mdmem.capture.phrases import QUESTION, TEMPORARY
from mdmem.learn.candidates import Candidate, Evidence
from mdmem.search.words import terms
from mdmem.similarity.likeness import compare_texts
from mdmem.text.credentials import credential_spans, find_credentials
from mdmem.text.lines import one_line
from mdmem.text.scripts import is_cjk

_EXPLICIT_WEIGHT = 5.0  # any one of these earns a hint, so it outweighs two of the others

# A hint leaves it to the agent to tell "no mocks" from "no border". A list has to rank them.
_PRACTICE = Pattern(
    """commit/commits/committing/branches/changelog/lint/linter/dependency/dependencies/libraries
    mock/mocks/stubs/hardcode*, hard-code*, fallback/fallbacks/migrations/emoji/emojis/naming
    backward/backwards compat*, code comments, dev server, in production
    npm/pnpm/yarn/bun/pip/uv/conda/venv/docker/powershell/wsl
    提交/分支/推送/测试/注释/注解/文档/依赖/第三方/兼容/相容/硬编码/写死/假数据/模拟数据
    兜底/降级/迁移/日志/命名/命令/指令/脚本/环境/编译/构建/部署/重启/启动/目录/资料夹
    配置文件/架构/国际化/过度设计/代码风格/类型/型别/中文/英文/改代码/改完"""
)
_RULE = Pattern(
    """rule/rules/convention/conventions/guidelines/principle/principles/preference
    best practice*, 规则/规范/铁律/原则/约定/最佳实践"""
)
_EXCESS = Pattern("extra/needless/unnecessar*, 多余/额外/非必要/随便/随意/擅自/乱")
_TO_THE_AGENT = Pattern("you/your/you're, 你/您", unless="?, can/could/thank you")
_APPEARANCE = Pattern(
    """button/buttons/icon/icons/layout/header/sidebar/modal/screenshot/displayed/display/hover
    按钮/图标/图示/页面/界面/介面/画面/布局/显示/颜色/背景/边框/间距/宽度/高度/居中
    弹窗/菜单/选单/动画/滚动/点击/鼠标/卡片/左边/右边/左侧/右侧/美观/截图/如图"""
)
# Chinese states a rule with no word like "should": the topic, then what to use or when.
_TOPIC_FIRST = Pattern(
    "用/放在/放到/都/每次/前先/才生效/跑在/不再/又忘/改完",
    unless="没用/不用/作用/用户/调用/把/一下",
)

# These say what a sentence is about, so they count only beside another sign.
_SUBJECTS = {
    "practice": (_PRACTICE, 1.5),
    "rule": (_RULE, 3.0),
    "excess": (_EXCESS, 2.0),
    "to the agent": (_TO_THE_AGENT, 1.0),
}

# Each with its weight.
_SIGNS = {name: (each, WEIGHTS[name]) for name, each in WEIGHED.items() if name != "asks"}
_SIGNS |= {name: (each, _EXPLICIT_WEIGHT) for name, each in EXPLICIT.items()}
_SIGNS |= _SUBJECTS | {
    "put off": (EXPLICIT["put off"], 3.0),
    "how to answer": (EXPLICIT["how to answer"], 7.0),
    # "Add this to AGENTS.md" gets the other half only if the words beside it say what.
    "asks to record": (EXPLICIT["asks to record"], _EXPLICIT_WEIGHT / 2),
    "stressed": (Pattern("^ important/重要 :"), 2.5),
    "for now": (TEMPORARY, -1.5),
    "question": (QUESTION, -1.5),
    "appearance": (_APPEARANCE, 0.0),
    "topic first": (_TOPIC_FIRST, 1.2),
}

_KINDS = {
    "correction": ("said before", "rebuke", "no"),
    "decision": ("decision",),
    "todo": ("put off",),
    "preference": ("speaks of the future", "always or never", "convention or preference"),
}
_BESIDE = 0.6  # the worth of a sign in a neighbouring sentence
_LEAST_SCORE = 1.6
_LEAD = 100  # of what was said in several conversations
_USUAL_SIZE = 600  # bytes of prose
_SHORT, _LONGEST_PASSAGE = 150, 600  # bytes
_MOST_SENTENCES = 60  # of one prompt
_SAME_WORDS = 0.6
_GIVES_PASSWORD = (
    r"(?i)pass(?:word|wd|phrase)\b(?:[^.,\n]{0,40}\b(?:is|was)\b| ?[:=])"
    r"|\bis\b[^.,\n]{0,30}\bpassword\b|(?:密[码碼]|口令)[是为為：: ]*[!-~]{4}"
)
# These say that something should last, and not what.
_FRAMING = frozenset(
    terms(
        """always never ever remember please again stop told said already keep sure make use need
        want must future forward going now time note rule learning add agents.md claude.md ok
        okay yes just like think let dont prefer decided really also
        记住 以后 今后 一律 必须 永远 应该 已经 说过 记得 统一 自己"""
    )
)
# A pair of characters with one of these is seldom a word.
_PARTICLES = frozenset("的了都也就还不要别用请你我们把在是和这个吗吧")


class Statement(NamedTuple):
    """A sentence that bears a sign of lasting."""

    sentence: str
    score: float  # of the sentence alone
    passage_score: float
    kind: str
    evidence: Evidence  # its text is the passage around the sentence


def _signs_in(sentence: str) -> set[str]:
    found = {name for name, (each, _) in _SIGNS.items() if each.matches(sentence)}
    if not found.isdisjoint(EXPLICIT):
        found.discard("appearance")  # a Chinese sentence often holds a task and a rule
    if "practice" not in found:
        found.discard("topic first")
    if not any(_SIGNS[name][1] > 0 for name in found.difference(_SUBJECTS)):
        found.difference_update(_SUBJECTS)  # "commit this" is only a task
    return found


def _weight(signs: set[str]) -> float:
    """Talk of a screen is full of "must" and "don't", so there all signs count half."""
    total = sum(_SIGNS[name][1] for name in sorted(signs))
    return total / 2 if "appearance" in signs else total


def subject_terms(text: str) -> frozenset[str]:
    """What a text is about. In Chinese, pairs of characters stand for words."""
    words = (term for term in terms(text) if len(term) > 1 or not is_cjk(term))
    return frozenset(filter(_PARTICLES.isdisjoint, words)) - _FRAMING


def statements(prompt: Evidence) -> Iterator[Statement]:
    lines = list(prose.lines(prompt.text))
    paragraphs = list(accumulate(int(not line.raw.strip()) for line in lines))
    said = [(paragraphs[row], each) for row in own_rows(lines) for each in lines[row].sentences()]
    said = [(paragraph, each) for paragraph, each in said if prose.says_something(each)]
    del said[_MOST_SENTENCES // 2 : -_MOST_SENTENCES // 2]
    signs = [_signs_in(each) for _, each in said]
    # A short prompt says little else, and a long one matches by chance.
    strength = (1 + prose.size("".join(each for _, each in said)) / _USUAL_SIZE) ** -0.5
    if not any(signs):
        return
    # The words that show a value to be a credential may stand outside the passage.
    secrets = [prompt.text[start:end][:8] for _, start, end in credential_spans(prompt.text)]
    for (paragraph, sentence), own in zip(said, signs, strict=True):
        if (alone := _weight(own)) <= 0:
            continue
        beside, text = _passage(prompt.text, said, paragraph, sentence)
        found = own.union(*(signs[at] for at in beside))
        if "asks to record" in own and len(subject_terms(text) - subject_terms(sentence)) > 3:
            alone += _EXPLICIT_WEIGHT / 2
        score = strength * (alone + _BESIDE * _weight(found - own))
        is_sign = score >= _LEAST_SCORE or alone >= THRESHOLD  # the latter, if it recurs
        if is_sign and not any(each in text for each in secrets) and not is_secret(text):
            # Claude Code keeps the backslash that was typed to start a new line.
            shown = one_line(prose.revealed(sentence).removesuffix("\\"), _LONGEST_PASSAGE)
            yield Statement(shown, alone, score, _kind(found), prompt._replace(text=text))


def is_secret(text: str) -> bool:
    """People type passwords that are plain words to agents, and only their place shows them."""
    return bool(find_credentials(text) or re.search(_GIVES_PASSWORD, text))


def _passage(
    prompt: str, said: list[tuple[int, str]], paragraph: int, sentence: str
) -> tuple[Sequence[int], str]:
    """The whole prompt if it is short, or else the sentence's paragraph, or else the sentence."""
    if prose.size(prompt) <= _LONGEST_PASSAGE:
        return range(len(said)), prompt.strip()
    places = [at for at, (its_own, _) in enumerate(said) if its_own == paragraph]
    text = " ".join(said[at][1] for at in places)
    if prose.size(text) <= _LONGEST_PASSAGE:
        return places, prose.revealed(text)
    return [], one_line(prose.revealed(sentence), _LONGEST_PASSAGE)


def _kind(signs: set[str]) -> str:
    kind = next((kind for kind, names in _KINDS.items() if signs.intersection(names)), "")
    return kind or ("correction" if "prohibition" in signs else "preference")


def candidates(found: list[Statement]) -> Iterator[Candidate]:
    """One for each sentence that was said in several conversations, and for each other passage."""
    by_passage: dict[Evidence, list[Statement]] = defaultdict(list)
    for each in found:
        by_passage[each.evidence].append(each)
    shown: set[str] = set()
    quoted: set[str] = set()  # passages of which one sentence is shown
    for group in sorted(_grouped(found), key=_score, reverse=True):
        best, passage = group[0], group[0].evidence.text
        if _score(group) < _LEAST_SCORE:
            break
        if passage in shown or (passage in quoted and best.score < THRESHOLD):
            continue
        if _score(group) > _LEAD and prose.size(passage) > _SHORT:
            quoted.update(each.evidence.text for each in group)
            evidence = [each.evidence._replace(text=each.sentence) for each in group]
            claims = [best.sentence]
        else:
            shown.update(each.evidence.text for each in group)
            evidence = [each.evidence for each in group]
            claims = [
                each.sentence
                for each in by_passage[best.evidence]
                if each is best or each.score >= THRESHOLD
                if len(subject_terms(each.sentence)) > 1
            ]
        yield Candidate(best.kind, evidence[0].text, _score(group), evidence, claims or [passage])


def _score(group: list[Statement]) -> float:
    count = len({each.evidence.place for each in group})
    # A faint sign, in a long prompt, may come twice by chance.
    clear = {each.evidence.place for each in group if each.passage_score >= THRESHOLD}
    leads = count > 2 or len(clear) > 1
    return group[0].passage_score + (_LEAD * count if leads else 0)


def _grouped(found: list[Statement]) -> list[list[Statement]]:
    """Those that say the same, the clearest first. Each is compared with the first of a group."""
    groups: list[list[Statement]] = []
    sizes: list[int] = []
    having: dict[str, list[int]] = defaultdict(list)
    for each in sorted(found, key=lambda each: (-each.passage_score, -each.score)):
        words = subject_terms(each.sentence) if each.score >= THRESHOLD else frozenset()
        shared = Counter(number for word in words for number in having[word])
        for number, count in shared.most_common(5):
            is_close = count >= _SAME_WORDS * math.sqrt(len(words) * sizes[number])
            is_enough = count > 1 or len(words) == sizes[number]
            if is_close and is_enough and agree(each.sentence, groups[number][0].sentence):
                groups[number].append(each)
                break
        else:
            for word in words:
                having[word].append(len(groups))
            groups.append([each])
            sizes.append(len(words))
    return groups


def agree(a: str, b: str) -> bool:
    likeness = compare_texts(a, b)
    return not likeness or likeness.relation != "conflict"
