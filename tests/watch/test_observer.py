import mmap
import os
import shutil
import sys
import threading
import time
from contextlib import closing

import pytest
from watchdog.events import EventsLostEvent

from mdmem.watch import file_watches, observer
from tests.support import IS_WINDOWS, posix_only, wait_until

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="elsewhere stats always decide")
large_only = pytest.mark.parametrize("watched", ["large"], indirect=True)


@pytest.fixture(params=["small", "large"])
def watched(project, request, monkeypatch):
    if request.param == "large":
        monkeypatch.setattr(observer, "LARGE_STORE", 0)
    with project.open(watch=True) as store:
        store.refresh()
        assert watch_of(store).is_watching != IS_WINDOWS
        yield store


def watch_of(store):
    return store._watches[store.locations.team]


def ids(store):
    return sorted(memory.id for memory in store.list())


def test_no_save_is_missed_however_soon_the_search_comes(project, watched):
    for number in range(200):
        project.write("m", f"Version v{number}x")
        assert watched.get("m").text == f"Version v{number}x"


@large_only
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
    assert (ids(watched), watch_of(watched).is_watching) == (["second", "third"], not IS_WINDOWS)


@linux_only
@large_only
def test_lost_events_cause_a_rescan(project, watched):
    project.write("m", "cart")
    watch_of(watched).changes()  # takes the news away, as an overflow would
    assert ids(watched) == []

    watch_of(watched).dispatch(EventsLostEvent(str(project.folder)))

    assert ids(watched) == ["m"]


@pytest.mark.parametrize("watch_limit", [None, 2])
def test_a_save_through_a_hard_link_made_at_any_time_is_seen(
    project, watched, tmp_path, monkeypatch, watch_limit
):
    if watch_limit:
        (tmp_path / "limit").write_text(str(watch_limit))
        monkeypatch.setattr(file_watches, "_WATCH_LIMIT", tmp_path / "limit")
    paths = [project.write(name, "Jobs use Redis.") for name in ("a", "sub/b")]
    watched.refresh()
    paths.append(project.write("c", "Jobs use Redis."))
    os.link(paths[0], project.folder / "twin.md")
    time.sleep(0.05)  # a file that was just saved is read again in any case
    assert len(watched.search("redis")) == 4

    for number, path in enumerate(paths):
        os.link(path, tmp_path / f"link{number}")
        (tmp_path / f"link{number}").write_text("Jobs use Kafka.")

    assert sorted(hit.id for hit in watched.search("kafka")) == ["a", "c", "sub/b", "twin"]


@linux_only
def test_a_save_through_mmap_is_seen(project, watched):
    path = project.write("m", "Jobs use Redis.")
    time.sleep(0.05)
    assert watched.search("redis")

    with path.open("r+b") as file, mmap.mmap(file.fileno(), 0) as content:
        content[:] = content[:].replace(b"Redis", b"Kafka")

    assert watched.search("kafka")


@linux_only
@pytest.mark.parametrize("mounted", ["", "sub"])
@pytest.mark.parametrize("kind", ["9p", "nfs4", "cifs", "fuse.sshfs", "virtiofs"])
def test_a_save_from_the_other_side_of_a_mount_is_seen(
    project, watched, tmp_path, monkeypatch, kind, mounted
):
    project.write("sub/old", "cart")
    assert ids(watched) == ["sub/old"]
    point = str(project.folder / mounted).replace(" ", r"\040")
    (tmp_path / "mounts").write_text(f"/dev/a / ext4 rw 0 0\nhost {point} {kind} rw 0 0\n")
    monkeypatch.setattr(file_watches, "_MOUNTS", tmp_path / "mounts")
    # Such mounts report this machine's own writes, the cookie among them, and no others.
    dispatch = observer.FolderWatch.dispatch
    monkeypatch.setattr(
        observer.FolderWatch,
        "dispatch",
        lambda watch, event: "cookie" in event.src_path and dispatch(watch, event),
    )

    project.write("sub/new", "cart")

    assert ids(watched) == ["sub/new", "sub/old"]


@posix_only("it starts no observer")
@pytest.mark.parametrize("refusal", [OSError, SystemError, RuntimeError])
def test_saves_are_seen_where_the_system_refuses_a_watch(project, monkeypatch, refusal):
    """On macOS, watchdog's start raises whatever the stream did."""

    def refuse(_):
        raise refusal

    monkeypatch.setattr(observer.Observer, "start", refuse)
    with project.open(watch=True) as store:
        assert ids(store) == []
        project.write("m", "cart")
        assert (ids(store), watch_of(store).is_watching) == (["m"], False)


@large_only
def test_where_events_may_be_dropped_as_on_macos_stats_decide(project, watched, monkeypatch):
    monkeypatch.setattr(observer, "_EVENTS_ARE_COMPLETE", False)
    assert ids(watched) == []
    monkeypatch.setattr(observer.FolderWatch, "dispatch", lambda *_: None)

    project.write("m", "cart")

    assert ids(watched) == ["m"]


@linux_only
def test_events_announce_each_save_and_replace_stats_once_the_store_is_large(project, monkeypatch):
    monkeypatch.setattr(observer, "LARGE_STORE", 2)
    with closing(observer.FolderWatch(project.open().locations)) as watch:
        watch.changes()
        for name in ("a", "b"):
            project.write(name, "cart")
            wait_until(lambda: watch.has_news)
            assert watch.changes() is None
        watch.changes()

        project.write("a", "basket")

        assert watch.changes() == {"a.md"}


@posix_only("it starts no observer")
def test_a_store_closes_though_its_observer_does_not_stop(project, monkeypatch):
    may_stop, stop = threading.Event(), observer.Observer.stop
    monkeypatch.setattr(observer.Observer, "stop", lambda self: may_stop.wait() and stop(self))
    store = project.open(watch=True)
    store.refresh()
    closer = threading.Thread(target=store.close)
    closer.start()
    try:
        wait_until(lambda: not closer.is_alive())
    finally:
        may_stop.set()
