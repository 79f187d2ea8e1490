"""Memory for coding agents, as Markdown files that you edit, review and commit."""

__version__ = "0.1.0"

# Names load on first use: a search that the watcher answers needs none of them.
_MODULES = {
    "Added": "changes.adding",
    "Applied": "changes.applying",
    "Base": "code.branches",
    "BlockUpdate": "exchange.exporting",
    "Captured": "capture.saving",
    "Cause": "checks.endangered",
    "Change": "checks.changes",
    "Commit": "code.versions",
    "Context": "recall.packing",
    "CredentialError": "files.errors",
    "Details": "state.stats",
    "Diff": "checks.diff",
    "Endangered": "checks.endangered",
    "Evaluation": "search.evaluation",
    "Event": "capture.events",
    "EventResult": "capture.events",
    "FileChangedError": "files.errors",
    "Finding": "checks.check",
    "GitError": "code.git",
    "Given": "recall.recent",
    "Hit": "search.ranking",
    "Imported": "exchange.importing",
    "InvalidInputError": "files.errors",
    "Lapsed": "changes.cleanup",
    "Likeness": "similarity.likeness",
    "Link": "state.links",
    "Match": "search.relevance",
    "MdmemError": "files.errors",
    "Memory": "files.memory",
    "Merged": "changes.superseding",
    "Miss": "search.evaluation",
    "Moved": "changes.moving",
    "Neighbour": "similarity.neighbours",
    "NoStoreError": "files.errors",
    "Omitted": "recall.packing",
    "Outcome": "exchange.notes",
    "Pair": "similarity.pairs",
    "Problem": "files.memory",
    "Records": "exchange.exporting",
    "Reference": "code.references",
    "ReviewItem": "checks.queue",
    "SettingProblem": "files.settings",
    "Settings": "files.settings",
    "Skipped": "exchange.notes",
    "Stale": "checks.verify",
    "Step": "state.remedies",
    "Store": "store",
    "StrayNotes": "files.creating",
    "Trashed": "changes.trash",
    "UnknownIdError": "files.errors",
    "Verification": "checks.verify",
    "WriteError": "files.errors",
}

TYPE_CHECKING = False
if TYPE_CHECKING:
    from mdmem.capture.events import Event as Event
    from mdmem.capture.events import EventResult as EventResult
    from mdmem.capture.saving import Captured as Captured
    from mdmem.changes.adding import Added as Added
    from mdmem.changes.applying import Applied as Applied
    from mdmem.changes.cleanup import Lapsed as Lapsed
    from mdmem.changes.moving import Moved as Moved
    from mdmem.changes.superseding import Merged as Merged
    from mdmem.changes.trash import Trashed as Trashed
    from mdmem.checks.changes import Change as Change
    from mdmem.checks.check import Finding as Finding
    from mdmem.checks.diff import Diff as Diff
    from mdmem.checks.endangered import Cause as Cause
    from mdmem.checks.endangered import Endangered as Endangered
    from mdmem.checks.queue import ReviewItem as ReviewItem
    from mdmem.checks.verify import Stale as Stale
    from mdmem.checks.verify import Verification as Verification
    from mdmem.code.branches import Base as Base
    from mdmem.code.git import GitError as GitError
    from mdmem.code.references import Reference as Reference
    from mdmem.code.versions import Commit as Commit
    from mdmem.exchange.exporting import BlockUpdate as BlockUpdate
    from mdmem.exchange.exporting import Records as Records
    from mdmem.exchange.importing import Imported as Imported
    from mdmem.exchange.notes import Outcome as Outcome
    from mdmem.exchange.notes import Skipped as Skipped
    from mdmem.files.creating import StrayNotes as StrayNotes
    from mdmem.files.errors import CredentialError as CredentialError
    from mdmem.files.errors import FileChangedError as FileChangedError
    from mdmem.files.errors import InvalidInputError as InvalidInputError
    from mdmem.files.errors import MdmemError as MdmemError
    from mdmem.files.errors import NoStoreError as NoStoreError
    from mdmem.files.errors import UnknownIdError as UnknownIdError
    from mdmem.files.errors import WriteError as WriteError
    from mdmem.files.memory import Memory as Memory
    from mdmem.files.memory import Problem as Problem
    from mdmem.files.settings import SettingProblem as SettingProblem
    from mdmem.files.settings import Settings as Settings
    from mdmem.recall.packing import Context as Context
    from mdmem.recall.packing import Omitted as Omitted
    from mdmem.recall.recent import Given as Given
    from mdmem.search.evaluation import Evaluation as Evaluation
    from mdmem.search.evaluation import Miss as Miss
    from mdmem.search.ranking import Hit as Hit
    from mdmem.search.relevance import Match as Match
    from mdmem.similarity.likeness import Likeness as Likeness
    from mdmem.similarity.neighbours import Neighbour as Neighbour
    from mdmem.similarity.pairs import Pair as Pair
    from mdmem.state.links import Link as Link
    from mdmem.state.remedies import Step as Step
    from mdmem.state.stats import Details as Details
    from mdmem.store import Store as Store
else:
    __all__ = list(_MODULES)

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module 'mdmem' has no attribute {name!r}")
        return getattr(__import__(f"mdmem.{_MODULES[name]}", fromlist=[name]), name)
