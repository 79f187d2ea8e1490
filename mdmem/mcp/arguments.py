"""What each tool takes. Every conversation pays for these words, so they are few."""

import json
from contextlib import suppress
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    create_model,
    field_validator,
)

from mdmem.files.errors import InvalidInputError
from mdmem.files.keys import KEYS, Key, split_items
from mdmem.text.private import without_private

# What models write in place of a name. Each counts only where the tool has no argument so named.
_OTHER_NAMES = {
    **dict.fromkeys(("content", "memory", "fact", "new_text"), ("text",)),
    "q": ("query",),
    "text": ("query",),
    "queries": ("rewordings",),
    "keywords": ("rewordings",),
    "memory_id": ("id",),
    "file_path": ("path", "paths"),
    "pin": ("pinned",),
}
_SINGLE = ("id", "type", "scope", "path")
_NOTHING = ("", "null", "none")  # how a model fills in an argument that it has no use for


def _listed(value: Any) -> Any:
    """Models often send one string, or a list encoded as a string."""
    if not isinstance(value, str):
        return value
    with suppress(ValueError, RecursionError):
        if isinstance(decoded := json.loads(value), list):
            return decoded
    return [value] if value.strip() else []


def _split(value: Any) -> Any:
    return split_items(value) if isinstance(value, str) and _listed(value) == [value] else value


def _word(value: Any) -> Any:
    return "_".join(value.lower().replace("-", " ").split()) if isinstance(value, str) else value


def _is_nothing(name: str, value: str) -> bool:
    """The word "null" is something that one may search for."""
    return value.strip().lower() in (_NOTHING[:1] if name in ("query", "id") else _NOTHING)


Phrases = Annotated[list[str], BeforeValidator(_listed)]
Items = Annotated[Phrases, BeforeValidator(_split)]
Basis = Annotated[Literal["user_said", "verified", "guess"], BeforeValidator(_word)]
Scope = Annotated[Literal["team", "local", "user"], BeforeValidator(_word)]


class Arguments(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    @classmethod
    def read(cls, given: dict[str, Any]) -> Self:
        try:
            return cls(**cls._as_meant(given))
        except ValidationError as error:
            faults = (
                cls._fault(str(each["loc"][0]), each["type"], each["msg"])
                for each in error.errors()[:5]
            )
            names = ", ".join(cls.model_fields)
            raise InvalidInputError(f"{' '.join(faults)} The arguments are: {names}.") from None

    @classmethod
    def _as_meant(cls, given: dict[str, Any]) -> dict[str, Any]:
        """Mends the slips that can mean only one thing."""
        meant: dict[str, Any] = {}
        for typed, value in given.items():
            if value is None or (isinstance(value, str) and _is_nothing(typed, value)):
                continue
            names = (typed, f"{typed}s", typed.removesuffix("s"), *_OTHER_NAMES.get(typed, ()))
            free = (name for name in names if name == typed or name not in {*given, *meant})
            name = next((name for name in free if name in cls.model_fields), typed)
            is_single = isinstance(value, list) and len(value) == 1 and isinstance(value[0], str)
            meant[name] = value[0] if is_single and name in _SINGLE else value
        return meant

    @classmethod
    def _fault(cls, name: str, kind: str, message: str) -> str:
        if kind == "extra_forbidden":
            return f"There is no argument {name[:40]!r}."
        if kind == "missing":
            choices = cls.compact_schema()["properties"][name].get("enum")
            return f"{name} is required" + (f": {' or '.join(choices)}." if choices else ".")
        return f"{name}: {message}."

    @classmethod
    def compact_schema(cls) -> dict[str, Any]:
        """Without the titles, defaults and unions with null that pydantic adds."""
        schema = cls.model_json_schema()
        properties = {}
        for name, described in schema["properties"].items():
            whole = described.pop("anyOf", [{}])[0] | described
            properties[name] = {key: whole[key] for key in whole if key not in ("title", "default")}
        required = {"required": schema["required"]} if "required" in schema else {}
        return {"type": "object", "properties": properties, **required}


class Search(Arguments):
    """Search this project's memory (conventions, decisions, gotchas, todos) before you decide how
    something is done here. With no query: the contents, or a list by filters."""

    query: str = ""
    rewordings: Phrases = Field([], description="Synonyms, translations")
    limit: int = 5
    tags: Items = []
    type: str | None = None
    scope: Annotated[Literal["team", "local", "user", "shared"], BeforeValidator(_word)] | None = (
        None
    )
    path: str | None = Field(None, description="About this file")
    since: str | None = Field(None, description="A date, or 7d")

    @classmethod
    def _as_meant(cls, given: dict[str, Any]) -> dict[str, Any]:
        if isinstance(given.get("filters"), dict):
            given = given["filters"] | {name: given[name] for name in given if name != "filters"}
        meant = super()._as_meant(given)
        for name in ("query", "type", "scope"):
            if meant.get(name) == "*" or (name != "query" and meant.get(name) in ("all", "any")):
                del meant[name]
        if isinstance(meant.get("query"), list) and "rewordings" not in meant:
            meant["rewordings"] = meant.pop("query")
        return meant


class Read(Arguments):
    """Read one memory in full."""

    id: str
    offset: int = 0


class _Saving(Arguments):
    @field_validator("*")
    @classmethod
    def _without_private(cls, value: Any) -> Any:
        if isinstance(value, list):
            return [without_private(item) for item in value]
        return without_private(value) if isinstance(value, str) else value

    @property
    def header_keys(self) -> dict[str, Any]:
        """Those that were given, apart from `supersedes`, which also changes other memories."""
        return self.model_dump(include=KEYS.keys() - {"supersedes"}, exclude_none=True)


_Model = TypeVar("_Model", bound=_Saving)


def _with_header_keys(model: type[_Model]) -> type[_Model]:
    """Adds the keys that are offered to this tool. Only `remember` spends words on them."""
    tool = model.__name__.lower()
    fields: dict[str, Any] = {
        name: (
            _type_of(key) | None,
            Field(None, description=key.meaning if tool == "remember" else None),
        )
        for name, key in KEYS.items()
        if tool in key.mcp_tools
    }
    return create_model(model.__name__, __base__=model, __doc__=model.__doc__, **fields)


def _type_of(key: Key) -> Any:
    if key.kind == "choice":
        return Annotated[Literal[key.choices], BeforeValidator(_word)]
    return {"flag": bool, "list": Items, "ids": Items, "lines": Phrases}.get(key.kind, str)


@_with_header_keys
class Remember(_Saving):
    """Save one lasting fact, worded to stand alone. Never a credential. Pass scope: team for
    what a teammate would need about the project, never for what is personal."""

    text: str
    basis: Basis = Field(
        description="user_said: their own statement. verified: you checked it. guess: kept private"
    )
    scope: Scope | None = Field(None, description="Default local (private); user spans projects")
    supersedes: Items = Field([], description="Ids it makes outdated")
    ttl: str | None = Field(None, description="Expire after 12h, 7d or 3m (months)")


@_with_header_keys
class Update(_Saving):
    """Correct a memory or close a todo. With only id and basis, vouches for it. If the fact itself
    changed, use remember with supersedes. A list replaces the old one."""

    id: str
    basis: Basis
    text: str | None = None
    scope: Scope | None = Field(None, description="team shares it, if the user asks")


class Forget(Arguments):
    """Move a memory to the trash, if the user asks or it was never true."""

    id: str
    basis: Basis | None = None
