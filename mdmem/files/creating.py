"""Creating a store, or adopting a folder of notes without touching them."""

import os
import shutil
from pathlib import Path

from mdmem.files.errors import InvalidInputError
from mdmem.files.folders import private_folder
from mdmem.files.locations import WITHOUT_GIT, Locations, locate, private_in_git
from mdmem.files.writing import explained, write_atomically, writing

README = Path(__file__).with_name("store_readme.md")
UNUSED_NOTES = (
    f"The private notes in {WITHOUT_GIT}/ were not made in this copy of the project, so they are "
    "not used. If they are yours, run `mdmem init --adopt-local`."
)


def create_store(path: str | os.PathLike[str], *, adopt_local: bool = False) -> list[str]:
    """Says what it did. Doing it again changes nothing."""
    locations = locate(path)
    team = locations.team
    if team.exists() and not team.is_dir():
        raise InvalidInputError(f"{team} is a file. Move it away, or choose a folder with --dir.")
    done = [] if team.exists() else [f"Created {team}"]
    with writing(locations, "team") as writer:
        if not any(entry.name.lower() == "readme.md" for entry in team.iterdir()):
            writer.create("README", README.read_bytes())
            done.append(f"Wrote {team / 'README.md'}, which explains the format")
    is_adopted = adopt_local and has_unused_notes(locations)
    if locations.checkout and (is_adopted or locations.private == team / WITHOUT_GIT):
        in_git = locations._replace(private=private_in_git(team, locations.checkout))
        with explained("move the private memories"):
            _move_private(team / WITHOUT_GIT, in_git)
        done.append(f"Moved the private memories to {in_git.private}")
    return done


def has_unused_notes(locations: Locations) -> bool:
    """A private folder that was not made here: the user's own copy, or a stranger's."""
    folder = locations.team / WITHOUT_GIT
    return locations.private != folder and folder.is_dir() and not folder.is_symlink()


def _move_private(old: Path, locations: Locations) -> None:
    """Copies before it deletes, so it can be run again after a crash."""
    new = private_folder(locations)
    for source in sorted(old.rglob("*")):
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
    shutil.rmtree(old)
