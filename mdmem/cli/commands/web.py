import argparse
import gc
import signal
import sys
import threading
from contextlib import suppress

from mdmem.cli.opening import with_progress
from mdmem.cli.terminal import counted, near, note, report
from mdmem.files.discovery import find_store
from mdmem.store import Store

EXAMPLES = """
mdmem web
mdmem web --port 8080 --no-open
"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--port", type=_port, help="default: 6336, or the next that is free")
    parser.add_argument("--no-open", action="store_true", help="do not open a browser")


def run(args: argparse.Namespace) -> None:
    # Here, so that --help and completions do not wait for Flask.
    from mdmem.web import server

    folder = find_store(args.dir)
    # SIGINT too: a process that a script starts in the background begins with it ignored.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    with (
        suppress(KeyboardInterrupt),
        server.listen(args.port) as listener,
        with_progress(folder, watch=True) as store,
    ):
        server.serve(store, listener, lambda address: _start(args, store, address))


def _start(args: argparse.Namespace, store: Store, address: str) -> None:
    import webbrowser

    report({"url": address}, address, as_json=args.json)
    sys.stdout.flush()
    memories = counted(len(store.list()))  # builds the index before the first request
    gc.freeze()
    gc.enable()
    # While the review queue is built, a search waits this long after each of its system calls.
    sys.setswitchinterval(0.0005)
    note(f"Serving {near(store.locations.team)} ({memories}). Ctrl-C stops it.")
    if not args.no_open:
        # Some browsers do not return until they are closed.
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()


def _port(typed: str) -> int:
    if not typed.isdecimal() or int(typed) > 65535:
        raise argparse.ArgumentTypeError(f"{typed!r} is not a port from 0 to 65535")
    return int(typed)
