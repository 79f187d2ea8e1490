import subprocess
from pathlib import Path

from tests.editors.shop import documented


def drive(project, home, _):
    (home / "init.lua").write_text(documented("lua"))
    steps = Path(__file__).with_suffix(".lua")
    command = ["nvim", "--headless", "-u", home / "init.lua", "-S", steps]
    subprocess.run(command, cwd=project.root, stdin=subprocess.DEVNULL, check=True, timeout=300)

    with project.open() as store:
        assert store.get("refunds").type == "gotcha"
        assert [each.id for each in store.details("billing/cents").backlinks] == ["refunds"]
        assert len(store.list(path="shop/tax.py")) == 1
