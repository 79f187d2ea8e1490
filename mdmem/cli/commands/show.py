import argparse
import os
from typing import Any

from mdmem.cli import arguments
from mdmem.cli.opening import opened, warn_of_problems
from mdmem.cli.terminal import counted, near, print_json, safe_line, say, spelled, styled
from mdmem.files.keys import READERS
from mdmem.lifecycle.stats import Details
from mdmem.review.state import in_words

EXAMPLES = """
mdmem show tests-run-on
mdmem show local:staging --json
"""
# Set in the shells that coding agents run commands in.
_AGENT_VARIABLES = ("CLAUDECODE", "GEMINI_CLI", "CODEX_SANDBOX", "CODEX_THREAD_ID", "CURSOR_AGENT")


def configure(parser: argparse.ArgumentParser) -> None:
    arguments.add_id(parser)


def run(args: argparse.Namespace) -> None:
    with opened(args.dir) as store:
        details = store.details(args.id)
        memory = details.memory
        review_state = store.review_states([memory]).get(memory.address)
        if any(map(os.environ.get, _AGENT_VARIABLES)):
            store.record_use(memory.address)
    if args.json:
        print_json(details.to_json() | {"review_state": review_state})
    else:
        print(styled(safe_line(memory.id), "cyan"), end="\n\n")
        say(memory.text + "\n")
        for name, value in _rows(details, review_state).items():
            if value not in (None, "", []):
                print(styled(safe_line(f"{name:<14}"), "dim"), safe_line(spelled(value)))
    warn_of_problems(memory)


def _rows(details: Details, review_state: str | None) -> dict[str, Any]:
    memory = details.memory
    keys = {key: getattr(memory, key) for key in READERS}
    last_use = f", last on {details.last_used[:10]}" if details.last_used else ""
    return {
        **memory.extra,
        **keys,
        "status": memory.status if memory.type == "todo" else None,
        "expires": f"{memory.expires} (expired)" if details.expired else memory.expires,
        "supersedes": [each.id for each in details.predecessors] or memory.supersedes,
        "superseded_by": [each.id for each in details.successors] or memory.superseded_by,
        "scope": memory.scope,
        "review": review_state and in_words(review_state),
        "used": counted(details.uses, "time", "times") + last_use,
        "distinctive": details.distinctive_words,
        "file": near(memory.path),
    }
