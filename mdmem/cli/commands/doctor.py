import argparse

from mdmem.cli.terminal import counted, near, print_json, safe_line, styled
from mdmem.hosts.checks import Check
from mdmem.hosts.doctor import examine

EXAMPLES = """
mdmem doctor
mdmem doctor --json
"""
_STYLES = {"ok": "green", "note": "dim", "warning": "yellow", "broken": "red"}


def configure(parser: argparse.ArgumentParser) -> None:
    """It has only the common arguments."""


def run(args: argparse.Namespace) -> int:
    checks = examine(args.dir)
    statuses = [check.status for check in checks]
    broken, warnings = statuses.count("broken"), statuses.count("warning")
    if args.json:
        print_json([check._asdict() for check in checks])
    else:
        for check in checks:
            status = styled(f"{check.status:8}", _STYLES[check.status])
            print(status, f"{check.area:9}", safe_line(_place(check) + check.message))
        verdict = f"{counted(broken, 'thing is', 'things are')}" if broken else "Nothing is"
        besides = f"; {counted(warnings, 'warning', 'warnings')}" if warnings else ""
        print(f"\n{verdict} broken{besides}.")
    return 1 if broken else 0


def _place(check: Check) -> str:
    if check.path is None:
        return ""
    return f"{near(check.path)}:{check.line}: " if check.line else f"{near(check.path)}: "
