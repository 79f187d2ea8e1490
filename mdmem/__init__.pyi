# The public names: those that docs/python-api.md shows, and the results of its methods.
# __init__.py reads this list too, so keep to one name on a line.

from mdmem.capture.saving import Captured as Captured
from mdmem.changes.add import Added as Added
from mdmem.changes.move import Moved as Moved
from mdmem.changes.steps import Applied as Applied
from mdmem.changes.supersede import Merged as Merged
from mdmem.changes.trash import Lapsed as Lapsed
from mdmem.changes.trash import Trashed as Trashed
from mdmem.checks.check import Finding as Finding
from mdmem.checks.check import TextFinding as TextFinding
from mdmem.checks.diff import Change as Change
from mdmem.checks.diff import Diff as Diff
from mdmem.checks.endangered import Cause as Cause
from mdmem.checks.endangered import Endangered as Endangered
from mdmem.checks.subject import ReviewItem as ReviewItem
from mdmem.checks.verify import Fixed as Fixed
from mdmem.checks.verify import Stale as Stale
from mdmem.checks.verify import Verification as Verification
from mdmem.code.branches import Base as Base
from mdmem.code.git import GitError as GitError
from mdmem.code.references import Reference as Reference
from mdmem.code.versions import Commit as Commit
from mdmem.exchange.export import BlockUpdate as BlockUpdate
from mdmem.exchange.export import Records as Records
from mdmem.exchange.importer import Imported as Imported
from mdmem.exchange.notes import Outcome as Outcome
from mdmem.exchange.notes import Skipped as Skipped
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
from mdmem.learn.candidates import Lesson as Lesson
from mdmem.learn.lessons import Learned as Learned
from mdmem.recall.packing import Context as Context
from mdmem.recall.packing import Omitted as Omitted
from mdmem.recall.recent import Given as Given
from mdmem.search.evaluation import Evaluation as Evaluation
from mdmem.search.evaluation import Miss as Miss
from mdmem.search.ranking import Hit as Hit
from mdmem.search.ranking import Match as Match
from mdmem.similarity.likeness import Likeness as Likeness
from mdmem.similarity.neighbours import Neighbour as Neighbour
from mdmem.similarity.pairs import Pair as Pair
from mdmem.state.links import Link as Link
from mdmem.state.remedies import Step as Step
from mdmem.state.stats import Details as Details
from mdmem.store import Store as Store

__version__: str
