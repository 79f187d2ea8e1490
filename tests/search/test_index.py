import os
import random
import shutil
from contextlib import suppress

import pytest

WORDS = ["cart", "carts", "carton", "invoice", "invoices", "migration", "db", "database", "the"]
WORDS += ["loadUser", "retry", "退款", "订单", "缓存", "401", "ledger"]
QUERIES = ["cart", "invoce ledger", "db migartion", "订单退款", "load_user 401", "the", "carto"]


def answers(store):
    with store.session():
        searches = [[hit.to_json(explain=True) for hit in store.search(q, 4)] for q in QUERIES]
        return searches, store.list(all=True)


def change_something(project, rng):
    def new_id():
        return rng.choice(["", "", "a/", "a/b/", "c/"]) + f"m{rng.randrange(12)}"

    text = " ".join(rng.choices(WORDS, k=rng.randint(0, 6)))
    files = sorted(path for path in project.folder.rglob("*.md") if path.is_file())
    action = rng.choice(["write"] * 6 + ["rename", "delete", "save", "link", "folder", "root"])
    if action == "write" or not files:
        keys = rng.choice([{}, {"tags": "db"}, {"supersedes": new_id()}, {"importance": "bad"}])
        project.write(new_id(), text, **keys)
    elif action == "rename":
        os.renames(rng.choice(files), project.folder / f"{new_id()}.md")
    elif action == "delete":
        rng.choice(files).unlink()
    elif action == "save":
        project.write_file("draft", text).replace(rng.choice(files))
    elif action == "link":
        link = project.folder / "outside"
        link.unlink() if link.is_symlink() else link.symlink_to(project.root / ".git")
    elif action == "folder" and (project.folder / "a").exists():
        shutil.rmtree(project.folder / "c", ignore_errors=True)
        (project.folder / "a").rename(project.folder / "c")
    elif action == "root" and rng.random() < 0.4:
        project.folder.rename(project.root / f"old-{rng.random()}")
        project.folder.mkdir()


@pytest.mark.parametrize("watch", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_after_any_changes_the_live_index_answers_as_a_fresh_one(project, seed, watch):
    rng = random.Random(seed)
    with project.open(watch=watch) as live:
        for _ in range(50):
            for _ in range(rng.randint(1, 3)):
                change_something(project, rng)
            from_live = answers(live)
            with project.open() as cached:
                from_cache = answers(cached)
            cache = project.folder / ".state" / "index"
            with suppress(FileNotFoundError):
                cache.rename(cache.with_name("kept"))
            with project.open() as fresh:
                assert from_live == from_cache == answers(fresh)
            with suppress(FileNotFoundError):
                cache.with_name("kept").replace(cache)


def flip_a_byte(cache):
    data = bytearray(cache.read_bytes())
    data[len(data) // 2] ^= 0xFF
    cache.write_bytes(data)


@pytest.mark.parametrize(
    "damage",
    [
        lambda cache: cache.unlink(),
        lambda cache: cache.write_bytes(b""),
        lambda cache: os.truncate(cache, cache.stat().st_size // 2),
        flip_a_byte,
        lambda cache: (cache.unlink(), cache.mkdir()),
        lambda cache: shutil.rmtree(cache.parent),
    ],
    ids=["missing", "empty", "truncated", "flipped", "folder", "no state"],
)
def test_a_damaged_cache_is_rebuilt_without_a_word(project, damage):
    project.write("m", "Prices are integers in cents.")
    before = project.run("search", "cents")

    damage(project.folder / ".state" / "index")

    after = project.run("search", "cents")
    assert (after.stdout, after.stderr) == (before.stdout, "")
    assert "integers" in after.stdout


def test_an_edit_that_keeps_size_and_modification_time_is_seen(project, store):
    path = project.write("m", "Jobs use Redis")
    store.search("redis")
    status = path.stat()

    path.write_text("Jobs use Kafka\n")
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))

    assert (store.search("redis"), len(store.search("kafka"))) == ([], 1)


def test_the_teams_cache_holds_no_private_text(project):
    project.run("add", "My zebra note.", "--scope", "local")
    project.run("add", "My zebra habit.", "--scope", "user")

    assert len(project.found("zebra")) == 2
    assert not any(b"zebra" in p.read_bytes() for p in project.folder.rglob("*") if p.is_file())
