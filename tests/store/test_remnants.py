"""Half of a killed write, which git carries away before the recovery and brings back after it."""

import itertools
import shutil
from functools import partial

import pytest

from pensieve_docs import store
from pensieve_docs.doctor import examine
from pensieve_docs.tools.admin.undo import undo
from tests.store.faults import commit, killed, needs_fork, recover
from tests.support import Folder, note_text

pytestmark = needs_fork

A, B, C = (f".pensieve/knowledge/{name}.md" for name in "abc")
NEW = {path: note_text(f"knowledge/{path[-4]}", "New.").encode() for path in (A, B, C)}
UPDATE = {A: NEW[A], B: NEW[B]}
WRITES = {"update": UPDATE, "move": {C: NEW[C], A: None, B: NEW[B]}, "delete": {A: None, B: None}}


def start(folder, *, tracked=True):
    folder.write(".pensieve/.gitignore", ".state/\n")
    folder.commit()
    for path in (A, B):
        folder.write(path, note_text(f"knowledge/{path[-4]}", "Old."))
    if tracked:
        folder.commit()
    return folder.snapshot()


def kill_halfway(folder):
    assert killed(1, partial(commit, folder, UPDATE), ["swap"])


def git(folder, commands):
    for command in commands.split(";"):
        folder.git(*command.split())


def findings(folder):
    return [each for each in examine(folder.corpus()).findings if each.code == "WAL-001"]


@pytest.mark.parametrize("write", WRITES)
@pytest.mark.parametrize(
    ("tracked", "away", "back"),
    [
        (True, "stash -u", "stash pop"),
        (False, "stash -u", "stash apply"),
        (True, "stash", "stash pop"),
    ],
)
def test_a_write_is_whole_or_absent_after_a_stash_at_any_step(folder, tracked, away, back, write):
    before = start(folder, tracked=tracked)
    after = {path: data for path, data in (before | WRITES[write]).items() if data is not None}
    for step in itertools.count():
        copy = Folder(shutil.copytree(folder.root, folder.root.with_name(f"at-{step}")))
        recover(copy)
        if not killed(step, partial(commit, copy, WRITES[write]), ["swap", "replace", "unlink"]):
            break
        git(copy, away)
        recover(copy)
        assert not findings(copy)
        if copy.git("stash", "list"):
            git(copy, back)
        assert bool(findings(copy)) == (copy.snapshot() not in (before, after)), step
        recover(copy)
        assert copy.snapshot() in (before, after), step
        assert not findings(copy)
    assert step > 3


@pytest.mark.parametrize("setting", ["core.autocrlf=false", "core.autocrlf=true"])
@pytest.mark.parametrize("ignored", ["", "*.tmp"])
def test_the_half_is_found_after_other_writes_and_a_compaction(folder, ignored, setting):
    start(folder)
    folder.git("config", *setting.split("="))
    folder.write(".git/info/exclude", ignored)
    kill_halfway(folder)
    git(folder, "stash -u")
    commit(folder, {C: NEW[C]})
    folder.run("wal", "compact")
    git(folder, "stash pop")
    assert "half of an interrupted `test`" in folder.run("doctor", code=None).stdout
    assert "-New." in folder.run("wal", "recover", "--dry-run").stdout
    said = folder.run("wal", "recover").stdout
    assert f"restored {A}" in said
    assert "another program" not in said
    assert folder.git("status", "--porcelain", "-uall", "--", ":!" + A) == f"?? {C}"
    assert folder.git("diff") == ""


def test_undo_of_a_returned_half_succeeds(folder):
    before = start(folder, tracked=False)
    kill_halfway(folder)
    git(folder, "stash -u")
    recover(folder)
    git(folder, "stash pop")
    undo(folder.project, store.last_event(folder.project).id)
    assert folder.snapshot() == before


@pytest.mark.parametrize(
    ("away", "back"),
    [
        ("add -A;commit -m Half", "status"),
        ("switch -c wip;add -A;commit -m Half;switch main", "switch wip"),
        ("switch -c wip;add -A;commit -m Half;switch main", "merge wip"),
        ("commit -a -m Half;switch -c other HEAD~", "switch main"),
    ],
)
def test_a_committed_half_is_reported_until_it_is_undone(folder, away, back):
    before = start(folder)
    kill_halfway(folder)
    id_ = store.last_event(folder.project).id
    git(folder, away)
    recover(folder)
    git(folder, back)
    assert f"`pensieve undo {id_}`" in folder.run("wal", "recover").stdout
    assert folder.snapshot() == before | {A: NEW[A]}
    (finding,) = findings(folder)
    assert f"`pensieve undo {id_}`" in finding.fix
    undo(folder.project, id_)
    assert folder.snapshot() == before
    assert not findings(folder)


def test_a_part_that_is_written_again_on_purpose_stays(folder):
    before = start(folder)
    kill_halfway(folder)
    git(folder, "stash -u")
    commit(folder, {A: NEW[A]})
    assert (findings(folder), recover(folder)) == ([], "")
    assert folder.snapshot() == before | {A: NEW[A]}


def test_text_that_is_copied_back_after_a_plain_recovery_stays(folder):
    start(folder)
    kill_halfway(folder)
    recover(folder)
    folder.write(A, NEW[A])
    assert (findings(folder), recover(folder)) == ([], "")


def test_a_half_that_came_with_a_copy_is_reported_and_left_alone(folder):
    before = start(folder)
    kill_halfway(folder)
    copy = Folder(shutil.copytree(folder.root, folder.root.with_name("copy")))
    assert f"restore {A}" in copy.run("wal", "recover").stdout
    assert copy.read(A).encode() == NEW[A]
    (finding,) = findings(copy)
    assert f"restore {A}" in finding.fix
    copy.write(A, before[A])
    assert not findings(copy)
