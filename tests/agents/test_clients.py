"""Each agent's events, with the fields that it really sends or that its documentation gives."""

from pathlib import Path

import pytest

from pensieve_docs.agents.clients import CLIENTS
from pensieve_docs.agents.hooks.events import Event
from pensieve_docs.agents.install import WIRINGS
from pensieve_docs.tools.shared.project_files import SKILL_PATHS

TIME = {"timestamp": "2026-12-31T12:37:09.075Z"}
MARKS = {
    "claude": {"transcript_path": "/h/.claude/projects/p/1.jsonl"},
    "codex": {"transcript_path": "/h/.codex/rollout-1.jsonl"},
    "copilot": TIME,
    "cursor": {"cursor_version": "2.4"},
    "gemini": TIME | {"transcript_path": r"C:\h\.gemini\tmp\p\chats\session-1.jsonl"},
    "opencode": {"client": "opencode"},
    "vscode": TIME | {"transcript_path": "/h/workspaceStorage/transcripts/1.jsonl"},
}
PATCH = "*** Begin Patch\n*** Update File: a.py\n*** End Patch"
FILE = str(Path("/p/a.py").resolve())


def event(client, name, tool="", arguments=None, **fields):
    call = {"tool_name": tool, "tool_input": arguments}
    return Event({"hook_event_name": name, "cwd": "/p", **MARKS[client], **call, **fields})


@pytest.mark.parametrize("client", CLIENTS)
def test_each_agent_is_recognised_as_it_starts(client):
    assert event(client, "SessionStart").client == client


def test_upgrade_knows_every_skill_and_the_hook_every_event():
    for name, wiring in WIRINGS.items():
        assert wiring.skill_file in SKILL_PATHS.values()
        assert all(event(name, each).kind for each in wiring.events)


@pytest.mark.parametrize(
    ("client", "tool", "arguments"),
    [
        ("claude", "Write", {"file_path": FILE}),
        ("codex", "apply_patch", {"command": PATCH}),
        ("copilot", "Edit", {"path": FILE}),
        ("copilot", "Edit", PATCH),
        ("cursor", "Delete", {"file_path": FILE}),
        ("gemini", "replace", {"file_path": "a.py"}),
        ("opencode", "write", {"filePath": FILE}),
        ("opencode", "apply_patch", {"patchText": PATCH}),
        ("vscode", "create_file", {"filePath": FILE}),
        ("vscode", "editFiles", {"files": ["a.py"]}),
        ("vscode", "multi_replace_string_in_file", {"replacements": [{"filePath": FILE}] * 2}),
    ],
)
def test_an_edit_is_read_before_it_is_made(client, tool, arguments):
    assert event(client, "PreToolUse", tool, arguments).edited == [FILE]


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("read_file", {"filePath": FILE}),
        ("str_replace_editor", {"command": "view", "path": FILE}),
        ("mcp_github_create_or_update_file", {"path": "a.py"}),
        ("mcp_remote_shell", {"command": "npm install"}),
        ("run_notebook_cell", {"command": "npm install"}),
    ],
)
def test_another_tool_is_neither_an_edit_nor_a_command(tool, arguments):
    seen = event("vscode", "PreToolUse", tool, arguments)
    assert (seen.edited, seen.command) == ([], "")


@pytest.mark.parametrize(
    ("client", "tool", "result", "error"),
    [
        ("copilot", "Bash", "boom\n<shellId: 0 completed with exit code 2>", "boom"),
        ("copilot", "Bash", "<a exit code 1>\n<shellId: 0 completed with exit code 0>", ""),
        (
            "gemini",
            "run_shell_command",
            "<untrusted_context>\nOutput: boom\nExit Code: 1\nProcess Group PGID: 7\n"
            "</untrusted_context>",
            "boom",
        ),
        ("gemini", "run_shell_command", "Output: a log:\nExit Code: 1\nand then it worked", ""),
        ("vscode", "run_in_terminal", "boom\n\nCommand exited with code 1", "boom"),
    ],
)
def test_a_failure_is_read_from_the_end_of_the_result(client, tool, result, error):
    fields = {
        "copilot": {"tool_result": {"text_result_for_llm": result}},
        "gemini": {"tool_response": {"llmContent": result}},
        "vscode": {"tool_response": result},
    }
    seen = event(client, "PostToolUse", tool, {"command": "make"}, **fields[client])
    assert (seen.has_succeeded, seen.run.error) == (not error, error)


def test_an_edit_that_failed_in_gemini_is_no_edit():
    failure = {"tool_response": {"llmContent": "", "error": {"message": "No match"}}}
    assert event("gemini", "AfterTool", "replace", {"file_path": "a.py"}, **failure).edited == []


def test_our_own_brief_is_not_part_of_a_prompt_in_gemini():
    prompt = "<hook_context>Never mock the database.</hook_context>\n\nGo on"
    assert event("gemini", "BeforeAgent", prompt=prompt).text("prompt").strip() == "Go on"


def test_the_agents_that_cannot_be_run_are_refused_as_their_documentation_says():
    assert event("cursor", "preToolUse").refusal("Why").items() >= {
        ("permission", "deny"),
        ("agent_message", "Why"),
    }
    assert event("cursor", "stop").refusal("Why") == {"followup_message": "Why"}
    call = event("vscode", "PreToolUse").refusal("Why")["hookSpecificOutput"]
    assert (call["permissionDecision"], call["permissionDecisionReason"]) == ("deny", "Why")
    stop = event("vscode", "Stop").refusal("Why")["hookSpecificOutput"]
    assert stop == {"hookEventName": "Stop", "decision": "block", "reason": "Why"}


def test_copilot_is_briefed_once_by_two_hooks_and_again_after_compaction(folder, agent):
    folder.note("maxims/a", "Be brief.")
    copilot = agent.but(**TIME)
    assert "Be brief." in copilot.reply("SessionStart")["additionalContext"]
    assert copilot.reply("SessionStart") is None
    assert copilot.reply("PreCompact") is None
    assert "Be brief." in copilot.reply("UserPromptSubmit", prompt="Go on")["additionalContext"]


def test_a_path_in_powershell_keeps_its_folders(folder, agent):
    folder.write("src/pay.py", "x\n")
    folder.note("knowledge/retries", "It retries.", sources="[src/pay.py]")
    assert "knowledge/retries" in agent.uses("PowerShell", command=r"Get-Content src\pay.py")


def test_a_refusal_that_comes_back_as_a_prompt_brings_no_note(folder, agent):
    guards = "[{require_command: lint, before: finish}]"
    folder.note("maxims/lint", "Nothing is finished until it is linted.", guards=guards)
    agent.edits("a.py", "x")
    assert agent.told("UserPromptSubmit", prompt=agent.reply("Stop")["reason"]) is None
