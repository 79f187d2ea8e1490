"""Noticing what may be worth keeping, so that the agent can word the memory. Nothing is saved."""

from mdmem.capture import prose
from mdmem.capture.pattern import Pattern
from mdmem.capture.phrases import OTHER_LANGUAGES
from mdmem.hosts.base.prompts import LONGEST_PROMPT, human_words
from mdmem.text.private import recordable

_HOW = (
    "save it with `remember`, in one self-contained sentence, "
    "privately (scope local) unless the user asked to share it."
)
PROMPT_HINT = f"mdmem: if something in this message should hold later, {_HOW}"
COMMAND_HINT = f"mdmem: this failed repeatedly and now passes. If the cause could recur, {_HOW}"

_FIRST_SENTENCES, _LAST_SENTENCES = 20, 8
_USUAL_SIZE = 200  # bytes of prose
_MOST_PROMPT_HINTS, _WINDOW = 3, 10  # so many hints in any run of so many prompts
_REPEATED = 2  # failures
_MOST_COMMAND_HINTS = 2
_MOST_COMMANDS = 50

_NOTES = "agents.md/claude.md/gemini.md/cursorrules/memory/playbook/guidelines"
_LANGUAGES = "中文/英文/英语/汉语/繁体/简体"

# Any one of these earns a hint.
EXPLICIT = {
    "asks to remember": Pattern(
        f"""| remember/remeber/rember/memorize/memorise, you (to) remember that/this/to, make a note
        keep/bear (this/that/it) in mind, note to/for self/later/the_future/next, don't forget
        thing/things/note/worth (to) remember/remembering, for future reference/sessions
        记住/牢记/切记/谨记/记一下/记下来/记着/记好/别忘了/不要忘/提醒你, | {OTHER_LANGUAGES}""",
        unless="remember when/how/what/me, 记住密码/记住我的/记住了/记住账号",
    ),
    "asks to record": Pattern(
        f"""add/put/save/write/record/note/capture/document ... to/in/into ... {_NOTES}
        update/refine/amend/add (a/the/our/your/my) (@) {_NOTES}, this/new/add/a learning/lesson
        add/write/create/make/update/in (me) a/this/that/my/your/our (new/cursor/global) rule*
        make that/this/it a/the/our (team/project) rule/convention/standard
        as (a) learning/rule/lesson/convention, to/in/into (the/your/our/my) cursor/project rules
        document/record/capture/write this/that/these ... down/somewhere/documentation/docs
        写到/写进/写入/加到/加入/记到/记录/更新/补充/添加/沉淀 ... 记忆/rules/rule/{_NOTES}
        写到/写进/写入/加到/记到/记录到/更新到/添加到 ... 规则/规范
        {_NOTES} 中/里 添加/加/写/记""",
    ),
    "speaks of the future": Pattern(
        """from now/here/today on/onward*, from this point, going/moving forward, henceforth
        | in (the) future, in the future |, next time, future sessions/work/prs/changes/chats
        ever again, as a (general) rule, starting today, as you/we go |
        今后/从现在/从今/下次/下回, | (你/我们/那) 以后/往后
        以后 都/不要/别/一律/统一/就用/记得, 后续/之后/后面 都/所有/不要/的所有""",
        unless="in the future ?, 以后再说",
    ),
    "always or never": Pattern(
        """| (you/we/i) always/never, should/must/to/and/first/yes (first) always/never, | ever |
        don't/not ... ever, no exceptions, under no circumstances, | whenever, each/every time $
        every/each/any time you/we, before/after every/each/any, sure (that) you/we always/never
        永远不要/永远别/永远用/始终用/始终使用/始终保持/一律/严禁/任何时候/任何情况/凡是
        绝对不/绝不/千万/总是用/总是使用, | 禁止
        每次/每当/所有/无论 ... 都要/必须/都先/前先/记得/都需要/都得""",
        unless="never mind/seen",
    ),
    "decision": Pattern(
        """we/i/team/we've/i've/client/been (have/has/all/just) decided/agreed/opted/voted/chose*
        we/i/team/we've/i've (have/has) settled/picked/landed/went_with/ruled_out, ^ agreed with
        ^ decided/decision/settled/verdict/outcome, it's settled, our/the decision is/was
        signed off, final call/decision, we're/are/i'm/| going/sticking with
        standardizing/standardising on, in favor/favour of, that's final, made the/up call/my
        we/we've switched/migrated/moved, ended up choosing/using, not planning on/to
        let's (just) go/stick with ... for/between/over, 我们 (已经) 选择/选用/采用/改用/放弃
        决定用/决定不/决定把/们决定/我决定/已经决定/最终决定/敲定/拍板/定下来/商量好/一致同意/定为
        确定用/定了用/就定/结论是, 最终/最后 (还是) 选/采用, 就用 ... 了/吧, | 定了""",
    ),
    "convention or preference": Pattern(
        """our/team/house/project/new/standing/hard/general convention*/rule/policy/principle
        the convention/policy/rule is/here, | rule/convention/policy :, rule of thumb
        the/our (general) preferred, everywhere else, | we (only/don't/do_not) use
        | in this repo/project/codebase, i/we (generally/usually/much/really/don't) prefer
        约定/规矩/我习惯/我喜欢/我不喜欢/我偏好/原则是/规范是, 团队/项目/我们 (的) 规范
        统一 用/使用/采用/放, 我们/项目 (里/中) 只用/不用/不要用/都用/都是用""",
    ),
    "how to answer": Pattern(
        f"""reply/respond/answer/speak/talk (to_me/me) in english/chinese, | be (more) concise/brief
        without asking, ask me first/before, 用/说/讲 {_LANGUAGES}, {_LANGUAGES} 回答/回复/交流""",
    ),
    "put off": Pattern(
        """| todo/to-do, todo/to-do list, as/add a todo, remind me (tomorrow/later) to
        but not today, leave/defer/postpone ... for/until later/next, to/in (the/our) backlog
        | we'll/let's/we_need/we_can ... later/tomorrow
        we'll/let's/we ... next week/sprint/release, a follow-up/separate pr, at some point
        待办/提醒我/留到, 记/加/加入/放/放进 (一) (个) todo/backlog
        以后/回头/改天/明天/下周/后续/后面/迭代/版本 再""",
        unless="再说",
    ),
}

# These are as common in plain tasks, so only their sum can earn one.
WEIGHED = {
    "said before": Pattern(
        """i/we/i've (just/already/have) told/asked you, i/we already/just said, how many times
        as/like i (have) said/mentioned, i keep telling, you keep, have to tell/remind you
        i didn't/never ask/tell/told you, my instruction*, for a reason, on purpose
        我说过/说过了/说了多少/跟你说过/和你说过/告诉过你/不是说/都说了
        我说了/我没让/谁让你/强调/再说一遍/说了不, 你 又/总是/老是/怎么又/怎么老""",
    ),
    "prohibition": Pattern(
        """|/and/but don't/do_not/stop/avoid, should/must not, shouldn't/mustn't, to avoid
        |/你/时/时候 别/不能, 不要/不许/不准/不应该/不允许/避免/擅自""",
        unless="don't know/think/understand/see/worry, yet, ?, 先不/先别/暂时/要不要",
    ),
    "needless": Pattern(
        "you/we/i don't/do_not need/have_to, no need/reason, 不用/不需要/无需/没必要/不必"
    ),
    "dislike": Pattern(
        """i/we don't/do_not (even/really) want/like/care, i'd/i_would/we'd (much) rather/prefer
        it's better (not) to, i hate, 我/我们 不想/不希望, 就好/即可/就行 |, 尽量/尽可能""",
    ),
    "rebuke": Pattern(
        """why are/did/do/would/aren't/didn't/don't you, why are/aren't we, who told you
        you should/shouldn't/must, you're (not) supposed, i thought we, you forgot/missed
        你为什么/你怎么/为什么要/为什么不/你应该""",
    ),
    "names the tool": Pattern(
        """| (let's/we_should/you_should/only) use, want/sure/try to use, be using, stick with/to
        | 直接用/要用/只用/用现有/优先/用/使用, 应该/必须/都/建议 用/使用""",
        unless="| 用于/用来",
    ),
    "tells how things are": Pattern(
        """we're/i'm/we_are (already) using/running, we no longer, belongs in/under, | note that
        we/i (already) have a/an ... for, that's what ... for, we already have, 我们用/我用的/项目用
        我 (的) 是/用的是 windows/mac/linux, 项目/我们/这里 (使用/用) 的是, 我们 已经/没有/根本
        | 本/这个/我们的 项目 是/不是/只/使用, this project/repo is/uses/isn't""",
        unless="^ what/which/how, 什么/哪些",
    ),
    "no": Pattern(
        """^ no/nope/wrong/nah |/no/i/we/this/that/don't, that's/this_is/it's not/wrong/incorrect
        is/are wrong/incorrect/not_correct, wtf/wth/dude, ^ 不/不是/不行 |, 不对/错了/我的意思""",
    ),
    "contrast": Pattern(
        "instead, rather than, | not, use ... not, no longer, 而是/而不是/而非/改用/弃用"
    ),
    "obligation": Pattern(
        "should, supposed to, needs/has/have to, 应该/只能/都要/都需要", unless="?"
    ),
    "insistence": Pattern(
        "must, make/making/be sure, ensure, 必须/一定要/务必/确保/保证/记得/注意/强制"
    ),
    "steadiness": Pattern(
        """| (let's/we_should) keep, consistent*/maintain, as possible, source of truth
        保持/一致/统一/遵循/遵守/规范/原则""",
    ),
    "generality": Pattern(
        """every/each/any/anything/everywhere/always/never/anymore/default/per/only
        this repo/project/codebase, 所有/全部/每个/每次/任何/全局""",
    ),
    "whenever": Pattern(
        """when/before/after you/we/we're/making/doing/working/writing/adding/committing
        时/前/后 要/先/都""",
    ),
    "who does it": Pattern("myself/yourself, i'll (just) do/run/handle/manage/test, 我/你 自己"),
    "speaks for the team": Pattern("we/our/we're/we've, 我们/咱们", unless="?"),
    "asks": Pattern("? $, 吗/呢 $"),
}

# Written by tests/benchmarks/fit_hints.py.
THRESHOLD = 1.96
WEIGHTS = {
    "said before": 2.4,
    "prohibition": 2.2,
    "needless": 1.0,
    "dislike": 2.8,
    "rebuke": 1.9,
    "names the tool": 2.2,
    "tells how things are": 2.2,
    "no": 1.7,
    "contrast": 1.4,
    "obligation": 1.6,
    "insistence": 1.5,
    "steadiness": 2.0,
    "generality": 0.7,
    "whenever": 1.8,
    "who does it": 1.4,
    "speaks for the team": 1.1,
    "asks": -1.0,
}


def save_hint(prompt: str, capture_mode: str = "asked") -> str | None:
    """A line for the agent if the prompt looks like a correction, preference, decision or note."""
    if capture_mode == "off":
        return None
    is_explicit, strengths = evidence(prompt)
    score = sum(WEIGHTS[name] * strength for name, strength in strengths.items())
    return PROMPT_HINT if is_explicit or score >= THRESHOLD else None


def evidence(prompt: str) -> tuple[bool, dict[str, float]]:
    """Whether an explicit pattern matches, and the strength of each weighed one that does."""
    said = prose.sentences(recordable(human_words(prompt))[:LONGEST_PROMPT])
    del said[_FIRST_SENTENCES:-_LAST_SENTENCES]
    if any(each.matches(sentence) for sentence in said for each in EXPLICIT.values()):
        return True, {}
    # A short prompt says little else, and a long one matches by chance.
    strength = (1 + prose.size("".join(said)) / _USUAL_SIZE) ** -0.5
    return False, {name: strength for name, each in WEIGHED.items() if any(map(each.matches, said))}


class HintPacing:
    """When a conversation gets a hint. The agent still has the last one, so few are needed."""

    def __init__(self) -> None:
        self.recent: list[bool] = []  # whether each of the last prompts got one
        self.failures: dict[str, int] = {}  # in a row, by a checksum of the command
        self.hinted_commands: list[str] = []

    def allows_prompt_hint(self, *, is_wanted: bool) -> bool:
        """Call it for every prompt."""
        is_given = is_wanted and sum(self.recent) < _MOST_PROMPT_HINTS
        self.recent = [*self.recent, is_given][1 - _WINDOW :]
        return is_given

    def allows_command_hint(self, key: str, *, failed: bool) -> bool:
        """Call it for every failure, and for a pass that follows one."""
        count = self.failures.pop(key, 0)
        if failed:
            self.failures = dict([*self.failures.items(), (key, count + 1)][-_MOST_COMMANDS:])
        is_new = key not in self.hinted_commands and len(self.hinted_commands) < _MOST_COMMAND_HINTS
        if failed or count < _REPEATED or not is_new:
            return False
        self.hinted_commands.append(key)
        return True
