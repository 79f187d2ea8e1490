"""config.toml: the user's own, then the team's on top. Each setting is described once, here."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from mdmem.files.reading import read_bytes

CONFIG = "config.toml"
NO_HOME = Path(os.devnull, "mdmem")  # the user scope of someone with no home folder
CAPTURE_MODES = ("off", "private", "asked", "team")  # narrowest first


class SettingProblem(NamedTuple):
    path: Path
    name: str | None  # None if it is about the whole file
    message: str

    def __str__(self) -> str:
        return f"{self.path}: {self.message}"


class Settings(NamedTuple):
    """Each field is `section_key` in config.toml."""

    ranking_importance: float = 0.1
    ranking_confidence: float = 0.1
    ranking_human: float = 0.03
    ranking_recency: float = 0.06
    ranking_use: float = 0.05
    ranking_half_life_days: float = 14
    search_synonyms: tuple[tuple[str, ...], ...] = ()
    search_builtin_synonyms: bool = True
    semantic_enabled: bool = False
    semantic_model: str = "all-MiniLM-L6-v2"
    semantic_weight: float = 0.43
    context_limit: int = 5
    context_budget: int = 1000
    context_contents: int = 2000
    context_hold: bool = True
    cleanup_short_days: float = 60
    cleanup_long_days: float = 180
    capture_mode: str = "asked"
    watch_idle_minutes: float = 30
    stores_sources: tuple[str, ...] = ()
    stores_include: tuple[str, ...] = ()
    stores_trust: tuple[str, ...] = ()
    problems: tuple[SettingProblem, ...] = ()


class Option(NamedTuple):
    meaning: str
    least: float = 0
    most: float = 0.5


OPTIONS = {
    "ranking.importance": Option("How far importance moves a score, up or down."),
    "ranking.confidence": Option("How much of its score a memory with no confidence loses."),
    "ranking.human": Option("How much of its score a machine-written memory loses."),
    "ranking.recency": Option("How much of its score a fully faded short memory loses."),
    "ranking.use": Option("The most that recent use adds to a score."),
    "ranking.half_life_days": Option("Half-life of short memories and of use.", 0.01, 36500),
    "search.synonyms": Option('Groups of words that mean the same: `[["sku", "商品编号"]]`.'),
    "search.builtin_synonyms": Option("Use the shipped developer vocabulary."),
    "semantic.enabled": Option("Fuse embeddings into search. Your own file only."),
    "semantic.model": Option("A fastembed model or an ONNX repository. Your own file only."),
    "semantic.weight": Option("The embeddings' share of the score. Your own file only.", 0, 1),
    "context.limit": Option("Memories in a context block.", 1, 10),
    "context.budget": Option("Tokens in a context block.", 100, 2000),
    "context.contents": Option("Tokens for the contents in an opening. 0 turns them off.", 0, 2000),
    "context.hold": Option("Hold a command or a write once, to give a rule about it first."),
    "cleanup.short_days": Option("Idle days until a short memory lapses.", 1, 36500),
    "cleanup.long_days": Option("Idle days until a long memory awaits `confirm`.", 1, 36500),
    "capture.mode": Option("`asked`, `team`, `private` or `off`. Of two, the narrower counts."),
    "watch.idle_minutes": Option("When an unused watcher exits. Your own file only.", 0.001, 1440),
    "stores.sources": Option("Tracked files, folders and globs of the project to read in place."),
    "stores.include": Option("Folders of other stores to read, nearest first. Your own file only."),
    "stores.trust": Option("Folders to use although another user owns them. Your own file only."),
}
_USER_ONLY = ("semantic.", "watch.", "stores.include", "stores.trust")
_OUTSIDE = r"^(?:[/~]|\w:|$)|(?:^|/)\.\.(?:/|$)"


def user_folder() -> Path:
    if home := os.environ.get("MDMEM_HOME"):
        return Path(os.path.realpath(os.path.expanduser(home)))
    if os.path.expanduser("~") == "~" and not os.environ.get("XDG_DATA_HOME"):
        return NO_HOME
    import platformdirs

    return Path(os.path.realpath(platformdirs.user_data_dir("mdmem", appauthor=False)))


def load_settings(user: Path, team: Path, team_data: bytes | None = None) -> Settings:
    """A bad setting keeps its default and is named in `problems`.

    `team_data` takes the place of the team's file.
    """
    settings, team_file = user_settings(user), team / CONFIG
    if team_data is not None or (team != user and os.path.lexists(team_file)):
        settings = _with_file(settings, team_file, team_data, is_user_file=False)
    return settings._replace(capture_mode=settings.capture_mode or Settings().capture_mode)


def user_settings(user: Path) -> Settings:
    """`capture_mode` is empty unless the file names one: the default must not narrow the team's."""
    path, unset = user / CONFIG, Settings(capture_mode="")
    return _with_file(unset, path, None, is_user_file=True) if os.path.lexists(path) else unset


def _with_file(
    settings: Settings, path: Path, data: bytes | None, *, is_user_file: bool
) -> Settings:
    try:
        if data is None:
            # The user's own file may be a link into their dotfiles. A repository's may not be one.
            data = read_bytes(os.path.realpath(path) if is_user_file else path)
        table = _table(data.decode("utf-8-sig"))
    except (OSError, ValueError, RecursionError) as error:
        cause = "it is not UTF-8" if isinstance(error, UnicodeError) else error
        cause = "it is a link" if path.is_symlink() and not is_user_file else cause
        message = f"the file is not used, and capture is off, until you fix it: {cause}"
        problem = SettingProblem(path, None, message)
        # Capture is turned off, because the unread file may have turned it off.
        return settings._replace(capture_mode="off", problems=(*settings.problems, problem))
    for name, value in _flattened(table):
        try:
            settings = _with_setting(settings, name, value, is_user_file)
        except ValueError as error:
            problems = (*settings.problems, SettingProblem(path, name, f"{name} {error}"))
            mode = "off" if name.startswith("capture") else settings.capture_mode
            settings = settings._replace(capture_mode=mode, problems=problems[:20])
    return settings


def _table(text: str) -> dict[str, Any]:
    """An error quotes its line, since the cause may be a character that editors do not show."""
    import tomllib

    lines = re.split(r"\r\n?|\n", text)
    try:
        return tomllib.loads("\n".join(lines))
    except tomllib.TOMLDecodeError as error:
        place = re.search(r"at line (\d+)", str(error))
        quoted = f": {lines[int(place[1]) - 1][:80]!r}" if place else ""
        raise ValueError(f"{error}{quoted}") from None


def _flattened(table: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    for section, content in table.items():
        if isinstance(content, dict):
            yield from ((f"{section}.{key}".lower(), value) for key, value in content.items())
        else:
            yield section, content


def _with_setting(settings: Settings, name: str, value: Any, is_user_file: bool) -> Settings:
    if name not in OPTIONS:
        from rapidfuzz import process

        meant = process.extract(name, list(OPTIONS), limit=1)[0][0]
        section, key = meant.split(".")
        raise ValueError(f"is not a setting. Did you mean {key} under [{section}]?")
    if name.startswith(_USER_ONLY) and not is_user_file:
        raise ValueError("is ignored in a repository. Set it in your own config.toml")
    field = name.replace(".", "_")
    value = _checked(value, Settings.__annotations__[field], OPTIONS[name])
    if name == "search.synonyms":
        value += settings.search_synonyms
    elif name == "stores.sources":
        value = tuple(each.replace("\\", "/").removeprefix("./") for each in value)
        if outside := [each for each in value if re.search(_OUTSIDE, each.lstrip("!"))]:
            raise ValueError(f"must be paths inside the project, and {outside[0][:80]!r} is not")
        if any(each.count("**") > 2 for each in value):  # git's time doubles with each
            raise ValueError("must have at most two ** in an entry")
    elif name == "capture.mode":
        value = value.lower()
        if value not in CAPTURE_MODES:
            raise ValueError('must be "asked", "team", "private" or "off"')
        value = min(value, settings.capture_mode or value, key=CAPTURE_MODES.index)
    return settings._replace(**{field: value})


def _checked(value: Any, kind: Any, option: Option) -> Any:
    if kind in (int, float):
        if type(value) not in (int, kind) or not option.least <= value <= option.most:
            number = "a whole number" if kind is int else "a number"
            quotes = ", without quotes" if isinstance(value, str) else ""
            raise ValueError(f"must be {number} from {option.least:g} to {option.most:g}{quotes}")
        return value
    if kind in (bool, str):
        if not isinstance(value, kind):
            raise ValueError("must be true or false" if kind is bool else "must be quoted text")
        return value
    if kind == tuple[str, ...]:
        folders = [value] if isinstance(value, str) else value
        if not _is_short_list(folders) or "\0" in "".join(folders):
            raise ValueError('must be a list of up to 50 paths, like ["docs/notes"]')
        return tuple(filter(None, folders))
    if not isinstance(value, list) or not all(map(_is_short_list, value)):
        raise ValueError('must be a list of groups of up to 50 words, like [["db", "database"]]')
    return tuple(map(tuple, value))


def _is_short_list(items: Any) -> bool:
    return isinstance(items, list) and len(items) <= 50 and all(isinstance(i, str) for i in items)
