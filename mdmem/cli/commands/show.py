import argparse
import os
from typing import Any

from mdmem.checks.state import in_words
from mdmem.cli import arguments
from mdmem.cli.opening import opened, warn_of_problems
from mdmem.cli.terminal import counted, near, print_json, safe_line, say, spelled, styled
from mdmem.code.lookup import outdated_warning
from mdmem.code.references import Reference
from mdmem.files.keys import READERS
from mdmem.files.memory import Memory
from mdmem.state.stats import Details
from mdmem.store import Store

EXAMPLES = """
mdmem show tests-run-on
mdmem show local:staging --json
"""
# Set in the shells that coding agents run commands in.
_AGENT_VARIABLES = (
    "CLAUDECODE",
    "GEMINI_CLI",
    "CODEX_SANDBOX",
    "CODEX_THREAD_ID",
    "CURSOR_AGENT",
    "OPENCODE",
    "COPILOT_CLI",
)


def configure(parser: argparse.ArgumentParser) -> None:
    arguments.add_id(parser)


def run(args: argparse.Namespace) -> None:
    with opened(args.dir) as store:
        details = store.details(args.id)
        memory = details.memory
        review_state = store.review_states([memory]).get(memory.address)
        references = store.references(memory.address)
        warnings = _warnings(store, memory, references)
        if any(map(os.environ.get, _AGENT_VARIABLES)):
            store.record_use(memory.address)
    if args.json:
        listed = [each.to_json() for each in references]
        print_json(
            details.to_json()
            | {"review_state": review_state, "references": listed, "warnings": warnings}
        )
    else:
        if memory.has_title:
            print(styled(safe_line(memory.title), "bold"))
        print(styled(safe_line(memory.id), "cyan"), end="\n\n")
        # With the text, since an agent may not be shown stderr.
        for warning in warnings:
            print(styled(safe_line(f"Warning: {warning}."), "yellow"), end="\n\n")
        say(memory.text + "\n")
        for name, value in _rows(details, references, review_state).items():
            if value not in (None, "", []):
                print(styled(safe_line(f"{name:<14}"), "dim"), safe_line(spelled(value)))
    warn_of_problems(memory)


def _warnings(store: Store, memory: Memory, references: list[Reference]) -> list[str]:
    """As in the block. That takes missing references from a cache, and `references` is exact."""
    missing = [each for each in references if each.is_missing]
    warnings = [outdated_warning(missing)] if missing else []
    if memory.scope == "local" and memory.branch:
        warnings += store.warnings_for([memory]).get(memory.address, [])
    return list(dict.fromkeys(warnings))


def _rows(
    details: Details, references: list[Reference], review_state: str | None
) -> dict[str, Any]:
    memory = details.memory
    keys = {key: getattr(memory, key) for key in READERS}
    last_use = f", last on {details.last_used[:10]}" if details.last_used else ""
    return {
        **{key: _flat(value) for key, value in memory.extra.items() if value != memory.title},
        **keys,
        "status": memory.status if memory.type == "todo" else None,
        "expires": f"{memory.expires} (expired)" if details.expired else memory.expires,
        "supersedes": [each.id for each in details.predecessors] or memory.supersedes,
        "superseded_by": [each.id for each in details.successors] or memory.superseded_by,
        "references": [each.sentence for each in references],
        "links": [found.id if found else f"{name} (dead)" for name, found in details.links],
        "backlinks": [each.id for each in details.backlinks],
        "scope": f"{memory.scope}, from {memory.origin}" if memory.origin else memory.scope,
        "review": review_state and in_words(review_state),
        "used": counted(details.uses, "time", "times") + last_use,
        "distinctive": details.distinctive_words,
        "file": near(memory.path),
    }


def _flat(value: Any) -> Any:
    return (
        [f"{key}: {spelled(each)}" for key, each in value.items()]
        if isinstance(value, dict)
        else value
    )
