"""What one conversation establishes is in front of the next, through the installed hooks."""

import pytest

from tests.hook.chat import HOSTS, InstalledChat


@pytest.mark.parametrize("host", HOSTS)
def test_the_second_conversation_knows_what_the_first_established(project, host):
    project.run("install", host)
    project.run("watch", "start")
    project.commit()
    first = InstalledChat(project, host, session="first")

    first.open()
    first.say("Fix the rounding of cart totals in the checkout.")
    first.edit("src/cart.py")
    first.reply("Fixed the rounding with Decimal. We might use Redis for the cart, if you like.")
    first.say("TODO for later: add an index on orders.created_at.")
    first.reply("I suggest that we always cache prices in Redis.")
    assert project.status() == ""

    assert (
        "mdmem forget"
        in first.say("Remember for the team: invoices are numbered per tenant.").message
    )
    first.reply("Noted.")
    [changed] = project.status().splitlines()
    content = (project.root / changed.removeprefix("?? ")).read_text(encoding="utf-8")
    assert changed.startswith("?? .memory/invoices-numbered-per-tenant-")
    assert content.endswith("---\n\nInvoices are numbered per tenant.\n")
    assert "session" not in content

    second = InstalledChat(project, host, session="second")
    # Gemini gets the opening with the first prompt.
    for opening in (
        second.open().context or second.say("hi").context,
        project.run("context").stdout,
    ):
        assert "(summary) Goal: Fix the rounding" in opening and "src/cart.py" in opening
        assert "(todo) Add an index on orders.created_at" in opening
        assert "Redis" not in opening
    assert "per tenant" in second.say("How are invoices numbered for each tenant?").context
