"""Items of the review queue, and the steps that settle them, as text."""

import re
from collections.abc import Sequence
from itertools import groupby

from mdmem.changes.steps import Applied
from mdmem.checks.queue import Group
from mdmem.checks.state import in_words
from mdmem.checks.subject import ReviewItem
from mdmem.checks.table import CHECKS
from mdmem.checks.verify import Stale
from mdmem.cli.diff_report import excerpt
from mdmem.cli.terminal import indented, near, note, safe_line, spelled, styled, warn
from mdmem.files.shell import command
from mdmem.state.remedies import AUTOMATIC
from mdmem.store import Store
from mdmem.text.credentials import text_before_credentials
from mdmem.text.lines import one_line

NOTHING_CHANGED = "Nothing was changed. Run it again without --dry-run."
_MOST_WARNED = 5


def group_text(group: Group, states: dict[str, str], most: int | None) -> str:
    items, check = group.items, CHECKS[group.kind]
    blocks = [_item_text(item, states) for item in items[:most]]
    if len(items) == 1:
        return blocks[0]
    heading = styled(f"{check.title} ({len(items):,})", "bold")
    hidden = len(items) - len(blocks)
    commands = [(f"to see the other {hidden:,}:", group.listing)] if hidden else []
    if group.command != group.listing:
        actions = (item.remedy[0].action for item in group.items)
        labels = [check.remedies[action].purpose for action in actions if action != "edit"]
        commands.append((f"for each, {' or '.join(dict.fromkeys(labels))}:", group.command))
    if group.dismiss:
        commands.append((f"for each, {check.dismissal.purpose}:", group.dismiss))
    ending = "\n".join(f"{styled(label, 'dim')} {safe_line(run)}" for label, run in commands)
    return "\n\n".join(filter(None, [heading, *map(indented, [*blocks, ending])]))


def flags_by_kind() -> str:
    lines = []
    for kind, check in CHECKS.items():
        applied = (each.effect for action, each in check.remedies.items() if action in AUTOMATIC)
        by_hand = "`mdmem verify --fix`" if "verify" in check.remedies else "an editor"
        lines.append(f"{kind:<13}--apply    {', or '.join(applied) or f'nothing: use {by_hand}'}")
        if check.dismissal.effect:
            lines.append(f"{'':<13}--dismiss  {check.dismissal.effect}")
    return "\n".join(lines)


def stale_lines(stale: Stale) -> list[str]:
    """Each sentence in doubt, and under it what became of the names in it."""
    memory, lines = stale.memory, []
    for sentence, group in groupby(stale.missing, stale.sentence_with):
        missing = list(group)
        names = "|".join(re.escape(each.name) for each in missing)
        shown = excerpt(sentence, missing[0].name)
        lines.append(re.sub(names, lambda name: styled(name[0], "match"), shown))
        for each in missing:
            when = f"commit {each.commit[:9]}" if each.commit else "not committed"
            where = "" if each.path.rstrip("/") == each.name else f", {each.path}"
            line = memory.line_of(each.name, sentence)
            place = f"{near(memory.path)}:{line}: " if memory.is_source else ""
            gone = f"{safe_line(place)}{styled(each.sentence, 'yellow')}"
            lines.append(f"  {gone} " + styled(f"({when}{where})", "dim"))
    return lines


def warn_of_broken_links(store: Store) -> None:
    """For a command that removes memories, which others may name."""
    items = store.review(["broken-link"])
    for item in items[:_MOST_WARNED]:
        warn(f"{item.memory.id}: {item.reason}.")
        for label, run in _choices(item):
            note(f"  {label} {safe_line(run)}")
    if len(items) > _MOST_WARNED:
        warn(f"{len(items) - _MOST_WARNED:,} more. Run `mdmem review --kind broken-link`.")


def planned(result: Applied) -> str:
    step, memory = result.step, result.step.memory
    if result.is_unchanged:
        return f"No change to {memory.id}"
    if step.action != "set":
        verb = "drop the dead links of" if step.action == "unlink" else step.action
        return f"Would {verb} {memory.id} ({memory.scope}): {one_line(memory.title, 100)}"
    before, after = (each.extra | each._asdict() for each in (memory, result.memory))
    changes = (
        f"{key}: {spelled(before.get(key))} → {spelled(after.get(key))}"
        for key in before | after
        if before.get(key) != after.get(key) and key not in ("extra", "problems", "revision")
    )
    return f"Would set in {memory.id}: {'; '.join(changes) or ', '.join(step.keys)}"


def undo_of(results: Sequence[Applied]) -> str:
    """A sentence to append, if any of them went to the trash."""
    version = next((each.version for each in results if each.version), None)
    return (
        f" To bring back what was forgotten: {command('restore', '--version', version)}"
        if version
        else ""
    )


def _item_text(item: ReviewItem, states: dict[str, str]) -> str:
    lines = [f"{styled(f'{item.kind}:', 'yellow')} {safe_line(item.reason)}"]
    for memory in filter(None, (item.memory, item.other)):
        where = styled(f"({in_words(states.get(memory.address, memory.scope))})", "dim")
        lines.append(f"  {styled(memory.id, 'cyan')} {where}")
        # The output of a review gets pasted into chats and logs.
        if title := one_line(text_before_credentials(memory.title), 200):
            lines.append(f"    {safe_line(title)}")
    lines += (f"  {styled(label, 'dim')} {safe_line(run)}" for label, run in _choices(item))
    lines += (f"  {styled(line, 'dim')}" for line in item.notes)
    return "\n".join(lines)


def _choices(item: ReviewItem) -> list[tuple[str, str]]:
    check = CHECKS[item.kind]
    choices = [(f"{check.remedies[item.remedy[0].action].purpose}:", item.command)]
    return [*choices, (f"{check.dismissal.purpose}:", item.dismiss)] if item.dismiss else choices
