"""The one place that runs git. It only reads: the index, the refs and the objects never change."""

import os
import shutil
import subprocess
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from copy import copy
from itertools import accumulate
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from mdmem.files.errors import MdmemError
from mdmem.files.locations import Checkout, Locations
from mdmem.files.shell import find_program

LINK, SUBMODULE = "120000", "160000"

# These override the user's settings, which would start programs or change the output that is read.
_SETTINGS = (
    *("core.fsmonitor=false", "core.splitIndex=false", "log.showSignature=false"),
    *("color.ui=never", "color.grep=never", "color.diff=never", "i18n.logOutputEncoding=UTF-8"),
)
_OPTIONS = ("--no-pager", *(word for setting in _SETTINGS for word in ("-c", setting)))
# Inside a hook these describe the hook's repository, which need not be the store's.
_INHERITED = (
    *("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_PREFIX"),
    *("GIT_GLOB_PATHSPECS", "GIT_ICASE_PATHSPECS", "GIT_NOGLOB_PATHSPECS"),
)
_FIXED = {
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
    "LC_ALL": "C",
}
# A partial clone would otherwise download each old file that is asked for.
_OFFLINE = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}
_LONGEST_PATH_LIST = 24_000  # characters; Windows allows a command line 32,767


class GitError(MdmemError):
    """Git is missing, or cannot answer for this folder."""


class GitFile(NamedTuple):
    """A file in a commit or in the index."""

    mode: str
    object: str


class IgnoreRule(NamedTuple):
    file: str
    line: str
    pattern: str


class FileChange(NamedTuple):
    path: str
    new_path: str | None  # None if it was deleted
    old_object: str  # zeros if it was added
    new_object: str
    old_mode: str
    likeness: int  # of a moved file to its old self, of 100

    @property
    def is_removal(self) -> bool:
        return self.new_path != self.path

    @property
    def verb(self) -> str:
        if self.is_removal:
            return "moved" if self.new_path else "deleted"
        return "changed" if self.old_object.strip("0") else "added"


def within_command_line(paths: list[str]) -> list[str]:
    """The first of them, as many as one command line holds."""
    lengths = accumulate(len(path) + len('"" ') for path in paths)
    return paths[: sum(length <= _LONGEST_PATH_LIST for length in lengths)]


def parse_changes(output: bytes) -> Iterator[tuple[str, FileChange]]:
    """Reads `--raw -z`. Each change comes with the commit that was last named, if any."""
    commit, records = "", iter(os.fsdecode(output).split("\0")[:-1])
    for record in records:
        if not record.startswith(":"):
            commit = record
            continue
        old_mode, _, old, new, status = record[1:].split()
        path = next(records)
        new_path = next(records) if status[0] == "R" else None if status == "D" else path
        if status != "U":
            yield commit, FileChange(path, new_path, old, new, old_mode, int(status[1:] or 0))


class Git:
    """Every path, given or returned, is relative to the repository's root.

    Past the `deadline`, a time of `time.monotonic`, each call raises TimeoutError.
    """

    def __init__(self, checkout: Checkout, deadline: float | None = None) -> None:
        self.checkout = checkout
        self._deadline = deadline
        self._index = _index_being_committed(checkout) or checkout.git_dir / "index"
        self._environment = _FIXED

    @classmethod
    def of(cls, locations: Locations, deadline: float | None = None) -> "Git":
        if locations.git_fault:
            raise GitError(locations.git_fault)
        if locations.checkout is None:
            raise GitError(f"{locations.project} is not in a git repository. Run `git init` first.")
        return cls(locations.checkout, deadline)

    def offline(self) -> "Git":
        git = copy(self)
        git._environment = _FIXED | _OFFLINE
        return git

    @property
    def is_shallow(self) -> bool:
        return (self.checkout.common_dir / "shallow").exists()

    def run(
        self,
        *arguments: str,
        input: bytes = b"",
        may_find_nothing: bool = False,
        globs: bool = False,
    ) -> bytes:
        """Without `globs`, paths are taken literally."""
        inherited = {name: value for name, value in os.environ.items() if name not in _INHERITED}
        own = {"GIT_INDEX_FILE": str(self._index), "GIT_LITERAL_PATHSPECS": "0" if globs else "1"}
        if not (program := find_program("git")):
            raise GitError("Cannot run git: it was not found. Install it on your PATH.")
        try:
            done = subprocess.run(
                [program, *_OPTIONS, *arguments],
                cwd=self.checkout.root,
                env=inherited | self._environment | own,
                input=input,
                capture_output=True,
                timeout=self._deadline and max(self._deadline - time.monotonic(), 0),
            )
        except subprocess.TimeoutExpired:
            raise TimeoutError from None
        except OSError as error:
            raise GitError(f"Cannot run git: {error.strerror}. Install it on your PATH.") from None
        if done.returncode not in (0, int(may_find_nothing)):
            said = done.stderr.decode(errors="replace").strip().removeprefix("fatal: ")
            raise GitError(f"git failed in {self.checkout.root}: {said}")
        return done.stdout

    def line(self, *arguments: str) -> str:
        """Empty if git finds nothing."""
        return os.fsdecode(self.run(*arguments, may_find_nothing=True)).rstrip("\r\n")

    def records(self, command: str, *arguments: str) -> list[str]:
        return os.fsdecode(self.run(command, "-z", *arguments)).split("\0")[:-1]

    def relative(self, path: Path) -> str:
        """As a prefix: empty for the root, and otherwise ending in a slash."""
        return f"{path.relative_to(self.checkout.root).as_posix()}/".removeprefix("./")

    def commit(self, name: str) -> str | None:
        """The id of the commit. Only ids are passed on, so no name is taken for an option."""
        if name.startswith(("-", "^")) or "\0" in name:
            return None
        return self.line("rev-parse", "--quiet", "--verify", f"{name}^{{commit}}") or None

    def empty_tree(self) -> str:
        return self.line("hash-object", "-t", "tree", "--stdin")

    def stored_at(self, commit: str) -> float:
        """The time of a commit's object file, which is finer than its date. 0 if it is packed."""
        with suppress(OSError):
            return (self.checkout.common_dir / "objects" / commit[:2] / commit[2:]).stat().st_mtime
        return 0

    def changes_since(self, commit: str, *, staged: bool) -> list[FileChange]:
        options = ["-z", "--raw", "--find-renames", "--no-ext-diff", "--ignore-submodules=dirty"]
        if staged:
            options.append("--cached")
        output = self.run("diff-index", *options, commit, "--")
        changes = (each for _, each in parse_changes(output))
        return [c for c in changes if c.verb != "changed" or c.old_object != c.new_object]

    def ignore_rules(self, paths: list[str], *options: str) -> dict[IgnoreRule, list[str]]:
        """The untracked paths that git ignores, whether or not they exist, by the rule."""
        asked = os.fsencode("".join(f"./{path}\0" for path in paths))
        command = ("check-ignore", "--stdin", "--verbose", "-z", *options)
        output = self.run(*command, input=asked, may_find_nothing=True, globs=True)
        fields = iter(os.fsdecode(output).split("\0"))
        by_rule: dict[IgnoreRule, list[str]] = {}
        for file, line, pattern, path in zip(fields, fields, fields, fields, strict=False):
            if not pattern.startswith("!"):
                by_rule.setdefault(IgnoreRule(file, line, pattern), []).append(path[2:])
        return by_rule

    def ignored(self, paths: list[str]) -> set[str]:
        """Those that the ignore rules cover as a file or as a folder, tracked or not."""
        # Git refuses a link that is spelt as a folder.
        files = (p for p in paths if p[-1] != "/" and not os.path.islink(self.checkout.root / p))
        spellings = {f"{path}/": path for path in files} | {path: path for path in paths}
        try:
            by_rule = self.ignore_rules(list(spellings), "--no-index")
        except GitError:
            return set()
        # `*`, and a blank line that ends in CR, match the empty name after any last slash.
        return {
            spellings[each]
            for rule, matched in by_rule.items()
            for each in matched
            if rule.pattern.strip("*") or not each.endswith("/")
        }

    def committed(self, commit: str, folder: str) -> dict[str, GitFile]:
        listed = self.records("ls-tree", "-r", commit, "--", folder or ".")
        rows = (record.split("\t", 1) for record in listed)
        return {path: GitFile(*about.split()[::2]) for about, path in rows}

    def staged(self, folder: str = "") -> dict[str, GitFile]:
        listed = self.records("ls-files", "--stage", "--", folder or ".")
        rows = (record.split("\t", 1) for record in listed)
        return {path: GitFile(*about.split()[:2]) for about, path in rows}

    def untracked(self, folder: str = "") -> list[str]:
        """A repository inside this one is listed as its folder, with a final slash."""
        return self.records("ls-files", "--others", "--exclude-standard", "--", folder or ".")

    def contents(self, objects: Iterable[str], at_most: int) -> dict[str, bytes]:
        """By object id. Those over the size limit are left out."""
        if not (asked := "\n".join(dict.fromkeys(id for id in objects if id.strip("0")))):
            return {}
        sizes = self.run("cat-file", "--batch-check", input=asked.encode())
        rows = (line.split() for line in sizes.splitlines())
        wanted = [row for row in rows if row[1] == b"blob" and int(row[2]) <= at_most]
        output = self.run("cat-file", "--batch", input=b"\n".join(row[0] for row in wanted))
        found, end = {}, -1
        for object, _, size in wanted:
            start = output.index(b"\n", end + 1) + 1
            end = start + int(size)
            found[object.decode()] = output[start:end]
        return found

    @contextmanager
    def tracking_everything(self) -> Iterator["Git"]:
        """Git on a scratch index that also lists untracked files, so a plain `mv` is a move."""
        with TemporaryDirectory(prefix="mdmem-") as scratch:
            git = copy(self)
            git._index = Path(scratch, "index")
            if self._index.exists():
                shutil.copy2(self._index, git._index)  # git compares the index's own time
            # An entry with no stats counts as changed, so git reads the file and not this object.
            empty = self.line("hash-object", "--stdin")
            files = (path for path in self.untracked() if not path.endswith("/"))
            entries = os.fsencode("".join(f"100644 {empty}\t{path}\0" for path in files))
            update = ("-c", f"core.hooksPath={os.devnull}", "update-index")
            git.run(*update, "-q", "--unmerged", "--refresh", may_find_nothing=True)
            git.run(*update, "-z", "--index-info", input=entries)
            yield git


def _index_being_committed(checkout: Checkout) -> Path | None:
    """`git commit -a` and `git commit FILE` show a hook their work in an index of their own."""
    if named := os.environ.get("GIT_INDEX_FILE"):
        index = (checkout.root / named).resolve()
        return index if index.parent == checkout.git_dir else None
    return None
