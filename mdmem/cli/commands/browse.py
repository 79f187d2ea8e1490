"""The commands that show what the store holds, and how it is used."""

import argparse
from datetime import datetime
from typing import Any

from mdmem.checks.state import in_words
from mdmem.cli import arguments
from mdmem.cli.arguments import FILTERS, ID, SEMANTIC, argument, flag, limit, takes
from mdmem.cli.opening import opened, warn_of_problems
from mdmem.cli.terminal import (
    counted,
    fail,
    near,
    note,
    print_json,
    print_table,
    safe_line,
    say,
    spelled,
    styled,
)
from mdmem.code.references import Reference
from mdmem.files.keys import KEYS
from mdmem.files.memory import Memory
from mdmem.hosts import is_agents_shell
from mdmem.search.evaluation import Evaluation
from mdmem.state.stats import Details
from mdmem.text.lines import one_line, some_of


@takes(flag("--all", "add retired memories"), limit(), FILTERS)
def run_list(args: argparse.Namespace) -> None:
    """
    mdmem list --type decision --since 30d
    mdmem list --path src/auth/session.ts
    mdmem list --all --json
    """
    with opened(args.dir, warnings=True) as store:
        memories = store.list(all=args.all, **arguments.filters(args))[: args.limit]
        states = store.review_states(memories)
        if args.json:
            print_json([m.to_json() | {"review_state": states.get(m.address)} for m in memories])
        elif memories:
            rows = [_list_row(m, states.get(m.address), store.is_live(m)) for m in memories]
            print_table(["id", "type", "state", "text"], rows)
        elif any(arguments.filters(args).values()):
            note("No memory passes these filters.")
        else:
            note('No memories to list. Save one with `mdmem add "A fact."`.')


def _list_row(memory: Memory, review_state: str | None, is_live: bool) -> list[str]:
    states = {"pinned": memory.pinned, "retired": not is_live, "done": memory.is_done_todo}
    labels = "".join(f"[{state}] " for state, holds in states.items() if holds)
    return [
        memory.id,
        memory.type,
        review_state or memory.scope,
        labels + one_line(memory.title, 160),
    ]


@takes(ID)
def run_show(args: argparse.Namespace) -> None:
    """
    mdmem show tests-run-on
    mdmem show local:staging --json
    """
    with opened(args.dir) as store:
        details = store.details(args.id)
        memory = details.memory
        review_state = store.review_states([memory]).get(memory.address)
        references = store.references(memory.address)
        warnings = store._warnings_to_show(memory, references)
        if is_agents_shell():
            store.record_use(memory.address)
    if args.json:
        listed = [each.to_json() for each in references]
        print_json(
            details.to_json()
            | {"review_state": review_state, "references": listed, "warnings": warnings}
        )
    else:
        if memory.has_title:
            print(styled(memory.title, "bold"))
        print(styled(memory.id, "cyan"), end="\n\n")
        # With the text, since an agent may not be shown stderr.
        for warning in warnings:
            print(styled(f"Warning: {warning}.", "yellow"), end="\n\n")
        say(memory.text + "\n")
        for name, value in _detail_rows(details, references, review_state).items():
            if value not in (None, "", []):
                print(styled(f"{name:<14}", "dim"), safe_line(spelled(value)))
    warn_of_problems(memory)


def _detail_rows(
    details: Details, references: list[Reference], review_state: str | None
) -> dict[str, Any]:
    memory = details.memory
    keys = {key: getattr(memory, key) for key in KEYS}
    last_use = f", last on {details.last_used[:10]}" if details.last_used else ""
    return {
        **{key: _flat(value) for key, value in memory.extra.items() if value != memory.title},
        **keys,
        "status": memory.status if memory.type == "todo" or memory.status != "open" else None,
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
    if isinstance(value, dict):
        return [f"{key}: {spelled(each)}" for key, each in value.items()]
    return value


@takes()
def run_stats(args: argparse.Namespace) -> None:
    """
    mdmem stats
    mdmem stats --json
    """
    with opened(args.dir, warnings=True) as store:
        stats = store.stats()
        if args.json:
            print_json(stats)
            return
        states = ("live", "pinned", "expired", "superseded", "archived")
        never_used = f"{counted(stats['never_used'])} never used"
        rows = [
            ["memories", _counts({state: stats[state] for state in states})],
            *(
                [f"by {key}", _counts(stats[f"by_{key}"])]
                for key in ("scope", "type", "layer", "source", "tag")
            ),
            ["use", f"{counted(stats['uses'], 'use', 'uses')} on this machine; {never_used}"],
            ["most used", _counts({each["id"]: each["uses"] for each in stats["most_used"][:3]})],
            *([f"{scope} folder", near(folder)] for scope, folder in stats["folders"].items()),
        ]
        print_table(["", ""], [row for row in rows if row[1]])


def _counts(counts: dict[str, int]) -> str:
    return some_of((f"{name} {count:,}" for name, count in counts.items()), 10)


@takes(limit(20))
def run_recent(args: argparse.Namespace) -> None:
    """
    mdmem recent
    mdmem recent -n 100 --json
    """
    with opened(args.dir) as store:
        recent = store.recent(args.limit)
    if args.json:
        print_json([given.to_json() for given in recent])
    elif recent:
        rows = [
            [
                given.memory.address if given.memory.origin else given.memory.id,
                f"{datetime.fromisoformat(given.time).astimezone():%Y-%m-%d %H:%M}",
                "held a call" if given.is_held else "pointer" if given.is_pointer else "in full",
                given.reason,
            ]
            for given in recent
        ]
        print_table(["id", "when", "given", "brought by"], rows)
    else:
        note("No hook has given a memory here yet. `mdmem doctor` shows whether hooks are set up.")


def _floor(typed: str) -> float:
    if not typed.replace(".", "", 1).isdecimal() or float(typed) > 1:
        raise argparse.ArgumentTypeError(f"{typed!r} is not a number from 0 to 1")
    return float(typed)


@takes(
    argument("file", 'JSON lines of {"query": ..., "expect": [ids]}', "FILE"),
    limit(5),
    argument("--min-recall", "exit 1 below this, from 0 to 1", "FLOOR", type=_floor, default=0),
    argument("--min-mrr", "exit 1 below this, from 0 to 1", "FLOOR", type=_floor, default=0),
    SEMANTIC,
)
def run_eval(args: argparse.Namespace) -> int:
    """
    mdmem eval .memory/eval.jsonl
    mdmem eval .memory/eval.jsonl --min-recall 0.9 --min-mrr 0.8
    """
    with opened(args.dir, warnings=True) as store:
        result = store.evaluate(args.file, limit=args.limit, semantic=args.semantic)
        if args.json:
            print_json(result.to_json())
        else:
            _describe_evaluation(args.file, result)
    measures = [("recall", result.recall, args.min_recall), ("MRR", result.mrr, args.min_mrr)]
    failures = [(name, value, floor) for name, value, floor in measures if value < floor]
    for name, value, floor in failures:
        fail(f"{name} is {value:.3f}, below {floor:g}. Add `keywords` to the missed memories.")
    return int(bool(failures))


def _describe_evaluation(file: str, result: Evaluation) -> None:
    for miss in result.misses:
        missing = [f"{id} (no such memory)" if id in miss.unknown else id for id in miss.missing]
        say(f"{file}:{miss.line}: {miss.query}")
        say(f"  missed {', '.join(missing)}\n  found  {', '.join(miss.found) or 'nothing'}")
    queries = counted(result.queries, "query", "queries")
    say(f"{queries}: recall@{result.limit} {result.recall:.3f}, MRR {result.mrr:.3f}")
