"""What Windows does otherwise with open files and pipes."""

import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from mdmem import WriteError
from mdmem.files import journal
from mdmem.files.writing import Edit, write_all
from tests.support import MDMEM, windows_only

pytestmark = windows_only


@pytest.mark.parametrize("change", ["replace", "remove", "rename"])
def test_a_write_waits_for_a_reader_and_names_one_that_stays(tmp_path, change):
    (path := tmp_path / "m.md").write_bytes(b"old")
    edit = {
        "replace": Edit(path, b"old", b"new"),
        "remove": Edit(path, b"old", None),
        "rename": Edit(path, b"old", b"old", moved_to=tmp_path / "n.md"),
    }[change]

    with path.open("rb") as reader:
        with pytest.raises(WriteError, match="another program has it open"):
            write_all([edit])
        assert [each.read_bytes() for each in tmp_path.iterdir()] == [b"old"]
        threading.Timer(0.3, reader.close).start()
        write_all([edit])

    assert path.read_bytes() == b"new" if change == "replace" else not path.exists()


def test_parallel_writers_of_a_journal_lose_no_line(tmp_path):
    path = str(tmp_path / "journal")

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda number: journal.append(path, {"n": number}), range(200)))

    assert sorted(entry["n"] for entry in journal.entries(path)) == list(range(200))


def test_a_closed_output_is_no_fault(project):
    project.write("m", "cart")
    streams = dict.fromkeys(("stdout", "stderr"), subprocess.PIPE)

    with subprocess.Popen([*MDMEM, "list"], cwd=project.root, **streams) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)
