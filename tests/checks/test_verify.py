import os
import time

import pytest

from tests.support import Project, remove_tree

CART = '''\
def compute_total(items):
    """Adds the prices."""
    return sum(item.price for item in items)


def checkout(items):
    return charge(compute_total(items))
'''


def missing(project):
    with project.open() as store:
        return {each.memory.id: each.reason for each in store.verify().stale}


def references(project, id):
    with project.open() as store:
        return store.references(id)


def head(project):
    return project.git("rev-parse", "HEAD").strip()


def remove(project, *paths):
    project.git("rm", "-rq", *paths)
    project.git("commit", "-qm", "Remove")


@pytest.fixture
def shop(project):
    project.write_file("src/cart.py", CART)
    project.write_file("src/tax.py", "VAT_RATE = 20\n")
    project.commit()
    return project


def fixed(store):
    assert store.verify_and_fix(["m"]).rewritten
    return store.get("m")


def test_only_names_that_the_repository_has_are_references(shop):
    for path in ("web/app/page.tsx", "web/admin/page.tsx", "web/app/[id]/view.tsx"):
        shop.write_file(path, "")
    text = (
        "On Node.js, cart.py:12 sends `stripe_customer_id` to compute_total. 税率见src/tax.py。"
        "See [app/page.tsx](../web/app/page.tsx), [id]/view.tsx, page.tsx and `web/admin/`."
    )
    path = shop.write("m", text)

    assert {(each.name, each.kind, each.path) for each in references(shop, "m")} == {
        ("cart.py", "file", "src/cart.py"),
        ("src/tax.py", "file", "src/tax.py"),
        ("app/page.tsx", "file", "web/app/page.tsx"),
        ("web/app/page.tsx", "file", "web/app/page.tsx"),
        ("[id]/view.tsx", "file", "web/app/[id]/view.tsx"),
        ("web/admin", "folder", "web/admin/"),
        ("compute_total", "identifier", "src/cart.py"),
    }
    assert (missing(shop), path.read_text(encoding="utf-8")) == ({}, f"{text}\n")


def test_each_removal_comes_with_its_commit(shop):
    shop.write("m", "src/tax.py has the rate, and compute_total applies it.")
    shop.commit()
    assert missing(shop) == {}
    remove(shop, "src/tax.py")
    first = head(shop)
    shop.write_file("src/cart.py", "# compute_total was here\n")
    shop.commit()
    second = head(shop)
    shop.commit()

    gone = {each.name: each.commit for each in references(shop, "m") if each.is_missing}
    assert gone == {"src/tax.py": first, "compute_total": second}


def test_what_was_gone_before_the_text_is_history(shop, store):
    for id in ("reworded", "confirmed", "tagged", "moved", "rewrapped"):
        shop.write(id, f"The {id} rate is VAT_RATE in src/tax.py.")
    shop.commit()
    remove(shop, "src/tax.py")
    shop.write("new", "Rates no longer come from src/tax.py or VAT_RATE.")
    store.update("reworded", text="The rate was VAT_RATE in src/tax.py.")
    store.confirm("confirmed")
    store.set("tagged", tags="tax")
    shop.write("rewrapped", "The rewrapped rate is\r\nVAT_RATE in src/tax.py.")
    shop.git("mv", ".memory/moved.md", ".memory/elsewhere.md")

    assert set(missing(shop)) == {"tagged", "elsewhere", "rewrapped"}
    shop.commit()
    assert set(missing(shop)) == {"tagged", "elsewhere", "rewrapped"}


@pytest.mark.parametrize("is_committed", [False, True])
def test_an_import_is_no_change_of_the_text(shop, store, is_committed):
    old = "- Tax rates always go in src/tax.py, as VAT_RATE.\n"
    shop.write_file("AGENTS.md", old)
    shop.commit()
    remove(shop, "src/tax.py")
    source = shop.write_file(
        "AGENTS.md", f"{old}- Never bring src/tax.py back; we use a service.\n"
    )
    shop.commit()
    store.import_notes(source)
    if is_committed:
        shop.commit()

    (stale,) = store.verify().stale
    assert stale.memory.text.startswith("Tax rates")
    assert stale.reason == "src/tax.py is gone; VAT_RATE is gone"
    store.confirm(stale.memory.id)
    assert missing(shop) == {}


def test_a_private_note_is_judged_by_when_it_was_written(shop, store):
    before = store.add("Rates are in src/tax.py.", scope="local").memory
    remove(shop, "src/tax.py")
    store.add("Nobody misses the old src/tax.py module.", scope="local")
    store.add("In every project, read src/tax.py first.", scope="user")
    assert set(missing(shop)) == {before.id}

    store.set(before.id, tags="tax")
    assert set(missing(shop)) == {before.id}
    store.update(before.id, text="Rates were once in src/tax.py.")
    assert missing(shop) == {}


def test_renames_are_followed_to_the_end_and_rewritten(shop, store):
    text = (
        "Call compute_total from ./src/cart.py (`cart.py`), not lib/src/cart.py. tax.py has more."
    )
    shop.write("m", text, title="About cart.py", paths="src/cart.py")
    shop.commit()
    remove(shop, "src/tax.py")
    for old, new in (("cart", "bag"), ("bag", "basket")):
        shop.git("mv", f"src/{old}.py", f"src/{new}.py")
        shop.commit()
    shop.write_file("src/basket.py", CART.replace("compute_total", "sum_up"))
    shop.commit()

    memory = fixed(store)

    assert memory.text == (
        "Call sum_up from ./src/basket.py (`basket.py`), not lib/src/cart.py. tax.py has more."
    )
    assert (memory.title, memory.paths) == ("About basket.py", ["src/basket.py"])


def test_following_a_rename_does_not_hide_what_else_is_gone(shop, store):
    shop.write("m", "总价在src/cart.py里，税率在src/tax.py里。")
    shop.commit()
    shop.git("mv", "src/cart.py", "src/basket.py")
    remove(shop, "src/tax.py")

    assert fixed(store).text == "总价在src/basket.py里，税率在src/tax.py里。"
    assert missing(shop) == {"m": "src/tax.py is gone"}


@pytest.mark.parametrize("spelling", ["见src/计费.py。", "见 `src/计费 规则.py`。"])
def test_following_a_chinese_name_does_not_hide_what_else_is_gone(shop, store, spelling):
    path = spelling.strip("见 `。")
    shop.write_file(path, "FEE = 1\n")
    shop.write("m", f"{spelling}税率是VAT_RATE。")
    shop.commit()
    shop.git("mv", path, "src/费率.py")
    remove(shop, "src/tax.py")

    assert "src/费率.py" in fixed(store).text
    assert missing(shop) == {"m": "VAT_RATE is gone"}


def test_following_a_renamed_identifier_does_not_hide_what_else_is_gone(shop, store):
    shop.write("m", "compute_total reads src/tax.py.")
    shop.commit()
    remove(shop, "src/tax.py")
    shop.write_file("src/cart.py", CART.replace("compute_", "sum_").replace("checkout", "pay"))
    shop.commit()

    assert fixed(store).text == "sum_total reads src/tax.py."
    shop.commit()
    assert missing(shop) == {"m": "src/tax.py is gone"}


def test_what_the_repository_only_quoted_was_never_its_own(shop):
    files = {
        "AGENTS.md.old": "Use ssh_connect.\n",
        "sync.sh": "git fetch --no-tags\ncat <<END\nAddressed: yes\nEND\n",
        "tests/test_a.py": 'reply = {"field_one": 1}\n',
        "tests/test_b.py": "def factory(): ...\n",
        "vendor/jq.js": "function each_node() {}\n",
        "db/migrations/0002.sql": "drop table old_carts;\n",
        "ci.sh": "grep -q a b\n",
        "other/roster.md": "",
        "cli.py": 'parser.add_argument("--dry-run")\n',
    }
    for path, content in files.items():
        shop.write_file(path, content)
    shop.write("roster", "Ann leads.")
    shop.write("words", "The factory function, each_node, old_carts and `grep` are slow.")
    shop.write("m", "ssh_connect, `--no-tags`, `Addressed:`, field_one, [us](roster.md), --dry-run")
    shop.commit()
    remove(shop, *files)

    assert missing(shop) == {"m": "--dry-run is gone"}


def test_notes_that_were_moved_into_the_store_can_still_name_each_other(shop):
    notes = {
        "plan.md": "Plan first, as `lessons.md` and retros/search.md show. See docs/setup.md.",
        "lessons.md": "Small steps work best. The proof is in `search.md`.",
        "retros/search.md": "Search took a week. Read .claude/memory/plan.md.",
    }
    for name, text in notes.items():
        shop.write_file(f".claude/memory/{name}", f"---\ntype: project\n---\n{text}\n")
    shop.write_file("docs/setup.md", "Run make.\n")
    shop.commit()
    shop.run("import", ".", "--move")
    shop.commit()
    remove(shop, "docs/setup.md")

    assert missing(shop)["plan"] == "docs/setup.md is gone"
    assert "lessons" not in missing(shop)


def test_each_run_sees_the_work_since_the_last(shop):
    shop.write("m", "The rate is VAT_RATE.")
    shop.commit()
    gone = {"m": "VAT_RATE is gone"}
    for path, content, wanted in [
        ("src/tax.py", "VAT_RATE = 21\n", {}),
        ("src/tax.py", "GST_PART = 21\n", gone),
        ("src/new.py", "VAT_RATE = 21\n", {}),
        ("src/new.py", "# VAT_RATE\n", gone),
    ]:
        shop.write_file(path, content)
        assert missing(shop) == missing(shop) == wanted


def test_a_folder_is_moved_with_its_files_and_a_name_that_still_fits_is_sound(shop):
    shop.write("folder", "The code is under `src/`.")
    shop.write("name", "Totals are in cart.py.")
    shop.commit()
    (shop.root / "src").rename(shop.root / "lib")

    assert missing(shop) == {"folder": "src is now lib/"}
    shop.commit()
    assert missing(shop) == {"folder": "src is now lib/"}


def test_what_is_restored_or_only_ignored_is_not_gone(shop):
    shop.write_file("local.env", "A=1")
    shop.write("m", "Copy local.env, then set VAT_RATE in src/tax.py.")
    shop.commit()
    shop.write_file(".gitignore", "local.env\n")
    remove(shop, "src/tax.py", "local.env")
    assert missing(shop) == {"m": "src/tax.py is gone; VAT_RATE is gone"}

    shop.git("checkout", "HEAD~", "--", "src/tax.py")
    assert missing(shop) == {}


@pytest.mark.parametrize(
    "rules",
    [b"dist/\n\n*.log\n", b"dist/\r\n\r\n*.log\r\n", b"*\n!*/\n!*.py\n!*.md\ndist/\n"],
    ids=["plain", "saved on Windows", "a list of what to keep"],
)
def test_only_a_rule_that_covers_a_removed_file_hides_it(shop, rules):
    shop.write_file("dist/app.js", "run()")
    shop.write_file("jobs/mail.py", "pass")
    shop.write("m", "See src/tax.py and `jobs/`. The build writes `dist/` and dist/app.js.")
    shop.commit()
    (shop.root / ".gitignore").write_bytes(rules)
    remove(shop, "src/tax.py", "jobs/mail.py", "dist/app.js")

    assert missing(shop) == {"m": "src/tax.py is gone; jobs is gone"}


def test_a_link_that_was_committed_in_place_of_an_ignored_folder_is_not_gone(shop):
    shop.write_file(".gitignore", ".venv/\n")
    shop.write_file(".venv", "../elsewhere")
    shop.write("m", "Use the environment in `.venv/`.")
    shop.commit()
    remove(shop, ".venv")

    assert missing(shop) == {}


def test_a_removal_on_another_branch_counts_once_it_is_merged(shop, tmp_path):
    shop.git("worktree", "add", "-q", "-b", "cleanup", str(tmp_path / "other"))
    other = Project(tmp_path / "other")
    remove(other, "src/tax.py")
    removal = head(other)
    shop.write("m", "VAT_RATE is in src/tax.py.")
    shop.commit()
    other.git("merge", "-q", "--no-edit", "main")

    assert missing(shop) == {}
    assert [(each.is_missing, each.commit) for each in references(other, "m")] == [
        (True, removal)
    ] * 2


def test_a_merge_may_itself_remove_things(shop):
    shop.write("m", "compute_total uses src/tax.py.")
    shop.commit()
    shop.git("switch", "-qc", "side")
    shop.commit("Side")
    shop.git("switch", "-q", "main")
    shop.git("merge", "-q", "--no-ff", "--no-commit", "side")
    shop.write_file("src/cart.py", "pass\n")
    remove_in_merge = shop.root / "src/tax.py"
    remove_in_merge.unlink()
    shop.commit("Merge")

    assert [each.commit for each in references(shop, "m")] == [head(shop)] * 2


def test_a_text_rebased_onto_a_removal_is_still_older(shop, monkeypatch):
    shop.git("switch", "-qc", "notes")
    shop.write("m", "Rates are in src/tax.py.")
    with monkeypatch.context() as earlier:
        earlier.setenv("GIT_AUTHOR_DATE", "2020-01-01T00:00:00Z")
        shop.commit()
    shop.git("switch", "-q", "main")
    remove(shop, "src/tax.py")
    shop.git("rebase", "-q", "main", "notes")

    assert set(missing(shop)) == {"m"}


def test_paths_may_be_written_from_a_folder_above_the_store(project):
    for app in ("reader", "site"):
        project.write_file(f"apps/{app}/src/main.ts", app)
    project.write_file("apps/reader/.claude/memory/m.md", "Start in src/main.ts.")
    project.commit()
    remove(project, "apps/reader/src/main.ts")
    project.folder = project.root / "apps/reader/.claude/memory"

    assert [(each.path, each.is_missing) for each in references(project, "m")] == [
        ("apps/reader/src/main.ts", True)
    ]


def test_a_shallow_clone_checks_what_it_has_and_says_what_it_lacks(shop, tmp_path):
    shop.write("m", "See src/tax.py and src/cart.py.")
    shop.commit()
    remove(shop, "src/tax.py")
    remove(shop, "src/cart.py")
    shop.git("clone", "-q", "--depth=2", shop.root.as_uri(), str(tmp_path / "clone"))
    clone = Project(tmp_path / "clone")

    with clone.open() as store:
        stale, (note,) = store.verify()
        assert stale[0].reason == "src/cart.py is gone" and "--unshallow" in note
        clone.git("fetch", "-q", "--unshallow")
        stale, notes = store.verify()
        assert (len(stale[0].missing), notes) == (2, [])


def test_a_partial_clone_downloads_nothing(shop, tmp_path):
    shop.write("m", "See src/tax.py and compute_total.")
    shop.commit()
    shop.write_file("src/cart.py", "pass\n")
    shop.git("add", "src")
    remove(shop, "src/tax.py")
    shop.git("config", "uploadpack.allowFilter", "true")
    shop.git("clone", "-q", "--filter=blob:none", shop.root.as_uri(), str(tmp_path / "clone"))
    clone = Project(tmp_path / "clone")
    objects = clone.git("count-objects", "-v")

    with clone.open() as store:
        stale, (note,) = store.verify()

    assert stale[0].reason == "src/tax.py is gone" and "--filter" in note
    assert clone.git("count-objects", "-v") == objects


def test_without_git_an_earlier_run_is_the_history(shop):
    remove_tree(shop.root / ".git")
    shop.write("m", "See src/tax.py, VAT_RATE and never/there.py.")
    assert missing(shop) == {}
    (shop.root / "src/tax.py").unlink()

    assert missing(shop) == missing(shop) == {"m": "src/tax.py is gone; VAT_RATE is gone"}
    with shop.open() as store:
        assert "not in a git repository" in store.verify().notes[0]


def test_callers_that_switch_to_another_function_are_no_rename(shop):
    shop.write_file("src/api.py", "a = compute_total(x)\nb = compute_total(y)\n")
    shop.write("m", "Use compute_total.")
    shop.commit()
    shop.write_file("src/cart.py", "")
    shop.write_file("src/api.py", "a = vendor_total(x)\nb = vendor_total(y)\n")
    shop.commit()

    assert missing(shop) == {"m": "compute_total is gone"}


def test_a_product_or_a_mock_is_not_the_repositorys_own(shop):
    shop.write_file("src/db.cs", "public class CartStore {}\nUse(Provider.InMemory);\n")
    shop.write_file("tests/test_pay.py", "fake.payment_intent = 1\n")
    shop.write("m", "CartStore ran on InMemory, and read `payment_intent`.")
    shop.commit()
    remove(shop, "src/db.cs", "tests")

    assert missing(shop) == {"m": "CartStore is gone"}


def test_what_a_sparse_checkout_leaves_out_is_not_gone(shop):
    shop.write_file("api/main.py", "compute_total(cart)\n")
    shop.write("m", "compute_total is in src/cart.py.")
    shop.commit()
    shop.write_file("api/main.py", "pass\n")
    shop.commit()
    shop.git("sparse-checkout", "set", "api", ".memory")

    with shop.open() as store:
        stale, (note,) = store.verify()

    assert not stale and "sparse" in note


def test_a_note_that_announces_a_removal_is_not_made_stale_by_it(shop):
    announcing = [
        "We removed `src/tax.py`.",
        "tax.py 已删除。",
        "This PR moves src/tax.py → a service.",
    ]
    relying = [
        "Never delete src/tax.py.",
        "Old rates are removed by src/tax.py.",
        "cart → tax.py → db",
    ]
    for number, text in enumerate(announcing + relying):
        shop.write(str(number), text)
    shop.commit()
    remove(shop, "src/tax.py")

    assert set(missing(shop)) == {"3", "4", "5"}


def test_a_label_in_the_header_is_no_reference(shop):
    shop.write("label", "Totals were off by a cent.", root_cause="compute_total")
    shop.write("prose", "Totals were off by a cent.", description="Seen in compute_total first")
    shop.write("file", "Totals were off by a cent.", related="src/cart.py")
    shop.write("list", "Totals were off by a cent.", symbols="[compute_total]")
    shop.write("title", "Totals were off by a cent.", title="compute_total")
    shop.write("capital", "Totals were off by a cent.", Title="compute_total")
    shop.commit()
    remove(shop, "src/cart.py")

    assert set(missing(shop)) == {"prose", "file", "list", "title", "capital"}


def test_an_agents_skill_lends_the_project_its_files_but_not_its_identifiers(shop):
    shop.write_file(".agents/skills/tutor/setup.py", "def push_all(): ...\n")
    shop.write("identifier", "The vendor's push_all drops the last row.")
    shop.write("file", "Start with tutor/setup.py.")
    shop.commit()
    remove(shop, ".agents")

    assert set(missing(shop)) == {"file"}


def test_a_skill_keeps_a_name_alive(shop):
    shop.write_file(".claude/skills/sum/cart.py", CART)
    shop.write("m", "Always go through compute_total.")
    shop.commit()
    remove(shop, "src/cart.py")

    assert not missing(shop)


def test_a_route_is_no_folder(shop):
    for path in ("designs/login/a.png", "views/admin/users/a.erb", "docs/a.txt", "lib/old/a.py"):
        shop.write_file(path, path)
    shop.write("routes", "Public: `/login`, /docs and GET /admin/users/, 登录页是/login。")
    shop.write("folder", "Mock-ups are in login/.")
    shop.write("rooted", "Helpers are in /lib/old.")
    shop.commit()
    remove(shop, "designs", "views", "docs", "lib")

    assert set(missing(shop)) == {"folder", "rooted"}


def test_a_folders_name_is_no_lost_identifier(shop):
    shop.write_file("app/use_cases/pay.py", "load('use_cases')\n")
    shop.write("m", "Each context has its use_cases.")
    shop.commit()
    shop.write_file("app/use_cases/pay.py", "pass\n")

    assert missing(shop) == {}


BOILERPLATE = "".join(f"import module_{number}\n" for number in range(9))


@pytest.mark.parametrize(
    ("old", "new", "before", "after", "is_followed"),
    [
        ("src/plugins/__init__.py", "tests/__init__.py", "", "", False),
        ("src/plugins/__init__.py", "tests/__init__.py", "# (c) Us\n", "# (c) Us\n", False),
        ("src/stub.py", "tests/later.py", "", "", False),
        ("src/ship.py", "src/bill.py", f"{BOILERPLATE}a = 1\n", BOILERPLATE + "b" * 60, False),
        ("src/ship.py", "src/ship_v2.py", f"{BOILERPLATE}a = 1\n", BOILERPLATE + "b" * 60, True),
        ("src/ship.py", "src/bill.py", BOILERPLATE, BOILERPLATE, True),
        ("src/plugins/__init__.py", "lib/plugins/__init__.py", "", "", True),
        ("src/cart/index.ts", "src/user/index.ts", BOILERPLATE, BOILERPLATE, False),
        ("src/a/mod.rs", "tests/mod.rs", "pub mod x;\n", "pub mod x;\n", False),
        ("ui/Button/index.tsx", "ui/IconButton/index.tsx", BOILERPLATE, BOILERPLATE, True),
    ],
)
def test_only_a_move_beyond_doubt_is_followed(shop, old, new, before, after, is_followed):
    shop.write_file(old, before)
    shop.write("m", f"See {old}.")
    shop.commit()
    (shop.root / old).unlink()
    shop.write_file(new, after)
    wanted = {"m": f"{old} is now {new}" if is_followed else f"{old} is gone"}

    assert missing(shop) == wanted
    shop.commit()
    assert missing(shop) == wanted


def test_an_empty_file_goes_with_its_folder(shop):
    shop.write_file("src/__init__.py", "")
    shop.write("m", "See src/__init__.py.")
    shop.commit()
    shop.git("mv", "src", "lib")

    assert missing(shop) == {"m": "src/__init__.py is now lib/__init__.py"}


def test_a_text_that_has_both_names_tells_of_the_rename(shop):
    shop.write_file("docs/a.md", "The first plan.\n")
    shop.write("file", "Replaces `docs/a.md` (archived at `docs/old/a-v1.md`).")
    shop.write("function", "sum_total takes over from compute_total.")
    shop.commit()
    (shop.root / "docs/a.md").unlink()
    shop.write_file("docs/old/a-v1.md", "The first plan.\n")
    shop.write_file("src/cart.py", CART.replace("compute_total", "sum_total"))

    with shop.open() as store:
        assert store.diff("HEAD").endangered == []
    shop.commit()
    assert missing(shop) == {}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("Our src of truth is src/.", "Our src of truth is lib/."),
        ("We settle daily, with `settle`.", "We settle daily, with `settle_up`."),
        ("Call settle(), not Bank.settle.", "Call settle_up(), not Bank.settle."),
        ("It was src/tax.py. See src/tax.py.", "It was src/tax.py. See lib/tax.py."),
    ],
)
def test_a_rewrite_leaves_prose_and_the_past_alone(shop, store, before, after):
    shop.write_file("src/pay.py", f"{BOILERPLATE}def settle(day): ...\n")
    shop.write("m", before)
    shop.commit()
    shop.git("mv", "src", "lib")
    shop.write_file("lib/pay.py", f"{BOILERPLATE}def settle_up(day): ...\n")
    shop.commit()

    assert fixed(store).text == after
    assert missing(shop) == {}


@pytest.mark.parametrize(
    ("glob", "wanted"),
    [("src/tax.py", "lib/tax.py"), ("./src/", "./lib/"), ("src/**/*.py", "lib/**/*.py")],
)
def test_an_entry_of_paths_follows_its_file(shop, store, glob, wanted):
    shop.write("m", "Round half up.", paths=f"['{glob}', cart.py]")
    shop.commit()
    shop.git("mv", "src", "lib")
    shop.commit()
    store.update("m", text="Round half to even.")

    assert [step.command for item in store.review() for step in item.remedy] == [
        "mdmem verify --fix team:m"
    ]
    assert fixed(store).paths == [wanted, "cart.py"]
    assert store.review() == []


@pytest.mark.parametrize("scope", ["local", "team"])
def test_undoing_a_confirmation_brings_the_warning_back(shop, store, scope):
    memory = store.add("Rates are in src/tax.py.", scope=scope).memory
    remove(shop, "src/tax.py")
    saved = memory.path.read_bytes()
    assert set(missing(shop)) == {memory.id}
    store.confirm(memory.id)
    assert missing(shop) == {}

    memory.path.write_bytes(saved)
    assert set(missing(shop)) == {memory.id}


def test_a_method_is_gone_when_its_own_class_loses_it(shop):
    for name in ("Cart", "Order"):
        shop.write_file(f"{name.lower()}s.py", f"class {name}:\n    def net_sum(self): ...\n")
        shop.write(name, f"{name}.net_sum leaves out tax.")
    shop.commit()
    shop.write_file("carts.py", "class Cart:\n    def gross_sum(self): ...\n")
    shop.commit()

    assert missing(shop) == {"Cart": "Cart.net_sum is now Cart.gross_sum"}


def test_what_tells_of_the_past_stays_true(shop):
    shop.write("retros/pricing", "src/tax.py rounds too early.")
    shop.write("outage", "src/tax.py rounds too early.", type="postmortem")
    shop.write("sentence", "The cent was lost in src/tax.py.")
    shop.write("bug", "## Problem\n\nsrc/tax.py rounds early.\n\n## Fix\n\nRound last.")
    shop.write("fix", "## Problem\n\nA cent is lost.\n\n## Fix\n\nRound in src/tax.py.")
    shop.write("both", "The cent was lost in src/tax.py. So src/tax.py rounds last.")
    shop.write("clause", "A cent was lost, so src/tax.py rounds last.")
    shop.commit()
    remove(shop, "src/tax.py")

    with shop.open() as store:
        found = {s.memory.id: s.sentence_with(s.missing[0]) for s in store.verify().stale}
    assert found == {
        "fix": "Round in src/tax.py.",
        "both": "So src/tax.py rounds last.",
        "clause": "A cent was lost, so src/tax.py rounds last.",
    }


def test_an_example_counts_only_for_what_the_repository_defines(shop):
    shop.write_file("up.py", 'post(fileToUpload=a, skip=["pdm.lock", "*.csproj"])\n')
    shop.write("theirs", "Skip `pdm.lock` and `*.csproj`:\n\n```py\npost(fileToUpload=b)\n```")
    shop.write("ours", "Like this:\n\n```py\ncompute_total(items)\n```")
    shop.commit()
    remove(shop, "up.py", "src/cart.py")

    assert set(missing(shop)) == {"ours"}


def test_a_source_is_dated_by_its_lines_and_not_by_the_checkout(shop):
    shop.write_file(".memory/config.toml", '[stores]\nsources = ["AGENTS.md"]\n')
    source = shop.write_file("AGENTS.md", "# Tax\n\nApply VAT_RATE last.\n")
    shop.commit()
    remove(shop, "src/tax.py")
    os.utime(source, (time.time() + 60,) * 2)

    assert list(missing(shop).values()) == ["VAT_RATE is gone"]


def test_a_long_write_up_needs_more_than_a_word_or_an_example(shop):
    shop.write_file("src/kinds.py", "class Pattern: ...\ncreate_ = 1\n")
    filler = "We looked at it for a long time. " * 100
    shop.write("word", f"{filler}Follow the same Pattern, with any `create_*` tool.")
    shop.write("example", f"{filler}\n\n```sh\nwc src/tax.py\n```")
    shop.write("symptom", "**Symptom:** src/tax.py rounds early.")
    shop.write("log", f"{filler}\n\n- Added rounding to src/tax.py.")
    shop.write("list", "## Files Modified\n\n- src/tax.py")
    shop.write("quoted", f"{filler}Subclass `Pattern`.")
    shop.write("short", "Count it:\n\n```sh\nwc src/tax.py\n```")
    shop.commit()
    remove(shop, "src/tax.py", "src/kinds.py")

    assert set(missing(shop)) == {"quoted", "short"}


def test_a_source_that_is_no_instruction_file_writes_paths_from_the_project(shop):
    shop.write_file(".memory/config.toml", '[stores]\nsources = ["docs/notes"]\n')
    shop.write_file("docs/notes/a.md", "Plans go in plans/.\n")
    for path in ("plans/a.txt", "docs/plans/b.txt"):
        shop.write_file(path, path)
    shop.commit()
    remove(shop, "docs/plans")

    assert missing(shop) == {}


def test_a_bare_name_is_not_the_sample_that_shares_it(shop):
    removed = "tests/fixtures/app/package.json", "viewer/map.dat"
    for path in removed:
        shop.write_file(path, path)
    shop.write("model", "We read the user's package.json.")
    shop.write("sample", "Keep fixtures/app/package.json small.")
    shop.write("other", "Unpack assets/map.dat first, since map.dat is compressed.")
    shop.write("own", "map.dat is compressed.")
    shop.commit()
    remove(shop, *removed)

    assert missing(shop).keys() == {"sample", "own"}


def test_chinese_tells_of_the_past_as_english_does(shop):
    filler = "这一段说明背景。" * 50
    past = [
        "税率原来在 src/tax.py 里。",
        "之前的 src/tax.py 会提前取整。",
        "`src/tax.py` 已被计费服务取代。",
        f"{filler}\n\n- 新增 `src/tax.py`，统一税率。",
        f"{filler}\n\n- 2026-06-05 上线。税率放进 src/tax.py。",
        "## 税率（已删除）\n\nsrc/tax.py 提供税率。",
        "## 税率 — 已删除(2026-07-09)\n\nsrc/tax.py 提供税率。",
        "## 根本原因\n\nsrc/tax.py 提前取整。",
    ]
    present = [
        "改税率之前先看 src/tax.py。",
        "以前写死在各处,现在都在 src/tax.py。",
        f"{filler}\n\n新增税种时要改 src/tax.py。",
        "## 税率（已删除的订单）\n\nsrc/tax.py 提供税率。",
        "src/tax.py 由财务组维护。",
    ]
    for at, text in enumerate([*present, *past]):
        shop.write(f"note{at}", text)
    shop.commit()
    remove(shop, "src/tax.py")

    assert missing(shop).keys() == {f"note{at}" for at in range(len(present))}
