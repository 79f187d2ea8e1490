import pytest

from tests.support import Project

CART = '''\
import os

RETRIES = 3


def compute_total(items):
    """Worked out as on GitHub."""
    return sum(items)


def reconcile(ledger):
    return getUser(ledger, "--dry-run")


def deploy():
    return subtotal


class Basket:
    pass
'''


def doubted(project, base="HEAD", staged=False):
    with project.open() as store:
        return {each.memory.id: each.reason for each in store.diff(base, staged=staged).endangered}


def nearby(project):
    with project.open() as store:
        return {each.memory.id: each.reason for each in store.diff("HEAD").nearby}


@pytest.fixture
def shop(project):
    project.write_file("src/cart.py", CART)
    project.write_file("src/tax.py", "VAT = 20\n")
    return project


def test_a_commit_that_deletes_a_function_lists_the_memory_naming_it(shop):
    shop.write("total", "Always go through compute_total.")
    shop.write("other", "Always go through `reconcile`.")
    shop.commit()
    shop.git("switch", "-qc", "feature")
    shop.write_file("src/cart.py", CART.replace("compute_total", "compute_total_v2"))
    shop.commit()

    assert doubted(shop, None) == {
        "total": "compute_total is removed from src/cart.py, its last place in the code"
    }


def test_names_are_told_from_ordinary_words(shop):
    naming = [
        "Never call `compute_total(items)` twice.",
        "结算时调用compute_total函数。",
        "先调用getUser再下单。",
        "对账用 reconcile 完成。",
        "reconcile() is slow.",
        "The reconcile function is slow.",
        "Orders start as a Basket.",
        "Basket is not thread safe.",
        "RETRIES must stay low.",
        "Try it with --dry-run first.",
        "`cart.subtotal` leaves out tax.",
    ]
    innocent = [
        "We deploy on Tuesdays and reconcile the items on Fridays.",
        "The code is on GitHub.",
        "`compute` and `compute_totals` were never ours.",
        "Write `import sys` first.",
        "See https://example.com/compute_total for the idea.",
        "`VAT` is a percentage.",
    ]
    for number, text in enumerate(naming + innocent):
        shop.write(str(number), text)
    shop.commit()
    shop.write_file("src/cart.py", "")

    assert {(naming + innocent)[int(id)] for id in doubted(shop)} == set(naming)


@pytest.mark.parametrize(
    ("path", "content", "is_gone"),
    [
        ("src/untracked.py", "def compute_total(): ...", False),
        ("src/新.py", "print('调用compute_total函数')", False),
        ("src/other.py", "def recompute_total(): ...", True),
        ("CHANGELOG.md", "Removed compute_total.", True),
        ("web/.memory/config.toml", "# compute_total", True),
        ("build/ignored.py", "def compute_total(): ...", True),
    ],
)
def test_only_a_whole_word_in_code_keeps_a_name_alive(shop, path, content, is_gone):
    shop.write_file(".gitignore", "build/\n")
    shop.write("total", "Always go through compute_total.")
    shop.commit()
    shop.write_file("src/cart.py", "")
    shop.write_file(path, content)

    assert bool(doubted(shop)) == is_gone


def test_paths_that_are_changed_moved_or_deleted_are_listed_gravest_first(shop):
    shop.write_file("docs/a.txt", "a")
    shop.write_file("lib/same.py", "same").touch()
    for id, paths in {"a": "docs/", "b": "cart.py", "c": "src/t*.py", "d": "lib/**"}.items():
        shop.write(id, f"About {id}.", paths=paths)
    shop.commit()
    shop.write_file("docs/a.txt", "b")
    shop.write_file("lib/same.py", "same")
    shop.write_file("lib/added.py", "new")
    (shop.root / "src/cart.py").rename(shop.root / "src/basket.py")
    (shop.root / "src/tax.py").unlink()

    assert list(doubted(shop).items()) == [
        ("c", "src/tax.py is deleted"),
        ("b", "src/cart.py is moved to src/basket.py"),
    ]
    assert nearby(shop) == {"a": "docs/a.txt is changed"}


def test_a_file_named_in_the_text_counts_once_that_spelling_leads_nowhere(shop):
    shop.write_file("old/jobs/run.sh", "echo")
    shop.write("full", "Totals live in src/cart.py.")
    shop.write("chinese", "税率写在tax.py里。")
    shop.write("folder", "Cron jobs are under `old/jobs/`.")
    shop.write("bare", "Totals live in cart.py, which is old.")
    shop.write("longer", "See syntax.py.")
    shop.commit()
    shop.git("mv", "src/cart.py", "cart.py")
    shop.git("rm", "-rq", "src/tax.py", "old")

    assert set(doubted(shop, staged=True)) == {"full", "chinese", "folder"}


def test_a_memory_that_was_looked_at_or_retired_is_not_listed(shop, store):
    for id in ("confirmed", "reworded", "tagged", "expired"):
        shop.write(id, f"Note {id}.", paths="src/tax.py")
    shop.commit()
    shop.write_file("src/tax.py", "VAT = 21\n")
    store.confirm("confirmed")
    store.update("reworded", text="Tax went up.")
    store.set("tagged", tags="tax")
    store.set("expired", expires="2020-01-01")

    assert set(nearby(shop)) == {"tagged"}


def test_staged_leaves_out_what_is_only_in_the_working_tree(shop):
    shop.write("total", "Always go through compute_total.")
    shop.commit()
    shop.write_file("src/cart.py", "")
    assert not doubted(shop, staged=True)

    shop.git("add", "src")
    shop.write_file("src/cart.py", CART)
    assert (set(doubted(shop, staged=True)), doubted(shop)) == ({"total"}, {})


def test_in_a_monorepo_paths_are_the_projects_own(project):
    api = Project.create(project.root / "services/api", git=False)
    for folder in ("services/api", "services/web", "."):
        for name in ("config.py", "main.py"):
            project.write_file(f"{folder}/{name}", f"# {folder} {name}\n")
    project.write_file("shared/money.py", "def to_cents(): ...\n")
    api.write("ours", "Settings are in config.py.")
    api.write("theirs", "Start with main.py.", paths="main.py")
    api.write("shared", "Convert with to_cents.")
    project.commit()
    project.git("rm", "-q", "services/api/config.py", "services/web/main.py", "main.py")
    project.write_file("shared/money.py", "")

    assert set(doubted(api)) == {"ours", "shared"}


def test_a_removed_make_target_or_package_script_counts(project):
    project.write_file("Makefile", "ship-prod: build\n\techo read-only\n")
    project.write_file("package.json", '{"scripts": {"seed": "node x", "test:e2e": "node y"}}')
    project.write("target", "Release with make ship-prod.")
    project.write("script", "Start with `npm run seed`.")
    project.write("nested", "Nightly, `npm run test:e2e` runs.")
    project.write("innocent", "The seed data is read-only, says `node main.js`.")
    project.commit()
    project.write_file("Makefile", "")
    project.write_file("package.json", "{}")

    assert set(doubted(project)) == {"target", "script", "nested"}


@pytest.mark.parametrize("path", ["src/计费.py", "docs/Fare rules.txt", "app/(shop)/page.tsx"])
def test_a_file_is_recognised_whatever_its_name_holds(project, path):
    file = project.write_file(path, "1")
    project.write("m", f"规则在{path}里。")
    project.commit()
    file.unlink()

    assert doubted(project) == {"m": f"{path} is deleted"}


SETTINGS = """\
MAX_RETRIES = 3
UPLOAD_LIMIT_MB = 25
connect(region="eu-west-1", timeout=30)


def compute_total(items):
    return sum(items)  # since 2019
"""
STATEMENTS = {
    "named": ("MAX_RETRIES is 3.", ""),
    "valueless": ("MAX_RETRIES must stay small.", ""),
    "worded": ("Uploads are limited to 25 MB.", ""),
    "chinese": ("连接超时是 30 秒。", "src/settings.py"),
    "quoted": ("We connect to the region `eu-west-1`.", ""),
    "function": ("compute_total takes the items alone.", ""),
    "bystander": ("Keep 3 reviewers on call, as we did in 2019.", "src/"),
    "coincidence": ("Lunch lasts 30 minutes and costs 25.", ""),
}


@pytest.mark.parametrize(
    ("old", "new", "wanted"),
    [
        ("= 3", "= 5", {"named"}),
        ("= 25", "= 50", {"worded"}),
        ("=30", "=60", {"chinese"}),
        ("eu-west-1", "us-east-2", {"quoted"}),
        ("total(items)", "total(items, tax)", {"function"}),
        ("total(items)", "total(\n    items,\n)", set()),
        ("sum(items)", "sum(sorted(items))", set()),
        ("2019", "2020", set()),
        ("\n", "\r\n", set()),
    ],
)
def test_a_changed_line_counts_if_it_holds_what_a_memory_states(project, old, new, wanted):
    project.write_file("src/settings.py", SETTINGS)
    for id, (text, paths) in STATEMENTS.items():
        project.write(id, text, paths=f"[{paths}]")
    project.commit()
    project.write_file("src/settings.py", SETTINGS.replace(old, new))

    assert set(doubted(project)) == wanted
    assert set(nearby(project)) == {"chinese", "bystander"} - wanted


def test_a_name_left_only_in_a_comment_is_removed(shop):
    shop.write("m", "The rate is `VAT`.")
    shop.commit()
    shop.write_file("src/tax.py", "# VAT comes from the service now.\n")

    assert doubted(shop) == {"m": "VAT is removed from src/tax.py, its last place in the code"}


def test_one_file_leaving_a_folder_is_only_nearby(shop):
    shop.write("m", "Write plain Python under `src/`.", paths="src/")
    shop.commit()
    (shop.root / "src/tax.py").unlink()

    assert (doubted(shop), nearby(shop)) == ({}, {"m": "src/tax.py is deleted"})


def test_a_constructors_new_argument_is_no_alarm(project):
    project.write_file("cart.dart", "class CartService {\n  CartService(db) {}\n}\n")
    project.write("m", "`CartService` owns the totals.")
    project.commit()
    project.write_file("cart.dart", "class CartService {\n  CartService(db, log) {}\n}\n")

    assert not doubted(project)


@pytest.mark.parametrize(
    ("path", "old", "new", "text", "is_doubted"),
    [
        ("a.py", "TIMEOUT = 30", "TIMEOUT = 60", "The request timeout is 30 seconds.", True),
        ("a.py", "TIMEOUT = 30\nB = 2", "B = 2", "TIMEOUT 是 30 秒。", True),
        ("a.py", "PORT = 8080", 'PORT = env("PORT", 9090)', "开发服务器的端口是 8080。", True),
        ("a.css", "z: hsla(100)", "z: hsla(90)", "a.css has 100 layers. " + "Why. " * 150, False),
        ("a.py", 'last = "2026-04-25"', 'last = "2026-05-06"', "Last run: 2026-04-14.", False),
        ("a.py", 'api = "2024-06-20"', 'api = "2025-06-20"', "The API is 2024-06-20.", True),
        ("a.py", "YEAR = 2024", "YEAR = 2025", "We were founded in 2024.", False),
        ("a.py", "f(8, timeout=30)", "f(8, timeout=60)", "The timeout is 30 seconds.", True),
        ("a.py", "MAX_RETRIES = 3", "MAX_RETRIES = 5", "We retry 3 times.", True),
        ("a.py", 'NOTICE = "支付失败"', 'NOTICE = "付款失败"', "出错时提示“支付失败”。", True),
        ("a.py", "f(width=8)\ng(width=8)", "f(width=9)\ng(width=8)", "The width is 8.", False),
        (
            "a.py",
            "x = charge_card(a)\ncharge_card",
            "x = a\ncharge_card",
            "Use charge_card.",
            False,
        ),
        ("a.ts", "  useCache: true,", "  useCache: false,", "useCache is on.", True),
        ("a.py", "dry = false", "dry = true", "The dry run returns `false`.", False),
        ("a.py", "a(width=600)\nb()", "c(width=300)\nb()", "The width is 600.", False),
        ("a.py", "TIMEOUT = 30", "TIMEOUT = 60", "The timeout was 30 seconds then.", False),
        ("a.yml", "zlib: 1.3.1", "zlib: 1.4.0", "We took zlib 1.2.9 -> 1.3.1.", False),
        ("a.css", "  --main: #005a98;", "  --main: #5b6cff;", "Our blue is `#005A98`.", True),
        ("a.yml", "uses: bun@v2", "uses: bun@v3", "1. Build.\n2. Run `bun lint`.", False),
        ("a.json", '"timeout": 30', '"timeout": 5', "The timeout is 30. " + "Why. " * 150, False),
        ("a.py", "MAX_WAIT = 30", "MAX_WAIT = 5", "MAX_WAIT is 30. " + "Why. " * 150, True),
        ("a.sh", 'say --to_user "$1"', 'say --to_user "$2"', 'Quote to_user, as "$1".', False),
        ("a.yml", "region: eu-west-1", "region: us-east-2", "We deploy to eu-west-1.", True),
        ("a.yml", "  image: postgres:15", "  image: postgres:16", "We run Postgres 15.", True),
        ("a.json", '"test": "jest"', '"test": "vitest"', "Tests run on Jest.", True),
        ("a.json", '"react": "^18.2.0"', '"react": "^19.0.0"', "We are on React 18.", True),
        ("a.json", '"react": "^18.2.0"', '"react": "^18.3.0"', "We are on React 18.", False),
    ],
)
def test_a_memory_need_not_name_the_file_of_a_changed_line(
    project, path, old, new, text, is_doubted
):
    project.write_file(path, f"{old}\n")
    project.write("m", text)
    project.commit()
    project.write_file(path, f"{new}\n")

    assert bool(doubted(project)) == is_doubted


def test_one_use_of_a_name_that_is_all_over_the_code_is_no_alarm(project):
    for name in "abcd":
        project.write_file(f"{name}.py", "show(user_id)\n")
    project.write("m", "user_id is a UUID.")
    project.commit()
    project.write_file("a.py", "log(user_id)\n")

    assert not doubted(project)


@pytest.mark.parametrize(
    ("elsewhere", "paths", "text", "is_doubted"),
    [
        ("Gap(width: 12),", "lib/", "", False),
        ("Gap(width: 120),", "lib/", "", True),
        ("// Gap(width: 12),", "lib/", "", True),
        ("Gap(width: 12),", "lib/a.dart", "", True),
        ("Gap(width: 12),", "./lib/a.dart", "", True),
        ("Gap(width: 12),", "a.dart", "", True),
        ("Gap(width: 12),", "lib/", "See a.dart.", True),
    ],
)
def test_a_setting_that_many_files_keep_is_no_alarm(project, elsewhere, paths, text, is_doubted):
    for name in "bcde":
        project.write_file(f"lib/{name}.dart", f"{elsewhere}\n")
    project.write_file("lib/a.dart", "Gap(width: 12),\n")
    project.write("m", f"A toolbar ends with a gap of width 12. {text}", paths=paths)
    project.commit()
    project.write_file("lib/a.dart", "Gap(width: 16),\n")

    assert bool(doubted(project)) == is_doubted


def test_a_chinese_message_that_many_files_keep_is_no_alarm(project):
    for name in "abcde":
        project.write_file(f"{name}.py", 'fail(message="请先输入密码")\n')
    project.write("m", "出错时提示“请先输入密码”。")
    project.commit()
    project.write_file("a.py", 'fail(message="密码不对")\n')

    assert not doubted(project)


CLIENT = """\
class {name}:
    page_size = 50

    def __init__(self, url):
        pass

    async def __aenter__(self, url):
        pass

    def fetch_all(
        self,
        query: dict[str, int],
        max_rows=10,
    ):
        pass

    def close(self, url):
        pass
"""


@pytest.mark.parametrize(
    ("text", "old", "new"),
    [
        ("`Reader.fetch_all` stops at `max_rows`.", "max_rows=10", "limit=10"),
        ("fetch_all in a.py stops at max_rows.", "max_rows=10", "limit=10"),
        ("Call `Reader.fetch_all(query, max_rows)`.", "    query:", "    db,\n        query:"),
        ("Why. " * 99 + "Call `Reader.fetch_all(max_rows=5)`.", "max_rows=10", "limit=10"),
        ("`Reader.page_size` is 50.", "= 50", "= 80"),
        ("page_size in a.py is 50.", "= 50", "= 80"),
        ("Always call `Reader.close`.", "def close", "def shut"),
        ("Use `fetch_all` from a.py.", "def fetch_all", "def fetch_each"),
    ],
)
def test_a_name_counts_with_its_class_and_file(project, text, old, new):
    files = {"a.py": CLIENT.format(name="Reader"), "b.py": CLIENT.format(name="Writer")}
    for path, content in files.items():
        project.write_file(path, content)
    project.write("m", text)
    project.commit()

    project.write_file("b.py", files["b.py"].replace(old, new))
    assert not doubted(project)
    project.git("restore", "b.py")
    project.write_file("a.py", files["a.py"].replace(old, new))
    assert set(doubted(project)) == {"m"}


def test_of_two_classes_in_one_file_only_the_named_one_counts(project):
    reader, writer = (CLIENT.format(name=name) for name in ("Reader", "Writer"))
    project.write_file("a.py", reader + writer)
    for name in ("Reader", "Writer"):
        project.write(name, f"`{name}.fetch_all` stops at `max_rows`.")
    project.commit()
    project.write_file("a.py", reader + writer.replace("max_rows", "limit"))

    assert doubted(project) == {"Writer": "the parameters of Writer.fetch_all are changed in a.py"}


@pytest.mark.parametrize(
    ("text", "old", "new"),
    [
        ("`Reader.__aenter__` opens `url`.", "__aenter__(self, url)", "__aenter__(self)"),
        ("`__init__` takes no locks.", "def __init__", "def start"),
        ("Methods are `async`, and `pass` until written.", "async def", "def"),
        ("`Reader` is the only way in.", "class Reader:", "class Reader(Logging):"),
        ("Call `fetch_all(query, max_rows)`.", "max_rows=10,", "max_rows=10, verbose=False,"),
        ("`fetch_all` is slow.", "max_rows", "limit"),
        ("Never use `fetch_all`; page instead.", "fetch_all", "each"),
        ("~~Read ~/a with `fetch_all`.~~", "fetch_all", "each"),
        ("Why. " * 99 + "`fetch_all` comes before `trim(max_rows)`.", "max_rows=10", "n=max_rows"),
        ("Why. " * 99 + "Call `pool.close(url)`.", "close(self, url)", "close(self)"),
        ("The leak was in `fetch_all`.", "fetch_all", "each"),
        ("以前用 `fetch_all` 读取。", "fetch_all", "each"),
    ],
)
def test_a_change_that_leaves_the_sentence_true_is_no_alarm(project, text, old, new):
    project.write_file("a.py", CLIENT.format(name="Reader"))
    project.write("m", text)
    project.commit()
    project.write_file("a.py", CLIENT.format(name="Reader").replace(old, new))

    assert not doubted(project)


def test_each_cause_has_its_sentence_and_its_changed_line(project):
    project.write_file("a.py", '"""Limits.\n\nAll of them."""\n\nMAX_RETRIES = 3  # ample\n')
    project.write("m", "Jobs may fail. MAX_RETRIES is 3. Then we page someone.")
    project.commit()
    project.write_file("a.py", '"""Limits."""\n\nimport os\nMAX_RETRIES = 5\n')

    with project.open() as store:
        ((_, (cause,)),) = store.diff("HEAD").endangered

    assert (cause.sentence, cause.detail, cause.line) == ("MAX_RETRIES is 3.", "a.py", 4)
    assert (cause.old, cause.new) == ("MAX_RETRIES = 3  # ample", "MAX_RETRIES = 5")


@pytest.mark.parametrize(
    ("line", "name", "is_own"),
    [
        ("timer = setInterval(step, 9);", "setInterval", False),
        ("  clearInterval(timer);", "clearInterval", False),
        ("box.innerHTML = html;", "innerHTML", False),
        ("import { MenuOptions } from 'tauri';", "MenuOptions", False),
        ('send({ "tag": 1 });', "add(matrix, tag)", False),
        ("  const runSync = () => 1;", "runSync", True),
        ("  const runSync = () => 1;", "a.js::runSync", True),
        ("  this.lastError = null;", "lastError", True),
        ("load({ maxWidth: 9 });", "maxWidth", True),
        ("key = process.env.API_KEY;", "API_KEY", True),
        ("tools.push('book_lunch');", "book_lunch", True),
    ],
)
def test_in_a_long_note_a_librarys_name_is_no_evidence(project, store, line, name, is_own):
    project.write_file("a.js", f"{line}\n")
    project.write("m", "Why. " * 99 + f"Take care with `{name}`.")
    project.commit()
    project.write_file("a.js", "")

    assert bool(doubted(project)) == bool(store.verify().stale) == is_own


def test_in_a_long_note_a_product_is_no_identifier(project):
    project.write_file("ci.yml", "run: install macFUSE\n")
    project.write_file("a.py", "def mount_all(): ...\n")
    project.write("product", "Why. " * 99 + "We prefer NFS to macFUSE.")
    project.write("own", "Why. " * 99 + "We mount with mount_all.")
    project.commit()
    project.git("rm", "-q", "ci.yml", "a.py")

    assert set(doubted(project)) == {"own"}


@pytest.mark.parametrize(
    "entry",
    [
        "- `602f41406` totals: compute_total and its tests.",
        "- #4543 totals: compute_total and its tests.",
        "The old till used `compute_total` twice.",
        "语义同原 compute_total。",
        "`compute_total` is **gone** from the hot path.",
    ],
)
def test_a_log_of_work_is_no_claim(shop, entry):
    shop.write("m", "Why. " * 99 + f"\n\n{entry}")
    shop.commit()
    shop.write_file("src/cart.py", "")

    assert not doubted(shop)
