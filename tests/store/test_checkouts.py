"""Checkouts that do not show the files as git has them, and git's own files."""

import os

import pytest

from tests.support import Folder

CAPTURE = ("self-improve", "--type", "knowledge", "--name", "x", "--title", "X", "--body", "Y")
SEED = ".pensieve/pipelines/run-when-committing.md"


@pytest.fixture
def project(folder):
    folder.run("init")
    folder.write("src/a.py", "x\n")
    folder.commit()
    return folder


def clone(project, *settings):
    copy = project.root.with_name("clone")
    project.git("clone", *(f"--config={each}" for each in settings), ".", copy)
    return Folder(copy)


@pytest.mark.parametrize(
    ("shown", "command"),
    [
        (["src"], ["init"]),
        (["--sparse-index", "src"], ["init", "--dry-run"]),
        (["--no-cone", "/*", f"!{SEED}"], ["refine", "move", SEED, "pipelines/run-when-saving"]),
        (["--no-cone", "/*", "!AGENTS.md"], ["sync-instructions"]),
    ],
)
def test_no_tool_writes_a_file_that_a_sparse_checkout_hides(project, shown, command):
    project.git("sparse-checkout", "set", *shown)
    before = project.snapshot()
    assert "git sparse-checkout add" in project.run(*command, code=1).stderr
    assert project.snapshot() == before


def test_a_seed_that_a_sparse_checkout_hides_is_not_planted_again(project):
    project.git("sparse-checkout", "set", "--no-cone", "/*", f"!{SEED}")
    assert "nothing to migrate" in project.run("migrate").stdout


def test_nor_one_above_the_project(folder):
    inner = Folder(folder.write("app/a.py", "x\n").parent)
    folder.commit()
    inner.run("-C", ".", "init")
    command = ("ci", "github", "--source", "git+https://example.com/a/b@" + "1" * 40)
    inner.run(*command)
    folder.commit()
    folder.git("sparse-checkout", "set", "app")
    assert "sparse checkout hides it" in inner.run(*command, code=1).stderr
    assert not (folder.root / ".github").exists()


def test_a_sparse_checkout_that_shows_the_notes_takes_writes(project):
    project.git("sparse-checkout", "set", ".pensieve")
    project.run(*CAPTURE)
    assert "knowledge/x" in project.corpus().notes


@pytest.mark.parametrize(("link", "file"), [("CLAUDE.md", "AGENTS.md"), ("AGENTS.md", "CLAUDE.md")])
def test_a_symlinks_stand_in_is_read_as_the_symlink(project, link, file):
    (project.root / link).unlink()
    (project.root / link).symlink_to(file)
    project.note("knowledge/shared").rename(project.root / "shared.md")
    (project.root / ".pensieve/knowledge/shared.md").symlink_to("../../shared.md")
    project.commit()
    copy = clone(project, "core.symlinks=false")
    assert copy.json("doctor")["findings"] == project.json("doctor")["findings"] == []

    copy.note("pipelines/run-when-shipping", "[[taste-review]]")
    assert copy.json("sync-instructions")["files"] == [{"path": file, "action": "updated"}]
    copy.run("init")
    assert copy.read(link) == file

    said = copy.run("self-improve", "--update", "shared", "--append", "More.", code=1).stderr
    assert "a symlink that git checked out as a plain file" in said
    assert copy.read(".pensieve/knowledge/shared.md") == "../../shared.md"


@pytest.mark.parametrize("branches", [("other", "feat"), ("other", "--detach feat")])
@pytest.mark.parametrize("then", [("refine", "promote", "x"), ("refine", "archive", "x")])
def test_undo_works_after_git_has_converted_the_line_ends(project, branches, then):
    copy = clone(project, "core.autocrlf=true")
    copy.git("branch", "other")
    copy.git("switch", "--create", "feat")
    copy.run(*CAPTURE)
    copy.run(*then)
    copy.commit()
    for branch in branches:
        copy.git("switch", *branch.split())
    assert "\r\n" in copy.read(copy.corpus().notes["knowledge/x"].path)
    copy.run("undo")
    copy.run("undo")
    copy.git("add", "--all")
    assert copy.git("diff", "--cached", "--name-only", "main", "--", ":!*/state.md") == ""


def test_no_command_rewrites_the_index(project):
    project.note(
        "decisions/2026-01-01-a", "[[taste-review]] `src/a.py`", guards="[{forbid: y, in: src}]"
    )
    project.commit()
    project.write("src/b.py", "y\n")
    os.utime(project.root / "src/a.py", (1, 1))  # So that git would like to refresh its entry.
    index = project.root / ".git/index"
    before = index.read_bytes(), index.stat().st_ino
    commands = (
        "init; doctor; doctor --fix; status; self-improve --from-diff;"
        "self-improve --from-diff HEAD~;"
        "diff HEAD~; preview HEAD~; build; recall taste; show taste-review; impact src/a.py;"
        "check --text a.py; refine list; refine verify; refine archive 2026-01-01-a; undo; migrate;"
        "include; sync-instructions; upgrade --no-update; agents install; wal recover"
    )
    for command in commands.split(";"):
        assert project.run(*command.split(), code=None).returncode in (0, 3), command
        assert (index.read_bytes(), index.stat().st_ino) == before, command
