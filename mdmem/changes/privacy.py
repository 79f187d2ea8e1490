"""What may not reach the team, and which file may name which memory."""

import posixpath
import re
from collections.abc import Container, Iterable, Iterator
from itertools import product
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from mdmem.files.errors import CredentialError, InvalidInputError
from mdmem.files.globs import is_absolute, within_project
from mdmem.files.memory import SCOPES, SHARED, Memory, name_of
from mdmem.files.names import LONGEST_SLUG, slug
from mdmem.files.shell import command
from mdmem.search.indexes import read_only
from mdmem.state import links, provenance
from mdmem.state.store_state import StoreState
from mdmem.text.credentials import credential_spans, random_values
from mdmem.text.markdown import inline_tags, markdown_targets, wiki_links
from mdmem.text.private import folder_pattern, home_paths, private_spans

_SUFFIX = r"-([0-9a-z]{4})(?![0-9A-Za-z])"

PRIVATE_TAG = "private"
PRIVATE_TAGS = frozenset({PRIVATE_TAG, "personal", "confidential", "私密", "私人", "保密"})
_PERSONAL = (
    r"\b(?:I|[Mm]y|me|mine|[Tt]his (?:machine|laptop)|[Uu]ser (?:prefers|likes|wants))\b"
    r"|我(?!们)|本机|~/|用户(?:喜欢|偏好|希望)"
)
# By the code that `check` reports.
ADVICE = {
    "credential": "Say where the secret is kept instead",
    "home-path": "Write it from the project's root, or keep the memory private",
    "private-span": "Take the span out, or keep the memory private",
}


class Leak(NamedTuple):
    """A part of a text that the team must not get."""

    code: str
    kind: str  # in words, and never its value
    start: int
    end: int


def leaks(text: str) -> list[Leak]:
    """In order."""
    found = [Leak("credential", *each) for each in credential_spans(text)]
    claimed = {at for each in found for at in range(each.start, each.end)}
    for span in random_values(text):
        if claimed.isdisjoint(range(*span)):
            claimed.update(range(*span))
            found.append(Leak("credential", "a value that looks like a password or key", *span))
    found += (Leak("home-path", "a path in a home folder", *span) for span in home_paths(text))
    found += (Leak("private-span", "a <private> span", *span) for span in private_spans(text))
    return sorted(found, key=lambda each: each.start)


def why_private(text: str) -> str:
    """Empty if the team may have the text."""
    return next((f"it holds {each.kind}" for each in leaks(text)), "")


def is_marked(memory: Memory) -> bool:
    """Whether someone said that it stays private: by a tag, or by `private: true`."""
    # Within a sentence, #private may be JavaScript or a chat channel.
    inline = [tag for tag in inline_tags(memory.text) if tag.lower() in PRIVATE_TAGS]
    is_tagged = any(re.search(rf"(?m)#{tag}(?: +#\S+)* *$", memory.text) for tag in inline)
    return memory.has_flag("private") or is_tagged or bool(private_tags(memory))


def private_tags(memory: Memory) -> list[str]:
    return [tag for tag in memory.tags if tag.lower().partition("/")[0] in PRIVATE_TAGS]


def could_help_the_team(state: StoreState, memory: Memory) -> bool:
    """Whether to offer to share it: it may be shared, and is no guess, nor about one person."""
    if memory.is_guess or re.search(_PERSONAL, memory.text) or any(map(is_absolute, memory.paths)):
        return False
    return not (why_private(memory.text) or why_kept_private(state, memory))


def is_untracked(state: StoreState, path: str) -> bool:
    """Whether this is a file in the project that git does not track. False without git."""
    from mdmem.code.git import Git

    file = state.locations.project / path
    if not (state.locations.checkout and file.is_file()):
        return False
    return not Git.of(state.locations).run("ls-files", "--", str(file))


def untracked_origin(state: StoreState, memory: Memory) -> str | None:
    """The project's file that it was imported from, if git does not track that."""
    origin, receipt = provenance.origin_of(memory), provenance.Receipt.of(memory)
    if not origin or (receipt and receipt.folder) or not within_project(origin, Path()):
        return None
    return origin if is_untracked(state, origin) else None


def why_kept_private(state: StoreState, memory: Memory) -> str:
    """Empty unless the memory as a whole is private, whatever its words."""
    if is_marked(memory):
        return "it is marked private"
    origin = untracked_origin(state, memory)
    return f"it came from {origin}, which git does not track" if origin else ""


def with_relative_paths(text: str, project: Path) -> str:
    root = folder_pattern(str(project))
    text = re.sub(root + r"(?:/|\\{1,2})(?=[\w.*])", "", text)
    return re.sub(root + r"[/\\]?(?!\.?[A-Za-z0-9_-])", "./", text)


def without_own_home(text: str, project: Path) -> str:
    """A project in a home folder is named from its root."""
    return with_relative_paths(text, project) if any(home_paths(f"{project}/")) else text


def refuse_leaks(
    memory: Memory, before: Memory | None, old: str, new: str, *, is_allowed: bool
) -> None:
    """Judges a team file by what it did not hold `before`. Only a person can allow a value."""
    if is_marked(memory) and not (before and is_marked(before)):
        raise InvalidInputError(
            f"Not saved: {memory.id} would be a team file, and it is marked private. "
            "To share it, first remove its `private` or `personal` tag or key."
        )
    found = leaks(new)
    for leak in (each for each in found if new[each.start : each.end] not in old):
        if leak.code == "private-span":
            raise InvalidInputError(f"Not saved: this holds {leak.kind}. {ADVICE[leak.code]}.")
        if not is_allowed:
            raise CredentialError(leak.kind, ADVICE[leak.code])
    is_new_name = before is None or before.id != memory.id
    values = [new[each.start : each.end] for each in found if each.code == "credential"]
    if is_new_name and is_secret_name(memory.id, values):
        raise InvalidInputError(
            "Not saved: the file's name would hold what looks like a password or key. "
            "Give it another name; `mdmem mv` renames a memory."
        )


def is_secret_name(id: str, values: Iterable[str] = ()) -> bool:
    """`values` are the credentials in the file. A name may have one in small letters."""
    # A name that mdmem made has the text's ids in small letters, without the words that say so.
    parts = [part for part in re.split(r"[/_. -]", id) if not part.islower()]
    if credential_spans(id) or any(any(random_values(part)) for part in parts):
        return True
    # The secret ends its span, and what comes before it are ordinary words.
    ends = (end for value in values for end in re.findall(r"[^\W_]+", value.lower())[-1:])
    return any(len(end) > 5 and not end.isalpha() and end in id.lower() for end in ends)


def may_name(scope: str, other_scope: str) -> bool:
    """Only if all who read the one file have the other.

    A private id in a team file would leak its words. A project's id in a user file would lead
    nowhere in the user's other projects.
    """
    return scope in (other_scope, "local")


def scope_of_successor(replaced: Iterable[Memory]) -> str:
    """No wider than any memory that it replaces."""
    scopes = {memory.scope for memory in replaced} or {"team"}
    return scopes.pop() if len(scopes) == 1 else "local"


def refuse_shared(memory: Memory) -> None:
    if memory.scope == SHARED:
        raise read_only(memory)


def refuse_private_ids(
    state: StoreState,
    memory: Memory,
    before: Memory | None = None,
    *,
    together: Container[str] = (),
) -> None:
    """Judges a file that is about to be written, by the references that it did not have `before`.

    `together` holds the ids that the same change puts in the team scope.
    """
    if memory.scope == "local":
        return
    is_renamed = memory.scope == "team" and before and before.name != memory.name
    namesake = is_renamed and links.in_scopes(memory.name, SCOPES[1:], state.indexes)
    if namesake and re.search(f"{_SUFFIX}$", memory.name):
        raise InvalidInputError(f"{namesake.id} is a private memory's name. Choose another.")
    known = {(key, each.address) for key, each in _foreign(state, before)} if before else ()
    for key, other in _foreign(state, memory):
        if (key, other.address) in known or other.id == memory.id or other.id in together:
            continue
        if memory.scope == "team":
            raise InvalidInputError(
                f"Not saved: a team file would name the private memory {other.id} in its {key}. "
                f"Leave that out, or share it too: {command('promote', other.address)}"
            )
        if key in links.MARKS:
            here = command("set", memory.address, f"{key}+={other.address}")
            raise InvalidInputError(
                f"Not saved: all your projects read {memory.id}, and only this one has {other.id}. "
                f"Leave out the mark. To have it here alone: {here}"
            )


def private_ids(state: StoreState, memory: Memory) -> Iterator[str]:
    """Those that a team memory names, apart from its marks."""
    return (other.id for key, other in _foreign(state, memory) if key not in links.MARKS)


def _foreign(state: StoreState, memory: Memory) -> Iterator[tuple[str, Memory]]:
    """The memories of other scopes that it names, each with the key."""
    indexes, others = state.indexes, [scope for scope in SCOPES if scope != memory.scope]
    mentions = (("text", id) for id in _mentioned_private_ids(state, memory))
    for key, reference in [*links.references_in(memory), *mentions]:
        # The others first: a miss in a scope that a large plan is filling takes long.
        other = links.in_scopes(reference, others, indexes)
        if other and not links.in_scopes(reference, [memory.scope], indexes):
            yield key, other


def _mentioned_private_ids(state: StoreState, memory: Memory) -> Iterator[str]:
    """In a link, or anywhere if mdmem made the name: `cart` is also a word."""
    private = [each.index for scope, each in state.indexes.scopes.items() if scope != "team"]
    for target in markdown_targets(memory.text):
        file = posixpath.join(posixpath.dirname(memory.id), unquote(target[1] or target[2]))
        id = posixpath.normpath(file).removesuffix(".md")
        yield from (id for index in private if file.endswith(".md") and id in index.slots)
    words = "\n".join(
        [memory.text, memory.described, memory.source, *memory.tags, *memory.keywords]
    )
    yield from (link[1] for link in wiki_links(memory.described))
    for suffix in re.finditer(_SUFFIX, words) if any(private) else ():
        starts = range(max(suffix.start() - LONGEST_SLUG, 0), suffix.start())
        for index, start in product(private, starts):
            for id in index.ids_named(words[start : suffix.end()]):
                # By its words, or after an edit by a suffix that is neither a word nor a number.
                is_mixed = not (suffix[1].isalpha() or suffix[1].isdigit())
                if is_mixed or slug(index.memory(id).text) == name_of(id)[:-5]:
                    yield id
