import pytest

from tests.recall.support import ids, long_note, pointed

NOISE = "".join(f"compiled module {number} in 3 ms\n" for number in range(15_000))


@pytest.fixture
def notes(project):
    project.write(
        "pool", 'If you see "remaining connection slots are reserved", restart PgBouncer.'
    )
    project.write("types", "`TypeError: cart.total is not a function` means a stale build.")
    project.write("limit", "If tests die with 'too many open files', raise the ulimit.")
    project.write("listed", "Turn on the VPN.", triggers='["Could not resolve host"]')
    project.write("chinese", "报错“数据库连接池已耗尽”时，重启 worker。")
    project.write("words", "The database connection of the cart is set up in src/cart/store.ts.")
    long_note(project, "code", "Nix builds", "A stale hash ends in ERR_PNPM_NO_OFFLINE_TARBALL.")


@pytest.mark.parametrize(
    ("error", "expected"),
    [
        ("FATAL:  remaining connection slots are reserved for superusers", ["pool"]),
        ("\x1b[31mTypeError\x1b[0m: cart.total is not a function\n    at f (a.js:1:2)", ["types"]),
        ("curl: (6) could not\n resolve host: registry", ["listed"]),
        ("RuntimeError: 数据库连接池已耗尽，请稍后重试", ["chinese"]),
        ("app> ERR_PNPM_NO_OFFLINE_TARBALL A package is missing", ["code"]),
        (f"{NOISE}ERR_PNPM_NO_OFFLINE_TARBALL\nDone.", ["code"]),
        (f"{NOISE}Could not resolve host: x\n{NOISE}", ["listed"]),
        ("OSError: [Errno 24] Too many open files: 'a.txt'", ["limit"]),
        ("TypeError: user.save is not a function", []),
        ("src/cart/store.ts:3:1 - error TS2322: Type 'a' is not assignable", []),
        ("Error: no connection to the mail database", []),
        ("Could not resolve hostname", []),
        (NOISE, []),
        ("", []),
    ],
    ids=range(14),
)
def test_an_error_brings_the_memories_that_quote_it_and_no_others(store, notes, error, expected):
    context = store.context(error=error)

    assert (ids(context), pointed(context)) == (expected, [])


def test_a_long_note_gives_the_sentence_with_the_error(store, notes):
    assert "A stale hash ends in" in store.context(error="ERR_PNPM_NO_OFFLINE_TARBALL").text


def test_a_note_that_only_describes_the_failing_code_is_a_pointer(project, store, notes):
    sentence = "InvoiceMailer.renderFooter crashes when a tenant has no logo."
    long_note(project, "described", "Tenants without a logo", sentence)
    trace = "NullPointerException\n    at InvoiceMailer.renderFooter(Mailer.java:88)"

    context = store.context(error=trace)

    assert (ids(context), pointed(context)) == ([], ["described"])
