"""What an agent may write, given how it knows: the user said it, it verified it, or it guesses."""

from typing import Any

from mdmem.files.errors import InvalidInputError
from mdmem.files.memory import Memory

USER_SAID, VERIFIED, GUESS, SUMMARY = "user_said", "verified", "guess", "summary"

_KEYS: dict[str, dict[str, Any]] = {
    USER_SAID: {"source": "user", "layer": "long", "confidence": 0.9},
    VERIFIED: {"source": "agent", "layer": "long", "confidence": 0.8},
    GUESS: {"source": "agent", "layer": "short", "confidence": 0.3},
    SUMMARY: {"source": "agent", "layer": "short", "confidence": 0.6},
}
_ASK = "Ask the user, and use basis user_said if they agree."


def standing(basis: str, type: str | None) -> str:
    """A summary is the agent's own account, whatever it says of its basis."""
    return SUMMARY if (type or "").strip().lower() == SUMMARY else basis


def keys_for(standing: str) -> dict[str, Any]:
    return dict(_KEYS[standing])


def scope_for(standing: str, asked: str | None) -> str | None:
    if standing in (GUESS, SUMMARY):
        return "local"
    if asked == "user" and standing != USER_SAID:
        raise InvalidInputError(f"The user scope holds only what the user said. {_ASK}")
    return asked


def check_may_change(standing: str, memory: Memory) -> None:
    if memory.scope == "user" and standing != USER_SAID:
        raise InvalidInputError(f"{memory.id} is the user's own, for all projects. {_ASK}")
    check_may_change_pin(standing, memory)
    is_passing_note = memory.machine_written and memory.layer == "short" and not memory.confirmed
    if standing in (GUESS, SUMMARY) and not is_passing_note:
        raise InvalidInputError(
            f"A {standing} cannot change or supersede {memory.id}, which is better founded. "
            "Verify it or ask the user first, or save it alone with remember."
        )


def check_may_change_pin(basis: str | None, memory: Memory) -> None:
    if memory.pinned and basis != USER_SAID:
        raise InvalidInputError(
            f"{memory.id} is pinned, so only the user's word changes, retires or forgets it. {_ASK}"
        )


def check_may_share(basis: str) -> None:
    if basis != USER_SAID:
        raise InvalidInputError(f"Only the user decides to share a private memory. {_ASK}")


def check_may_pin(basis: str) -> None:
    if basis != USER_SAID:
        raise InvalidInputError(f"Only the user decides what opens every conversation. {_ASK}")
