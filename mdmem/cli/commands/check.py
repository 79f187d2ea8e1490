import argparse

from mdmem.checks.check import Finding
from mdmem.cli.opening import with_progress
from mdmem.cli.terminal import counted, note, print_json, safe_line, styled
from mdmem.files.discovery import find_store

EXAMPLES = """
mdmem check
mdmem check --staged
mdmem check --strict --format github
"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--strict", action="store_true", help="fail on warnings too")
    parser.add_argument("--staged", action="store_true", help="check what is staged for commit")
    parser.add_argument("--quiet", action="store_true", help="print only what makes it fail")
    parser.add_argument(
        "--format",
        choices=("text", "json", "github"),
        default="text",
        help="github prints annotations for GitHub Actions",
    )


def run(args: argparse.Namespace) -> int:
    # Not `opened`, which would repeat the findings about settings as warnings.
    with with_progress(find_store(args.dir)) as store:
        findings = store.check(staged=args.staged, pairs=args.strict or not args.quiet)
    failing = [finding for finding in findings if args.strict or finding.severity == "error"]
    shown = failing if args.quiet else findings
    if args.json or args.format == "json":
        print_json([finding.to_json() for finding in shown])
    else:
        for finding in shown:
            print(_annotation(finding) if args.format == "github" else _line(finding))
        if shown or not args.quiet:
            note(_summary(shown, staged=args.staged))
    return 1 if failing else 0


def _line(finding: Finding) -> str:
    severity = styled(finding.severity, "red" if finding.severity == "error" else "yellow")
    place = styled(safe_line(f"{finding.path}:{finding.line}"), "bold")
    return f"{place}: {severity}: {safe_line(finding.message)} {styled(f'[{finding.code}]', 'dim')}"


def _annotation(finding: Finding) -> str:
    path = _escaped(finding.path).replace(":", "%3A").replace(",", "%2C")
    properties = f"file={path},line={finding.line},title=mdmem {finding.code}"
    return f"::{finding.severity} {properties}::{_escaped(finding.message)}"


def _escaped(text: str) -> str:
    return safe_line(text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))


def _summary(findings: list[Finding], *, staged: bool) -> str:
    errors = sum(finding.severity == "error" for finding in findings)
    counts = ((errors, "error"), (len(findings) - errors, "warning"))
    found = " and ".join(counted(number, word, f"{word}s") for number, word in counts if number)
    advice = " Stage your fixes with `git add`." if staged and findings else ""
    return f"mdmem check found {found or 'no problems'}.{advice}"
