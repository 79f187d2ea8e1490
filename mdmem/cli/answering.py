"""The requests that a watcher can answer. Without one, a command calls `answer` itself."""

from collections.abc import Callable
from typing import Any

from mdmem.files.errors import MdmemError
from mdmem.search.passages import highlights
from mdmem.store import Store


def answer(store: Store, request: dict[str, Any]) -> dict[str, Any]:
    try:
        with store.session():
            result = _HANDLERS[request["command"]](store, **request["arguments"])
            # A hook shows no warnings, and some are given only once.
            warnings = [] if request["command"] == "hook" else store.warnings()
            return {"result": result, "warnings": warnings}
    except MdmemError as error:
        return {"error": str(error)}


def _search(store: Store, *, explain: bool, highlight: bool, **arguments: Any) -> Any:
    results = []
    for hit in store.search(**arguments):
        results.append(result := hit.to_json(explain=explain))
        if highlight:
            result["highlights"] = highlights(result["passage"], hit.term_points)
    return results


def _context(store: Store, **arguments: Any) -> Any:
    return store.context(**arguments).to_json()


def _hook(store: Store, **arguments: Any) -> Any:
    from mdmem.agents.hooks.responding import respond

    return respond(store, **arguments)


_HANDLERS: dict[str, Callable[..., Any]] = {"search": _search, "context": _context, "hook": _hook}
