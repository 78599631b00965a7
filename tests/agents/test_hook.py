"""The brief, the findings in an edited note, and the program itself."""

import json
import sys

import pytest

from pensieve_docs import evolve, store
from pensieve_docs.agents.hooks import edited_notes, session_brief
from pensieve_docs.schema import SCHEMA
from pensieve_docs.system import roots
from pensieve_docs.text.budget import tokens
from tests.store.faults import segments
from tests.support import FAKE_TOKEN

HOOK = (sys.executable, "-m", "pensieve_docs.agents.hook")
BROKEN = ".pensieve/knowledge/笔记 one/content.md"


def test_the_brief_has_current_maxims_routes_and_what_is_due(folder, agent):
    folder.note("maxims/new", f"## One-line Conclusion\n> Hide {FAKE_TOKEN}", supersedes="[old]")
    folder.note("maxims/old", "Superseded.")
    folder.note("maxims/archived", status="archived")
    folder.note("maxims/staged", short_term=True, created="2999-01-01")
    folder.note("pipelines/run-when-releasing", triggers="[ship it]")
    folder.note("knowledge/overdue", short_term=True)
    told = agent.told("SessionStart", source="startup")
    assert "- Hide ••••" in told
    assert "ship it: `.pensieve/pipelines/run-when-releasing.md`" in told
    assert "1 note due" in told
    assert "knowledge/overdue" in told
    assert not any(word in told for word in ("maxims/old", "archived", "staged", FAKE_TOKEN))


def test_the_brief_leaves_out_unedited_seeds_and_routes_that_were_loaded(folder, agent):
    folder.note("pipelines/run-when-releasing", triggers="[ship it]")
    folder.run("init")
    assert "\n" not in agent.told("SessionStart")
    seed = ".pensieve/maxims/reduce-complexity-before-adding-branches.md"
    folder.write(seed, folder.read(seed) + "\nOurs now.\n")
    folder.write("CLAUDE.md", "No routes.\n")
    told = agent.told("SessionStart")
    assert (told.count("(maxims/"), told.count("pipelines/"), "ship it" in told) == (1, 1, True)
    assert "ship it" not in agent.told("SessionStart", transcript_path="/a/rollout-1.jsonl")


def test_an_included_maxim_binds_unless_the_client_has_read_it(folder, agent):
    folder.write(
        "company/.pensieve/maxims/small.md", folder.note("maxims/a", "Be small.").read_text()
    )
    folder.write("CLAUDE.md", "# Rules\n\nNever push on Friday.\n")
    tables = 'path = "company/.pensieve"\nname = "company"', 'path = "CLAUDE.md"\nlayer = "maxim"'
    folder.write(".pensieve/config.toml", "".join(f"[[include]]\n{each}\n" for each in tables))
    told = agent.told("SessionStart")
    assert "- Be small. (maxims/company/small)" in told
    assert "Friday" not in told
    assert "Friday" in agent.told("SessionStart", transcript_path="/a/rollout-1.jsonl")


@pytest.mark.parametrize("source", ["startup", "resume", "compact"])
def test_the_brief_has_the_unfinished_task(folder, agent, source):
    folder.note("maxims/a")
    journal = evolve.Journal(folder.project)
    journal.begin("fix-login", "bugfix", goal="Stop the loop")
    journal.log("fix-login", "reproduce")
    told = agent.told("SessionStart", source=source)
    assert evolve.resume(project=folder.project).text.strip() in told
    assert "reproduce" in told


def test_the_brief_has_the_task_after_a_stash_of_everything(folder, agent):
    folder.note("maxims/a")
    folder.commit()
    evolve.Journal(folder.project).begin("fix-login", "bugfix")
    folder.git("stash", "--all")
    folder.git("stash", "pop")
    told = agent.told("SessionStart")
    assert "fix-login" in told


def test_the_brief_says_that_a_tasks_record_is_damaged(folder, agent):
    folder.note("maxims/a")
    journal = evolve.Journal(folder.project)
    journal.begin("fix-login", "bugfix")
    for step in ("reproduce", "mend"):
        journal.log("fix-login", step)
    (segment,) = segments(folder)
    segment.write_bytes(segment.read_bytes().replace(b"reproduce", b"reprodvce"))
    told = agent.told("SessionStart")
    assert ("damaged record" in told, "a step may be missing" in told) == (True, True)


def test_both_are_capped_and_say_what_they_left_out(folder, agent):
    for number in range(60):
        folder.note(f"maxims/m{number}", "word " * 200)
        folder.note(f"pipelines/run-when-{number}", triggers=f"[{'触发' * 30}]")
        folder.note(f"knowledge/k{number}", short_term=True)
    folder.note("knowledge/笔记 one", "\n".join(f"[[absent-{number}]]" for number in range(100)))
    opening, findings = agent.told("SessionStart"), agent.edits(BROKEN)
    assert tokens(opening) <= session_brief.BUDGET
    assert len(opening) < 10_000
    assert tokens(findings) <= edited_notes.BUDGET
    assert (opening.count("… and"), findings.count("… and")) == (3, 1)


def test_an_edit_gives_that_notes_findings_and_refreshes(folder, agent):
    folder.note("knowledge/other", "[[elsewhere]]")
    folder.note("knowledge/笔记 one", f"[[nowhere]] {FAKE_TOKEN}")
    findings = agent.edits(BROKEN)
    assert f"{BROKEN}:9: MUST_FIX SEC-001" in findings
    assert "nowhere" in findings
    assert "elsewhere" not in findings
    assert FAKE_TOKEN not in findings
    assert "DRIFTED" in folder.read(".pensieve/state.md")

    folder.note("knowledge/笔记 one", "[[other]]")
    assert agent.edits(BROKEN) is None
    assert "DRIFTED" not in folder.read(".pensieve/state.md")
    assert "笔记" in folder.read(".pensieve/.state/pensieve-user-data-graph.md")


def test_an_edit_names_what_the_repository_lacks(folder, agent):
    folder.write("src/auth.py", "def refresh_token(): ...\n")
    folder.commit()
    folder.note("knowledge/笔记 one", "`refresh_token` in `src/auth.py` calls `src/oauth.py`.")
    told = agent.edits(BROKEN)
    assert "`src/oauth.py`" in told
    assert "`src/auth.py`" in told.partition("`src/oauth.py`")[2]
    assert "refresh_token" not in told


def test_undo_takes_back_the_capture_and_not_the_hooks_write(folder, agent):
    folder.note("knowledge/笔记 one")
    folder.run("self-improve", "--type", "knowledge", "--name", "x", "--title", "X", "--body", "x")
    folder.note("knowledge/笔记 one", status="wrong")
    agent.edits(BROKEN)
    assert "DRIFTED" in folder.read(".pensieve/state.md")
    folder.run("undo")
    assert "knowledge/x" not in folder.corpus().notes


def test_a_busy_writer_does_not_hold_up_the_findings(folder):
    folder.note("knowledge/笔记 one", "[[nowhere]]")
    event = {"hook_event_name": "PostToolUse", "tool_input": {"file_path": BROKEN}}
    with store.writer(folder.project):
        assert "GRAPH-001" in folder.call(*HOOK, stdin=json.dumps(event)).stdout


def test_a_note_that_codex_patches(folder, agent):
    folder.note("knowledge/笔记 one", "[[nowhere]]")
    patch = f"*** Begin Patch\n*** Add File: a.py\n+x\n*** Update File: {BROKEN}\n*** End Patch"
    assert "GRAPH-001" in agent.uses("apply_patch", command=patch)


def test_silent_without_the_folder_and_for_other_files(folder, agent):
    assert (agent.told("SessionStart"), agent.edits(BROKEN)) == (None, None)
    assert list(folder.root.iterdir()) == []
    folder.note("knowledge/a", "[[nowhere]]")
    others = "a.py", "README.md", "../b.md", ".pensieve/README.md"
    assert [agent.edits(path, "Text") for path in others] == [None] * 4


def test_broken_settings_cost_only_part_of_the_brief(folder, agent):
    folder.note("maxims/a", "Still told.")
    folder.note("knowledge/b", short_term=True)
    folder.write(".pensieve/config.toml", "[oops")
    told = agent.told("SessionStart")
    assert "Still told." in told
    assert "config.toml" in told


@pytest.mark.parametrize(
    "stdin", ["", "not json", "[]", '{"hook_event_name": 7}', '{"hook_event_name": "Stop"}']
)
def test_bad_input_and_arguments_never_block(folder, stdin):
    assert folder.call(*HOOK, "--unknown", stdin=stdin, code=0).stdout == ""


def test_the_hooks_folder_names_are_the_schemas():
    assert (SCHEMA.folder, SCHEMA.state_folder) == (roots.DATA_FOLDER, roots.STATE_FOLDER)
