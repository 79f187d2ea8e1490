import pytest

from mdmem import FileChangedError, WriteError
from mdmem.files.writing import Edit, write_all


def tree(folder):
    return {
        path: (path.stat().st_mode, path.is_file() and path.read_bytes())
        for path in folder.rglob("*")
    }


@pytest.fixture
def edits(tmp_path):
    for name in ("edited", "removed", "moved", "last"):
        (tmp_path / name).write_bytes(b"old")
        (tmp_path / name).chmod(0o750)
    return [
        Edit(tmp_path / "edited", b"old", b"new"),
        Edit(tmp_path / "removed", b"old", None),
        Edit(tmp_path / "a/b/created", None, b"new", 0o700),
        Edit(tmp_path / "moved", b"old", b"old", moved_to=tmp_path / "c/moved"),
    ]


def test_files_are_edited_created_moved_and_removed(tmp_path, edits):
    write_all(edits)

    files = {str(path.relative_to(tmp_path)): held for path, held in tree(tmp_path).items()}
    assert {name: (mode & 0o777, data) for name, (mode, data) in files.items() if data} == {
        "edited": (0o750, b"new"),
        "a/b/created": (0o700, b"new"),
        "c/moved": (0o750, b"old"),
        "last": (0o750, b"old"),
    }


@pytest.mark.parametrize(
    ("name", "old", "error"),
    [
        ("last", b"other", FileChangedError),
        ("last", None, FileChangedError),
        ("missing", b"old", FileChangedError),
        ("last/below", None, WriteError),
    ],
)
def test_a_last_edit_that_fails_takes_back_the_others(tmp_path, edits, name, old, error):
    before = tree(tmp_path)

    with pytest.raises(error):
        write_all([*edits, Edit(tmp_path / name, old, b"new")])

    assert tree(tmp_path) == before
