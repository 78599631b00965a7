"""Whatever stops a write, the files hold all of it or none."""

import itertools
import shutil
import signal
import zlib
from functools import partial

import pytest

from pensieve_docs import store
from pensieve_docs.doctor import examine
from pensieve_docs.errors import PensieveError
from tests.store.faults import (
    commit,
    fill_disk,
    in_child,
    kept,
    killed,
    needs_fork,
    recover,
    segments,
)
from tests.support import Folder

pytestmark = needs_fork

OLD = {"a.md": b"old a\n", "b.md": b"old b\n", "gone/c.md": b"moved\n"}
CHANGE = {"a.md": b"new a\n", "b.md": b"new b\n", "gone/c.md": None, "made/c.md": b"moved\n"}
NEW = {path: data for path, data in CHANGE.items() if data}


def fresh(root):
    folder = Folder(root)
    root.mkdir(exist_ok=True)
    commit(folder, OLD)
    return folder


def half_written(root):
    """Killed after the first of its files was replaced."""
    folder = fresh(root)
    assert killed(1, partial(commit, folder, CHANGE), calls=["swap"])
    assert (folder.read("a.md"), folder.read("b.md")) == ("new a\n", "old b\n")
    return folder


def outcome(folder):
    """All or none, with no stray file or folder, and a log that says the same."""
    whole = folder.snapshot() == NEW
    assert whole or folder.snapshot() == OLD
    assert (folder.root / "made").exists() == whole != (folder.root / "gone").exists()
    statuses = [each.status for each in store.history(folder.project).transactions]
    assert statuses.count("committed") == 1 + whole
    assert "interrupted" not in statuses
    return "all" if whole else "none"


def codes(folder):
    return {finding.code for finding in examine(folder.corpus(), history=False).findings}


def test_a_kill_at_every_step_of_a_write_and_of_its_recovery(tmp_path):
    outcomes, crashes = [], []
    for step in itertools.count():
        for recovery_step in itertools.count():
            folder = fresh(tmp_path / f"{step}-{recovery_step}")
            if not killed(step, partial(commit, folder, CHANGE)):
                assert set(outcomes) == {"all", "none"}
                return
            crash = (folder.snapshot(), len(segments(folder)[0].read_bytes().splitlines()))
            if recovery_step == 0 and crash in crashes:
                recover(folder)
                outcomes.append(outcome(folder))
                break
            crashes.append(crash)
            # Calls that only make sure of a folder change nothing here, and are many.
            calls = ["fsync", "swap", "replace", "rmdir"]
            was_killed = killed(recovery_step, partial(recover, folder), calls)
            recover(folder)
            outcomes.append(outcome(folder))
            if not was_killed:
                break


def test_a_disk_that_fills_at_every_step(tmp_path):
    outcomes = set()
    for step in itertools.count():
        folder = fresh(tmp_path / str(step))
        with pytest.MonkeyPatch.context() as patch:
            failures = fill_disk(patch, step)
            try:
                reported = commit(folder, CHANGE) and "all"
            except PensieveError as error:
                reported = "none" if "Nothing was written" in error.cause else "unsettled"
        if reported != "unsettled":
            assert folder.snapshot() == (NEW if reported == "all" else OLD)
        recover(folder)
        assert reported in (outcome(folder), "unsettled")
        outcomes.add(reported)
        if not failures:
            break
    assert {"all", "none"} <= outcomes


def test_a_write_that_the_kernel_cuts_short(folder):
    resource = pytest.importorskip("resource")
    fresh(folder.root)
    size = segments(folder)[0].stat().st_size

    def limited():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (size + 300, size + 300))
        with pytest.raises(PensieveError, match="Nothing was written"):
            commit(folder, CHANGE)

    assert in_child(limited)
    assert recover(folder) == ""
    assert outcome(folder) == "none"


def test_a_kill_at_every_step_of_compaction(tmp_path):
    def compact(folder):
        with store.writer(folder.project) as writer:
            writer.compact()

    for step in itertools.count():
        folder = fresh(tmp_path / str(step))
        was_killed = killed(step, partial(compact, folder))
        commit(folder, CHANGE)
        assert outcome(folder) == "all"
        if not was_killed:
            break


def test_doctor_reports_it_and_recover_settles_it(folder):
    half_written(folder.root)
    assert folder.json("doctor")["next_step"] == "wal recover"
    assert "-new a\n+old a\n" in folder.json("wal", "recover", "--dry-run")["diff"]
    assert "WAL-001" in codes(folder)
    assert "rolled back" in folder.run("wal", "recover").stdout
    assert outcome(folder) == "none"
    assert "WAL-001" not in codes(folder)
    assert kept(folder) == set(NEW.values())


def test_doctor_does_not_report_a_write_that_is_under_way(folder):
    half_written(folder.root)
    with store.checkout.locked(folder.project):
        assert "WAL-001" not in {each["code"] for each in folder.json("doctor")["findings"]}


def test_doctor_reports_it_when_the_lock_cannot_be_taken(folder):
    half_written(folder.root)
    lock = folder.project.state_root / "wal/lock"
    lock.unlink(missing_ok=True)
    lock.mkdir()
    assert "WAL-001" in codes(folder)


@pytest.mark.parametrize(
    ("path", "said"), [("a.md", "a.md has changed since"), ("b.md", "restored a.md")]
)
def test_recovery_keeps_an_edit_made_since(folder, path, said):
    half_written(folder.root)
    folder.write(path, "edited by hand\n")
    assert said in recover(folder)
    assert folder.snapshot() == OLD | {path: b"edited by hand\n"}
    assert NEW[path] in kept(folder)


def test_recovery_does_not_follow_a_symlink_made_since(folder, tmp_path):
    half_written(folder.root)
    outside = tmp_path / "outside.md"
    (folder.root / "a.md").rename(outside)
    (folder.root / "a.md").symlink_to(outside)
    assert "a.md has changed since" in recover(folder)
    assert outside.read_bytes() == b"new a\n"


def test_a_renamed_project_recovers_and_keeps_its_history(tmp_path):
    half_written(tmp_path / "before").root.rename(tmp_path / "after")
    folder = Folder(tmp_path / "after")
    assert "rolled back" in recover(folder)
    assert outcome(folder) == "none"


@pytest.mark.parametrize("how", ["copy", "clone"])
def test_a_log_from_another_checkout_is_not_replayed(tmp_path, how):
    original, other = half_written(tmp_path / "original"), Folder(tmp_path / "other")
    if how == "copy":
        shutil.copytree(original.root, other.root)
    else:
        (original.project.state_root / ".gitignore").unlink()
        original.commit()
        original.git("clone", ".", other.root)
    files = other.snapshot()
    assert "WAL-001" in codes(other)
    assert "not replayed" in recover(other)
    assert other.snapshot() == files
    assert {*OLD.values(), *NEW.values()} == kept(other)
    assert store.history(other.project).transactions == []
    assert recover(other) == ""
    assert "WAL-001" in codes(other)
    other.write("a.md", OLD["a.md"])
    assert "WAL-001" not in codes(other)


def test_one_unreadable_foreign_log_does_not_hide_another(tmp_path):
    other = Folder(shutil.copytree(half_written(tmp_path / "original").root, tmp_path / "copy"))
    body = b'{"version":99}'
    first = f".pensieve/.state/wal/{'0' * 16}/{1:012}-{1:012}.log"
    other.write(first, b"%08x %b\n" % (zlib.crc32(body), body))
    assert "not replayed" in recover(other)


@pytest.mark.parametrize("edited", [False, True])
def test_a_half_written_temporary_file_is_not_taken_for_an_editors_save(folder, edited):
    fresh(folder.root)
    assert killed(0, partial(commit, folder, CHANGE), calls=["swap"])
    for staged in folder.root.glob(".pensieve-*.tmp"):
        staged.write_bytes(staged.read_bytes()[:3])
    if edited:
        folder.write("b.md", "edited by hand\n")
    said = recover(folder)
    assert ("b.md has changed since" if edited else "None of its changes") in said
    assert "another program" not in said
    assert folder.snapshot().keys() == OLD.keys()
