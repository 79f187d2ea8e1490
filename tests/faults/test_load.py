"""The quick runs. tests/benchmarks/endurance.py makes the long ones."""

from tests.faults.crowd import run_crowd
from tests.faults.kills import run_kills


def test_parallel_writers_lose_nothing_and_readers_see_only_whole_files(project):
    run_crowd(project, writes=120)


def test_killed_writers_and_watchers_leave_whole_files_and_no_locks(project):
    run_kills(project, rounds=10)
