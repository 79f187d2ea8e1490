import pytest

from mdmem.similarity.several_facts import holds_several_facts


@pytest.mark.parametrize(
    "text",
    [
        "- Use pnpm\n- Deploy on Tuesdays",
        "Team rules:\r\n1. Squash commits\r\n2. Prices are in cents\r\n3. Logs go to Loki",
        "We use pnpm. Deploys go out on Tuesdays. Prices are stored in cents.",
        "Use pnpm; deploy on Tuesdays; store prices in cents",
        "Use pnpm, never push to main, and write tests in Vitest.",
        "Use pnpm\nDeploy on Tuesdays\nPrices are in cents",
        "The API is versioned by header. Also, Maria owns billing.",
        "包管理用 pnpm。每周二发版。金额以分为单位。",
        "日志保留三十天。另外，前端用 Vue。",
    ],
)
def test_unrelated_rules_are_several_facts(text):
    assert holds_several_facts(text)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Use pnpm.",
        "Store prices in cents. Floats lose precision.",
        "Pin Node to 20. It crashes on 22. For example, the re2 addon fails to load.",
        "Sessions live in Redis. Redis evicts them daily. Sessions are never written to disk.",
        "To release:\n1. Bump the version\n2. Tag the commit\n3. Push",
        "Reset the database like so.\n```\nmake down; rm -r data; docker compose up\n```",
        "金额以分为单位。因为浮点数会丢精度。例如 0.1 加 0.2。",
    ],
)
def test_one_fact_with_its_reason_example_or_steps_is_not(text):
    assert not holds_several_facts(text)
