"""The blocks for one request: from the agent's own store, and from others that it reaches into."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from mdmem.files.errors import MdmemError
from mdmem.hook.other_stores import stores_of
from mdmem.recall import block
from mdmem.recall.packing import Context
from mdmem.recall.request import Request, files_of
from mdmem.state.conversation import Conversation, Entry
from mdmem.store import Store
from mdmem.watch.fault_log import described, log_fault

_MOST_OTHER_STORES = 3
_OTHER_STORE = "(These are from another store. `mdmem show ID --dir {}` opens one.)"


def blocks_for(
    store: Store, conversation: Conversation, request: Request, entry: Entry
) -> dict[str, Any]:
    """A block from each store that has one. The first block's marks come first in the record."""
    blocks: list[str] = []
    for context in _contexts(store, request):
        if blocks and block.tokens_of([*blocks, context.text]) > block.HOST_LIMIT:
            break  # it is not recorded, so a later call brings it
        blocks += filter(None, [context.text])
        entry["given"] = [*entry.get("given", ()), *context.marks]
        entry["topic"] = entry.get("topic") or context.topic
        conversation.entries.append(entry)  # so that the next store does not repeat it
    record = {key: value for key, value in entry.items() if value}
    return {"blocks": blocks, "record": record, "journal": conversation.journal_file}


def _contexts(store: Store, request: Request) -> Iterator[Context]:
    yield store._recall(request)
    for folder, there in islice(_elsewhere(store, request).items(), _MOST_OTHER_STORES):
        try:
            with Store(folder) as other:
                other.fixed_time = store.fixed_time
                context = other._recall(there)
        except (MdmemError, OSError) as error:  # it must not cost the agent its own store's block
            log_fault(str(store.locations.team), described(error))
            continue
        note = block.inert(_OTHER_STORE.format(folder))
        text = context.text.replace(block.CLOSING_TAG, f"{note}\n{block.CLOSING_TAG}")
        yield context._replace(text=text)


def _elsewhere(store: Store, request: Request) -> dict[str, Request]:
    """For each other store: the files that it serves, and the command if that runs there."""
    files, root = files_of(request, request.cwd), str(store.locations.root)
    blank = Request(
        cwd=request.cwd, holds=request.holds, conversation=request.conversation, until=request.until
    )
    requests: dict[str, Request] = {}
    for folder, file in stores_of(files, request.command, request.cwd, root):
        there = requests.get(folder, blank)
        if not file:
            requests[folder] = there._replace(command=request.command, error=request.error)
        elif file in files:
            requests[folder] = there._replace(paths=[*there.paths, file])
    requests.pop(str(store.locations.team), None)
    return requests
