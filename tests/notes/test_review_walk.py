"""`refine` in a real terminal."""

import shlex
import sys

import pytest

EDITOR = """\
import pathlib, sys
line, file = int(sys.argv[1]), pathlib.Path(sys.argv[2])
lines = file.read_text().split("\\n")
lines[line - 1] = "Corrected."
file.write_text("\\n".join(lines))
"""


@pytest.fixture
def project(folder, monkeypatch, tmp_path):
    (tmp_path / "my editor.py").write_text(EDITOR)
    monkeypatch.delenv("VISUAL", raising=False)
    monkeypatch.setenv("EDITOR", shlex.join([sys.executable, str(tmp_path / "my editor.py")]))
    folder.write("src/a.py", "a = 1\n")
    folder.write("src/b.py", "b = 2\n")
    folder.write("src/c.py", "c = 3\n")
    folder.write("docs/guide.md", "# Guide\n\nSee `src/a.py`.\n")
    folder.note("knowledge/k", "Fine.\n\nSee `src/a.py`.\n\nSee `src/b.py`.")
    folder.run("include", "docs")
    folder.commit()
    folder.git("rm", "src/a.py", "src/b.py")
    folder.commit()
    return folder


def test_edit_opens_each_untrue_line_until_the_note_is_settled(project):
    shown = project.run_in_terminal("refine", typed=b"e\nedit\nE\n")
    assert shown.count(b"That settles it.") == 2
    assert project.read("docs/guide.md") == "# Guide\n\nCorrected.\n"
    assert project.read(".pensieve/knowledge/k/content.md").endswith(
        "Fine.\n\nCorrected.\n\nCorrected.\n"
    )


def test_only_what_would_be_carried_out_is_offered_and_q_quits(project):
    before = project.snapshot()
    shown = project.run_in_terminal("refine", typed=b"archive\n\nm\nq\n")
    assert b"Verdict (edit, keep, skip, quit)" in shown
    assert b"Verdict (edit, keep, merge, move, archive, delete, skip, quit)" in shown
    assert b"Choose one of: merge, move." in shown
    assert project.snapshot() == before


def test_without_an_editor_there_is_no_edit(project, monkeypatch):
    monkeypatch.setenv("EDITOR", "no-such-editor --wait")
    assert b"Verdict (keep, skip, quit)" in project.run_in_terminal("refine", typed=b"q\n")
