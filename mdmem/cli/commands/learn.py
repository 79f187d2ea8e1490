"""The command that lists what a project's past suggests remembering."""

import argparse

from mdmem.cli import arguments
from mdmem.cli.opening import opened
from mdmem.cli.terminal import counted, note, print_json, report, say, styled, warn
from mdmem.learn import task
from mdmem.learn.candidates import Lesson
from mdmem.recall.block import inert

LEARN_EXAMPLES = """
mdmem learn
mdmem learn --limit 50 --json
mdmem learn --dismiss 3f9a1c07 b2e4d8a1
"""


def configure_learn(parser: argparse.ArgumentParser) -> None:
    arguments.add_limit(parser, 20)
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--all", action="store_true", help="also what is known or was dismissed")
    meaning = "keep these items out of the list, unless they come up again"
    choice.add_argument("--dismiss", nargs="+", metavar="ID", help=meaning)


def run_learn(args: argparse.Namespace) -> None:
    with opened(args.dir) as store:
        if args.dismiss:
            store.dismiss(args.dismiss)
            sentence = f"Dismissed {counted(len(args.dismiss), 'item', 'items')}."
            report({"dismissed": args.dismiss}, sentence, as_json=args.json)
            return
        learned = store.learn(args.limit, all=args.all)
    read = f"{_conversations(learned.conversations)} and the git history"
    if args.json:
        print_json([lesson.to_json() for lesson in learned.lessons])
    elif learned.lessons:
        say(f"Read {read}. Nothing was saved.\n{task.LABEL}\n")
        for lesson in learned.lessons:
            _describe(lesson)
        say(f"Save what holds with `mdmem add`, or have your agent do this:\n{task.STEPS}")
        if learned.has_more:
            note("There are more. Dismiss these, or raise --limit.")
    else:
        say(f"Found nothing new to learn in {read}.")
    for sentence in learned.skipped:
        warn(sentence)


def _describe(lesson: Lesson) -> None:
    best = lesson.evidence[0]
    where = f"commit {best.place}" if lesson.kind == "revert" else best.source
    about = [lesson.kind, f"in {_conversations(lesson.count)}" if lesson.count > 1 else where]
    about += [best.date, *([f"known: {inert(lesson.known)}"] if lesson.known else [])]
    print(styled(lesson.id, "cyan"), styled(", ".join(about), "dim"))
    say(f"  {inert(lesson.text)}")
    if best.answered:
        print(" ", styled(f"In answer to: {inert(best.answered)}", "dim"))
    print()


def _conversations(count: int) -> str:
    return counted(count, "conversation", "conversations")
