import ntpath
import struct
from pathlib import PureWindowsPath
from types import SimpleNamespace

import pytest

from pensieve_docs.corpus import Project, project
from pensieve_docs.errors import PensieveError
from pensieve_docs.evolve import Buffer
from pensieve_docs.recall.answer_question import recall


@pytest.mark.parametrize("role", ["root", "data_root", "state_root"])
@pytest.mark.parametrize("place", [".git/hooks", "alias"])
def test_no_root_lies_among_the_files_of_git(folder, role, place):
    (folder.root / "alias").symlink_to(folder.write(".git/hooks/sample", "").parent)
    with pytest.raises(PensieveError, match="only git may write"):
        Project.find(**{"root": folder.root, role: folder.root / place})


def test_a_work_tree_may_be_kept_there(folder):
    tree = folder.write(".git/trees/topic/.git", "gitdir: ../../worktrees/topic").parent
    assert Project.find(tree, data_root="notes").data_root == tree / "notes"


def test_a_planted_journal_deletes_nothing(folder):
    def use_every_database():
        Buffer(folder.project).set("k", 1)
        recall(folder.corpus(), "a")

    folder.note("maxims/a")
    use_every_database()
    outside = folder.write("../outside.txt", "Mine")
    name, magic = bytes(outside), bytes.fromhex("d9d505f920a163d7")
    journal = magic.ljust(516, b"\0") + name + struct.pack(">II", len(name), sum(name)) + magic
    databases = list(folder.project.state_root.glob("*.sqlite"))
    for database in databases:
        folder.write(f"{database}-journal", journal)
    use_every_database()
    assert (len(databases), outside.read_text()) == (3, "Mine")


class WindowsPath(PureWindowsPath):
    """A folder that exists, on a system that has drives."""

    def resolve(self):
        return self

    def is_dir(self):
        return True


@pytest.fixture
def windows(monkeypatch):
    monkeypatch.setattr(project, "Path", WindowsPath)
    monkeypatch.setattr(project, "os", SimpleNamespace(path=ntpath, environ={}))


def test_the_notes_must_be_on_the_drive_of_the_project(windows):
    assert Project.find("C:/app", data_root="c:/notes").data_path == "../notes"
    with pytest.raises(PensieveError, match="not on the same drive"):
        Project.find("C:/app", data_root="D:/notes")


def test_the_state_may_be_on_another_drive(windows):
    found = Project.find("C:/app", state_root="D:/state")
    assert found.relative(found.state_root / "kept") == "D:/state/kept"
