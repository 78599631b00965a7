import stat
import time
from contextlib import nullcontext
from pathlib import Path

import pytest

from pensieve_docs import store
from pensieve_docs.errors import PensieveError
from pensieve_docs.store import Change, disk
from pensieve_docs.store.change import unified_diff
from pensieve_docs.system import state
from pensieve_docs.tools.admin.undo import undo
from tests.store.faults import commit
from tests.support import FAKE_TOKEN, Folder


def mode(file):
    return stat.S_IMODE(file.stat().st_mode)


@pytest.mark.parametrize(("seconds", "cause"), [("0.05", "still writing"), ("soon", "'soon'")])
def test_waiting_for_the_lock_has_a_limit(folder, seconds, cause):
    with store.writer(folder.project):
        result = folder.run("wal", "compact", env={"PENSIEVE_LOCK_TIMEOUT": seconds}, code=1)
    assert cause in result.stderr


@pytest.mark.parametrize("before", [None, b"what the tool read"])
def test_a_file_that_changed_meanwhile_refuses_the_whole(folder, before):
    folder.write("a.md", "edited")
    changes = [Change("b.md", None, b"b"), Change("a.md", before, b"a")]
    with store.writer(folder.project) as writer, pytest.raises(PensieveError, match="changed"):
        writer.commit("test", changes)
    assert folder.snapshot() == {"a.md": b"edited"}


@pytest.mark.parametrize("path", ["../out.md", ".git/config", "sub/.GIT/x", "link/out.md"])
def test_paths_outside_the_project_are_refused(folder, path):
    (folder.root / "link").symlink_to(folder.root.parent)
    with pytest.raises(PensieveError, match="leads out"):
        commit(folder, {path: b"x"})
    assert not (folder.root / path).exists()


def test_a_data_root_outside_the_project_is_written(folder, tmp_path, monkeypatch):
    monkeypatch.setenv("PENSIEVE_DATA_ROOT", str(tmp_path / "notes"))
    commit(folder, {"../notes/maxims/a.md": b"a"})
    assert (tmp_path / "notes/maxims/a.md").read_bytes() == b"a"
    undo(folder.project)
    assert not (tmp_path / "notes/maxims").exists()


def test_a_file_in_the_way_of_a_folder_changes_nothing(folder):
    folder.write("taken", "a file")
    with pytest.raises(PensieveError, match="Nothing was written"):
        commit(folder, {"a.md": b"a", "taken/b.md": b"b"})
    assert folder.snapshot() == {"taken": b"a file"}


def test_the_mode_survives_an_edit_a_move_and_an_undo(folder):
    folder.write("a.sh", "1").chmod(0o750)
    commit(folder, {"a.sh": b"2"})
    commit(folder, {"a.sh": None, "b.sh": b"3"}, moved={"b.sh": "a.sh"})
    assert mode(folder.root / "b.sh") == 0o750
    undo(folder.project)
    assert mode(folder.root / "a.sh") == 0o750


def test_an_edit_goes_through_a_symlink(folder):
    folder.write("AGENTS.md", "old")
    (folder.root / "CLAUDE.md").symlink_to("AGENTS.md")
    commit(folder, {"CLAUDE.md": b"new", "AGENTS.md": b"new"})
    assert (folder.root / "CLAUDE.md").is_symlink()
    assert folder.read("AGENTS.md") == "new"
    with pytest.raises(PensieveError, match="two ways"):
        commit(folder, {"CLAUDE.md": b"one", "AGENTS.md": b"other"})


def test_a_moved_symlink_still_leads_to_its_file(folder):
    folder.write("docs/real.md", "old")
    (folder.root / "a.md").symlink_to("docs/real.md")
    commit(folder, {"a.md": None, "deep/er/b.md": b"new"}, moved={"deep/er/b.md": "a.md"})
    assert (folder.root / "deep/er/b.md").is_symlink()
    assert folder.snapshot() == {"docs/real.md": b"new", "deep/er/b.md": b"new"}
    undo(folder.project)
    assert (folder.root / "a.md").is_symlink()
    assert folder.snapshot() == {"docs/real.md": b"old", "a.md": b"old"}


def test_an_emptied_note_folder_goes_and_its_layer_stays(folder):
    folder.note("knowledge/a")
    commit(folder, {".pensieve/knowledge/a/content.md": None})
    assert list((folder.root / ".pensieve/knowledge").iterdir()) == []


def test_a_diff_masks_credentials_and_names_binary_files():
    diff = unified_diff(
        [Change("a.md", f"{FAKE_TOKEN}\n".encode(), b"gone"), Change("b.png", None, b"\x89PNG\0")]
    )
    assert diff == (
        f"--- a/a.md\n+++ b/a.md\n@@ -1 +1 @@\n-{'•' * len(FAKE_TOKEN)}\n+gone\n"
        "\\ No newline at end of file\nBinary file b.png is created\n"
    )


def test_a_write_outside_the_project_is_backed_up(folder, tmp_path):
    memory = Folder(tmp_path).write("memory/MEMORY.md", "old")
    memory.chmod(0o640)
    backup = store.write_outside(folder.project, memory, b"old", b"new")
    assert (backup.read_bytes(), memory.read_bytes(), mode(memory)) == (b"old", b"new", 0o640)
    with pytest.raises(PensieveError, match="changed"):
        store.write_outside(folder.project, memory, b"old", b"newer")


def test_a_backup_never_replaces_another(folder):
    paths = [store.back_up(folder.project, "backups/a.md", data) for data in (b"1", b"2", b"1")]
    assert [path.read_bytes() for path in paths] == [b"1", b"2", b"1"]
    assert len(set(paths)) == 2


def test_a_diff_shows_the_lines_of_a_file_with_cr_line_ends():
    diff = unified_diff([Change("a.md", b"one\rtwo\r", b"one\r2\r")])
    assert diff.splitlines()[2:] == ["@@ -1,2 +1,2 @@", " one", "-two", "+2"]


@pytest.mark.parametrize("refusals", [2, 9])
def test_on_windows_a_file_that_is_open_is_awaited_and_then_named(folder, monkeypatch, refusals):
    file, replace, left = folder.write("a.md", "old"), Path.replace, iter(range(refusals))

    def replace_unless_open(source, target):
        if target == file and next(left, None) is not None:
            raise PermissionError(13, "Access is denied", str(source), None, str(target))
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", replace_unless_open)
    monkeypatch.setattr(disk, "_rename", lambda *_: False)
    monkeypatch.setattr(disk, "_ON_WINDOWS", True)
    monkeypatch.setattr(state, "_ON_WINDOWS", True)
    monkeypatch.setattr(time, "sleep", lambda _: None)
    refused = pytest.raises(PensieveError, match=r"(?s)^a\.md: Nothing.*has the file open")
    with refused if refusals == 9 else nullcontext():
        commit(folder, {"a.md": b"new"})
    assert folder.snapshot() == {"a.md": b"old" if refusals == 9 else b"new"}
