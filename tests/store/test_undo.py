import pytest

from pensieve_docs.errors import PensieveError
from pensieve_docs.tools.apply import apply
from pensieve_docs.tools.plan import Plan
from pensieve_docs.tools.undo import undo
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


def test_a_file_edited_since_stays_and_its_earlier_version_is_kept(folder):
    folder.write("a.md", "first")
    commit(folder, {"a.md": b"second", "b.md": b"b"})
    folder.write("a.md", "by hand")
    (conflict,) = folder.json("undo")["conflicts"]
    assert folder.snapshot() == {"a.md": b"by hand"}
    assert (conflict["path"], folder.read(conflict["kept"])) == ("a.md", "first")


def test_a_git_checkout_counts_as_a_change(folder):
    folder.write("a.md", "on main")
    folder.commit()
    folder.git("switch", "--create", "topic")
    commit(folder, {"a.md": b"one"})
    commit(folder, {"a.md": b"two"})
    folder.commit()
    folder.git("switch", "main")
    assert "a.md has changed since" in folder.run("undo", code=1).stderr
    assert folder.read("a.md") == "on main"


def test_undo_may_bring_back_a_must_fix_finding_and_refreshes_the_state(folder):
    folder.note("maxims/a", status="bogus")
    fix = write_maxim(folder, "a")
    write_maxim(folder, "b")
    folder.write(".pensieve/state.md", folder.read(".pensieve/state.md") + "\n## Ours\n")
    outcome = undo(folder.project, fix[:5].upper())
    assert "1 MUST_FIX" in outcome.notices[0]
    assert outcome.result.conflicts == []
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
    assert killed(1, lambda: commit(folder, {"b.md": b"b", "c.md": b"c"}), calls=["replace"])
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
