import json
import sys

import pytest

from pensieve_docs import evolve, store
from pensieve_docs.agents import context
from pensieve_docs.agents.hook import respond
from pensieve_docs.recall.budget import tokens
from tests.support import FAKE_TOKEN

HOOK = (sys.executable, "-m", "pensieve_docs.agents.hook")
BROKEN = ".pensieve/knowledge/笔记 one/content.md"


def told(folder, name, **event):
    reply = respond({"hook_event_name": name, "cwd": str(folder.root), **event})
    if reply:
        assert reply["hookSpecificOutput"]["hookEventName"] == name
    return reply["hookSpecificOutput"]["additionalContext"] if reply else None


def edited(folder, path):
    return told(folder, "PostToolUse", tool_input={"file_path": str(folder.root / path)})


def test_the_brief_has_current_maxims_routes_and_what_is_due(folder):
    folder.note("maxims/new", f"## One-line Conclusion\n> Hide {FAKE_TOKEN}", supersedes="[old]")
    folder.note("maxims/old", "Superseded.")
    folder.note("maxims/archived", status="archived")
    folder.note("maxims/staged", short_term=True, created="2999-01-01")
    folder.note("pipelines/run-when-releasing", triggers="[ship it]")
    folder.note("knowledge/overdue", short_term=True)
    brief = told(folder, "SessionStart", source="startup")
    assert "- Hide ••••" in brief
    assert "ship it: `.pensieve/pipelines/run-when-releasing.md`" in brief
    assert "1 note(s) due" in brief
    assert "knowledge/overdue" in brief
    assert not any(word in brief for word in ("maxims/old", "archived", "staged", FAKE_TOKEN))


@pytest.mark.parametrize("source", ["startup", "resume", "compact"])
def test_the_brief_has_the_unfinished_task(folder, source):
    folder.note("maxims/a")
    journal = evolve.Journal(folder.project)
    journal.begin("fix-login", "bugfix", goal="Stop the loop")
    journal.log("fix-login", "reproduce")
    brief = told(folder, "SessionStart", source=source)
    assert evolve.resume(project=folder.project).text.strip() in brief
    assert "reproduce" in brief


def test_both_hooks_are_capped_and_say_what_they_left_out(folder):
    for number in range(60):
        folder.note(f"maxims/m{number}", "word " * 200)
        folder.note(f"pipelines/run-when-{number}", triggers=f"[{'触发' * 30}]")
        folder.note(f"knowledge/k{number}", short_term=True)
    folder.note("knowledge/笔记 one", "\n".join(f"[[absent-{number}]]" for number in range(100)))
    brief, findings = told(folder, "SessionStart"), edited(folder, BROKEN)
    assert tokens(brief) <= context.BRIEF_BUDGET
    assert len(brief) < 10_000
    assert tokens(findings) <= context.FINDINGS_BUDGET
    assert (brief.count("… and"), findings.count("… and")) == (3, 1)


def test_an_edit_gives_that_notes_findings_and_refreshes(folder):
    folder.note("knowledge/other", "[[elsewhere]]")
    folder.note("knowledge/笔记 one", f"[[nowhere]] {FAKE_TOKEN}")
    findings = edited(folder, BROKEN)
    assert f"{BROKEN}:9: MUST_FIX SEC-001" in findings
    assert "nowhere" in findings
    assert "elsewhere" not in findings
    assert FAKE_TOKEN not in findings
    assert "DRIFTED" in folder.read(".pensieve/state.md")

    folder.note("knowledge/笔记 one", "[[other]]")
    assert edited(folder, BROKEN) is None
    assert "DRIFTED" not in folder.read(".pensieve/state.md")
    assert "笔记" in folder.read(".pensieve/.state/pensieve-user-data-graph.md")


def test_a_busy_writer_does_not_hold_up_the_findings(folder):
    folder.note("knowledge/笔记 one", "[[nowhere]]")
    event = {"hook_event_name": "PostToolUse", "tool_input": {"file_path": BROKEN}}
    with store.writer(folder.project):
        assert "GRAPH-001" in folder.call(*HOOK, stdin=json.dumps(event)).stdout


def test_codex_patches_and_cursor_events(folder):
    folder.note("knowledge/笔记 one", "[[nowhere]]")
    patch = f"*** Begin Patch\n*** Add File: a.py\n+x\n*** Update File: {BROKEN}\n*** End Patch"
    assert "GRAPH-001" in told(folder, "PostToolUse", tool_input={"command": patch})
    event = {"hook_event_name": "sessionStart", "workspace_roots": [str(folder.root)]}
    assert "1 note(s)" in respond(event)["additional_context"]


def test_silent_without_the_folder_and_for_other_files(folder):
    assert (told(folder, "SessionStart"), edited(folder, BROKEN)) == (None, None)
    assert list(folder.root.iterdir()) == []
    folder.note("knowledge/a", "[[nowhere]]")
    assert [edited(folder, path) for path in ("a.py", "README.md", "../b.md")] == [None] * 3


def test_broken_settings_cost_only_part_of_the_brief(folder):
    folder.note("maxims/a", "Still told.")
    folder.note("knowledge/b", short_term=True)
    folder.write(".pensieve/config.toml", "[oops")
    brief = told(folder, "SessionStart")
    assert "Still told." in brief
    assert "config.toml" in brief


@pytest.mark.parametrize(
    "stdin", ["", "not json", "[]", '{"hook_event_name": 7}', '{"hook_event_name": "Stop"}']
)
def test_bad_input_and_arguments_never_block(folder, stdin):
    assert folder.call(*HOOK, "--unknown", stdin=stdin, code=0).stdout == ""
