import argparse

from mdmem.checks.verify import Stale
from mdmem.cli.opening import opened
from mdmem.cli.terminal import counted, note, print_json, safe_line, styled, warn
from mdmem.code import background
from mdmem.files.shell import command
from mdmem.text.lines import one_line

EXAMPLES = """
mdmem verify
mdmem verify --fix
"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("ids", metavar="ID", nargs="*", help="only these (default: all live ones)")
    parser.add_argument("--fix", action="store_true", help="rewrite the names that were renamed")
    # Hooks start this to bring their cache up to date.
    parser.add_argument("--background", action="store_true", help=argparse.SUPPRESS)


def run(args: argparse.Namespace) -> int:
    with opened(args.dir) as store:
        if args.background:
            with background.sole_survey(store.locations):
                store.verify()
            return 0
        stale, notes = store.verify(args.ids)
        if fixable := [each for each in stale if args.fix and each.can_rewrite]:
            for each in fixable:
                store.rewrite_renamed(each.memory.address)
                renames = "; ".join(name.sentence for name in each.missing if name.moved_to)
                note(safe_line(f"Rewrote {each.memory.id}: {renames}."))
            stale, notes = store.verify(args.ids)
            stale += _hidden_by_rewriting(fixable, stale)
    if args.json:
        print_json([each.to_json() | {"command": _remedy(each)} for each in stale])
    else:
        for each in stale:
            print(_described(each), end="\n\n")
        note(_summary(stale, is_complete=not notes))
    for text in notes:
        warn(text)
    return int(bool(stale))


def _hidden_by_rewriting(before: list[Stale], after: list[Stale]) -> list[Stale]:
    """Replacing an ordinary word counts as rewording, after which the rest is history."""
    listed = {each.memory.address for each in after}
    rest = (Stale(memory, [r for r in missing if not r.moved_to]) for memory, missing in before)
    return [each for each in rest if each.missing and each.memory.address not in listed]


def _remedy(stale: Stale) -> str:
    verb = ["verify", "--fix"] if stale.can_rewrite else ["edit"]
    return command(*verb, stale.memory.address)


def _described(stale: Stale) -> str:
    lines = [styled(safe_line(stale.memory.id), "cyan")]
    lines.append(f"  {safe_line(one_line(stale.memory.title, 200))}")
    for each in stale.missing:
        when = f"commit {each.commit[:9]}" if each.commit else "not committed"
        where = "" if each.path.rstrip("/") == each.name else f", {each.path}"
        lines.append(
            f"  {styled(safe_line(each.sentence), 'yellow')} "
            + styled(safe_line(f"({when}{where})"), "dim")
        )
    lines.append(f"  {styled(safe_line(_remedy(stale)), 'bold')}")
    return "\n".join(lines)


def _summary(stale: list[Stale], *, is_complete: bool) -> str:
    if not stale:
        return "No memory names anything that is gone." if is_complete else "Found nothing gone."
    memories = counted(len(stale), "memory names", "memories name")
    return f"{memories} something that is gone. If one still holds, run `mdmem confirm ID`."
