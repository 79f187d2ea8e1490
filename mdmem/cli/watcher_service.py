"""What the watcher answers. Without one, `search` and `context` call `answer` themselves."""

from collections.abc import Callable
from typing import Any

from mdmem.cli.opening import ProgressBar
from mdmem.cli.terminal import warn
from mdmem.files.errors import MdmemError
from mdmem.search.passages import highlights
from mdmem.store import Store


class WatcherService(Store):
    """The watcher's Store, with what the socket server asks of it."""

    def __init__(self, folder: str, progress: ProgressBar) -> None:
        from mdmem.recall.prompt_recall import warming

        super().__init__(folder, watch=True, progress=progress)
        self._team_watch = self._watches[self.locations.team]
        self._requests = 0
        with self.session() as state:
            self._warming = warming(state)
            self._refresh_status()

    def answer(self, request: dict[str, Any]) -> Any:
        self._requests += 1
        try:
            self.fixed_time = request["now"]
            with self.session():
                # Waiting for the model would hold up hooks, so others do their own work meanwhile.
                if request["command"] != "hook" and self.prepare_embeddings():
                    return None
                reply = answer(self, request)
                self._refresh_status()
                return reply
        except Exception as error:
            # With no reply the client does the work itself, and reports what goes wrong.
            warn(f"A request failed: {error!r}")
            return None

    def warm_up(self) -> bool:
        """One short step, taken between requests. False once none is left."""
        return next(self._warming, None) is not None

    def catch_up(self) -> None:
        if self._is_preparing or self._team_watch.has_news:
            self._refresh_status()

    def status(self) -> dict[str, Any]:
        if self._is_preparing:
            self._refresh_status()
        counts = {"memories": self._memories, "requests": self._requests}
        return counts | {"events": self._team_watch.is_watching, "loading": self._is_preparing}

    def idle_seconds(self) -> float:
        return self._idle_seconds

    def _refresh_status(self) -> None:
        """Kept, so that an idle watcher does not look at the files."""
        with self.session() as state:
            self._is_preparing = self.prepare_embeddings()
            self._memories = sum(len(each.index) for each in state.indexes.scopes.values())
            self._idle_seconds = state.settings.watch_idle_minutes * 60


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
    from mdmem.hook.responding import respond

    return respond(store, **arguments)


_HANDLERS: dict[str, Callable[..., Any]] = {"search": _search, "context": _context, "hook": _hook}
