"""The calls that change nothing and count as no use. Those that take long text are POSTs."""

import os
from contextlib import nullcontext, suppress
from itertools import islice

import flask

from mdmem.code.git import GitError
from mdmem.code.lookup import outdated_warning
from mdmem.files.dates import clock
from mdmem.files.errors import UnknownIdError
from mdmem.files.keys import KEYS, split_items
from mdmem.files.memory import SCOPES, SHARED
from mdmem.files.parsing import parse_memory
from mdmem.hosts import all_hosts
from mdmem.recall.recent import Finder, blocks
from mdmem.search.filters import Filters, dates_of
from mdmem.web import markdown, presenting, request
from mdmem.web.presenting import Json
from mdmem.web.request import reviewer, store

calls = flask.Blueprint("reading", __name__)

PAGE = 50
MOST_ROWS = 2000


@calls.get("/version")
def version() -> Json:
    """With a warning if the store may hold more than it seems to."""
    with store.session():
        scopes, number = store.unreadable_scopes(), store.refresh()
    cause = store.locations.git_fault or "Run `mdmem doctor`."
    warning = f"The {' and '.join(scopes)} memories cannot be read, and are not shown. {cause}"
    return {"version": number, "warning": warning if scopes else None}


@calls.get("/overview")
def overview() -> Json:
    with store.session():
        stats = store.stats()
        for key in ("most_used", "oldest_unused"):
            stats[key] = [
                each | presenting.row(store.get(f"{each['scope']}:{each['id']}"))
                for each in stats[key]
            ]
        return stats | {
            "project": store.locations.project.name,
            "keys": [
                {"name": name, "kind": key.kind, "meaning": key.meaning, "choices": key.choices}
                for name, key in KEYS.items()
                if key.in_form
            ],
            "scopes": SCOPES,
            "has_shared": bool(store.list(scope=SHARED) or store.sources()),
            "this_month": f"{clock(store.fixed_time):%Y-%m}",
        }


@calls.get("/memories")
def memories() -> Json:
    """A search has no total: ranking stops once it has the best."""
    limit, chosen = _limit(), flask.request.args
    with_retired = bool(chosen.get("retired") or chosen.get("figure"))
    filters, is_shared = _filters(), chosen.get("scope") == SHARED
    with store.session() as state, state.with_instructions() if is_shared else nullcontext():
        if query := chosen.get("q", "").strip():
            hits = store.search(query, limit + 1, unfinished=True, all=with_retired, **filters)
            found, total = [hit.memory for hit in hits], None
        else:
            found = store.list(all=with_retired, **filters)
            found.sort(key=lambda each: (each.origin, each.line) if each.is_source else ("", 0))
            total = len(found)
        retired = [not store.is_live(memory) for memory in found[:limit]]
        undated = 0
        if filters.pop("since"):
            undated = sum(not dates_of(each) for each in store.list(all=with_retired, **filters))
    rows = map(presenting.hit, hits) if query else map(presenting.row, found)
    return {
        "rows": [row | {"retired": each} for each, row in zip(retired, rows, strict=False)],
        "total": total,
        "undated": undated,
        "more": _has_more(len(found), limit),
    }


@calls.get("/memory")
def memory() -> Json:
    with store.session():
        details = store.details(request.memory().address)
    return presenting.details(details, flask.request.args.getlist("term"), store.locations.project)


@calls.get("/file")
def file() -> Json:
    """The whole file. One that is not UTF-8 comes with the encodings to choose from."""
    with store.session():
        memory = request.memory()
        data = store.read_file(memory.address)
    encoding = request.optional("encoding", str) or "UTF-8"
    is_utf8 = all(problem.code != "encoding" for problem in memory.problems)
    return {
        "content": presenting.file_text(data, encoding),
        "revision": memory.revision,
        "encoding": encoding,
        "encodings": () if is_utf8 else presenting.ENCODINGS,
    }


@calls.post("/moved")
def moved() -> Json:
    """The address of the one memory that the file with this content has become, if it is gone."""
    address, revision = request.required("id", str), request.required("revision", str)
    data = request.required("content", str).encode(errors="replace")
    scope, text = address.partition(":")[0], parse_memory(data, id="", scope="", folder="").text
    with store.session() as state:
        own = [] if state.is_forgotten(address) else store.list(all=True, scope=scope)
    same = [each for each in own if each.revision == revision]
    same = same or [each for each in own if text and each.text == text]
    return {"address": same[0].address if len(same) == 1 else None}


@calls.get("/in-git")
def in_git() -> Json:
    """Apart from /memory, and in the second store, because it waits for git."""
    second, memory = reviewer.store, request.memory()
    references = second.references(memory.address)
    missing = [each for each in references if each.is_missing]
    history = []
    with suppress(GitError):
        history = [commit._asdict() for commit in second.log(memory.address)]
    return {
        "state": second.review_states([memory]).get(memory.address),
        "references": [each.to_json() for each in references],
        "warning": outdated_warning(missing) if missing else None,
        "history": history,
    }


@calls.get("/review")
def review() -> Json:
    return reviewer.queue(_limit(), bool(flask.request.args.get("first")))


@calls.get("/trash")
def trash() -> Json:
    entries, limit = store.trash(), _limit()
    return {
        "rows": [presenting.trashed(entry) for entry in entries[:limit]],
        "more": _has_more(len(entries), limit),
    }


@calls.get("/recent")
def recent() -> Json:
    """Each block that a hook gave, the latest first."""
    limit, titles = _limit(), {host.name: host.title for host in all_hosts()}
    with store.session() as state:
        found, finder = list(islice(blocks(state), limit + 1)), Finder(state)
        shown = [
            {
                "time": block.time,
                "agent": titles.get(block.host, block.host),
                "is_held": block.is_held,
                "is_opening": block.is_opening,
                "rows": [
                    presenting.given(each, finder.memory_of(each), state.is_forgotten(each.address))
                    for each in block.entries
                ],
            }
            for block in found[:limit]
        ]
    return {"blocks": shown, "more": _has_more(len(found), limit)}


@calls.post("/similar")
def similar() -> Json:
    return {
        "rows": [
            presenting.row(each.memory) | {"relation": each.relation, "reason": each.reason}
            for each in store.similar(request.required("text", str))
        ]
    }


@calls.post("/preview")
def preview() -> Json:
    prompt, command, error = (_unless_blank(name) for name in ("prompt", "command", "error"))
    limit = min(max(request.optional("limit", int) or PAGE, 1), MOST_ROWS)
    with store.session():
        context = store.context(prompt, path=_paths(), command=command, error=error, preview=True)
        omitted = [_omitted(each.id, each.reason) for each in context.omitted[:limit]]
        settings = store.settings
    return context.to_json() | {
        "memories": [presenting.row(memory) for memory in context.memories],
        "pointers": [presenting.row(memory) for memory in context.pointers],
        "omitted": omitted,
        "omitted_count": len(context.omitted),
        "contents": [presenting.row(memory) for memory in context.contents[:limit]],
        "contents_count": len(context.contents),
        "budget": settings.context_budget + (settings.context_contents if context.contents else 0),
    }


def _unless_blank(name: str) -> str | None:
    text = request.optional(name, str)
    return text if text and text.strip() else None


def _paths() -> list[str]:
    """Unless the project has that very file, text with spaces may be one path or several."""
    given = request.optional("paths", object)
    items = split_items(given) if isinstance(given, str) else request.texts("paths")
    project = store.locations.project
    paths = []
    for item in filter(None, items):
        paths += [item] if os.path.exists(project / item) else [*item.split(), item]
    return list(dict.fromkeys(paths))


def _omitted(id: str, reason: str) -> Json:
    # Two scopes may share the id. It is then shown without a link.
    with suppress(UnknownIdError):
        memory = store.get(id)
        is_withheld = bool(store.withheld_reason(memory))
        return presenting.row(memory) | {"reason": reason, "is_withheld": is_withheld}
    return {"id": id, "snippet": markdown.snippet(id), "reason": reason}


def _filters() -> Filters:
    chosen = flask.request.args
    figure = chosen.get("figure")
    counted = store.list(figure=figure) if figure else []
    return {
        "tags": chosen.getlist("tag"),
        "type": chosen.get("type"),
        "layer": chosen.get("layer"),
        "scope": chosen.get("scope"),
        "source": chosen.get("source"),
        "exact_source": chosen.get("exact_source"),
        "month": chosen.get("month"),
        "addresses": frozenset(each.address for each in counted) if figure else None,
        "since": chosen.get("since"),
        "pinned": True if chosen.get("pinned") else None,
    }


def _limit() -> int:
    return min(max(flask.request.args.get("limit", PAGE, type=int), 1), MOST_ROWS)


def _has_more(found: int, limit: int) -> bool:
    return limit < min(found, MOST_ROWS)
