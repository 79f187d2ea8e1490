"""Creating a store, or adopting a folder of notes without touching them."""

import os
import shutil
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from mdmem.files.discovery import STORE_NAME
from mdmem.files.errors import InvalidInputError
from mdmem.files.locations import (
    WITHOUT_GIT,
    Locations,
    locate,
    private_folder,
    private_in_git,
    private_root,
)
from mdmem.files.reading import read_bytes
from mdmem.files.scanning import scan
from mdmem.files.settings import CONFIG
from mdmem.files.shell import command
from mdmem.files.sources import suggested_patterns
from mdmem.files.writing import Edit, explained, write_all, write_atomically, writing

README = Path(__file__).with_name("store_readme.md")
_MOST_ON_A_LINE = 3


class StrayNotes(NamedTuple):
    """Private notes that no store uses."""

    folder: Path
    place: str  # where their store was, from the repository's root; or .local

    @property
    def message(self) -> str:
        if self.place == WITHOUT_GIT:
            cause = f"in {WITHOUT_GIT}/ were not made in this copy of the project"
            remedy = "If they are yours, run `mdmem init --adopt-local`."
        else:
            cause = f"of {self.place} have no store there any more"
            remedy = f"If it moved here, run `{command('init', '--adopt-local', self.place)}`."
        return f"The private notes {cause}, so they are not used. {remedy}"


def create_store(path: str | os.PathLike[str], *, adopt_local: bool | str = False) -> list[str]:
    """Returns a sentence for each thing that it did. A second call changes nothing.

    `adopt_local` takes over stray private notes: those in .local/, or those of the named place.
    """
    locations = locate(path)
    team = locations.team
    if team.exists() and not team.is_dir():
        raise InvalidInputError(f"{team} is a file. Move it away, or choose a folder with --dir.")
    adopted = _adopted(locations, adopt_local)
    done = [] if team.exists() else [f"Created {team}"]
    with writing(locations, "team") as draft:
        if not any(entry.name.lower() == "readme.md" for entry in team.iterdir()):
            write_all([Edit(team / "README.md", None, README.read_bytes())], lambda _: draft)
            done.append(f"Wrote {team / 'README.md'}, which explains the format")
        if (patterns := suggested_patterns(locations)) and (edit := _with_sources(team, patterns)):
            write_all([edit], lambda _: draft)
            done.append(f"Wrote {edit.path}, with sources to read in place: {', '.join(patterns)}")
    if locations.checkout:
        in_git = locations._replace(private=private_in_git(team, locations.checkout))
        before_git = [locations.private] if locations.private != in_git.private else []
        for old in [*before_git, *adopted]:
            with explained("move the private memories"):
                _move_private(old, in_git)
            done.append(f"Moved the private memories to {in_git.private}")
    return done


def _with_sources(team: Path, patterns: list[str]) -> Edit | None:
    """None if the team has chosen its sources already, or its settings cannot be read."""
    import tomlkit

    path = team / CONFIG
    with suppress(OSError, ValueError, TypeError):
        old = read_bytes(path) if os.path.lexists(path) else None
        settings = tomlkit.parse((old or b"").decode("utf-8-sig"))
        stores = settings.setdefault("stores", tomlkit.table())
        if "sources" not in stores:
            stores["sources"] = tomlkit.item(patterns).multiline(len(patterns) > _MOST_ON_A_LINE)
            return Edit(path, old, tomlkit.dumps(settings).encode())
    return None


def stray_notes(locations: Locations) -> list[StrayNotes]:
    """Private notes that are not used: they came with a copied project, or their store moved."""
    copied = locations.team / WITHOUT_GIT
    is_copied = locations.private != copied and os.path.isdir(copied) and not copied.is_symlink()
    found = [StrayNotes(copied, WITHOUT_GIT)] if is_copied else []
    if locations.checkout:
        root = private_root(locations.checkout)
        places = {root / "stores" / name: unquote(name) for name in sorted(_names(root / "stores"))}
        places[root] = STORE_NAME
        trees = locations.checkout.worktrees()
        for folder, place in places.items():
            has_store = any(name[0] != "." for tree in trees for name in _names(tree / place))
            has_notes = any(
                not id.endswith("/")
                for part in ("memories", "trash")
                for id in scan(str(folder / part))
            )
            if folder != locations.private and has_notes and not has_store:
                found.append(StrayNotes(folder, place))
    return found


def _names(folder: Path) -> list[str]:
    with suppress(OSError):
        return os.listdir(folder)
    return []


def _adopted(locations: Locations, wanted: bool | str) -> list[Path]:
    """The folders to adopt. One in .git must be named: its store may be on another branch."""
    strays = {each.place: each.folder for each in stray_notes(locations)} if wanted else {}
    place = WITHOUT_GIT if wanted is True else str(wanted).rstrip("/")
    if place in strays:
        return [strays[place]]
    if strays or isinstance(wanted, str):
        choices = f"Name one of: {', '.join(strays)}" if strays else "There are none to adopt"
        raise InvalidInputError(f"It is not clear which private notes to adopt. {choices}.")
    return []


def _move_private(old: Path, locations: Locations) -> None:
    """Copies before it deletes, so it can be run again after a crash."""
    new = private_folder(locations)
    # The private folder of the store at the root holds those of the other stores.
    parts = [part for part in old.iterdir() if part.name != "stores" and not part.is_symlink()]
    for source in sorted(file for part in parts for file in (part, *part.rglob("*"))):
        relative = source.relative_to(old)
        is_disposable = ".state" in relative.parts or str(relative) in ("lock", ".gitignore")
        if is_disposable or source.is_symlink() or not source.is_file():
            continue
        target, data = new / relative, source.read_bytes()
        if target.exists() and target.read_bytes() != data:
            if source.suffix == ".md":
                target = target.with_stem(f"{target.stem}-{os.urandom(2).hex()}")
            elif source.suffix == ".jsonl":
                data = target.read_bytes() + data
        target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_atomically(target, data, draft=new / ".draft")
    for part in parts if (old / "stores").exists() else [old]:
        shutil.rmtree(part) if part.is_dir() else part.unlink()
