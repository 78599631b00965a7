import pytest

from pensieve_docs.errors import PensieveError
from pensieve_docs.tools import self_improve
from tests.notes.helpers import capture, codes
from tests.support import FAKE_TOKEN


@pytest.fixture
def project(folder):
    folder.note("knowledge/auth", sources="[src/auth/*.py]")
    folder.write("src/auth/登录.py", "old\n")
    folder.write("src/other.py", "other\n")
    folder.commit("Start")
    return folder


def changed(project, since=None):
    evidence = self_improve.from_diff(project.corpus(), since)
    return evidence.source, {file.path: file.status for file in evidence.files}


def test_staged_changes_come_before_the_work_tree(project):
    assert self_improve.from_diff(project.corpus()).skeleton is None
    project.write("src/auth/登录.py", "new\n")
    project.write("new file.py", "")
    project.note("knowledge/not-code")
    assert changed(project) == (
        "work tree",
        {"src/auth/登录.py": "modified", "new file.py": "added"},
    )
    project.git("mv", "src/other.py", "src/moved.py")
    assert changed(project) == ("staged", {"src/moved.py": "renamed"})


def test_evidence_since_a_revision_and_its_skeleton(project):
    project.write("src/auth/登录.py", "new\n")
    project.commit(f"Fix the login\n\nIt used {FAKE_TOKEN}")
    evidence = project.json("self-improve", "--from-diff", "HEAD~1", "--type", "decision")
    assert evidence["commits"][0]["message"].startswith("Fix the login\n\nIt used •")
    assert [note["key"] for note in evidence["notes"]] == ["knowledge/auth"]
    assert evidence["skeleton"]["sources"] == ["src/auth/登录.py"]
    assert project.git("status", "--short") == ""

    with pytest.raises(PensieveError, match="no title"):
        capture(project, evidence["skeleton"])
    capture(project, evidence["skeleton"] | {"title": "Log in once"})
    assert not {code for code in codes(project) if not code.startswith(("STR", "STM"))}
    assert project.git("diff", "--cached") == ""


@pytest.mark.parametrize("revision", ["nowhere", "--output=x"])
def test_an_unknown_revision_is_named(project, revision):
    with pytest.raises(PensieveError, match=f"`{revision}` is not a revision"):
        changed(project, revision)


def test_without_git(folder):
    folder.note("knowledge/auth")
    with pytest.raises(PensieveError, match="needs a git repository"):
        changed(folder)
