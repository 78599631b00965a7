"""`self-improve --from-memory` offers Claude Code's memories, and captures those that are named."""

import json
import re

import pytest

from pensieve_docs.tools.shared.claude_memory import folder_name
from tests.notes.helpers import started
from tests.support import FAKE_TOKEN

COMMAND = ("self-improve", "--from-memory")
PNPM = "Install packages with pnpm, because npm ignores the workspace lockfile"
STAGING = "The staging database is rebuilt on Sundays"


@pytest.fixture
def project(folder):
    return started(folder)


@pytest.fixture
def remember(project, tmp_path_factory, monkeypatch):
    home = tmp_path_factory.mktemp("claude")
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home))
    memories = home / "projects" / re.sub("[^A-Za-z0-9]", "-", str(project.root)) / "memory"

    def write(name, description, body, fields="metadata:\n  type: feedback", saved=str.encode):
        memories.mkdir(parents=True, exist_ok=True)
        (memories / "MEMORY.md").write_text("- [An index](of.md)\n")
        text = f"---\nname: The {name}\ndescription: {description}\n{fields}\n---\n\n{body}\n"
        (memories / f"{name}.md").write_bytes(saved(text))

    return write


def offered(project):
    answer = json.loads(project.run(*COMMAND, "--format", "json").stdout)
    return {each["name"]: (each["status"], each["note"]) for each in answer["memories"]}


def capture(project, *arguments):
    return json.loads(project.run(*COMMAND, *arguments, "--format", "json").stdout)["written"]


def test_a_long_path_is_cut_and_hashed():
    assert folder_name(f"/{'long/' * 42}x") == f"{'-long' * 40}-h0pth3"
    assert folder_name(f"/{'é𝄞ab/' * 40}x") == f"{'----ab' * 33}---4hssmp"


def test_without_memories_it_says_where_it_looked(project, remember):
    assert re.search("no memory to offer in .*projects.*memory", project.run(*COMMAND).stdout)


def test_the_list_marks_what_a_note_covers_and_writes_nothing(project, remember):
    story = "**Why:** Tuesday's release broke.\n\n**How to apply:** Check scripts and Dockerfiles."
    remember("pnpm", PNPM, story)
    remember("staging", STAGING, "Seed it on Mondays.", "type: project")
    because = "npm ignores the workspace lockfile"
    project.run("rule", "Install packages with pnpm", "--because", because, "--forbid-edit", "x")
    before = project.snapshot()
    listed = offered(project)
    assert list(listed) == ["staging", "pnpm"]
    assert listed["staging"] == ("new", None)
    assert listed["pnpm"][0] == "covered"
    assert f"pnpm (feedback; covered by {listed['pnpm'][1]})" in project.run(*COMMAND).stdout
    assert project.snapshot() == before


def test_only_the_named_are_captured_as_drafts_and_once(project, remember):
    def from_windows(text):
        return text.replace("\n", "\r\n").encode("utf-8-sig")

    remember("pnpm", PNPM, "It broke a release.")
    remember("staging", "Staging: 每周日重建", "Seed it. See [[pnpm]].", saved=from_windows)
    remember("board", "Bugs are tracked on the ingest board", "", "type: reference")
    staging, board = capture(project, "staging.md", "the board")
    text = project.read(staging["path"])
    assert staging["path"].startswith(".pensieve/short-term/knowledge/")
    assert "status: draft" in text
    assert text.endswith("# Staging: 每周日重建\n\nSeed it. See `[[pnpm]]`.\n")
    assert offered(project) == {
        "pnpm": ("new", None),
        "board": ("covered", board["key"]),
        "staging": ("covered", staging["key"]),
    }
    assert capture(project, "staging")[0]["action"] == "unchanged"
    project.run("refine", "delete", board["key"], "--yes")
    assert offered(project)["board"][0] == "deleted"


def test_flags_make_a_rule_of_a_memory(project, remember):
    remember("pnpm", PNPM, "It broke a release.")
    flags = "--type", "decision", "--guard", '{"forbid_command": "npm install"}'
    [written] = capture(project, "pnpm", *flags)
    assert written["key"].startswith("decisions/")
    assert offered(project) == {"pnpm": ("covered", written["key"])}


@pytest.mark.parametrize(
    "fields",
    [
        "metadata:\n  type: User # me",
        "type: user\nmetadata:\n  type: project",
        "type: project\nmetadata:\n  type: user",
        "metadata: [",
    ],
)
def test_what_may_be_personal_is_neither_offered_nor_captured(project, remember, fields):
    remember("health", "Has migraines", "Works late.", fields)
    remember("staging", STAGING, "Seed it on Mondays.")
    before = project.snapshot()
    listed = project.run(*COMMAND).stdout
    assert "staging" in listed
    assert not re.search("health|migraines", listed)
    assert "nothing was captured" in project.run(*COMMAND, "staging", "health", code=1).stderr
    assert "`health`" not in project.run(*COMMAND, "healt", code=1).stderr
    assert project.snapshot() == before


def test_bad_input_writes_nothing(project, remember):
    remember("staging", STAGING, "Seed it on Mondays.")
    remember("wide", "Saved as UTF-16", "Text.", saved=lambda text: text.encode("utf-16"))
    remember("token", f"Deploy with {FAKE_TOKEN}", "It is the bot's.")
    before = project.snapshot()
    listed = project.run(*COMMAND).stdout
    assert "1 with no readable `type`" in listed
    assert FAKE_TOKEN not in listed
    assert "Did you mean `staging`?" in project.run(*COMMAND, "stagin", code=1).stderr
    assert "drafts" in project.run(*COMMAND, "staging", "--long-term", code=2).stderr
    assert "SEC-001" in project.run(*COMMAND, "token", code=1).stderr
    project.run(*COMMAND, "staging", "--dry-run")
    assert project.snapshot() == before
