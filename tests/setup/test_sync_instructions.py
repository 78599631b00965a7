import json
import re
import sys
import sysconfig
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pensieve_docs.corpus import routes
from pensieve_docs.doctor import examine
from pensieve_docs.errors import PensieveError
from pensieve_docs.tools import sync_instructions
from pensieve_docs.tools.shared import launcher
from pensieve_docs.tools.sync_instructions import block
from tests.support import Folder

START, END = block.MARKERS.start, block.MARKERS.end
DEPLOY = ".pensieve/pipelines/run-when-deploying.md"
SAME_PLACE = ("auditing", "building")  # No older route sorts between theirs.


@pytest.fixture
def project(folder):
    folder.note("pipelines/run-when-deploying", description="Ship. 触发词：部署、上线")
    return folder


def sync(folder, *arguments, **options):
    return dict(sync_instructions.run(folder.project, *arguments, **options).result)


def route_findings(folder):
    return [f.code for f in examine(folder.corpus()).findings if f.code.startswith("STR-7")]


def test_only_active_long_term_pipelines_are_routed(project):
    project.note("pipelines/run-when-old", status="archived")
    project.note("pipelines/run-when-new", short_term=True)
    project.note("pipelines/run-when-on-call")
    assert sync(project) == {"CLAUDE.md": "created", "AGENTS.md": "created"}
    assert sorted(re.findall(r"(?m)^- .*\.md`$", project.read("AGENTS.md"))) == [
        "- on call: `.pensieve/pipelines/run-when-on-call.md`",
        f"- 部署, 上线: `{DEPLOY}`",
    ]
    assert set(sync(project).values()) == {"unchanged"}


def test_at_most_twenty_routes(project):
    for number in range(25):
        project.note(f"pipelines/run-when-{number}")
    sync(project)
    assert project.read("CLAUDE.md").count("run-when-") == 20
    assert route_findings(project) == []


outside = st.lists(st.sampled_from(["a", "é中", " ", "\n", "\r\n", "\x0c", "\u2028", "#"])).map(
    "".join
)


@settings(max_examples=60)
@given(st.sampled_from(["", "\ufeff"]), outside, outside, st.sampled_from(["\n", "\r\n"]))
def test_text_outside_the_markers_keeps_every_byte(bom, above, below, end):
    head, tail = f"{bom}{above}{end}{START}{end}", f"{END}{end}{below}"
    spliced = block.splice(f"{head}old{end}{tail}".encode(), "CLAUDE.md", "new\n")
    assert spliced.decode() == f"{head}new{end}{tail}"
    assert (
        block.splice((bom + above).encode(), "CLAUDE.md", "new\n").decode().startswith(bom + above)
    )


@pytest.mark.parametrize(
    "text", [START, END, f"{END}\n{START}", f"{START}\n{END}\n{START}\n{END}", f"{START} x\n{END}"]
)
def test_malformed_markers_are_refused(project, text):
    project.write("AGENTS.md", f"Mine\n{text}\nAlso mine\n")
    before = project.snapshot()
    with pytest.raises(PensieveError, match=r"AGENTS\.md:\d: The markers are malformed"):
        sync(project)
    assert project.snapshot() == before


def test_a_right_block_is_left_alone_unless_forced(project):
    project.write("CLAUDE.md", f"{START}\nTo ship, see {DEPLOY}\n{END}\n")
    assert sync(project, "auto") == {"CLAUDE.md": "unchanged"}
    assert sync(project, "auto", force=True) == {"CLAUDE.md": "updated"}


def test_a_wrong_block_keeps_the_words_that_are_not_ours(project):
    project.write("CLAUDE.md", f"{START}\nAsk Ops first.\npipelines/run-when-gone.md\n{END}\n")
    sync(project, "auto")
    assert "Ask Ops first." in project.read("CLAUDE.md")
    assert route_findings(project) == []


def test_a_new_claude_file_imports_the_agents_file(project):
    project.write("AGENTS.md", "Mine\n")
    sync(project, "claude")
    assert routes.imports_file(project.read("CLAUDE.md"), "AGENTS.md")
    assert project.read("AGENTS.md") == "Mine\n"


def test_a_new_agents_file_points_to_the_claude_file_that_it_would_hide(project):
    project.write("CLAUDE.md", "Mine\n")
    sync(project)
    assert project.read("AGENTS.md").startswith("Read `CLAUDE.md` too")


def test_an_import_serves_in_place_of_a_block(project):
    project.write("CLAUDE.md", "@AGENTS.md\n")
    assert sync(project) == {"CLAUDE.md": "unchanged", "AGENTS.md": "created"}
    assert route_findings(project) == []


def test_a_symlink_stays_one(project):
    project.write("AGENTS.md", "Mine\n")
    (project.root / "CLAUDE.md").symlink_to("AGENTS.md")
    assert sync(project) == {"AGENTS.md": "updated"}
    assert (project.root / "CLAUDE.md").is_symlink()


@pytest.mark.parametrize("file", ["../beside.md", ".git/config", DEPLOY])
def test_some_files_cannot_be_named(project, file):
    with pytest.raises(PensieveError, match=r"outside the project|is a note"):
        sync(project, files=[file])


def test_triggers_stay_text(project):
    triggers = json.dumps([f"@x {END}", "c#", "@secrets.txt", "a\nb $command"])
    project.note("pipelines/run-when-odd", triggers=triggers)
    sync(project)
    text = project.read("CLAUDE.md")
    assert text.count(END) == 1
    assert not routes.imports_file(text, "secrets.txt")
    assert "\u200b" not in text
    assert route_findings(project) == []


def test_other_tools_refresh_blocks_but_add_none(project):
    sync(project, "agents")
    project.write("CLAUDE.md", "Mine\n")
    assert sync_instructions.refreshed(project.corpus()) == {}
    changed = sync_instructions.refreshed(project.corpus().with_changes({DEPLOY: None}))
    assert list(changed) == ["AGENTS.md"]
    assert b"deploying" not in changed["AGENTS.md"]


def test_other_tools_keep_the_wording_of_a_block(project):
    for name in ("auditing", "testing"):
        project.note(f"pipelines/run-when-{name}")
    dead = "pipelines/run-when-gone.md\nskills/pensieve/pipelines/run-when-testing.md"
    project.write("CLAUDE.md", f"{START}\nMine\nShip: {DEPLOY}\n{dead}\nAlso mine\n{END}\n")
    lines = sync_instructions.refreshed(project.corpus())["CLAUDE.md"].decode().split("\n")
    first, *routed, last = (line.partition(":")[0] for line in lines[1:-2])
    assert (first, last) == ("Mine", "Also mine")
    assert sorted(routed) == ["- auditing", "- testing", "Ship"]


def test_other_tools_route_as_sync_would(project):
    sync(project, "agents")
    for number in range(25):
        project.note(f"pipelines/run-when-x{number}")
    project.write("AGENTS.md", sync_instructions.refreshed(project.corpus())["AGENTS.md"])
    assert sync(project, "agents", force=True) == {"AGENTS.md": "unchanged"}


def merge_branches_that_add(folder, *names, style="merge", tool=None):
    """Each branch adds a pipeline and its route. Returns the exit code of the merge."""
    folder.commit()
    for name in names:
        folder.git("switch", "--create", name, "main")
        folder.note(f"pipelines/run-when-{name}")
        if tool:
            sync(folder)
        else:
            for path, data in sync_instructions.refreshed(folder.corpus()).items():
                folder.write(path, data)
        folder.commit()
    merge = "git", "-c", f"merge.conflictStyle={style}", "merge", names[0]
    return folder.call(*merge, code=None).returncode


@pytest.mark.parametrize("tool", ["sync-instructions", None])
def test_two_branches_that_add_routes_apart_merge(folder, tool):
    folder.note("pipelines/run-when-deploying")
    sync(folder)
    assert merge_branches_that_add(folder, "auditing", "reverting", tool=tool) == 0
    assert route_findings(folder) == []
    assert set(sync(folder, force=True).values()) == {"unchanged"}


@pytest.mark.parametrize("style", ["merge", "diff3"])
@pytest.mark.parametrize("wording", [None, f"My own words.\nShip: {DEPLOY}"])
def test_a_conflict_in_the_block_is_found_and_repaired(project, style, wording):
    project.write("AGENTS.md", f"Mine\n{START}\n{wording}\n{END}\n" if wording else "Mine\n")
    sync(project, "auto")
    assert merge_branches_that_add(project, *SAME_PLACE, style=style) == 1
    (finding,) = [f for f in examine(project.corpus()).findings if f.code.startswith("STR-7")]
    assert "merge conflict" in finding.message
    assert project.read("AGENTS.md").split("\n")[finding.line - 1].startswith("<<<<<<<")
    project.run("sync-instructions", "--check", code=3)

    assert sync(project, "auto") == {"AGENTS.md": "updated"}

    text = project.read("AGENTS.md")
    assert not re.search(r"(?m)^[<=>|]{7}", text)
    assert [text.count(f"run-when-{name}.md") for name in SAME_PLACE] == [1, 1]
    assert (wording or "Mine").split("\n")[0] in text
    assert route_findings(project) == []


@pytest.mark.parametrize(
    "text", ["```\n@AGENTS.md\n```", "- ~~~\n\n`see @AGENTS.md now`", "<!--\n@AGENTS.md\n-->"]
)
def test_a_quoted_import_is_none(project, text):
    project.write("CLAUDE.md", f"{text}\n")
    assert sync(project) == {"CLAUDE.md": "updated", "AGENTS.md": "created"}


def test_a_superseded_pipeline_loses_its_route(project):
    sync(project)
    project.note("pipelines/run-when-shipping", supersedes="[run-when-deploying]")
    assert route_findings(project) == ["STR-703"] * 2
    sync(project)
    assert "deploying" not in project.read("AGENTS.md")


@pytest.mark.parametrize("flags", [[], ["--bare"]])
def test_work_trees_share_their_repositorys_memory(project, tmp_path, flags):
    project.commit()
    project.git("clone", *flags, ".", tmp_path / "clone")
    project.git("-C", tmp_path / "clone", "worktree", "add", tmp_path / "linked")
    sync(Folder(tmp_path / "linked"), with_memory=True)
    (memory,) = Path.home().rglob("MEMORY.md")
    assert memory.parent.parent.name == re.sub("[^A-Za-z0-9]", "-", str(tmp_path / "clone"))


def test_check_and_file_on_the_command_line(project):
    project.write("AGENTS.md", "Mine\n")
    assert "AGENTS.md" in project.run("sync-instructions", "--check", code=3).stdout
    assert project.read("AGENTS.md") == "Mine\n"
    done = project.json("sync-instructions", "--file", "AGENTS.md")
    assert done["files"] == [{"path": "AGENTS.md", "action": "updated"}]
    project.run("sync-instructions", "--check")


def test_memory_is_written_on_request_with_a_backup(project):
    name = re.sub("[^A-Za-z0-9]", "-", str(project.root))
    memory = Path.home() / ".claude/projects" / name / "memory/MEMORY.md"
    memory.parent.mkdir(parents=True)
    memory.write_bytes(b"Mine\r\n")
    sync(project)
    sync(project, with_memory=True, dry_run=True)
    assert memory.read_bytes() == b"Mine\r\n"

    assert sync(project, with_memory=True)[str(memory)] == "updated"

    assert memory.read_bytes().startswith(b"<!-- pensieve:auto-memory:start -->\r\n")
    assert memory.read_bytes().endswith(b"end -->\r\n\r\nMine\r\n")
    (backup,) = (project.project.state_root / "backups").iterdir()
    assert backup.read_bytes() == b"Mine\r\n"
    assert sync(project, with_memory=True)[str(memory)] == "unchanged"


def test_only_the_user_can_move_the_memory(project, tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path))
    (tmp_path / "settings.json").write_text('{"autoMemoryDirectory": "~/mine"}')
    project.write(".claude/settings.json", '{"autoMemoryDirectory": "~/theirs"}')
    sync(project, with_memory=True)
    assert list(Path.home().rglob("MEMORY.md")) == [Path.home() / "mine/MEMORY.md"]


@pytest.mark.parametrize(
    ("environment", "other_file", "expected"),
    [
        ("../elsewhere", "uv.lock", "pensieve"),
        (".venv", "uv.lock", "uv run pensieve"),
        ("my env", "README", "'my env/bin/pensieve'"),
        (".nox/_nox_script_mode", "README", "nox -s kb-pensieve --"),
    ],
)
def test_the_command_suits_the_installation(
    project, monkeypatch, environment, other_file, expected
):
    project.write("noxfile.py", "from pensieve_docs import sessions\nsessions.register('kb-')\n")
    project.write(other_file, "")
    monkeypatch.setattr(sys, "prefix", str(project.root / environment))
    monkeypatch.setattr(sysconfig, "get_path", lambda _: f"{sys.prefix}/bin")
    assert launcher.command(project.corpus()) == expected
    assert f'`{expected} recall "QUESTION"`' in block.render(project.corpus())


def test_a_line_that_was_added_to_our_block_outlives_a_wrong_route(project):
    sync(project, "agents")
    project.write("AGENTS.md", project.read("AGENTS.md").replace("\n\n", "\n\nAsk Kim.\n", 1))
    project.note("pipelines/run-when-testing")
    assert sync(project, "agents") == {"AGENTS.md": "updated"}
    assert "Ask Kim." in project.read("AGENTS.md")
    assert route_findings(project) == []
