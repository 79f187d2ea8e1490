import argparse
import re
from contextlib import suppress
from typing import Any

from mdmem.changes.applying import Applied
from mdmem.cli import arguments, selection
from mdmem.cli.opening import opened, warn_of_pins
from mdmem.files.keys import LIST_KEYS, known_key, split_items
from mdmem.files.values import read_value
from mdmem.state.remedies import Step

EXAMPLES = """
mdmem set tests-run-on importance=0.9 pinned=true
mdmem set tests-run-on tags=testing,frontend
mdmem set release-freeze expires=
mdmem set --tag ops tags+=infra tags-=ops --dry-run
"""


def configure(parser: argparse.ArgumentParser) -> None:
    selection.add_selection(parser)
    meaning = (
        "as you would type it in the header; nothing after = removes the key; "
        "+= adds to a list and -= removes from it"
    )
    parser.add_argument("pairs", nargs="+", metavar="KEY=VALUE", help=meaning)
    arguments.add_allow_credentials(parser)


def run(args: argparse.Namespace) -> None:
    # argparse cannot tell where the ids end. No key holds a colon, and every address does.
    words = [*args.ids, *args.pairs]
    first = next((at for at, word in enumerate(words) if re.match("[^:=/]*=", word)), -1)
    args.ids, keys = words[:first], _keys(args, words[first:])
    with opened(args.dir) as store:
        steps = [Step("set", memory, keys) for memory in selection.selected(store, args)]
        results = store.apply(steps, dry_run=args.dry_run, allow_credentials=args.allow_credentials)
        names = ", ".join(dict.fromkeys(key.rstrip("+-") for key in keys))

        def sentence(result: Applied) -> str:
            has_sign = any(key.endswith(("+", "-")) for key in keys)
            if result.is_unchanged and (has_sign or not selection.is_one(args)):
                return f"No change to {result.memory.id}"
            return f"Set {names} in {result.memory.id}"

        selection.report_applied(args, results, sentence, "Changed {}.")
        if pinned := [each.memory for each in results if each.memory.pinned]:
            warn_of_pins(store, pinned[0])


def _keys(args: argparse.Namespace, pairs: list[str]) -> dict[str, Any]:
    keys: dict[str, Any] = {}
    for pair in pairs:
        key, equals, typed = (part.strip() for part in pair.partition("="))
        if not (key.rstrip("+-") and equals):
            args.usage_error(f"{pair!r} is not KEY=VALUE, like importance=0.8")
        if key.endswith(("+", "-")):
            keys[key] = [*keys.get(key, []), *_items(key[:-1], typed)]
        else:
            keys[key] = _items(key, typed) if known_key(key) in LIST_KEYS and typed else typed
    return keys


def _items(key: str, typed: str) -> list[str]:
    """As in a header, quotes keep an item's commas and brackets."""
    if typed[:1] in ("[", '"', "'") and typed.strip("[ ")[:1]:
        with suppress(ValueError):
            items = read_value("paths", typed if typed[0] == "[" else f"[{typed}]")
            if set(typed) & set("\"'") and all(isinstance(item, str) for item in items):
                return list(items)
    is_one_trigger = known_key(key) == "triggers" and typed[:1] + typed[-1:] != "[]"
    return [typed] if is_one_trigger else split_items(typed)
