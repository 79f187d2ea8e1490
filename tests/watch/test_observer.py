import shutil
import sys

import pytest
from watchdog.events import EventsLostEvent


@pytest.fixture
def watched(project):
    with project.open(watch=True) as store:
        store.refresh()
        assert store.watch.is_watching
        yield store


def ids(store):
    return sorted(memory.id for memory in store.list())


def test_no_save_is_missed_however_soon_the_search_comes(project, watched):
    for number in range(200):
        project.write("m", f"Version v{number}x")
        assert watched.get("m").text == f"Version v{number}x"


def test_a_checkout_of_thousands_of_files(project, watched):
    project.commit()
    project.git("switch", "-qc", "many")
    for number in range(3000):
        project.write(f"part{number % 3}/m{number}", "cart")
    project.commit()

    for branch, count in [("main", 0), ("many", 3000), ("main", 0)]:
        project.git("switch", "-q", branch)
        assert len(watched.list()) == count


def test_the_folder_may_be_deleted_and_made_again(project, watched):
    project.write("first", "cart")
    assert ids(watched) == ["first"]

    shutil.rmtree(project.folder)
    assert ids(watched) == []
    assert not project.folder.exists()
    project.write("second", "cart")
    assert ids(watched) == ["second"]

    project.write("third", "cart")
    assert (ids(watched), watched.watch.is_watching) == (["second", "third"], True)


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere every call rescans")
def test_lost_events_cause_a_rescan(project, watched):
    project.write("m", "cart")
    watched.watch.changes()  # takes the news away, as an overflow would
    assert ids(watched) == []

    watched.watch.dispatch(EventsLostEvent(str(project.folder)))

    assert ids(watched) == ["m"]
