import os
import unicodedata

import pytest

from mdmem.files.paths import local_path, windows_path
from tests.hook.chat import Chat
from tests.support import windows_only


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("/c/My Work/项目/a.py", r"c:\My Work\项目\a.py"),
        ("/cygdrive/d/a.py", r"d:\a.py"),
        ("/c:/src/a.py", r"c:\src\a.py"),
        ("/c", "c:\\"),
        (r"\\?\C:\src\a.py", r"C:\src\a.py"),
        ("//?/C:/src/a.py", r"C:\src\a.py"),
        (r"\\?\UNC\server\share\a.py", r"\\server\share\a.py"),
        ("//server/share/a.py", r"\\server\share\a.py"),
        ("src/c/a.py", r"src\c\a.py"),
        ("/src/a.py", r"\src\a.py"),
        ("/项/a.py", r"\项\a.py"),
    ],
)
def test_each_spelling_of_a_windows_path(typed, meant):
    assert windows_path(typed) == meant


def test_a_name_is_respelled_only_where_the_disk_opens_both(project):
    root = str(project.root)
    project.write_file("src/cart.py", "")
    is_case_blind = (project.root / "SRC").exists()

    found = [local_path(typed, root) for typed in ("SRC/Cart.py", "SRC/New.py")]

    names = ["src/cart.py", "src/New.py"] if is_case_blind else ["SRC/Cart.py", "SRC/New.py"]
    assert found == [str(project.root / name) for name in names]


def test_a_disk_that_is_blind_to_case_and_accents_gives_its_own_spelling(project, monkeypatch):
    """As on macOS, whose disk is stood in for by the one call that asks whether a name opens."""
    file = project.write_file(unicodedata.normalize("NFD", "Café/Menu.py"), "")
    opens = {unicodedata.normalize("NFC", str(each)).lower() for each in (file, *file.parents)}
    monkeypatch.setattr(
        os.path, "lexists", lambda path: unicodedata.normalize("NFC", str(path)).lower() in opens
    )

    assert local_path(str(project.root).upper() + "/café/menu.py") == str(file)


@pytest.mark.parametrize(("on_disk", "in_memory"), [("NFD", "NFC"), ("NFC", "NFD")])
def test_a_memory_about_a_file_is_given_however_its_accent_is_stored(project, on_disk, in_memory):
    file = project.write_file(unicodedata.normalize(on_disk, "café/menu.py"), "")
    project.write("m", "Prices are in cents.", paths=unicodedata.normalize(in_memory, "[café/**]"))

    assert "cents" in Chat(project).read(str(file)).context


@windows_only
def test_a_file_is_recalled_by_each_spelling(project):
    file = project.write_file("src/cart.py", "")
    project.write("m", "Prices are in cents.", paths="[src/cart.py]")
    drive, rest = file.drive[0].lower(), file.as_posix()[2:]
    spellings = [f"/{drive}{rest}", f"/{drive}:{rest}", rf"\\?\{file}", r"SRC\Cart.py"]

    for number, spelling in enumerate([*spellings, str(file).upper()]):
        assert "cents" in Chat(project, session=f"r{number}").read(spelling).context
        assert "cents" in Chat(project, session=f"c{number}").run(f"cat '{spelling}'").context
    assert not Chat(project).read(r"Q:\src\cart.py")
