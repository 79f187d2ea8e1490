"""Memories whose references are gone, and the rewriting of names that were renamed."""

import re
from collections.abc import Sequence
from functools import partial, reduce
from typing import Any, NamedTuple

from mdmem.changes import steps
from mdmem.changes.plan import Change
from mdmem.code import claims, mentions
from mdmem.code.checking import check_references
from mdmem.code.file_names import fits, folders_of
from mdmem.code.references import Reference, listed, missing_among
from mdmem.files.errors import InvalidInputError
from mdmem.files.memory import TITLE_KEYS, Memory
from mdmem.state.remedies import Step
from mdmem.state.store_state import StoreState
from mdmem.text.scripts import composed

# A sentence with such a word may be about the old name itself, or about the move.
_ABOUT_THE_NAME = re.compile(
    r"(?i)\b(?:(?:(?:re)?mov|renam|delet|archiv|replac|migrat|deprecat|relocat)(?:e[sd]?|ing)"
    r"|will (?:be|go|live)|becomes?|old|legacy|obsolete|mv|rm)\b"
    r"|[移搬挪迁][到至动入除移]|改名|更名|命名|删|归档|废弃|替换|取代|将[会被]|旧"
)


class Stale(NamedTuple):
    memory: Memory
    missing: list[Reference]

    @property
    def reason(self) -> str:
        return listed([each.sentence for each in self.missing])

    @property
    def can_rewrite(self) -> bool:
        return not self.memory.origin and _renaming(self.memory, self.missing) is not None

    def sentence_with(self, reference: Reference) -> str:
        """The sentence in doubt."""
        return claims.sentence_with(self.memory, reference.name)

    def to_json(self) -> dict[str, Any]:
        missing = [each.to_json() | {"sentence": self.sentence_with(each)} for each in self.missing]
        for each in missing if self.memory.is_source else ():
            each["line"] = self.memory.line_of(each["name"], each["sentence"])
        return self.memory.to_json() | {"reason": self.reason, "missing": missing}


class Verification(NamedTuple):
    stale: list[Stale]
    notes: list[str]  # what could not be checked


class Fixed(NamedTuple):
    rewritten: list[Stale]  # as they were before
    stale: list[Stale]  # what is left for a person
    notes: list[str]


def verify(state: StoreState, ids: Sequence[str] = ()) -> Verification:
    """The named memories, or else the store's live ones and its sources."""
    named = [state.find(id, shared=True) for id in ids]
    memories = named or [each for each in (*state.live(), *state.sources()) if each.is_claim]
    found = check_references(state.locations, memories, state.progress, is_whole_store=not ids)
    stale = [
        Stale(memory, missing)
        for memory in memories
        if (missing := missing_among(found.references.get(memory.address, ())))
    ]
    return Verification(stale, found.notes)


def fix(state: StoreState, ids: Sequence[str] = ()) -> tuple[Fixed, list[Change]]:
    """Rewrites the names that were renamed, and verifies again."""
    found = verify(state, ids)
    memories = [each.memory for each in found.stale if each.can_rewrite]
    own = check_references(state.locations, memories).references if memories else {}
    renaming = {m.address: step for m in memories if (step := _renaming(m, own[m.address]))}
    if not (fixable := [each for each in found.stale if each.memory.address in renaming]):
        return Fixed([], *found), []
    # The text is the user's own, but for a name from the repository.
    changes = steps.apply(state, list(renaming.values()), allow_credentials=True).changes
    stale, notes = verify(state, ids)
    # Replacing an ordinary word counts as rewording, which would make the other names history.
    listed = {each.memory.address for each in stale}
    for memory, missing in fixable:
        if memory.address not in listed and (gone := [r for r in missing if not r.moved_to]):
            stale.append(Stale(memory, gone))
    return Fixed(fixable, stale, notes), changes


def renaming_step(state: StoreState, memory: Memory) -> Step:
    found = check_references(state.locations, [memory], state.progress).references
    return with_new_names(memory, found.get(memory.address, ()))


def with_new_names(memory: Memory, own: Sequence[Reference]) -> Step:
    """Puts the new names of its references in the text, the title and `paths`."""
    if step := _renaming(memory, own):
        return step
    raise InvalidInputError(f"{memory.id} has no name to rewrite beyond doubt. Use `mdmem edit`.")


def _renaming(memory: Memory, own: Sequence[Reference]) -> Step | None:
    renamed = sorted((r for r in own if r.is_missing and r.moved_to), key=lambda r: -len(r.name))
    # A name may be history in the text, and yet out of date in `paths`.
    history = {each.name for each in own if each.is_history}
    in_prose = [r for r in renamed if r.name not in history and _is_plain(memory, r, renamed)]
    keys: dict[str, Any] = {
        key: new
        for key, value in memory.extra.items()
        if key.lower() in TITLE_KEYS and isinstance(value, str)
        if (new := reduce(_with_new_name, in_prose, value)) != value
    }
    files = [each for each in renamed if each.kind != "identifier"]
    paths = [reduce(partial(_with_new_name, is_path=True), files, each) for each in memory.paths]
    if paths != memory.paths:
        keys["paths"] = paths
    text = reduce(_with_new_name, in_prose, memory.text)
    if text != memory.text:
        return Step("set", memory, keys, text=text)
    return Step("set", memory, keys) if keys else None


def _is_plain(memory: Memory, reference: Reference, renamed: Sequence[Reference]) -> bool:
    """Whether each sentence with the name keeps its sense with the new one.

    "Delete a.py" does not, nor does "a.py is in src/" once it is elsewhere.
    """
    is_file = reference.kind != "identifier"
    folders = folders_of([reference.path]) ^ folders_of([reference.moved_to or ""])
    rewritten = {each.name for each in renamed}
    for sentence in claims.about(f"{memory.text}\n\n{memory.described}", reference.name):
        others = set(mentions.files(sentence)) - rewritten if is_file else ()
        names_its_folder = any(fits(each, folder) for each in others for folder in folders)
        if names_its_folder or _ABOUT_THE_NAME.search(mentions.without_names(sentence)):
            return False
    return True


def _with_new_name(text: str, reference: Reference, *, is_path: bool = False) -> str:
    """Only where the name stands whole: not in cart.pyc, mycart.py or other/cart.py."""
    name, new = reference.name, reference.moved_to or reference.name
    if reference.kind == "identifier":
        before, after = r"(?<![\w/-])", r"(?![\w/-])"
    else:
        # The folder that the name is written from, which ./ or @/ before it stands for.
        start = composed(reference.path).rstrip("/").removesuffix(name)
        before = r"(?<![\w.-])(?<![\w\])]/)" if new.startswith(start) else r"(?<![\w./-])"
        new, after = new.removeprefix(start).rstrip("/"), r"(?![\w-]|\.\w|/\w)"
    pattern = before + r"[/\\]".join(map(re.escape, name.split("/"))) + after
    return re.sub(
        pattern,
        lambda match: new if is_path or _is_meant(match, reference) else match[0],
        text,
        flags=re.ASCII,
    )


def _is_meant(match: re.Match[str], reference: Reference) -> bool:
    """Not where the text tells of the past, means another class's, or uses a word of prose."""
    text, (start, end), name = match.string, match.span(), reference.name
    if not claims.at(text, start, end):
        return False
    if reference.kind != "identifier":
        return bool(mentions.files(text[start : end + 1]))  # the folder designs/, not "designs"
    around = text[max(start - 40, 0) : start].rpartition("\n")[2]
    if mentions.classes_of(name, around.rpartition(" ")[2] + name):
        return False
    is_in_code = text.count("`", 0, start) % 2 == 1
    words = f"{around[-12:]}{text[start : end + 12]}".replace("`", " ")
    return is_in_code or mentions.is_code_shaped(name) or name in mentions.identifiers(words)
