"""Which summaries belong to this checkout, and which of their sentences were since forgotten."""

from mdmem.files.folders import is_behind_link
from mdmem.files.locations import Locations
from mdmem.files.memory import SCOPES, Memory
from mdmem.files.scanning import read_memory, scan
from mdmem.search.words import terms
from mdmem.text.sentences import sentences

_LAST_FORGOTTEN = 20  # in each scope; a hook cannot read the whole trash
_SHARE_REPEATED = 0.7


def line_of_work(locations: Locations) -> str | None:
    """The branch, or else a name for this worktree that no branch can have. None without git."""
    checkout = locations.checkout
    return checkout and (checkout.branch or f"detached in {checkout.git_dir.name}")


def is_from_here(summary: Memory, locations: Locations) -> bool:
    """One that a person wrote without a branch belongs everywhere."""
    return summary.branch == line_of_work(locations) or not (summary.branch or summary.session)


def repeating(summary: Memory, fact: Memory) -> list[str]:
    """The summary's sentences that hold most of the words of one of the fact's."""
    stated = [set(terms(each)) for each in sentences(fact.text[:2000])]
    return [
        sentence
        for line in summary.text.split("\n")
        for sentence in sentences(line)
        if (said := set(terms(sentence)))
        and any(len(each & said) >= max(2, _SHARE_REPEATED * len(each)) for each in stated)
    ]


def without_forgotten(summary: Memory, locations: Locations) -> Memory:
    """As an agent is given it. The file stays whole, since wording alone deletes nothing."""
    text = summary.text
    for fact in _last_forgotten(locations):
        for sentence in repeating(summary, fact):
            text = text.replace(sentence, "…")
    return summary._replace(text=text)


def _last_forgotten(locations: Locations) -> list[Memory]:
    found: list[Memory] = []
    for scope in SCOPES:
        trash = locations.trash(scope)
        names = [] if is_behind_link(trash, locations) else sorted(scan(str(trash)))
        read = (read_memory(str(trash), scope, name) for name in names[-_LAST_FORGOTTEN:])
        found += (each[0] for each in read if each and each[0].type != "summary")
    return found
