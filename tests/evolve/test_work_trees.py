"""Tasks and the buffer belong to the repository, and the log of file writes to its work tree."""

import shutil
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest

from pensieve_docs import store
from pensieve_docs.evolve import Buffer, Journal
from pensieve_docs.evolve.joining import home_of
from pensieve_docs.store import checkout, places
from tests.store.faults import commit, killed, needs_fork
from tests.support import REPOSITORY, Folder

FIXTURES = REPOSITORY / "tests/fixtures/v1"


@pytest.fixture
def main(folder):
    folder.commit()
    return folder


def add_tree(main, name):
    main.git("worktree", "add", main.root.parent / name)
    return Folder(main.root.parent / name)


def open_tasks(folder):
    return {task.id: task.steps for task in Journal(folder.root).unfinished()}


def keys(folder):
    return {item.key: item.value for item in Buffer(folder.root).items()}


@contextmanager
def sandbox(folder):
    """Makes the first write to `.git` fail, also for root, whom permissions do not stop."""
    probe = places.shared_state(folder.project).state_root / "wal/writable"
    probe.unlink(missing_ok=True)
    probe.mkdir(parents=True)
    before = contents(probe.parent.parent)
    yield
    assert contents(probe.parent.parent) == before
    probe.rmdir()


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def test_they_outlive_a_work_tree_and_its_file_writes_do_not(main):
    tree = add_tree(main, "topic")
    journal = Journal(tree.root)
    for id_ in ("done", "failed", "open"):
        journal.begin(id_, "x")
        journal.log(id_, "one")
    journal.commit("done")
    journal.abort("failed")
    Buffer(tree.root).set("k", 1)
    commit(tree, {"a.md": b"a"})
    assert store.history(main.project).transactions == []
    main.git("worktree", "remove", "--force", tree.root)
    journal = Journal(main.root)
    assert (open_tasks(main), keys(main)["k"], len(journal.runs())) == ({"open": ["one"]}, 1, 2)
    assert journal.begin("failed", "x").progress.steps == ["one"]


def test_the_work_trees_of_a_bare_repository_share_them(main, tmp_path):
    main.git("clone", "--bare", ".", tmp_path / "bare.git")
    one, two = (add_tree(Folder(tmp_path / "bare.git"), name) for name in ("one", "two"))
    Buffer(one.root).set("k", 1)
    shutil.rmtree(one.root)
    assert keys(two) == {"k": 1}


def test_each_project_of_a_repository_has_its_own_and_keeps_them_when_it_moves(main):
    Folder(main.root / "a").note("maxims/a")
    main.commit()
    tree = add_tree(main, "topic")
    Buffer(main.root / "a").set("k", "a")
    Buffer(tree.root).set("k", "top")
    assert (keys(Folder(tree.root / "a")), keys(main)) == ({"k": "a"}, {"k": "top"})
    main.git("mv", "a", "b")
    assert keys(Folder(main.root / "b")) == {"k": "a"}


def test_a_state_folder_that_the_user_named_holds_them(main, tmp_path, monkeypatch):
    monkeypatch.setenv("PENSIEVE_STATE_ROOT", str(tmp_path / "state"))
    Buffer(main.root).set("k", 1)
    assert (keys(main), (main.root / ".git/pensieve").exists()) == ({"k": 1}, False)


def test_reading_creates_nothing(main):
    assert (open_tasks(main), keys(main), Buffer(main.root).get("k")) == ({}, {}, None)
    assert not (main.root / ".git/pensieve").exists()


def test_a_sandbox_carries_on_and_what_it_stored_joins_the_rest(main):
    tree = add_tree(main, "topic")
    journal, buffer = Journal(tree.root), Buffer(tree.root)
    for id_ in ("ends inside", "ends outside", "goes on"):
        journal.begin(id_, "x")
    for key in ("deleted", "changed", "deleted later"):
        buffer.set(key, "old")
    with sandbox(tree):
        journal.commit("ends inside")
        journal.log("goes on", "inside")
        journal.begin("new", "x")
        buffer.delete("deleted")
        buffer.set("changed", "new", expect=1)
        tree.run("wal", "compact")
    Journal(main.root).log("goes on", "outside")
    Journal(main.root).commit("ends outside")
    Buffer(main.root).delete("deleted later")
    expected = {"goes on": ["inside", "outside"], "new": []}, {"changed": "new"}, 2
    with sandbox(tree):
        assert (open_tasks(tree), keys(tree), len(journal.runs())) == expected
    main.git("worktree", "remove", tree.root)
    assert (open_tasks(main), keys(main), len(Journal(main.root).runs())) == expected


def test_a_key_that_was_set_by_a_wrong_clock_can_still_be_changed(main):
    with sandbox(main), pytest.MonkeyPatch.context() as patch:
        patch.setattr(time, "time", lambda: 2**33)
        Buffer(main.root).set("k", "old")
    Buffer(main.root).set("k", "new")
    assert keys(main) == {"k": "new"}


def test_two_tasks_that_were_begun_apart_under_one_id_are_both_kept(folder):
    Journal(folder.root).begin("fix", "x")  # Before there is a repository.
    Journal(folder.root).log("fix", "here")
    shutil.move(folder.project.state_root, folder.root.parent / "aside")
    folder.commit()
    tree = add_tree(folder, "topic")
    Journal(tree.root).begin("fix", "x")
    shutil.move(folder.root.parent / "aside", folder.project.state_root)
    assert open_tasks(tree) == {"fix": [], "fix@2": ["here"]}
    Journal(tree.root).commit("fix@2")
    assert open_tasks(folder) == {"fix": []}


def store_as_the_release_did(folder):
    with store.writer(folder.project):
        log = checkout.own_log(folder.project).folder
    shutil.copytree(FIXTURES / "tasks", log, dirs_exist_ok=True)
    shutil.copy(FIXTURES / "buffer/buffer.sqlite", checkout.own_buffer(folder.project))


@pytest.mark.parametrize("stored_in", ["main", "linked", "both"])
def test_what_a_release_stored_carries_over_once(main, stored_in):
    tree = add_tree(main, "topic")
    for folder in {"main": [main], "linked": [tree], "both": [main, tree]}[stored_in]:
        store_as_the_release_did(folder)
    assert open_tasks(main) == {"open": ["fetch"]}
    main.git("worktree", "remove", tree.root)
    assert keys(main)["plan"] == {"next": "审查"}
    Journal(main.root).commit("open")
    Buffer(main.root).delete("plan")
    assert (open_tasks(main), len(Journal(main.root).runs())) == ({}, 3)
    assert "plan" not in keys(main)


@needs_fork
def test_a_kill_while_joining_loses_and_repeats_nothing(main):
    store_as_the_release_did(main)
    kills = 0
    while killed(kills, lambda: home_of(main.project)):
        kills += 1
    assert (open_tasks(main), len(Journal(main.root).runs())) == ({"open": ["fetch"]}, 2)
    assert (kills >= 2, "plan" in keys(main)) == (True, True)


def test_a_damaged_buffer_in_another_work_tree_stops_only_that_one(main):
    tree = add_tree(main, "topic")
    store_as_the_release_did(tree)
    checkout.own_buffer(tree.project).write_text("not a database" * 50)
    assert open_tasks(main) == {"open": ["fetch"]}
    assert "It is damaged" in tree.run("buffer", "list", code=1).stderr


def test_work_trees_that_write_at_once_lose_nothing(main):
    script = """if True:
        import os
        from pensieve_docs import evolve
        for number in range(5):
            with evolve.task(f"{os.getpid()} {number}", "x") as task:
                evolve.Buffer().set(task.id, 1)
    """
    trees = [main, add_tree(main, "one"), add_tree(main, "two")]
    store_as_the_release_did(trees[1])
    children = [subprocess.Popen([sys.executable, "-c", script], cwd=each.root) for each in trees]
    assert [child.wait() for child in children] == [0, 0, 0]
    assert len(Journal(main.root).runs()) == 17
    assert len([key for key in keys(main) if key[0].isdigit()]) == 15


def test_damage_to_the_shared_log_is_reported_and_repaired(main):
    Journal(main.root).begin("t", "x")
    Journal(main.root).log("t", "one")
    (segment,) = main.root.glob(".git/pensieve/*/wal/*/*.log")
    segment.write_bytes(segment.read_bytes().replace(b'"one', b'"0ne'))
    assert "WAL-001" in main.run("doctor", code=None).stdout
    assert ".git/pensieve/" in main.run("wal", "recover").stdout
    assert "WAL-001" not in main.run("doctor", code=None).stdout


def test_a_copy_of_the_repository_has_them_once_it_adopts_them(main, tmp_path):
    Journal(main.root).begin("t", "x")
    Buffer(main.root).set("k", 1)
    copy = Folder(shutil.copytree(main.root, tmp_path / "copy"))
    assert (open_tasks(copy), keys(copy)) == ({}, {})
    assert "`pensieve wal adopt`" in copy.run("task", "list").stderr
    adopted = copy.run("wal", "adopt")
    assert ("1 open task, and 1 key of" in adopted.stdout, adopted.stderr) == (True, "")
    assert (open_tasks(copy), keys(copy)) == ({"t": []}, {"k": 1})
    assert store.left_behind(copy.project) == []
