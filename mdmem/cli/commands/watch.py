import argparse
import gc
import signal
import sys
from contextlib import suppress
from importlib import import_module
from typing import Any

from mdmem.cli.opening import with_progress
from mdmem.cli.terminal import counted, near, report
from mdmem.cli.watcher_service import WatcherService
from mdmem.files.discovery import find_store
from mdmem.watch import client, control
from mdmem.watch.server import Server, sole_watcher

EXAMPLES = """
mdmem watch
mdmem watch start
mdmem watch status --json
"""
_NO_SOCKETS = "This system has no Unix sockets, so there is no watcher. Commands read the files."


def configure(parser: argparse.ArgumentParser) -> None:
    meaning = "manage the background watcher; leave it out to run in the foreground"
    parser.add_argument("action", nargs="?", choices=("start", "status", "stop"), help=meaning)
    parser.add_argument("--background", action="store_true", help=argparse.SUPPRESS)


def run(args: argparse.Namespace) -> None:
    folder = find_store(args.dir)
    if not client.has_sockets():
        _report(args, control.status(folder), _NO_SOCKETS)
    elif args.action == "stop":
        stopped = control.stop(folder)
        sentence = "Stopped the watcher." if stopped else "No watcher was running."
        _report(args, {"running": False, "stopped": stopped}, sentence)
    elif args.action:
        status = control.start(folder) if args.action == "start" else control.status(folder)
        _report(args, status, control.described(status))
    else:
        _serve(args, folder)


def _report(args: argparse.Namespace, status: dict[str, Any], sentence: str) -> None:
    report(status, sentence, as_json=args.json)
    sys.stdout.flush()


def _serve(args: argparse.Namespace, folder: str) -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with (
        suppress(KeyboardInterrupt),
        sole_watcher(folder),
        with_progress(folder, watch=True) as store,
    ):
        service = WatcherService(store)
        # Imports what a first prompt needs. The model loads in the background.
        import_module("mdmem.hook.responding")
        import_module("mdmem.capture.events")
        store.context("warm the cache", preview=True, semantic=False)
        gc.freeze()
        gc.enable()
        status = {"running": True, **service.status()}
        ready = f"Watching {near(folder)} ({counted(status['memories'])}). Ctrl-C stops it."
        Server(folder, service, background=args.background).run(
            lambda: _report(args, status, ready)
        )
