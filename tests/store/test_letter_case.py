"""A move that changes only letter case, on a stand-in for the disks of macOS and Windows."""

import io
import itertools
import os
from functools import partial
from pathlib import Path

import pytest

from pensieve_docs.errors import PensieveError
from pensieve_docs.store import disk
from pensieve_docs.tools import refine
from pensieve_docs.tools.admin.undo import undo
from tests.store.faults import killed, needs_fork, recover

_TAKE_A_PATH = "stat lstat open mkdir rmdir unlink listdir scandir chmod readlink"


@pytest.fixture(params=["as on macOS", "as mounted in Linux"])
def project(folder, monkeypatch, request):
    """Each system call finds a file by any spelling. Linux ignores a rename to another one."""
    folder.note("knowledge/auth", "![](a.png) [me](../auth/content.md)")
    folder.write(".pensieve/knowledge/auth/a.png", "picture")
    folder.note("maxims/rule", "[a](../knowledge/auth/content.md)")
    refine.run(folder.project, "keep", ["rule"])
    listdir, rename = os.listdir, os.rename

    def spelled(path):
        if isinstance(path, int) or not Path(os.fsdecode(path)).is_relative_to(folder.root):
            return path
        found = folder.root
        for part in Path(os.fsdecode(path)).relative_to(folder.root).parts:
            try:
                found /= next(name for name in listdir(found) if name.lower() == part.lower())
            except (OSError, StopIteration):
                found /= part
        return str(found)

    def ignoring_case(real):
        return lambda path, *more, **options: real(spelled(path), *more, **options)

    def renamed(source, target):
        if spelled(source) == spelled(target) and request.param == "as on macOS":
            return rename(spelled(source), Path(spelled(source)).with_name(Path(target).name))
        return rename(spelled(source), spelled(target))

    for name in _TAKE_A_PATH.split():
        monkeypatch.setattr(os, name, ignoring_case(getattr(os, name)))
    monkeypatch.setattr(io, "open", ignoring_case(io.open))
    monkeypatch.setattr(os, "rename", renamed)
    monkeypatch.setattr(os, "replace", renamed)
    monkeypatch.setattr(disk, "_rename", lambda *_: False)
    assert (folder.root / ".pensieve/MAXIMS/Rule.md").exists()
    return folder


def move(project, key, new):
    return refine.run(project.project, "move", [key], into=new)


@pytest.mark.parametrize(
    ("key", "new", "path"),
    [("auth", "Auth", "knowledge/Auth/a.png"), ("rule", "Rule", "maxims/Rule.md")],
)
def test_it_moves_and_is_undone(project, key, new, path):
    files = project.snapshot()
    move(project, key, new)
    assert f".pensieve/{path}" in project.snapshot()
    assert len(project.snapshot()) == len(files)
    assert all(link.kind != "missing" for link in project.corpus().graph.references())
    undo(project.project)
    assert project.snapshot() == files


@needs_fork
def test_a_kill_leaves_one_spelling_everywhere(project):
    before = project.snapshot()
    move(project, "auth", "Auth")
    after = project.snapshot()
    for step in itertools.count():
        if project.snapshot() == after:
            undo(project.project)
        if not killed(step, partial(move, project, "auth", "Auth"), ["fsync", "swap"]):
            break
        recover(project)
        assert project.snapshot() in (before, after)


def test_a_folder_that_other_notes_share_is_not_renamed_under_them(project):
    for name in ("a", "b"):
        project.note(f"maxims/ops/{name}")
    files = project.snapshot()
    with pytest.raises(PensieveError, match=r"also holds \.pensieve/maxims/ops/b\.md"):
        move(project, "a", "maxims/Ops/a")
    assert project.snapshot() == files
