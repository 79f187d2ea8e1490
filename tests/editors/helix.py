"""Helix in a pseudo-terminal. It is judged by what it draws, and by the files that it saves."""

import fcntl
import os
import pty
import re
import select
import struct
import subprocess
import termios
import time

from tests.editors.shop import documented

_ESCAPES = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\s")


def drive(project, home, _):
    settings = home / ".config/helix/languages.toml"
    settings.parent.mkdir(parents=True)
    settings.write_text(documented("toml"))
    outer, inner = pty.openpty()
    fcntl.ioctl(inner, termios.TIOCSWINSZ, struct.pack("4H", 40, 140, 0, 0))
    process = subprocess.Popen(
        ["hx", ".memory/refunds.md"],
        cwd=project.root,
        stdin=inner,
        stdout=inner,
        stderr=inner,
        start_new_session=True,
    )

    def press(keys, shows):
        """Helix draws only what changes, so the picker or popup must be new."""
        os.write(outer, keys.encode())
        drawn, deadline = b"", time.monotonic() + 60
        while shows.replace(" ", "") not in _ESCAPES.sub("", drawn.decode(errors="replace")):
            assert time.monotonic() < deadline, f"never drawn: {shows}\n{drawn[-3000:]!r}"
            if select.select([outer], [], [], 0.1)[0]:
                drawn += os.read(outer, 65536)
        print(f"helix: shows {shows}")

    def escape():
        os.write(outer, b"\x1b")
        time.sleep(0.3)  # or it would be read as Alt, with the next key

    try:
        press("", "●")
        press("/gotca\r a", "Change to gotcha")
        press("\r", "[+]")
        press("/money-in\r k", "Never round it again")
        escape()
        press(" r", "rename-to:")
        press("\x15billing/cents\r", "]]")
        press("geo[[gue\x18", "guest-carts")
        os.write(outer, b"\t\r")
        escape()
        press(":write\r", "written")
        press(":open shop/cart.py\r", "is_empty")
        press("/compute_total\r k", "Never round it again")
        escape()
        press(" a", "Open a memory about this file")
        escape()
        os.write(outer, b":quit-all!\r")
        while process.poll() is None:
            if select.select([outer], [], [], 0.1)[0]:
                os.read(outer, 65536)
    finally:
        process.kill()
        os.close(inner)
        os.close(outer)

    with project.open() as store:
        assert store.get("refunds").type == "gotcha"
        assert store.get("refunds").links == ["no-such-note", "cents", "guest-carts"]
        assert store.get("cents").id == "billing/cents"
