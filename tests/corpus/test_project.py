import ntpath
from pathlib import PureWindowsPath
from types import SimpleNamespace

import pytest

from pensieve_docs.corpus import Project, project
from pensieve_docs.errors import PensieveError


@pytest.mark.parametrize("role", ["root", "data_root", "state_root"])
@pytest.mark.parametrize("place", [".git/hooks", "alias"])
def test_no_root_lies_among_the_files_of_git(folder, role, place):
    (folder.root / "alias").symlink_to(folder.write(".git/hooks/sample", "").parent)
    with pytest.raises(PensieveError, match="only git may write"):
        Project.find(**{"root": folder.root, role: folder.root / place})


def test_a_work_tree_may_be_kept_there(folder):
    tree = folder.write(".git/trees/topic/.git", "gitdir: ../../worktrees/topic").parent
    assert Project.find(tree, data_root="notes").data_root == tree / "notes"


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
