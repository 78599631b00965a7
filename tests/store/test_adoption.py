import shutil

import pytest

from pensieve_docs import store
from pensieve_docs.errors import PensieveError
from pensieve_docs.evolve import Buffer, Journal, resume
from pensieve_docs.tools import init
from pensieve_docs.tools.admin.undo import undo
from pensieve_docs.tools.shared.apply import apply
from tests.support import Folder


@pytest.fixture
def restored(folder, tmp_path):
    apply(folder.project, "init", init.plan, creates=True)
    journal = Journal(folder.project)
    for id_ in ("done", "again", "open", "clash"):
        journal.begin(id_, "old")
        journal.log(id_, "first")
    journal.commit("done")
    journal.commit("again")
    return Folder(shutil.copytree(folder.root, tmp_path / "restored"))


def adopt(folder):
    return Journal(folder.project).adopt()


def test_the_user_is_told_until_the_log_is_adopted(restored):
    for command in ("status", "wal log", "task list", "patterns", "task begin new --type new"):
        assert "`pensieve wal adopt`" in restored.run(*command.split()).stderr
    with pytest.raises(PensieveError, match="wal adopt"):
        undo(restored.project)
    assert restored.json("wal", "adopt")["open"] == ["clash", "open"]
    assert store.left_behind(restored.project) == []


def test_tasks_are_taken_over_and_writes_are_not(restored):
    journal, files = Journal(restored.project), restored.snapshot()
    for id_ in ("again", "clash"):
        journal.begin(id_, "new")
    adopted = adopt(restored)
    assert adopted[:3] == (2, ["open"], ["clash"])
    assert any((restored.root / adopted.kept[0]).iterdir())
    journal.log("open", "second")
    tasks = {task.id: (task.type, task.steps) for task in journal.unfinished()}
    assert tasks == {
        "open": ("old", ["first", "second"]),
        "again": ("new", []),
        "clash": ("new", []),
    }
    journal.commit("again")
    assert [run.type for run in journal.runs()] == ["old", "old", "new"]
    assert (store.history(restored.project).transactions, restored.snapshot()) == ([], files)


def test_an_interrupted_adoption_takes_nothing_twice(restored):
    (kept,) = adopt(restored).kept
    shutil.move(restored.root / kept, restored.project.state_root / "wal" / kept[-16:])
    assert adopt(restored)[:3] == (0, [], [])
    assert len(Journal(restored.project).runs()) == 2


def test_a_buffer_that_came_along_is_used_only_once_adopted(folder, tmp_path):
    folder.note("maxims/a")
    journal = Journal(folder.project)
    for id_ in ("retried", "failed"):
        journal.begin(id_, "old")
        journal.log(id_, "first", {"from": "elsewhere"})
        journal.abort(id_)
    Buffer(folder.project).set("both", "theirs")
    resume("failed", project=folder.project)
    clone = Folder(shutil.copytree(folder.root, tmp_path / "clone"))
    journal, buffer = Journal(clone.project), Buffer(clone.project)

    assert (journal.unfinished(failed=True), buffer.items()) == ([], [])
    assert resume(project=clone.project).text == ""
    assert not (clone.project.state_root / "SESSION-STATE.md").exists()
    assert journal.begin("retried", "old").progress.state == {}
    buffer.set("both", "ours")
    assert ".state/buffer-" in store.left_behind(clone.project)[0]

    assert (adopt(clone).keys, store.left_behind(clone.project)) == (2, [])
    assert journal.begin("failed", "old").progress.state == {"from": "elsewhere"}
    assert journal.begin("retried", "old").progress.state == {}
    assert buffer.get("both") == "ours"


def test_a_renamed_project_keeps_its_buffer(folder, tmp_path):
    folder.note("maxims/a")
    Buffer(folder.project).set("k", 1)
    assert Buffer(folder.root.rename(tmp_path / "renamed")).get("k") == 1
