"""What a repository's author can commit under `.pensieve/`, tried on those who clone it."""

import re
import shutil
import sys

import pytest
from click.testing import CliRunner

from pensieve_docs.agents.hook import respond
from pensieve_docs.cli.root import pensieve
from tests.support import FAKE_TOKEN, Folder, note_text

COMMANDS = (
    "init",
    "doctor --fix --write-baseline",
    "migrate",
    "recall secret",
    "self-improve --type maxim --title t --body b",
    "undo",
    "task begin a --type b",
    "task resume",
    "buffer set a 1",
    "wal adopt",
)


def run(folder, command):
    result = CliRunner().invoke(pensieve, ["-C", str(folder.root), *command.split()])
    assert "This is a bug" not in result.output, result.output
    return result


def after_edit(folder, file):
    edit = {"hook_event_name": "PostToolUse", "tool_input": {"file_path": str(file)}}
    return str(respond(edit | {"cwd": str(folder.root), "tool_name": "Edit"}))


@pytest.mark.parametrize("planted", [".pensieve/*", ".pensieve/.state/*", ".pensieve/.state/*.*"])
def test_no_symlink_leads_a_command_out_of_the_project(folder, tmp_path, planted):
    assert [command for command in COMMANDS if run(folder, command).exit_code] == []
    outside = Folder(tmp_path / "outside")
    for path in list(folder.root.glob(planted)):
        outside.write(f"{path.name}/a.md" if path.is_dir() else path.name, "A secret outside")
        shutil.rmtree(path) if path.is_dir() else path.unlink()
        path.symlink_to(outside.root / path.name)

    def seen():
        return {path: path.stat().st_mtime_ns for path in outside.root.rglob("*")}

    before = seen()
    for command in COMMANDS:
        assert "secret outside" not in run(folder, command).output
    assert seen() == before != {}


def test_a_folder_that_poses_as_a_repository_runs_nothing(folder, tmp_path):
    posing, mark = Folder(folder.root / ".pensieve/knowledge/a/source"), tmp_path / "ran"
    posing.write("code.py", "")
    posing.commit()
    posing.git("config", "core.worktree", ".")
    posing.git("config", "core.fsmonitor", f"touch '{mark.as_posix()}'")
    for path in (posing.root / ".git").iterdir():
        path.rename(posing.root / path.name)
    (posing.root / ".git").rmdir()
    note = posing.write(".pensieve/maxims/a.md", note_text("maxims/a", sources="[code.py]"))
    folder.commit()

    after_edit(folder, note)
    assert not mark.exists()
    posing.git("diff", "HEAD", "--")  # Git by itself falls for it.
    assert mark.exists()


def test_a_credential_in_a_name_is_found_and_never_shown(folder):
    run(folder, "init")
    folder.note(f"maxims/leak-{FAKE_TOKEN}", id="leak", title="Leak")
    folder.note("maxims/citing", sources="[src/*]")
    folder.commit()
    folder.write(f"src/{FAKE_TOKEN}.py", "")
    assert f"leak-{'•' * 40}.md:1: MUST_FIX SEC-001" in run(folder, "doctor").output
    for command in (
        "doctor --format json",
        "diff HEAD --format markdown",
        "self-improve --from-diff",
    ):
        output = run(folder, command).output
        assert (FAKE_TOKEN in output, "•" * 40 in output) == (False, True)
    assert FAKE_TOKEN not in folder.read(".pensieve/.state/pensieve-user-data-graph.md")
    refused = run(folder, f"self-improve --type knowledge --title t --body b --name {FAKE_TOKEN}")
    assert (refused.exit_code, "SEC-001" in refused.output) == (1, True)


def test_nor_by_the_tools_that_move_such_a_note_or_cannot_read_it(folder):
    folder.write(f".claude/skills/pensieve/maxims/{FAKE_TOKEN}.md", "# Old\n")
    shown = [run(folder, each).output for each in ("migrate", "wal log --format json")]
    shown += [file.read_text("utf-8") for file in folder.root.glob(".pensieve/.state/*migrate-*.*")]
    huge = folder.write(f".pensieve/maxims/{FAKE_TOKEN[:-1]}Q.md", "x" * 3_000_000)
    shown += [run(folder, "doctor --format github").output, after_edit(folder, huge)]
    assert [(FAKE_TOKEN[:-1] in each, "•" * 40 in each) for each in shown] == [(False, True)] * 6
    assert "GRAPH-007" not in shown[-2]

    refused = run(folder, f"refine delete maxims/{'•' * 40} --yes")
    assert (refused.exit_code, "by hand" in refused.output) == (1, True)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows allows no such name")
def test_a_line_break_in_a_name_forges_no_line(folder):
    forged = "a\nFORGED\rFORGED b"
    run(folder, "init")
    folder.commit()
    body = "Zebras graze. [[nowhere]] [[taste-review]]"
    folder.note(f"maxims/{forged}", body, id="a", title="Zebras", short_term=True)
    folder.note(f"pipelines/run-when-{forged}", body, id="b", title="Grazing")
    folder.write(f"docs/{forged}.md", body)
    folder.write(f".claude/skills/pensieve/maxims/old {forged}.md", "# Old\n")
    folder.write(f"src/{forged}.py", "")
    forging = []
    for command in (
        "include", "include docs", "doctor", "doctor --format markdown", "doctor --format github",
        "status", "recall zebras", "show a", "impact taste-review", "check --text zebras",
        "refine list", "diff HEAD", "self-improve --from-diff", "sync-instructions",
        "migrate --dry-run", "migrate", "refine promote a", "wal log", "undo --dry-run", "undo",
    ):  # fmt: skip
        if re.search(r"[\r\n]FORGED", run(folder, command).output):
            forging.append(command)
    assert forging == []
