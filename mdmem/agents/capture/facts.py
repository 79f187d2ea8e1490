"""Turning a finding into a memory: its scope, its keys, and saving it once."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from mdmem.agents.capture.conversations import Conversation, digest
from mdmem.agents.capture.paths import holds_absolute_path
from mdmem.agents.capture.rules import TurnFinding
from mdmem.files.memory import Memory
from mdmem.files.parsing import parse_memory
from mdmem.files.writing import writing
from mdmem.lifecycle import adding, neighbours
from mdmem.lifecycle.collection import Collection
from mdmem.lifecycle.folding import fold
from mdmem.lifecycle.neighbours import Neighbour

_FOR_THE_TEAM = ("request", "confirmed")
_PASSING = ("decision", "todo")


class Captured(NamedTuple):
    action: str  # created, reinforced, updated, unchanged, or refused, which has no memory
    memory: Memory | None
    conflicts: Sequence[Neighbour] = ()
    reason: str = ""  # why it was refused, or kept from the team


def fingerprint(finding: TurnFinding) -> str:
    """Asking to remember what was only said in passing before is a new wish."""
    return digest(f"{finding.kind in _FOR_THE_TEAM} {fold(finding.text)}")


def known(collection: Collection, finding: TurnFinding) -> Memory | None:
    scopes = collection.catalog.shelves
    same = (neighbours.same_fact(collection, finding.text, scope) for scope in scopes)
    return next(filter(None, same), None)


def save(
    collection: Collection,
    conversation: Conversation,
    finding: TurnFinding,
    id: str,
    *,
    dry_run: bool,
) -> Captured:
    scope, reason = _placed(collection, finding)
    keys = _keys(conversation, finding, scope)
    memory = known(collection, finding)
    if memory and scope == "local" != memory.scope:
        return Captured("unchanged", memory)  # a private remark never changes a shared file
    if dry_run:
        same = neighbours.same_fact(collection, finding.text, scope)
        memory = same or unsaved(collection, id, scope, finding.text, keys)
    else:
        memory = _created_or_same(collection, id, scope, finding.text, keys)
    if memory.id != id:
        if not dry_run:
            memory = adding.add(collection, finding.text, keys, scope=scope).memory
        return Captured("reinforced", memory)
    similar = neighbours.similar(memory, neighbours.nearby(collection, memory))
    conflicts = [n for n in similar if n.relation == "conflict" and n.memory.type != "summary"]
    return Captured("created", memory, conflicts, reason)


def unsaved(collection: Collection, id: str, scope: str, text: str, keys: dict[str, Any]) -> Memory:
    """The memory as it would be, for a dry run."""
    folder = str(collection.locations.folder(scope))
    return parse_memory(adding.composed(collection, text, keys), id=id, scope=scope, folder=folder)


def _created_or_same(
    collection: Collection, id: str, scope: str, text: str, keys: dict[str, Any]
) -> Memory:
    with writing(collection.locations, scope, collection.lock_seconds) as writer:
        collection.refresh_scope(scope)
        same = collection.catalog.get(scope, id) or neighbours.same_fact(collection, text, scope)
        memory = same or adding.create(collection, writer, scope, text, keys, id)
    collection.record_arrivals()
    return memory


def _placed(collection: Collection, finding: TurnFinding) -> tuple[str, str]:
    """The scope, and why it is not the team's where the user may have expected that."""
    if finding.kind not in _FOR_THE_TEAM or collection.settings.capture_mode != "team":
        return "local", ""
    if finding.personal:
        return "local", "it is about you"
    if holds_absolute_path(finding.text):
        return "local", "it holds an absolute path"
    return "team", ""


def _keys(conversation: Conversation, finding: TurnFinding, scope: str) -> dict[str, Any]:
    layer, confidence = ("short", 0.8) if finding.kind in _PASSING else ("long", 0.9)
    keys = {"source": "user", "type": finding.type, "layer": layer, "confidence": confidence}
    origin = {"session": conversation.session, "branch": conversation.branch}
    return keys if scope == "team" else keys | origin
