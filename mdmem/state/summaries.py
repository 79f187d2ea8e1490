"""Which summaries belong to this checkout, and which of their sentences were since forgotten."""

from collections.abc import Iterator

from mdmem.files.locations import Locations
from mdmem.files.memory import SCOPES, Memory
from mdmem.files.scanning import TrashFile, trash_files
from mdmem.search.words import terms
from mdmem.text.sentences import sentences

_JUST_BEFORE = 20  # in each scope: the summary's own conversation may have forgotten these
_MOST_READ = 300  # a hook has no time for more
_SHARE_REPEATED = 0.7


def line_of_work(locations: Locations) -> str | None:
    """The branch, or else a name for this worktree that no branch can have. None without git."""
    checkout = locations.checkout
    return checkout and (checkout.branch or f"detached in {checkout.git_dir.name}")


def is_from_here(summary: Memory, locations: Locations) -> bool:
    """One that a person wrote without a branch belongs everywhere."""
    return summary.branch == line_of_work(locations) or not (summary.branch or summary.session)


def repeating(summary: Memory, *facts: Memory) -> list[str]:
    """The summary's sentences that hold most of the words of a sentence of one of the facts."""
    stated = [set(terms(each)) for fact in facts for each in sentences(fact.text[:2000])]
    return [
        sentence
        for line in summary.text.split("\n")
        for sentence in sentences(line)
        if (said := set(terms(sentence)))
        and any(len(each & said) >= max(2, _SHARE_REPEATED * len(each)) for each in stated)
    ]


def without_forgotten(memory: Memory, locations: Locations) -> Memory:
    """A summary as an agent is given it. Its file stays whole: wording alone deletes nothing."""
    if memory.type != "summary":
        return memory
    files = list(_forgotten_lately(memory, locations))
    if len(files) > _MOST_READ:
        return memory._replace(text="(Not shown: many memories were forgotten after this summary.)")
    facts = filter(None, (file.read(locations) for file in files))
    text = memory.text
    for sentence in repeating(memory, *(each for each in facts if each.type != "summary")):
        text = text.replace(sentence, "…")
    return memory._replace(text=text)


def _forgotten_lately(summary: Memory, locations: Locations) -> Iterator[TrashFile]:
    since, files = f"{int(summary.timestamp * 1e9):019}", trash_files(locations)
    for scope in SCOPES:
        own = [file for file in files if file.scope == scope]
        yield from own[: sum(file.version >= since for file in own) + _JUST_BEFORE]
