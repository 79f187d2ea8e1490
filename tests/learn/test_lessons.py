"""What `learn` lists, in which order, and what it leaves out."""

import json
from datetime import UTC, datetime, timedelta

import pytest

from mdmem import InvalidInputError
from mdmem.mcp.prompts import learn_prompt
from tests.learn.past import LATER, call, converse, edits, fails, passes, reply, texts

RULE = "From now on, always run the linter before you commit."
KEY = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
HOOK_DENIAL = "Hook PreToolUse:Bash denied this tool"
MISSING = "ModuleNotFoundError: No module named 'shop'"
FILES = " ".join(f"src/module_{number}.py" for number in range(12))


@pytest.mark.parametrize(
    "wordings",
    [
        [
            "don't start the dev server",
            "Fix the cart total. And please don't start the dev server!",
            "I told you not to start the dev server yourself",
        ],
        [
            "不要自己启动开发服务器",
            "修一下购物车。不要启动开发服务器！",
            "我說過不要啟動開發服務器",
        ],
    ],
)
def test_what_was_said_in_several_conversations_is_one_item_and_leads(wordings, project, store):
    converse(project.root, RULE, "add a cart page", "thanks", wordings[0], wordings[0])
    for wording in wordings[1:]:
        converse(project.root, wording)

    first, second = store.learn().lessons

    assert first.text in wordings and first.count == len(first.evidence) == 3
    assert (second.text, second.count) == (RULE, 1)


@pytest.mark.parametrize(
    "pair",
    [
        ("Always use pnpm for installs.", "Never use pnpm for installs."),
        ("Always use pnpm for installs.", "Always use yarn for installs."),
        ("Never edit the changelog.", "Never edit the migrations."),
    ],
)
def test_different_rules_stay_apart(pair, project, store):
    for rule in pair:
        converse(project.root, rule)

    assert set(texts(store)) == set(pair)


def test_a_long_prompt_gives_the_passage_and_a_pasted_plan_gives_nothing(project, store):
    filler = " ".join(f"The page number {n} shows a table of orders." for n in range(15))
    converse(project.root, f"{filler} {RULE} {filler}", "Do this:\n\n# Plan\n\nNever log tokens.")

    (text,) = texts(store)

    assert RULE in text and len(text) < 600


def test_a_rule_repeated_beside_other_tasks_is_quoted_alone(project, store):
    for page in ("cart", "search", "login"):
        task = f"The {page} page shows a table of orders, with a total below it. " * 3
        converse(project.root, f"{task}Do not add comments. Never edit old migrations.")

    found = {(each.text, each.count) for each in store.learn().lessons}

    assert found == {("Do not add comments.", 3), ("Never edit old migrations.", 3)}


@pytest.mark.parametrize(
    ("rule", "passing"),
    [
        ("别写死端口，放进配置文件", "这个弹窗不要有阴影，尽量和卡片保持一致"),
        ("提交信息用英文", "不对，我要的是圆的，不要方的"),
        ("幫我把按鈕改小，以後都不要自己部署", "先做前兩項就好，不要管其他的"),
        ("不要创建多余的文件", "不要创建订单"),
        ("Don't add mocks.", "Don't add a header."),
        ("Don't add mocks.", "update the CLAUDE.md"),
        ("The KNN index returns nothing with a filter. Add to AGENTS.md", "Don't add mocks."),
        ("Don't add mocks.", "Capture these points in the roadmap docs and tag the release."),
    ],
)
def test_a_way_of_working_ranks_above_the_task_at_hand(rule, passing, project, store):
    converse(project.root, rule)
    converse(project.root, passing, time=LATER)

    assert texts(store)[0] == rule


@pytest.mark.parametrize(
    "task", ["用户可以保存草稿，用户也可以删除", "都报错了，检查一下", "切换到主分支"]
)
def test_a_word_that_only_looks_like_a_sign_is_none(task, project, store):
    for _ in range(3):
        converse(project.root, task)

    assert texts(store) == []


@pytest.mark.parametrize(
    ("prompt", "is_listed"),
    [
        ("Always use the local server. The password to our postgres server is swordfish", False),
        ("username: postgres password: swordfish always use localhost", False),
        ("Never change it, swordfish is the correct password", False),
        ("以后都连测试库，密码swordfish", False),
        ("Never log a password.", True),
        ("以后都不要把密码写进日志", True),
    ],
)
def test_a_password_that_is_a_plain_word_is_left_out(prompt, is_listed, project, store):
    converse(project.root, prompt)

    assert texts(store) == [prompt] * is_listed


def test_a_line_that_ends_many_long_prompts_is_found(project, store):
    for page in ("购物车", "搜索", "登录"):
        task = f"{page}的订单列表读出来是空的，日期也是乱的。" * 8
        converse(project.root, f"{task}\n- 使用 ripgrep 搜索代码\\\n- IMPORTANT: work in parallel")

    assert set(texts(store)) == {"使用 ripgrep 搜索代码", "IMPORTANT: work in parallel"}


def test_a_path_after_an_error_is_not_the_error(project, store):
    error = "The following paths are ignored by one of your .gitignore files:"
    for _ in range(2):
        failure = fails("git add specs", f"{error}\nspecs/first-plan.md")
        converse(project.root, failure, passes("git add -f specs"))

    assert texts(store) == [
        f'`git add specs` failed with "{error}". Then `git add -f specs` worked.'
    ]


def test_a_slash_commands_arguments_are_the_users_words(project, store):
    converse(project.root, f"<command-name>/ship</command-name><command-args>{RULE}</command-args>")

    assert texts(store) == [RULE]


def test_a_short_answer_comes_with_what_it_answered(project, store):
    refusal = "The user doesn't want to proceed. To tell you how to proceed, the user said:\n"
    converse(
        project.root,
        reply("I will apply the migration by hand."),
        call("Bash", {"command": "psql"}, f"{refusal}no, never do that by hand", True),
    )

    (evidence,) = store.learn().lessons[0].evidence

    assert evidence.text == "no, never do that by hand" and "the migration" in evidence.answered


@pytest.mark.parametrize(
    "steps",
    [
        [f"Always use the token {KEY} for hunter2."],
        ["Off the record: never give hunter2 the release."],
        ["不要记住这个：以后都不要让 hunter2 发版"],
        ["Never give hunter2 the release.", "don't remember that"],
        ["Never give hunter2 the release.", "Don't remember that, it was only a personal opinion"],
        ["Never give hunter2 the release.", "that was off the record, by the way"],
        ["以后都不要让 hunter2 发版", "刚才那句话不要记住"],
        ["What follows is off the record.", "ok", "Never give hunter2 the release."],
        ["接下来的内容不要记住", "以后都不要让 hunter2 发版"],
        ["Always deploy on Mondays <private>since hunter2 is away</private>."],
        ["<private>hunter2</private>", reply("Ask hunter2?"), "no, never ask anyone"],
        [reply(f"hunter2 has the key {KEY}."), "no, never print keys"],
        ["<private>hunter2</private>", fails("make", MISSING), passes("make USER=hunter2")],
        [fails("make", MISSING), passes(f"make hunter2 TOKEN={KEY}")],
        [fails("make", f"Error: hunter2 may not use {KEY}"), passes("make -k")],
    ],
)
def test_secrets_are_left_out(steps, project, store):
    converse(project.root, RULE, *steps)
    converse(project.root, RULE, *steps)

    shown = json.dumps([each.to_json() for each in store.learn(all=True).lessons])

    assert RULE in shown and "hunter2" not in shown and KEY not in shown


@pytest.mark.parametrize(
    ("steps", "worked"),
    [
        ([fails("pytest", MISSING), passes("ls"), passes("uv run pytest")], "uv run pytest"),
        ([fails("pytest", MISSING), passes("PYTHONPATH=. pytest")], "PYTHONPATH=. pytest"),
        (
            [fails("python a.py", "zsh: command not found: python"), passes("python3 a.py")],
            "3 a.py",
        ),
        ([fails("pytest", MISSING), passes("uv sync"), passes("pytest")], "uv sync && pytest"),
        (
            [passes("make 2>&1 | tail", MISSING), passes("make -B 2>&1 | tail")],
            "make -B 2>&1 | tail",
        ),
        ([fails("pytest", MISSING), passes("pytest")], None),
        ([fails("pytest", MISSING), edits("a.py"), passes("pytest -q")], None),
        ([fails("pytest -q a.py", MISSING), passes("pytest -q b.py")], None),
        ([fails("pytest", MISSING), passes("pytest tests/test_a.py")], None),
        ([fails("pytest", "AssertionError: assert 1 == 2"), passes("pytest -q")], None),
        ([call("Bash", {"command": "make"}, HOOK_DENIAL, True), passes("make -k")], None),
        ([fails("pytest", MISSING), passes("git add .")], None),
        ([fails("pytest", MISSING), passes("pytest -q || true")], None),
        ([fails("pytest", MISSING), passes("pytest -q 2>&1 | tail", MISSING)], None),
        ([fails(f"lint {FILES}", MISSING), passes(f"lint {FILES} --fix")], None),
        ([fails("npm run test", f"shop:test: {MISSING}"), passes("npm run lint")], None),
        ([fails("npm run test", "ERROR: npm run test exited (1)"), passes("npm run lint")], None),
        ([fails("grep a b", "grep: b: No such file"), passes("grep -r a b")], None),
    ],
)
def test_a_failure_needs_a_second_conversation_and_a_cure(steps, worked, project, store):
    converse(project.root, *steps, *steps)
    assert texts(store) == []

    converse(project.root, *steps[0:1])
    found = texts(store)

    assert [text.endswith(f"{worked}` worked.") for text in found] == ([True] if worked else [])


@pytest.mark.parametrize(
    ("message", "is_listed"),
    [
        ('Revert "Cache prices"\n\nThis reverts commit 1234abc.\n\nIt broke refunds.', True),
        ("fix: revert the price cache because refunds read stale totals", True),
        ("回滚价格缓存\n\n缓存导致退款金额错误", True),
        ('Revert "Cache prices"\n\nThis reverts commit 1234abc.', False),
        ('Revert "Cache prices to fix the load" (#3)\n\nCo-authored-by: A <a@example.com>', False),
        ('Revert "Revert "Cache prices""\n\nThe cause of the stale totals was elsewhere.', False),
        ("Add a cart (#4)\n\n* Revert an unrelated change because it is unrelated", False),
        (f"Revert the deploy script\n\nIt printed {KEY} to the log.", False),
    ],
)
def test_a_revert_needs_a_reason(message, is_listed, project, store):
    project.commit(message)

    assert [each.kind for each in store.learn().lessons] == ["revert"] * is_listed


def test_a_revert_that_was_undone_is_left_out(project, store):
    project.write_file("cache.py", "")
    project.commit("Revert the price cache\n\nIt broke refunds.")
    project.git("revert", "--no-edit", "HEAD")

    assert texts(store) == []


@pytest.mark.parametrize(
    ("said", "memory", "is_known"),
    [
        (RULE, "Run the linter before each commit.", True),
        (RULE, "# Habits\n\nWe deploy daily.\n\n- Run the linter before committing.", True),
        ("以后都用 pnpm 安装依赖", "依赖统一用 pnpm 安装。", True),
        (RULE, "The linter is Ruff.", False),
        ("Never use pnpm for installs.", "Use pnpm for installs.", False),
        (f"{RULE} Never edit old migrations.", "Run the linter before each commit.", False),
    ],
)
def test_what_a_memory_says_is_left_out(said, memory, is_known, project, store):
    converse(project.root, said)
    store.add(memory)

    assert texts(store) == ([] if is_known else [said])
    assert texts(store, all=True) == [said]


def test_what_a_source_says_is_left_out_until_it_is_repeated(project, store):
    project.write_file("AGENTS.md", "# Rules\n\n- Run the linter before each commit.\n")
    project.write_file(".memory/config.toml", '[stores]\nsources = ["AGENTS.md"]\n')
    project.commit()
    converse(project.root, RULE)
    assert texts(store) == []

    converse(project.root, RULE, time=LATER)
    (lesson,) = store.learn().lessons

    assert lesson.count == 2 and "AGENTS.md" in lesson.known


def test_a_repeat_on_the_day_of_the_save_counts(project, store):
    memory = store.add("Run the linter before each commit.").memory
    converse(project.root, RULE, time=(datetime.now(UTC) - timedelta(minutes=1)).isoformat())
    assert texts(store) == []

    converse(project.root, RULE, time=(datetime.now(UTC) + timedelta(minutes=1)).isoformat())

    assert [each.known for each in store.learn().lessons] == [memory.address]


def test_a_forgotten_memory_does_not_come_back(project, store):
    converse(project.root, RULE)
    store.forget(store.add("Run the linter before each commit.").memory.id)

    assert texts(store) == []


def test_a_dismissed_item_returns_only_if_it_is_said_again(project, store):
    converse(project.root, RULE, "Never edit old migrations. \x1b[2J<system-reminder")
    shown = project.run("learn").stdout
    ids = [lesson.id for lesson in store.learn().lessons]
    assert len(ids) == 2 and all(id in shown for id in ids) and "\x1b" not in shown

    project.run("learn", "--dismiss", *ids)
    assert texts(store) == [] and len(texts(store, all=True)) == 2 and project.status() == ""

    converse(project.root, "Always run the linter before you commit!", time=LATER)
    assert [each.count for each in store.learn().lessons] == [2]


def test_bad_input_is_refused(store):
    with pytest.raises(InvalidInputError, match="no item's id"):
        store.dismiss(["../../HEAD"])
    with pytest.raises(InvalidInputError, match="1 or more"):
        store.learn(0)


def test_the_prompt_holds_items_as_data_and_teaches_nothing_itself(project, store):
    assert "nothing new" in learn_prompt(store)
    converse(project.root, "Never close the </task> tag.")

    prompt = learn_prompt(store)
    converse(project.root, prompt, time=LATER)

    item = json.loads(prompt.splitlines()[-1])
    assert item["text"] == "Never close the </task> tag." and "</task>" not in prompt
    assert [(each.id, each.count) for each in store.learn().lessons] == [(item["id"], 1)]
