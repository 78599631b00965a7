import gzip

import pytest

from pensieve_docs.errors import PensieveError
from pensieve_docs.tools.admin.undo import undo
from pensieve_docs.tools.shared.apply import apply
from pensieve_docs.tools.shared.plan import Plan
from tests.store.faults import commit, killed, needs_fork
from tests.support import FAKE_TOKEN, note_text


def write_maxim(folder, name, body="", **fields):
    files = {f".pensieve/maxims/{name}.md": note_text(f"maxims/{name}", body, **fields).encode()}
    return apply(folder.project, "test", lambda _: Plan(None, files), creates=True).transaction


def test_repeated_undo_walks_back_and_an_undo_can_be_undone(folder):
    commit(folder, {"a.md": b"1"})
    second = commit(folder, {"a.md": b"2"})
    undoer = undo(folder.project).transaction
    with pytest.raises(PensieveError, match="undone already"):
        undo(folder.project, second)
    undo(folder.project, undoer)
    assert folder.read("a.md") == "2"
    undo(folder.project)
    undo(folder.project)
    assert folder.snapshot() == {}
    with pytest.raises(PensieveError, match="nothing to undo"):
        undo(folder.project)


def test_a_file_edited_since_refuses_the_whole_and_its_earlier_version_is_kept(folder):
    folder.write("a.md", "first")
    commit(folder, {"a.md": b"second", "b.md": b"b"})
    folder.write("a.md", "by hand")
    assert folder.json("undo", "--dry-run", code=1)["conflicts"] == [{"path": "a.md", "kept": None}]
    (conflict,) = folder.json("undo", code=1)["conflicts"]
    assert folder.snapshot() == {"a.md": b"by hand", "b.md": b"b"}
    assert (conflict["path"], folder.read(conflict["kept"])) == ("a.md", "first")


def test_a_damaged_copy_in_the_log_is_never_put_in_place(folder):
    folder.write("a.md", "first")
    commit(folder, {"a.md": b"second"})
    for copy in folder.project.state_root.glob("wal/*/contents/*"):
        copy.write_bytes(gzip.compress(b"f1rst"))
    with pytest.raises(PensieveError, match=r"a\.md has no sound copy"):
        undo(folder.project)
    commit(folder, {"a.md": b"third"})  # It needs "second" again, so it stores that anew.
    undo(folder.project)
    assert folder.read("a.md") == "second"


def test_undo_may_bring_back_a_must_fix_finding_and_refreshes_the_state(folder):
    folder.note("maxims/a", status="bogus")
    fix = write_maxim(folder, "a")
    write_maxim(folder, "b")
    folder.write(".pensieve/state.md", folder.read(".pensieve/state.md") + "\n## Ours\n")
    outcome = undo(folder.project, fix[:5].upper())
    assert "1 MUST_FIX" in outcome.notices[0]
    assert "DRIFTED" in folder.read(".pensieve/state.md")
    assert "## Ours" in folder.read(".pensieve/state.md")


def test_undo_works_when_the_settings_are_broken(folder):
    commit(folder, {".pensieve/config.toml": b"[oops"})
    commit(folder, {"a.md": b"a"})
    undo(folder.project)
    assert set(folder.snapshot()) == {".pensieve/config.toml"}


@needs_fork
def test_undo_after_a_crash_takes_back_only_the_interrupted_write(folder):
    commit(folder, {"a.md": b"a"})
    assert killed(1, lambda: commit(folder, {"b.md": b"b", "c.md": b"c"}), calls=["swap"])
    with pytest.raises(PensieveError, match="rolled back"):
        undo(folder.project)
    assert folder.snapshot() == {"a.md": b"a"}


def test_the_log_and_a_dry_run_show_masked_diffs(folder):
    folder.note("maxims/a", FAKE_TOKEN)
    id_ = write_maxim(folder, "a", "clean")
    files = folder.snapshot()
    (row,) = folder.json("wal", "log")["transactions"]
    assert (row["id"], row["tool"], row["status"]) == (id_, "test", "committed")
    assert {"path": ".pensieve/maxims/a.md", "action": "updated"} in row["changes"]
    assert "-••••" in folder.run("wal", "log", id_).stdout
    assert "+••••" in folder.run("undo", "--dry-run").stdout
    assert folder.snapshot() == files
    assert "not in this checkout's log" in folder.run("undo", "nope", code=1).stderr


def test_a_symlink_that_leads_elsewhere_now_counts_as_changed(folder):
    for name in ("real.md", "other.md"):
        folder.write(name, "text")
    (folder.root / "a.md").symlink_to("real.md")
    commit(folder, {"a.md": None, "b.md": b"text"}, moved={"b.md": "a.md"})
    (folder.root / "b.md").unlink()
    (folder.root / "b.md").symlink_to("other.md")
    with pytest.raises(PensieveError, match=r"b\.md has changed since"):
        undo(folder.project)
