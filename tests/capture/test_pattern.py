from typing import NamedTuple

import pytest

from mdmem.capture import hints, phrases, summary
from mdmem.capture.pattern import Pattern

DEFINED = vars(phrases) | vars(summary) | hints.EXPLICIT | hints.WEIGHED
PATTERNS = {name: value for name, value in DEFINED.items() if isinstance(value, Pattern)}


class Examples(NamedTuple):
    matches: list
    rejects: list


EXAMPLES = {
    "QUESTION": Examples(
        ["should we always squash", "以后是不是都得这么写"],
        ["Do not squash.", "can you remember that we squash?"],
    ),
    "HEDGE": Examples(["we decided on tabs, I think", "以后可能都用 Go"], ["We decided on tabs."]),
    "TEMPORARY": Examples(
        ["don't commit yet", "the tests are still failing", "这次先别跑测试"],
        ["Hot reload is not working on Windows."],
    ),
    "REPORTED": Examples(["commit message:", "suppose", "领导说"], ["nice work,", "as I said,"]),
    "ERRAND": Examples(
        ["Now fix the build.", "can you add a test", "帮我写个排序函数。"],
        ["Run make gen to update it.", "Add a changeset before every release."],
    ),
    "EXCEPTION": Examples(["But only for hotfixes.", "除非是紧急修复"], ["Now fix the build."]),
    "PASTE": Examples(
        ["the client wrote back", "from slack:", "thoughts on this?", "客户发来的"],
        ["The specs failed because you ran rspec directly."],
    ),
    "DANGLING": Examples(
        ["Never edit it by hand.", "都这样做"], ["Never edit a file that is generated."]
    ),
    "NAMES_THE_TEAM": Examples(["Remember for our team:", "为团队记住："], ["Remember this:"]),
    "SHARE_IT": Examples(
        ["Share this with the team.", "这条分享给团队。"],
        ["Don't share this with the team.", "Share the dashboard with the team on Mondays."],
    ),
    "KEEP_PRIVATE": Examples(
        ["Keep it to yourself.", "Not for the team.", "别跟同事说。"],
        [
            "Keep the bucket private.",
            "Never share state between tests.",
            "Private methods go last.",
        ],
    ),
    "SECRECY": Examples(
        ["Never share keys with anyone.", "密钥不要公开。"], ["不要在线程间共享连接。"]
    ),
    "ASSERTION": Examples(["the API is on port 81", "我叫小林"], ["the last agent", "pagination"]),
    "CONDITION": Examples(["For hotfixes,", "发版前，"], ["That fixed it,"]),
    "NEXT_REQUEST": Examples(["we squash, now fix the build"], ["for hotfixes, add a tag"]),
    "STEP": Examples(
        ["Check the dashboard first.", "改完代码先跑测试。"],
        ["Now fix the build first.", "Add a test for the first row."],
    ),
    "DETAIL": Examples(
        ["return None on bad input", "不要用内置方法"], ["Hot reload is not working on Windows"]
    ),
    "GENERAL": Examples(["use Decimal in every price", "以后不要用 var"], ["use the input"]),
    "REQUEST_WITH_COLON": Examples(
        [
            "Remember: we squash",
            "請記住：不要用 var",
            "Merke dir: kein var",
            "Запомни: без var",
            "务必要记住：不要用 var",
        ],
        ["Make a note in the changelog that we squash", "save the result to memory"],
    ),
    "REQUEST_WITHOUT_COLON": Examples(
        ["remember that the API is on port 81", "We squash, remember that.", "记住，我叫小林"],
        ["remember to bump the version", "the app should remember that", "记住密码没反应"],
    ),
    "ONWARDS": Examples(["Use uv from now on.", "以后都用 uv"], ["升级以后都连不上"]),
    "TODO": Examples(
        ["TODO: add retries to sync", "待办：补压测"],
        ["remind me what this flag does", "there's a TODO in parser.c"],
    ),
    "LABELLED_RULE": Examples(
        ["House rule: no unwrap outside tests", "约定：字段用下划线"],
        ["the rule: no-unused-vars is firing"],
    ),
    "ORDER_FROM_NOW_ON": Examples(
        ["From now on, run mypy first.", "no ORMs from now on", "以后请求体都用 JSON"],
        ["From now on the build fails", "starting now at 10:02", "以后都会变慢"],
    ),
    "ALWAYS_OR_NEVER": Examples(
        ["Never force-push to main.", "永远不要把密钥写进代码"],
        ["never seen this error", "It always returns null.", "always show the tooltip"],
    ),
    "LABELLED_DECISION": Examples(
        ["Decision: we keep REST", "最终决定：基础版免费"], ["The decision tree is overfitting"]
    ),
    "WE_DECIDED": Examples(
        ["We decided to keep the partner API on REST.", "我们决定把订单库迁到 TiDB"],
        ["the compiler decided to inline it", "We decided to use Mongo back in 2019"],
    ),
    "ASSENT": Examples(["Yes, do that.", "可以"], ["yesterday it worked", "ok"]),
    "ADOPTION": Examples(["Good, do that from now on.", "行，就这么定"], ["do that"]),
    "RESERVATION": Examples(
        ["yes, but only for new code", "yes, 1 and 3", "好，不过这次先算了"],
        ["yes, make that the rule"],
    ),
    "PROPOSAL": Examples(
        ["Shall we always squash?", "I suggest that we squash.", "建议统一用 UTC。"],
        ["I squashed the commits."],
    ),
    "LASTING": Examples(
        ["Should we always lint?", "I propose these conventions:", "要不要定个规矩？"],
        ["Want me to add a lint rule?", "Should we always gzip, or only above 1 KB?"],
    ),
    "CLOSING": Examples(["Shall we adopt them?", "OK?", "可以吗？"], ["Want me to commit?"]),
    "PERSONAL": Examples(["I prefer tabs", "我叫小林"], ["We use tabs", "我们用 Tab"]),
    "DIRECTIVE": Examples(["Use uv", "不要用 var"], ["The API is on port 81"]),
    "PITFALL": Examples(["The build fails on ARM"], ["The build runs on ARM"]),
    "asks to remember": Examples(
        ["Please read them (remember pagination).", "这点你要记住"],
        ["remember when it took hours?", "the form should remember it", "记住密码没反应"],
    ),
    "asks to record": Examples(
        ["add this to AGENTS.md", "make a rule for it", "把这条写进项目规则"],
        ["read AGENTS.md", "add a lint rule", "添加校验规则"],
    ),
    "speaks of the future": Examples(
        ["next time, ask first", "以后别改配置"], ["will it scale in the future?", "升级以后连不上"]
    ),
    "always or never": Examples(
        ["tasks.md should always use that format", "每次改完都要跑单测"],
        ["never mind", "it always returns null", "每次都报错"],
    ),
    "decision": Examples(
        ["we removed API keys in favor of OAuth", "数据库就用 PostgreSQL 了"],
        ["the compiler decided to inline it", "排序由权重决定"],
    ),
    "convention or preference": Examples(
        ["just use slog like we do everywhere else", "我们项目里不用 Lombok"],
        ["could we use a regexp here?"],
    ),
    "how to answer": Examples(
        ["answer in English", "请用中文"], ["the label is in English", "中文乱码了"]
    ),
    "put off": Examples(
        ["Leave the N+1 query for next sprint.", "接口文档回头再补"],
        ["remind me what this flag does", "以后再说"],
    ),
    "said before": Examples(
        ["I told you to use the script", "不是说了不要改接口吗"], ["the log said nothing"]
    ),
    "prohibition": Examples(
        ["no, don't modify the main workspace", "你别改门户端的接口"], ["don't write code yet"]
    ),
    "needless": Examples(
        ["no need to start the server", "不用写注释"], ["we need a server", "删掉不必要的行"]
    ),
    "dislike": Examples(["I'd rather fail loudly", "我不想引入新依赖"], ["do you want it?"]),
    "rebuke": Examples(
        ["why are you applying them by hand?", "你为什么不用现成的脚本"], ["why does it fail?"]
    ),
    "names the tool": Examples(
        ["wrong, use bun", "用 pnpm，不要 npm"],
        ["which tool does it use?", "用户可以登录", "加个缓存，用于提速"],
    ),
    "tells how things are": Examples(
        ["we have a script for that", "我用的是 Windows", "这个项目不是开源的"],
        ["what are you using?", "这个项目是做什么的"],
    ),
    "no": Examples(["no, the other one", "不对，是另一个"], ["no errors now", "又报错了"]),
    "contrast": Examples(["use UUIDs, not timestamps", "用分而不是元"], ["it is not there"]),
    "obligation": Examples(["each rule should be a file", "应该有回复"], ["should it be a file?"]),
    "insistence": Examples(["make sure that tests pass", "必须有回复"], ["not sure"]),
    "steadiness": Examples(["keep it simple", "风格保持一致"], ["tests keep failing"]),
    "generality": Examples(["in every test", "所有接口"], ["in this test"]),
    "whenever": Examples(["lint before committing", "提交前先跑测试"], ["when I click it"]),
    "who does it": Examples(["I'll run the server myself", "我自己来启动"], ["it restarts itself"]),
    "speaks for the team": Examples(["we squash"], ["do we?"]),
    "asks": Examples(["is it slow?", "慢吗"], ["it is slow"]),
    "NARRATION": Examples(
        ["Now I understand the issue.", "Let me fix that.", "我来帮你添加这个设置。"],
        ["Totals now use Decimal."],
    ),
    "ROUTINE": Examples(
        ["All 137 tests pass.", "Committed as 945c962.", "已完成以下修改。"],
        ["The tests fail because the port is taken."],
    ),
    "CAUSE": Examples(
        ["The crash was caused by rows with no id.", "原因是缺少 BOM。"],
        ["I found the root cause."],
    ),
    "CHANGE": Examples(
        ["I added a default.", "Totals now use Decimal.", "已改成用 Actor。"], ["Add a default."]
    ),
    "UNFINISHED": Examples(
        ["The Excel export still needs a test.", "还没补测试。"], ["It still works."]
    ),
    "LEFT_HEADING": Examples(["Next steps:", "7. Pending Tasks:"], ["Changes made"]),
    "SUMMARY_HEADING": Examples(
        ["Summary", "5. Problem Solving:"], ["Here is a summary of the files:"]
    ),
    "NO_GOAL": Examples(["hi there", "Implement the following plan:"], ["Fix the export"]),
}


@pytest.mark.parametrize("name", PATTERNS | EXAMPLES)
def test_each_pattern_matches_and_rejects_its_examples(name):
    matches, rejects = EXAMPLES[name]
    assert matches and rejects
    assert list(filter(PATTERNS[name].matches, matches + rejects)) == matches


@pytest.mark.parametrize(
    ("listed", "sentence", "around"),
    [
        ("we use/prefer", "Here WE prefer uv", ("Here ", " uv")),
        ("use", "because", None),
        ("do (not) ever", "do ever so", ("", " so")),
        ("prefer*", "the preferred way", ("the ", " way")),
        ("^ never", "OK, so never", ("", "")),
        ("^ never", "we never", None),
        ("| don't", "no, dont go", ("no", " go")),
        ("add ... rules $", "add it to the rules.", ("", "")),
        ("add ... rules", "rules to add", None),
        ("记住/remember :", "請記住：用 uv", ("請", "用 uv")),
        ("记住/remember :", "Remember - uv", ("", " uv")),
    ],
)
def test_the_notation_of_phrases(listed, sentence, around):
    assert Pattern(listed).around(sentence) == around
