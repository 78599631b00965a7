"""The log is bounded in bytes, holds each content once, and is read only where needed."""

import random
import tracemalloc

import pytest

from pensieve_docs import store
from pensieve_docs.doctor import examine
from pensieve_docs.errors import PensieveError
from pensieve_docs.schema import SCHEMA
from pensieve_docs.store import Kind, compaction, log
from pensieve_docs.tools.admin.undo import undo
from tests.store.faults import as_format_1, commit, killed, needs_fork, recover, segments


def noise(size, seed=0):
    return random.Random(seed).randbytes(size)


def log_bytes(folder):
    files = folder.project.state_root.glob("wal/**/*")
    return sum(file.stat().st_size for file in files if file.is_file())


@pytest.fixture
def small_limits(monkeypatch):
    """A thousandth of the real ones."""
    for name in ("EVERY_BYTES", "MOST_CONTENT_BYTES", "UNDO_BYTES"):
        monkeypatch.setattr(compaction, name, getattr(compaction, name) // 1000)


def undo_all(folder):
    count = len(store.history(folder.project).standing)
    for _ in range(count):
        undo(folder.project)
    return count


def test_many_versions_stay_within_the_bound(folder, small_limits):
    for number in range(30):
        commit(folder, {"a.bin": noise(9000, number)})
        assert log_bytes(folder) < 64_000
    count = undo_all(folder)
    assert count >= 2
    assert folder.snapshot() == {"a.bin": noise(9000, 29 - count)}


def test_the_last_change_can_be_undone_however_large_and_does_not_stay_for_good(
    folder, small_limits
):
    folder.write("a.bin", noise(100_000))
    commit(folder, {"a.bin": None})
    with store.writer(folder.project) as writer:
        writer.commit("hook", [store.Change("b.md", None, b"b")])
    undo(folder.project)
    assert folder.snapshot()["a.bin"] == noise(100_000)
    commit(folder, {"c.md": b"c"})
    assert log_bytes(folder) < 5000


def test_finished_tasks_are_compacted_by_their_bytes(folder, small_limits):
    for _ in range(10):
        with store.writer(folder.project) as writer:
            writer.append("task", "t", Kind.BEGIN, "x" * 5000)
            writer.append("task", "t", Kind.COMMIT)
    assert log_bytes(folder) < 16_000


def test_one_content_is_stored_once(folder):
    commit(folder, {"a.bin": noise(50_000), "b.bin": noise(50_000)})
    commit(folder, {"a.bin": None})
    undo(folder.project)
    assert 50_000 < log_bytes(folder) < 55_000


@needs_fork
def test_a_large_file_that_only_moves_is_not_stored_and_still_comes_back(folder):
    large = noise(SCHEMA.limits.note_bytes + 1)
    folder.write("a.bin", large)
    folder.write("z.md", "z")
    before, move = folder.snapshot(), {"new/a.bin": large, "a.bin": None, "z.md": None}
    recover(folder)
    assert killed(2, lambda: commit(folder, move), ["replace"])  # The first starts the segment.
    assert "restored a.bin" in recover(folder)
    assert folder.snapshot() == before

    commit(folder, move)
    folder.run("wal", "compact")
    undoer = undo(folder.project).transaction
    assert folder.snapshot() == before
    undo(folder.project, undoer)
    assert folder.snapshot() == {"new/a.bin": large}
    assert log_bytes(folder) < 5000


def test_a_large_log_of_format_1_shrinks_at_the_next_write_and_still_undoes(folder, request):
    for number in range(10):
        commit(folder, {"a.bin": noise(9000, number)})
    as_format_1(folder)
    request.getfixturevalue("small_limits")
    assert log_bytes(folder) > 200_000
    recover(folder)
    assert log_bytes(folder) < 40_000
    assert undo_all(folder) == 2
    assert folder.snapshot() == {"a.bin": noise(9000, 7)}
    with pytest.raises(PensieveError, match="nothing to undo"):
        undo(folder.project)


def test_the_doctor_finds_a_record_that_was_changed(folder):
    folder.note("maxims/a")
    commit(folder, {"a.md": b"a"})
    (segment,) = segments(folder)
    assert examine(folder.corpus()).next_step != "wal recover"

    segment.write_bytes(segment.read_bytes().replace(b"a.md", b"b.md"))
    assert examine(folder.corpus()).next_step == "wal recover"


def test_reading_backward_never_holds_much_of_a_segment(tmp_path):
    file = tmp_path / "lines"
    file.write_bytes((b"x" * 9999 + b"\n") * 800)
    tracemalloc.start()
    try:
        assert sum(1 for _ in log._lines_backward(file)) == 800
        assert tracemalloc.get_traced_memory()[1] < 1_000_000
    finally:
        tracemalloc.stop()
