"""What each tool does. Each runs inside one session of the store, and answers in text."""

from mdmem.capture import phrases, sharing
from mdmem.capture.findings import asks_for_privacy
from mdmem.changes import add, privacy, steps, trust
from mdmem.changes.add import Added
from mdmem.changes.plan import Plan, commit
from mdmem.files.errors import InvalidInputError
from mdmem.files.keys import KEYS
from mdmem.files.memory import Memory
from mdmem.files.shell import command
from mdmem.mcp import results
from mdmem.mcp.arguments import Forget, Read, Remember, Search, Update
from mdmem.recall.packing import Candidate
from mdmem.search.filters import Filters
from mdmem.state.remedies import Step
from mdmem.state.summaries import line_of_work
from mdmem.store import Store
from mdmem.text.markdown import comment_spans

MOST_RESULTS = 20
_RELATIONS = {"conflict": "may conflict", "duplicate": "may say the same", "similar": "similar"}


def search(store: Store, given: Search) -> str:
    limit = min(given.limit, MOST_RESULTS) if given.limit > 0 else MOST_RESULTS
    filters: Filters = {
        "tags": given.tags,
        "type": given.type,
        "scope": given.scope,
        "path": given.path,
        "since": given.since,
    }
    wordings = [wording for wording in (given.query, *given.rewordings) if wording.strip()]
    is_bare = not (wordings or any(filters.values()) or "limit" in given.model_fields_set)
    if is_bare and (listed := store.contents()):
        return f"{results.LABEL}\n{listed}"
    found = _found(store, wordings, limit + 1, filters)
    # Models guess at tags and types, and would take an empty answer for "nothing is known".
    if not found and wordings and any(filters.values()) and _found(store, wordings, 1, {}):
        return "No memory matches with these filters, but some do without. Search without them."
    if not found and (unreadable := store.unreadable_scopes()):
        return f"No memory matches, but the {unreadable[0]} scope cannot be read. Tell the user."
    if not found:
        return "No memory matches. Try rewordings, in English and Chinese, or fewer filters."
    more = f"\nMore match. Add filters, or raise limit up to {MOST_RESULTS}."
    return results.listing(store, found[:limit]) + (more if len(found) > limit else "")


def _found(store: Store, wordings: list[str], limit: int, filters: Filters) -> list[Candidate]:
    if not wordings:
        return [Candidate(memory) for memory in store.list(**filters)[:limit]]
    hits = store.search(wordings[0], limit, rewordings=wordings[1:], **filters)
    return [Candidate(hit.memory, hit.term_points) for hit in hits]


def read(store: Store, given: Read) -> str:
    memory = store.get(given.id)
    page = results.page(store, memory, max(given.offset, 0))
    store.record_use(memory.address)
    return page


def remember(store: Store, given: Remember) -> str:
    keys = {name: value for name, value in given.header_keys.items() if value}
    standing = trust.standing(given.basis, keys.get("type"))
    if "pinned" in keys:
        trust.check_may_pin(standing)
    outdated = [store.get(id) for id in given.supersedes]
    for old in outdated:
        trust.check_may_change(standing, old)
    scope, reason = _scope(store, given, standing, outdated)
    if _why_marked(given, outdated):
        keys["tags"] = list(dict.fromkeys([*keys.get("tags", ()), privacy.PRIVATE_TAG]))
    known, own = (store.same_fact(given.text, each) for each in ("team", "local"))
    is_kept = own and store.why_kept_private(own)
    is_own_copy = given.scope == "local" and standing != trust.GUESS
    if known and scope == "local" and not (outdated or is_own_copy or standing == trust.SUMMARY):
        advice = "To change its keys, use update." if keys or given.ttl else None
        return results.sentences(f"Already known: {results.named(known)}.", advice)
    # The private copy moves, so that none stays behind. If it must stay private, this is refused.
    moves = own and scope == "team" and not known and (is_kept or _may_move(own, standing))
    branch = line_of_work(store.locations) if standing == trust.SUMMARY else None
    values = {"branch": branch} | keys | trust.keys_for(standing)
    replaced = [old.address for old in outdated]

    def save(plan: Plan) -> tuple[str, Memory]:
        if own and moves:
            steps.take_all(plan, [Step("promote", own)])
        return add.add(plan, given.text, values, scope=scope, ttl=given.ttl, supersedes=replaced)

    with store.session() as state:
        (action, memory), _, notes = commit(state, save)
        added = add.with_advice(state, action, memory, notes)
    verb = "Saved" if added.action == "created" else "Already known:"
    lines = [f"{verb} {results.named(added.memory)}."]
    if added.memory.scope == "local" and standing in (trust.USER_SAID, trust.VERIFIED):
        lines += _about_sharing(store, added.memory, reason)
    lists = [name for name in keys if KEYS[name].is_list]
    if added.action != "created" and (
        unsaved := [name for name in lists if set(keys[name]) - set(getattr(added.memory, name))]
    ):
        lines.append(f"Its {' and '.join(unsaved)} were not changed. Use update.")
    lines += [f"It supersedes {results.named(old)}." for old in outdated if old.id != added.id]
    lines += filter(None, [store.pin_warning() if "pinned" in keys else None])
    saved = results.sentences(*lines, *added.hints, separator="\n")
    return "\n".join([saved, *_about_similar(store, added, standing)])


def _scope(store: Store, given: Remember, standing: str, outdated: list[Memory]) -> tuple[str, str]:
    """The scope, and why it is not the team's where the agent may have expected that."""
    asked = trust.scope_for(standing, given.scope)
    if given.scope == "team":
        _check_may_share(store)
    if asked not in (None, "team"):
        return asked, ""
    if reason := _why_marked(given, outdated):
        return "local", reason
    mode = store.settings.capture_mode
    if not asked and mode == "team" and (own := privacy.scope_of_successor(outdated)) != "team":
        return own, ""
    is_personal = phrases.PERSONAL.matches(given.text)
    text = privacy.without_own_home(given.text, store.locations.project)
    return sharing.choose_scope(mode, text, is_for_team=bool(asked), is_personal=is_personal)


def _why_marked(given: Remember, outdated: list[Memory]) -> str:
    """Empty unless the new memory is to be tagged private."""
    if asks_for_privacy(given.text, is_for_team=given.scope == "team"):
        return "it says to keep it private"
    return "it replaces one that is marked so" if any(map(privacy.is_marked, outdated)) else ""


def _check_may_share(store: Store) -> None:
    if (mode := store.settings.capture_mode) in sharing.NEVER_SHARING_MODES:
        raise InvalidInputError(
            f"capture.mode is {mode}, so agents write nothing to the team. Use remember without "
            "scope, and with supersedes to correct a team memory. The user can promote it."
        )


def _may_move(memory: Memory, standing: str) -> bool:
    return standing == trust.USER_SAID or (memory.machine_written and not memory.is_guess)


def _about_sharing(store: Store, memory: Memory, reason: str) -> list[str]:
    if reason:
        return [f"It stays private, since {reason}."]
    if privacy.is_marked(memory) or store.settings.capture_mode in sharing.NEVER_SHARING_MODES:
        return []
    return ["If the user asks to share it, use update with scope team."]


def _about_similar(store: Store, added: Added, standing: str) -> list[str]:
    if not added.neighbours or standing == trust.SUMMARY:
        return []
    similar = [Candidate(each.memory, label=_RELATIONS[each.relation]) for each in added.neighbours]
    if standing == trust.GUESS:
        advice = "These outrank a guess. If one covers it, forget the guess; else ask the user."
    else:
        scope = f"scope {added.memory.scope}"
        if added.memory.scope == "local" and any(each.scope == "team" for each in added.similar):
            scope += " (team, to correct it for teammates too)"
        advice = (
            "If one is now outdated, call remember again with the same text, "
            f"{scope} and its id in supersedes. "
            "If one already says this, forget the weaker. If all hold, do nothing."
        )
    return [results.listing(store, similar), advice]


def update(store: Store, given: Update) -> str:
    memory = store.get(given.id)
    trust.check_may_change(given.basis, memory)
    keys = given.header_keys
    if keys.get("pinned") not in (None, memory.pinned):
        trust.check_may_pin(given.basis)
    if "tags" in keys and given.basis != trust.USER_SAID:
        keys["tags"] = list(dict.fromkeys([*keys["tags"], *privacy.private_tags(memory)]))
    if keys.get("status") == "done" and memory.type != "todo":
        raise InvalidInputError(
            f"{memory.id} is no todo, so it cannot be done. "
            "If it is outdated, use remember with supersedes, or forget."
        )
    text = _new_text(memory, given.text)
    if given.scope not in (None, memory.scope):
        if text is not None or keys:
            raise InvalidInputError("Nothing was changed. Make the edit first, and then share it.")
        return _share(store, memory, given)
    if text is None and not keys:
        if given.scope == "team":
            return results.sentences(f"Already shared: {results.named(memory)}.")
        return _vouch(store, memory, given.basis)
    if text is not None and memory.scope == "team":
        _check_may_share(store)
        if asks_for_privacy(text, is_for_team=True) and not asks_for_privacy(memory.text):
            raise InvalidInputError("The team reads this one. Save private words with remember.")
    if text is not None:
        # Whoever wrote or confirmed the old words has not seen these.
        keys |= trust.keys_for(trust.standing(given.basis, memory.type)) | {"confirmed": None}
    updated = store.update(memory.address, text=text, keys=keys, revision=memory.revision)
    warning = store.pin_warning() if updated.pinned else None
    dropped = results.dropped(memory, updated)
    return results.sentences(f"Updated {results.named(updated)}.", *dropped, warning)


def _new_text(memory: Memory, given: str | None) -> str | None:
    """None if it is the same. A person's `%% comments %%`, which `read` leaves out, are kept."""
    if given is None or given.strip() in (memory.text, memory.visible_text):
        return None
    comments = [memory.text[start:end] for start, end in comment_spans(memory.text)]
    lost = [each for each in comments if each not in given]
    return "\n\n".join([given.rstrip(), *lost]) if lost and given.strip() else given


def _share(store: Store, memory: Memory, given: Update) -> str:
    if given.scope != "team":
        raise InvalidInputError("update only moves a memory to the team. Use remember and forget.")
    _check_may_share(store)
    trust.check_may_share(given.basis)
    (shared,) = store.apply([Step("promote", memory)])
    done = f"Shared {results.named(shared.memory)}. Commit its file to pass it on."
    return results.sentences(done, *shared.notes)


def _vouch(store: Store, memory: Memory, basis: str) -> str:
    if basis == trust.USER_SAID:
        memory = store.confirm(memory.address)
    elif basis == trust.VERIFIED and memory.machine_written and memory.is_guess:
        memory = store.update(memory.address, keys=trust.keys_for(basis))
    else:
        names = ", ".join(name for name, key in KEYS.items() if "update" in key.mcp_tools)
        raise InvalidInputError(f"Nothing to change. Give text or one of {names}.")
    advice = _about_sharing(store, memory, "") if memory.scope == "local" else []
    return results.sentences(f"Vouched for {results.named(memory)}.", *advice)


def forget(store: Store, given: Forget) -> str:
    memory = store.get(given.id, to_change=True)
    trust.check_may_change_pin(given.basis, memory)
    (forgotten,) = store.apply([Step("forget", memory)])
    undoing = f"`{command('restore', memory.address)}` brings it back."
    return results.sentences(f"Forgot {results.named(memory)}.", undoing, *forgotten.notes)


def pinned(store: Store) -> str:
    context = store.pinned_context()
    return f"{results.LABEL}\n{context.text}" if context.text else "No memory is pinned."
