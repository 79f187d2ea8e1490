"""The commands that serve a browser, an editor or an agent."""

import argparse
import gc
import signal
import sys
import threading
from contextlib import closing, suppress
from importlib import import_module

from mdmem.cli.arguments import argument, flag, takes
from mdmem.cli.opening import ProgressBar, with_progress
from mdmem.cli.terminal import counted, near, note, report
from mdmem.cli.watcher_service import WatcherService
from mdmem.files.discovery import find_store
from mdmem.hosts import all_hosts
from mdmem.store import Store
from mdmem.watch import control
from mdmem.watch.server import Server, sole_watcher


def _port(typed: str) -> int:
    if not typed.isdecimal() or int(typed) > 65535:
        raise argparse.ArgumentTypeError(f"{typed!r} is not a port from 0 to 65535")
    return int(typed)


@takes(
    argument("--port", "default: 6336, or the next that is free", type=_port),
    flag("--no-open", "do not open a browser"),
)
def run_web(args: argparse.Namespace) -> None:
    """
    mdmem web
    mdmem web --port 8080 --no-open
    """
    # Here, so that --help and completions do not wait for Flask.
    from mdmem.web import app

    folder = find_store(args.dir)
    # SIGINT too: a process that a script starts in the background begins with it ignored.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    with (
        suppress(KeyboardInterrupt),
        app.listen(args.port) as listener,
        with_progress(folder, watch=True) as store,
    ):
        app.serve(store, listener, lambda *both: _announce_page(args, store, *both))


def _announce_page(args: argparse.Namespace, store: Store, address: str, one_time: str) -> None:
    import webbrowser

    report({"url": address}, address, as_json=args.json)
    memories = counted(len(store.list()))  # builds the index before the first request
    gc.freeze()
    gc.enable()
    # While a thread builds the review queue, a search waits this long after each system call.
    sys.setswitchinterval(0.0005)
    note(f"Serving {near(store.locations.team)} ({memories}). Ctrl-C stops it.")
    if not args.no_open:
        # Some browsers do not return until they are closed.
        threading.Thread(target=webbrowser.open, args=[one_time], daemon=True).start()


@takes(
    argument(
        "action",
        "manage the background watcher; leave it out to run in the foreground",
        nargs="?",
        choices=("start", "status", "stop"),
    ),
    flag("--background", argparse.SUPPRESS),
)
def run_watch(args: argparse.Namespace) -> None:
    """
    mdmem watch
    mdmem watch start
    mdmem watch status --json
    """
    folder = find_store(args.dir)
    if args.action == "stop":
        stopped = control.stop(folder)
        sentence = "Stopped the watcher." if stopped else "No watcher was running."
        report({"running": False, "stopped": stopped}, sentence, as_json=args.json)
    elif args.action:
        status = control.start(folder) if args.action == "start" else control.status(folder)
        report(status, control.described(status), as_json=args.json)
    else:
        _serve_watcher(args, folder)


def _serve_watcher(args: argparse.Namespace, folder: str) -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with (
        suppress(KeyboardInterrupt),
        sole_watcher(folder),
        closing(ProgressBar()) as bar,
        WatcherService(folder, bar) as service,
    ):
        # Imports what a first prompt needs. The model loads in the background.
        for name in ("hook.responding", "recall.recent", "code.lookup", "code.checking"):
            import_module(f"mdmem.{name}")
        service.context("warm the cache", preview=True, semantic=False)
        gc.freeze()
        gc.enable()
        status = {"running": True, **service.status()}
        ready = f"Watching {near(folder)} ({counted(status['memories'])}). Ctrl-C stops it."
        Server(folder, service, background=args.background).run(
            lambda: report(status, ready, as_json=args.json)
        )


@takes()
def run_mcp(args: argparse.Namespace) -> None:
    """
    mdmem mcp
    mdmem mcp --dir docs/memory
    """
    from mdmem.mcp.server import serve  # the SDK takes a second to import

    _prepare_for_stdio("an MCP client", "`mdmem install HOST` connects an agent.")
    serve(args.dir)


def _prepare_for_stdio(client: str, advice: str) -> None:
    if sys.stdin.isatty():
        note(f"Waiting for {client}; Ctrl-C stops. {advice}")
    # Python's own handler would wait for the thread that is reading standard input.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    gc.freeze()
    gc.enable()


@takes()
def run_lsp(args: argparse.Namespace) -> None:
    """
    mdmem lsp
    mdmem lsp --dir docs/memory
    """
    from mdmem.lsp.server import server  # the protocol's types are slow to import

    _prepare_for_stdio("an editor", "docs/editors.md says how to connect one.")
    server.serve(args.dir)


@takes(
    argument(
        "--host",
        "who sends it (default: claude)",
        choices=[host.name for host in all_hosts() if host.events],
    ),
    flag("--user", "marks a hook of `install --user`"),
)
def run_hook(args: argparse.Namespace) -> None:
    """
    echo '{"hook_event_name": "SessionStart", "session_id": "trial"}' | mdmem hook --host claude
    """
    # Only for help and completions: `main` runs the hook itself, without argparse.
