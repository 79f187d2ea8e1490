import os

import pytest

from tests.lsp.client import Editor


@pytest.fixture(scope="session")
def shared_editor(tmp_path_factory):
    """One process for most tests. It finds each test's store from the files that it is shown."""
    home = tmp_path_factory.mktemp("editor")
    kept = {k: v for k, v in os.environ.items() if not k.startswith(("MDMEM_", "GIT", "XDG_"))}
    own = {"HOME": home, "USERPROFILE": home, "MDMEM_HOME": home / "mdmem"}
    own |= {"MDMEM_RUNTIME_DIR": home / "run", "GIT_CONFIG_NOSYSTEM": 1}
    editor = Editor(home, env=kept | {name: str(value) for name, value in own.items()})
    yield editor
    assert "Traceback" not in editor.stop()


@pytest.fixture
def editor(shared_editor):
    shared_editor.received.clear()
    yield shared_editor
    for path in list(shared_editor.texts):
        shared_editor.close(path)
