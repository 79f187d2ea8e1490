import subprocess

import filelock
import pytest

from mdmem.code import cache, lookup
from mdmem.code.lookup import is_merged
from tests.support import MDMEM, wait_until


def warnings(store):
    with store.session() as state:
        found = lookup.missing_references(store.locations, state.indexes, state.live())
    return [lookup.outdated_warning(missing) for missing in found.values()]


def naming(store, path):
    with store.session() as state:
        return {m.id for m in lookup.memories_naming(store.locations, state.indexes, path)}


@pytest.fixture
def shop(project):
    project.write_file("src/cart.py", "def compute_total(): ...\n")
    project.write_file("src/tax.py", "RATE = 20\n")
    project.write("m", "compute_total reads src/tax.py.")
    project.commit()
    return project


def test_a_warning_comes_and_goes_with_the_working_tree(shop, store):
    assert warnings(store) == []
    (shop.root / "src/tax.py").unlink()
    assert warnings(store) == ["may be outdated: src/tax.py is gone"]
    shop.write_file("src/cart.py", "# compute_total\n")
    assert warnings(store) == ["may be outdated: src/tax.py is gone, compute_total is gone"]
    shop.git("restore", ".")
    assert warnings(store) == []


def test_a_warm_cache_starts_no_process(shop, store, monkeypatch):
    shop.git("rm", "-q", "src/tax.py")
    shop.commit()
    store.verify()
    shop.write_file("src/cart.py", "def compute_total(items): ...\n")
    monkeypatch.delattr(subprocess, "Popen")

    assert warnings(store) == ["may be outdated: src/tax.py is gone"]


def test_a_large_repository_is_checked_in_the_background(shop, store):
    for number in range(600):
        shop.write_file(f"src/generated/file_{number}.py", "")
    shop.git("rm", "-q", "src/tax.py")
    shop.commit()

    assert warnings(store) == []
    wait_until(lambda: warnings(store) == ["may be outdated: src/tax.py is gone"], 60)
    (shop.root / "src/cart.py").unlink()
    assert shop.status() == " D src/cart.py\n"


def test_a_second_background_check_leaves_at_once(shop, store):
    cache.make_folder(store.locations)
    command = [*MDMEM, "verify", "--background"]
    with filelock.FileLock(cache.file_of(store.locations, "lock")):
        subprocess.run(command, cwd=shop.root, capture_output=True)
    assert not cache.file_of(store.locations, "records").exists()

    subprocess.run(command, cwd=shop.root, check=True)
    assert cache.file_of(store.locations, "records").exists()


def test_a_file_is_named_by_its_path_or_by_what_only_it_fits(project, store):
    for path in (
        "api/src/zebra.py",
        "api/util.py",
        "web/util.py",
        "api/计费.py",
        "api/__init__.py",
    ):
        project.write_file(path, "")
    texts = {
        "path": "See api/src/zebra.py.",
        "suffix": "见src/zebra.py。",
        "name": "`zebra.py:10` is slow.",
        "other": "See web/zebra.py, my_zebra.py and zebra.pyc.",
        "vague": "See util.py.",
        "exact": "See api/util.py and __init__.py.",
        "chinese": "规则在计费.py里。",
    }
    for id, text in texts.items():
        project.write(id, text)
    project.commit()

    assert naming(store, str(project.root / "api/src/zebra.py")) == {"path", "suffix", "name"}
    assert naming(store, "api/util.py") == naming(store, "api/__init__.py") == {"exact"}
    assert naming(store, "api/计费.py") == {"chinese"}
    assert naming(store, "web/util.py") == naming(store, "/elsewhere/zebra.py") == set()


@pytest.mark.parametrize(
    "merge", [["merge", "--no-edit"], ["merge", "--squash"], ["cherry-pick", "feature~"]]
)
def test_a_branch_is_merged_however_that_is_done(shop, store, merge):
    shop.git("branch", "feature")
    assert not is_merged(store.locations, "feature")
    shop.git("switch", "-q", "feature")
    for name in ("a", "b"):
        shop.write_file(f"src/{name}.py", f"{name} = 1\n")
        shop.commit()
    assert is_merged(store.locations, "main")
    shop.git("switch", "-q", "main")
    shop.write_file("src/c.py", "c = 1\n")
    shop.commit()
    assert not is_merged(store.locations, "feature")

    shop.git(*merge, "feature")
    shop.commit()

    assert is_merged(store.locations, "feature") and is_merged(store.locations, "deleted")


def test_a_slow_git_does_not_settle_that_a_branch_is_unmerged(shop, store, monkeypatch):
    shop.git("switch", "-qc", "feature")
    shop.commit()
    shop.git("switch", "-q", "main")
    shop.git("merge", "-q", "feature")
    monkeypatch.setattr(lookup, "_ASK_AGAIN", -1)
    with monkeypatch.context() as hurried:
        hurried.setattr(lookup, "_LONGEST_QUESTION", 1e-9)
        assert not is_merged(store.locations, "feature")
    assert is_merged(store.locations, "feature")

    shop.commit()
    monkeypatch.setattr(lookup, "_LONGEST_QUESTION", 1e-9)
    assert is_merged(store.locations, "feature")
