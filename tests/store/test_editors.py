"""An editor that saves after our last look at a file, and before we replace it."""

import os
import re
from functools import partial

import pytest

from pensieve_docs import store
from pensieve_docs.errors import PensieveError
from pensieve_docs.store import Change, disk, worktree
from tests.store.faults import kept, killed, needs_fork, recover

SAVED = b"saved by the editor"


def in_place(file, data=SAVED):
    file.write_bytes(data)


def by_renaming(file):
    file.with_suffix(".swp").write_bytes(SAVED)
    os.replace(file.with_suffix(".swp"), file)  # noqa: PTH105


def write_during(folder, save, before, after):
    """Change a.md, which `save` writes just after the store has checked it for the last time."""
    real, saves = worktree.holds, [save]

    def holds_and_then_saved(*arguments):
        answer = real(*arguments)
        while saves:
            saves.pop()(folder.root / "a.md")
        return answer

    with pytest.MonkeyPatch.context() as patch, store.writer(folder.project) as writer:
        patch.setattr(worktree, "holds", holds_and_then_saved)
        writer.commit("test", [Change("a.md", before, after)])
    return "\n".join(writer.notices)


def text_named_in(folder, notice):
    return (folder.root / re.search(r"^a\.md was saved .* kept as (\S+):", notice)[1]).read_bytes()


@pytest.mark.parametrize("save", [in_place, by_renaming])
@pytest.mark.parametrize("after", [b"new", None])
def test_what_was_displaced_is_kept_and_named(folder, save, after):
    folder.write("a.md", "old")
    assert text_named_in(folder, write_during(folder, save, b"old", after)) == SAVED
    assert folder.snapshot() == ({"a.md": after} if after else {})


def test_so_is_a_save_that_only_removes_the_end(folder):
    folder.write("a.md", "old")
    notice = write_during(folder, partial(in_place, data=b"ol"), b"old", b"new")
    assert text_named_in(folder, notice) == b"ol"


def test_so_it_is_where_files_cannot_be_exchanged(folder, monkeypatch):
    monkeypatch.setattr(disk, "_rename", lambda *_: False)
    folder.write("a.md", "old")
    assert text_named_in(folder, write_during(folder, in_place, b"old", b"new")) == SAVED
    assert folder.snapshot() == {"a.md": b"new"}


@pytest.mark.parametrize("atomic", [True, False])
def test_a_file_that_appears_is_not_replaced(folder, monkeypatch, atomic):
    if not atomic:
        monkeypatch.setattr(disk, "_rename", lambda *_: False)
    with pytest.raises(PensieveError, match="changed while the command ran"):
        write_during(folder, in_place, None, b"new")
    assert folder.snapshot() == {"a.md": SAVED}


@needs_fork
def test_recovery_keeps_a_save_that_a_killed_write_displaced(folder):
    folder.write("a.md", "old")

    def write():
        worktree.remove_leftovers = lambda *_: os.truncate("", 0)  # The call that kills it.
        write_during(folder, by_renaming, b"old", b"new")

    assert killed(0, write, ["truncate"])
    assert "a.md was saved by another program" in recover(folder)
    assert (kept(folder), folder.snapshot()) == ({SAVED}, {"a.md": b"new"})
