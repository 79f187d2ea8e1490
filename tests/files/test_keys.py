import json
import shutil
import subprocess
import sys

from tests.support import REPOSITORY

NEW_KEY = """\
    owners: Annotated[
        list[str],
        Key("list", read_items, "Who to ask", flag="owner", mcp_tools=("remember",))
    ]
"""
USES = """
import json
from mdmem import Store
from mdmem.cli.main import main
from mdmem.mcp import arguments, tools
from tests.docs.reference import format_page

main(["add", "Refunds go to the card.", "--owner", "ana, bo"])
with Store(".memory") as store:
    given = {"text": "Jobs use Redis.", "basis": "user_said", "owners": "cy"}
    tools.remember(store, arguments.Remember.read(given))
    owners = {memory.text: memory.to_json()["owners"] for memory in store.list(all=True)}
print(json.dumps([owners, format_page()]))
"""


def test_one_more_field_in_keys_py_is_a_whole_new_key(project, tmp_path):
    copy = tmp_path / "copy"
    shutil.copytree(REPOSITORY / "mdmem", copy / "mdmem")
    keys = copy / "mdmem/files/keys.py"
    source = keys.read_text(encoding="utf-8")
    keys.write_text(
        source.replace("    extra: dict", f"{NEW_KEY}    extra: dict"), encoding="utf-8"
    )
    project.write("typed", "Typed by hand.", Owners="di，ed")
    project.write("bare", "Has no owner.")
    script = f"import sys; sys.path[:0] = {[str(copy), str(REPOSITORY)]!r}{USES}"

    done = subprocess.run(
        [sys.executable, "-c", script], cwd=project.root, capture_output=True, text=True
    )

    assert done.returncode == 0, done.stderr
    owners, page = json.loads(done.stdout.splitlines()[-1])
    assert owners == {
        "Refunds go to the card.": ["ana", "bo"],
        "Jobs use Redis.": ["cy"],
        "Typed by hand.": ["di", "ed"],
        "Has no owner.": [],
    }
    assert "| `owners` | Who to ask | none |" in page
